#include "sources/postgres/tables.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "types/scalar_text.hpp"
#include "vector/value_text.hpp"

namespace weft::postgres {
namespace {

using TextRow = std::vector<std::string>;

constexpr std::string_view kRelations = R"(
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't')";

constexpr std::string_view kRelationFields = R"(
  c.oid, n.nspname, c.relname, pg_catalog.pg_table_is_visible(c.oid), c.reltuples,
  CASE WHEN c.reltuples <= 0 AND c.relkind IN ('r', 'm') THEN pg_catalog.pg_relation_size(c.oid) END,
  c.relkind = 'p' OR c.relkind = 'r' AND NOT c.relhassubclass)";

struct Relation {
  std::string oid, schema, name;
  bool is_visible;
  std::optional<double> rows, bytes;
  bool enforces_constraints;
};

/// A domain counts as its base type. The last field lists the unique indexes on the column, as `id/columns`.
constexpr const char* kColumns = R"(
  SELECT a.attname, a.attnotnull, CASE WHEN b.typcategory = 'A' THEN greatest(a.attndims, t.typndims, 1) ELSE 0 END,
         CASE WHEN b.typcategory = 'A' THEN b.typelem ELSE b.oid END,
         CASE WHEN t.typtype = 'd' THEN t.typtypmod ELSE a.atttypmod END,
         coalesce(l.collisdeterministic, true), s.n_distinct, s.null_frac,
         EXISTS (SELECT FROM pg_catalog.pg_constraint k
                 WHERE k.conrelid = a.attrelid AND k.contype = 'p' AND a.attnum = ANY (k.conkey)),
         s.most_common_vals, s.most_common_freqs, s.histogram_bounds,
         (SELECT string_agg(i.indexrelid || '/' || i.indnkeyatts, ' ') FROM pg_catalog.pg_index i
          WHERE i.indrelid = a.attrelid AND i.indisunique AND i.indisvalid AND i.indimmediate AND i.indpred IS NULL
            AND a.attnum = ANY (i.indkey[0:i.indnkeyatts - 1]))
  FROM pg_catalog.pg_attribute a
  JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
  JOIN pg_catalog.pg_type b ON b.oid = CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.oid END
  LEFT JOIN pg_catalog.pg_collation l ON l.oid = a.attcollation
  LEFT JOIN (SELECT DISTINCT ON (attname) attname, n_distinct, null_frac, most_common_freqs::text,
                    CASE WHEN avg_width <= 64 THEN most_common_vals::text END AS most_common_vals,
                    CASE WHEN avg_width <= 64 THEN histogram_bounds::text END AS histogram_bounds
             FROM pg_catalog.pg_stats
             WHERE schemaname = $2 AND tablename = $3 ORDER BY attname, inherited DESC) s ON s.attname = a.attname
  WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped
  ORDER BY a.attnum)";

std::optional<double> number(const std::string& text) {
  double value = 0;
  return parse_float(text, value) == Fault::None ? std::optional(value) : std::nullopt;
}

/// Three arrays from `pg_stats`, which are parsed only if an estimate needs them.
struct HistogramText {
  std::string common_values, frequencies, bounds;

  std::optional<Histogram> parse(const Type& type, double null_fraction) const {
    if (type.is_nested() || (common_values.empty() && bounds.empty())) return std::nullopt;
    Column values(type);
    Column numbers(TypeId::Double);
    values.push_null();
    numbers.push(null_fraction);
    const auto append = [](const std::string& array, Column& to) {
      Column list(Type::list(to.type()), 1);
      if (parse_value(array.empty() ? "{}" : array, list, 0) != Fault::None) return false;
      // The values of a char(n) are listed with their padding.
      Column& items = list.child();
      for (size_t row = 0; items.type() == TypeId::Text && row < items.size(); ++row)
        items.set_text(row, std::string(trim(items.text(row))));
      to.absorb(std::move(items));
      return true;
    };
    if (!append(common_values, values) || !append(frequencies, numbers) || values.size() != numbers.size() ||
        !append(bounds, values))
      return std::nullopt;
    return Histogram{share(std::move(values)), {numbers.values<double>(), numbers.values<double>() + numbers.size()}};
  }
};

struct Attribute {
  std::string name;
  bool not_null;
  int64_t dimensions, type, modifier;
  bool equal_means_same_bytes;
  std::optional<double> distinct, null_fraction;
  bool in_primary_key;
  HistogramText histogram;
  std::string unique_indexes;

  static Attribute of(const TextRow& row) {
    return {row[0],        row[1] == "t",  std::stoll(row[2]), std::stoll(row[3]), std::stoll(row[4]),
            row[5] == "t", number(row[6]), number(row[7]),     row[8] == "t",      {row[9], row[10], row[11]},
            row[12]};
  }
};

class PostgresTable final : public RemoteTable {
 public:
  PostgresTable(Source& source, const Relation& relation, const Connection::TextRows& attributes,
                const IrregularArrays& irregular, bool stores_utf8)
      : RemoteTable(source, relation.name, quote(relation.schema, '"') + '.' + quote(relation.name, '"')) {
    // A table that was never analyzed is judged by its size.
    const double likely_row_bytes = 28 + (10 * static_cast<double>(attributes.size()));
    if (relation.rows > 0) rows_ = relation.rows;
    if (relation.bytes) rows_ = *relation.bytes / likely_row_bytes;
    std::map<std::string, std::vector<size_t>> indexes;
    for (const TextRow& row : attributes) {
      Attribute attribute = Attribute::of(row);
      if (irregular.contains(sql_name() + '.' + quote(attribute.name, '"'))) attribute.type = attribute.dimensions = 0;
      // Two values of a type that is read as text might print alike.
      const bool is_exact = attribute.dimensions == 0 && type_for(attribute.type, attribute.modifier);
      std::istringstream listed(is_exact && relation.enforces_constraints ? attribute.unique_indexes : "");
      for (std::string index; listed >> index;) indexes[index].push_back(columns().size());
      add(attribute, relation.enforces_constraints, stores_utf8);
    }
    for (auto& [index, key] : indexes) {
      if (index.ends_with(fmt::format("/{}", key.size()))) add_key(std::move(key));
    }
  }

  bool has_guessed_types() const override {
    return std::ranges::any_of(columns(), [](const TableColumn& column) { return column.type.is_nested(); });
  }

  std::optional<double> row_count() const override { return rows_; }
  ColumnStatistics statistics(size_t column) const override {
    ColumnStatistics known = statistics_[column];
    known.histogram = histograms_[column].parse(columns()[column].type, known.null_fraction.value_or(0));
    return known;
  }

 private:
  /// A type that Weft does not have is read as text. So is `char(n)`, since that cast drops its padding.
  void add(const Attribute& attribute, bool enforces_constraints, bool stores_utf8) {
    const std::optional<Type> known = type_for(attribute.type, attribute.modifier);
    Type type = known.value_or(TypeId::Text);
    for (int64_t i = 0; i < attribute.dimensions; ++i) type = Type::list(type);

    RemoteColumn remote{quote(attribute.name, '"')};
    if (!known) remote.value += attribute.dimensions > 0 ? "::text[]" : "::text";
    if (type == TypeId::Text) {
      const std::string by_bytes = remote.value + " COLLATE \"C\"";
      remote.for_equality = attribute.equal_means_same_bytes ? remote.value : by_bytes;
      if (stores_utf8) remote.for_order = by_bytes;
    } else if (!type.is_nested() && !type.is_json()) {
      remote.for_equality = remote.for_order = remote.value;
    }
    add_remote_column({attribute.name, type, attribute.not_null && enforces_constraints,
                       attribute.in_primary_key && enforces_constraints},
                      std::move(remote));

    histograms_.push_back(attribute.histogram);
    // A negative count is a fraction of the rows.
    ColumnStatistics& statistics = statistics_.emplace_back(ColumnStatistics{.null_fraction = attribute.null_fraction});
    if (attribute.distinct > 0) statistics.distinct = attribute.distinct;
    if (attribute.distinct && *attribute.distinct < 0 && rows_) statistics.distinct = -*attribute.distinct * *rows_;
  }

  std::optional<double> rows_;
  std::vector<ColumnStatistics> statistics_;
  std::vector<HistogramText> histograms_;
};

std::optional<Relation> find_relation(Connection& connection, std::span<const Identifier> path, std::string_view test,
                                      CancelToken& cancel) {
  std::vector<Relation> all;
  for (const TextRow& row : connection.query(fmt::format("SELECT {} {} AND {}", kRelationFields, kRelations, test),
                                             {path.back().text}, cancel)) {
    all.push_back({row[0], row[1], row[2], row[3] == "t", number(row[4]), number(row[5]), row[6] == "t"});
  }
  std::vector<const Relation*> found;
  if (path.size() == 2) found = path[0].matches(all, &Relation::schema);
  for (const bool visible : {true, false}) {
    if (path.size() == 2 || !found.empty()) break;
    for (const Relation& relation : all) {
      if (relation.is_visible == visible && relation.schema != "information_schema") found.push_back(&relation);
    }
  }
  const auto named = path.back().matches(found, &Relation::name);
  if (named.size() > 1)
    throw path.back().ambiguous(join(named, " or ", [](auto* each) { return (*each)->schema + '.' + (*each)->name; }));
  return named.empty() ? std::nullopt : std::optional(**named[0]);
}

}  // namespace

std::shared_ptr<const Table> load_table(Source& source, Connection& connection, std::span<const Identifier> path,
                                        const IrregularArrays& irregular, CancelToken& cancel) {
  if (path.size() > 2) return nullptr;
  // Only the first look-up can use the catalog's index.
  std::optional<Relation> relation = find_relation(connection, path, "c.relname = $1", cancel);
  if (!relation && !path.back().quoted)
    relation = find_relation(connection, path, "lower(c.relname::text COLLATE \"default\") = lower($1)", cancel);
  if (!relation) return nullptr;
  const Connection::TextRows attributes =
      connection.query(kColumns, {relation->oid, relation->schema, relation->name}, cancel);
  return std::make_shared<PostgresTable>(source, *relation, attributes, irregular, connection.stores_utf8());
}

std::vector<std::string> list_tables(Connection& connection, CancelToken& cancel) {
  const std::string sql = fmt::format(R"(
    SELECT CASE WHEN pg_catalog.pg_table_is_visible(c.oid) THEN c.relname::text ELSE n.nspname || '.' || c.relname END {}
    AND n.nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1)",
                                      kRelations);
  std::vector<std::string> names;
  for (const TextRow& row : connection.query(sql, {}, cancel)) names.push_back(row[0]);
  return names;
}

}  // namespace weft::postgres
