#pragma once

#include "sources/sql/request.hpp"

// Trino's connectors for the databases that Weft reads, and what gets through them unchanged.
namespace weft::trino {

enum class Connector : uint8_t { Postgres, Mysql };

/// By the address with which the source was attached. Nothing for one that no cluster is to read.
std::optional<Connector> connector_for(const Source& source);
/// Whether Trino's connector of this name is that one.
bool is_named(Connector connector, std::string_view name);
/// The Trino catalog that stands for the source.
std::string catalog_for(const Source& source);

/// Why the request could mean something else in the connector's session than in Weft's, or nothing.
std::optional<std::string> needs_own_session(Connector connector, const Fetch& fetch);

/// How a value of a request's result comes to be one in Trino.
struct Passage {
  std::string selected;      // in the database's dialect
  std::string value = "{}";  // a pattern in Trino's, or empty for a text that only Weft can read
};

/// Whether a connector's complaint is about a value that Trino lacks: NaN in a decimal, or an infinite instant.
bool is_of_missing_value(std::string_view message);

std::optional<Passage> passage_of(Connector connector, const Dialect& dialect, const SqlTerm& term);

}  // namespace weft::trino
