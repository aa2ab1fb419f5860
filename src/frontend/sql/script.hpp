#pragma once

#include <memory>
#include <string_view>

#include "catalog/catalog.hpp"
#include "catalog/session_view.hpp"
#include "frontend/scope/command.hpp"
#include "frontend/scope/queries.hpp"
#include "frontend/sql/control.hpp"
#include "logical/plan_factory.hpp"

namespace weft::sql {

class Syntax;

/// The relations that catalogs in the algebra declare, and its operators.
struct AlgebraCatalog {
  std::function<bool(TablePath)> has;
  /// Empty if it has none such. With `lists_all`, an open one has a column for each key in its data.
  std::function<std::optional<BoundTable>(TablePath, bool lists_all, PlanFactory&)> bind;
  /// A query in the algebra.
  std::function<Query(std::string_view text, PlanFactory&)> bind_text;
};

/// What a statement is bound with.
struct Surroundings {
  Catalog& catalog;
  const Parameters& parameters;
  PlanFactory& make;
  CancelToken& cancel;
  /// Binds a SPARQL query as a table: with these columns, or if there are none, with its own.
  FunctionRef<Command(std::string_view query, const Schema& columns, PlanFactory& make)> bind_sparql;
  const AlgebraCatalog& algebra;
  std::function<void(const std::string&)> warn;
  /// Whether the columns of an open table may be taken from a sample.
  bool may_guess;
  int64_t now;
  SessionView& session;
  /// Binds a view apart. Any thread may call it, for as long as the statement runs.
  std::function<Schema(const std::string& view)> columns_of_view;
};

/// SQL statements, parsed. Every span in an error counts from the start of the script's text.
class Script {
 public:
  /// `text` must outlive the script.
  explicit Script(std::string_view text);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  std::string_view text() const { return text_; }
  size_t size() const;
  Control control(size_t statement) const;
  /// Whether it only reads, and gives rows.
  bool is_query(size_t statement) const;
  /// What one statement asks for. `make` keeps its tables alive.
  Command bind(size_t statement, const Surroundings& surroundings) const;

 private:
  std::string_view text_;
  std::unique_ptr<const Syntax> syntax_;
};

/// A view of one query. Only its syntax is checked now.
LocalObject view_of(const std::string& name, std::string_view query);

}  // namespace weft::sql
