#pragma once

#include "catalog/source.hpp"
#include "sources/postgres/connection.hpp"

// What a server's catalog says of its tables and views.
namespace weft::postgres {

/// Three arrays from `pg_stats`, which are parsed only if an estimate needs them.
struct HistogramText {
  std::string common_values, frequencies, bounds;

  std::optional<Histogram> parse(const Type& type, double null_fraction) const;
};

inline constexpr int64_t kPaddedText = 1042;

/// What decides how a column is read and compared.
struct Declaration {
  std::string name;
  int64_t type, modifier, dimensions = 0;
  std::string collation;
  bool equal_means_same_bytes = true;

  /// Whether its type and its collation are among those that every server has, and so need not be looked up.
  bool is_built_in() const;
};

struct Spread {
  std::optional<double> distinct, null_fraction;
  HistogramText histogram;
};

struct Attribute : Declaration {
  bool not_null, in_primary_key, leads_index;
  std::string unique_indexes;
  Spread spread;
};

struct Relation {
  size_t path;
  std::string oid, schema, name;
  bool is_visible;
  double counted_rows, counted_pages, pages;
  char kind;
  bool has_children;
  bool shows_addresses;  // which the right to only some columns does not
  std::vector<Attribute> attributes;

  /// Whether it is still the same table, with the same columns, and has not been analyzed since.
  bool has_statistics_of(const Relation& earlier) const {
    const auto declared = [](const Attribute& each) { return std::tie(each.name, each.type, each.modifier); };
    return oid == earlier.oid && counted_rows == earlier.counted_rows && counted_pages == earlier.counted_pages &&
           std::ranges::equal(attributes, earlier.attributes, {}, declared, declared);
  }

  bool is_stored() const { return (kind == 'r' || kind == 'm') && !has_children; }
  bool enforces_constraints() const { return kind == 'p' || (kind == 'r' && !has_children); }

  /// The last count, scaled to the present size. A table that was never analyzed is judged by its size alone.
  std::optional<double> rows() const;
};

/// What the catalog has lately said about tables, for all sessions.
struct KnownTables;
std::shared_ptr<KnownTables> no_known_tables();

/// All that each path could mean. `test` compares `c.relname` with `w.name`. Without `known`, they have no statistics.
std::vector<Relation> find_relations(Session& session, std::span<const TablePath> paths, std::string_view test,
                                     KnownTables* known, CancelToken& cancel);

std::vector<std::string> list_tables(Session& session, CancelToken& cancel);

}  // namespace weft::postgres
