#include "sources/postgres/tables.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "sources/postgres/dialect.hpp"
#include "sources/sql/recent.hpp"
#include "types/postgres_type.hpp"
#include "vector/value_text.hpp"

namespace weft::postgres {
namespace {

constexpr std::string_view kIsReadable = "c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'";

/// A row for each column of each table that a name could mean, or one for a table that has none. A unique index on the
/// column is listed as `id/columns`.
constexpr std::string_view kColumns = R"(
  SELECT c.number, c.oid, c.nspname, c.relname, c.is_visible, c.reltuples, c.relpages, c.pages, c.relkind, c.relhassubclass,
         a.attname, {type}, a.attnotnull, i.in_primary_key, i.leads, i.unique_indexes, s.*
  FROM (SELECT w.number, c.oid, n.nspname, c.relname, c.reltuples, c.relpages, c.relkind, c.relhassubclass,
               pg_catalog.pg_table_is_visible(c.oid) AS is_visible,
               w.schema <> '' OR pg_catalog.pg_table_is_visible(c.oid) =
                 bool_or(pg_catalog.pg_table_is_visible(c.oid)) OVER (PARTITION BY w.number) AS is_meant,
               {size} AS pages
        FROM unnest($1::text[], $2::text[]) WITH ORDINALITY w(schema, name, number)
        JOIN pg_catalog.pg_class c ON {test} AND {is_readable}
        JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        WHERE w.schema = '' OR lower(n.nspname::text COLLATE "default") = lower(w.schema)) c
  LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
  {type_joins}
  LEFT JOIN LATERAL (
    SELECT bool_or(indisprimary) AS in_primary_key, bool_or(indkey[0] = a.attnum) AS leads,
           string_agg(indexrelid || '/' || indnkeyatts, ' ') FILTER (WHERE indisunique AND indimmediate) AS unique_indexes
    FROM pg_catalog.pg_index
    WHERE indrelid = c.oid AND indisvalid AND indpred IS NULL AND a.attnum = ANY (indkey[0:indnkeyatts - 1])) i ON true
  LEFT JOIN LATERAL (
    {statistics}) s ON true
  WHERE c.is_meant ORDER BY c.number, c.oid, a.attnum)";
/// A domain counts as its base type.
constexpr std::string_view kBaseType = R"(
  CASE WHEN t.typcategory = 'A' THEN t.typelem ELSE t.oid END, coalesce(d.modifier, a.atttypmod),
  CASE WHEN t.typcategory = 'A' THEN greatest(a.attndims, d.dimensions, 1) ELSE 0 END, a.attcollation,
  (SELECT collisdeterministic FROM pg_catalog.pg_collation WHERE oid = a.attcollation))";
constexpr std::string_view kBaseTypeJoins = R"(
  LEFT JOIN LATERAL (
    WITH RECURSIVE bases(depth, type, modifier, dimensions) AS (
      SELECT 1, typbasetype, typtypmod, typndims FROM pg_catalog.pg_type WHERE oid = a.atttypid AND typtype = 'd'
      UNION ALL SELECT depth + 1, (SELECT typbasetype FROM pg_catalog.pg_type WHERE oid = type),
                       greatest(modifier, (SELECT typtypmod FROM pg_catalog.pg_type WHERE oid = type)), dimensions
                FROM bases WHERE (SELECT typtype FROM pg_catalog.pg_type WHERE oid = type) = 'd')
    SELECT * FROM bases ORDER BY depth DESC LIMIT 1) d ON true
  LEFT JOIN LATERAL (SELECT * FROM pg_catalog.pg_type WHERE oid = coalesce(d.type, a.atttypid) LIMIT 1) t ON true)";
/// The same for a column that `is_built_in`.
constexpr std::string_view kOwnType = "a.atttypid, a.atttypmod, 0, a.attcollation, true";
constexpr std::string_view kNoStatistics = "SELECT NULL, NULL, NULL, NULL, NULL";
constexpr std::string_view kSize = "pg_catalog.pg_relation_size(c.oid) / current_setting('block_size')::integer";
constexpr std::string_view kStatistics = R"(
  SELECT n_distinct, null_frac, CASE WHEN avg_width <= 64 THEN most_common_vals::text END AS common_values,
    most_common_freqs::text, CASE WHEN avg_width <= 64 THEN histogram_bounds::text END AS bounds
  FROM pg_catalog.pg_stats WHERE schemaname = c.nspname AND tablename = c.relname AND attname = a.attname
  ORDER BY inherited DESC LIMIT 1)";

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

constexpr int64_t kPaddedText = 1042;

/// What decides how a column is read and compared.
struct Declaration {
  std::string name;
  int64_t type, modifier, dimensions = 0;
  std::string collation;
  bool equal_means_same_bytes = true;

  /// Whether its type and its collation are among those that every server has, and so need not be looked up.
  bool is_built_in() const {
    constexpr auto kPlainCollations = std::to_array<std::string_view>({"0", "100", "950"});  // none, default and C
    return (type_for_oid(type, modifier) || type == kPaddedText) && std::ranges::count(kPlainCollations, collation) > 0;
  }
};

struct Spread {
  std::optional<double> distinct, null_fraction;
  HistogramText histogram;
};

struct Attribute : Declaration {
  bool not_null, in_primary_key, leads_index;
  std::string unique_indexes;
  Spread spread;

  static Attribute of(std::span<const std::string> row) {
    return {{row[0], std::stoll(row[1]), std::stoll(row[2]), std::stoll(row[3]), row[4], row[5] != "f"},
            row[6] == "t",
            row[7] == "t",
            row[8] == "t",
            row[9],
            {number_in(row[10]), number_in(row[11]), {row[12], row[13], row[14]}}};
  }
};

struct Relation {
  static constexpr size_t kFields = 10;

  size_t path;
  std::string oid, schema, name;
  bool is_visible;
  double counted_rows, counted_pages, pages;
  char kind;
  bool has_children;
  std::vector<Attribute> attributes;

  static Relation of(const TextRow& row) {
    return {std::stoul(row[0]) - 1,
            row[1],
            row[2],
            row[3],
            row[4] == "t",
            std::stod(row[5]),
            std::stod(row[6]),
            number_in(row[7]).value_or(0),
            row[8][0],
            row[9] == "t"};
  }

  /// Whether it is still the same table, with the same columns, and has not been analyzed since.
  bool has_statistics_of(const Relation& earlier) const {
    const auto declared = [](const Attribute& each) { return std::tie(each.name, each.type, each.modifier); };
    return oid == earlier.oid && counted_rows == earlier.counted_rows && counted_pages == earlier.counted_pages &&
           std::ranges::equal(attributes, earlier.attributes, {}, declared, declared);
  }

  bool is_stored() const { return (kind == 'r' || kind == 'm') && !has_children; }
  bool enforces_constraints() const { return kind == 'p' || (kind == 'r' && !has_children); }

  /// The last count, scaled to the present size. A table that was never analyzed is judged by its size alone.
  std::optional<double> rows() const {
    constexpr double kPageBytes = 8192;
    const double likely_row_bytes = 28 + (10 * static_cast<double>(attributes.size()));
    if (counted_rows > 0) return is_stored() && counted_pages > 0 ? counted_rows * pages / counted_pages : counted_rows;
    return is_stored() ? std::optional(pages * kPageBytes / likely_row_bytes) : std::nullopt;
  }
};

/// A type that Weft does not have is read as text. So is `char(n)`, since that cast drops its padding.
std::pair<Type, RemoteColumn> column_for(const Declaration& declared, bool is_irregular) {
  constexpr int64_t kInet = 869;
  const std::optional<Type> known = is_irregular ? std::nullopt : type_for_oid(declared.type, declared.modifier);
  Type type = known.value_or(TypeId::Text);
  for (int64_t i = 0; i < declared.dimensions && !is_irregular; ++i) type = Type::list(type);

  RemoteColumn remote{.name = quote(declared.name, '"'),
                      .collation = fmt::format("{} {}", known ? 0 : 1, declared.collation)};
  if (!known) remote.selected = remote.value = type.is_nested() ? "{}::text[]" : "{}::text";
  // Its cast adds a mask that is not printed.
  if (declared.type == kInet && !is_irregular)
    remote.selected = remote.value = type.is_nested() ? "{}::text::text[]" : "abbrev({})";
  // Only as it is stored can an array be told to be irregular.
  if (type.is_nested()) remote.value.clear();
  if (type.is_json()) remote.exact = Agreement::None;
  if (type != TypeId::Text) remote.collation.clear();
  if (type == TypeId::Text) remote.exact = declared.equal_means_same_bytes ? Agreement::Equality : Agreement::None;
  if (type == TypeId::Text && declared.dimensions == 0 && (known || declared.type == kPaddedText))
    remote.superset = Agreement::Equality;
  return {std::move(type), std::move(remote)};
}

class StoredTable final : public PostgresTable {
 public:
  StoredTable(Source& source, Relation relation, const IrregularArrays& irregular)
      : PostgresTable(source, relation.name, quote(relation.schema, '"') + '.' + quote(relation.name, '"')),
        relation_(std::move(relation)) {
    if (relation_.is_stored()) pages_ = static_cast<uint64_t>(relation_.pages);
    const bool is_enforced = relation_.enforces_constraints();
    std::map<std::string, std::vector<size_t>> indexes;
    for (const Attribute& attribute : relation_.attributes) {
      // Two values of a type that is read as text might print alike.
      const bool is_exact = attribute.dimensions == 0 && type_for_oid(attribute.type, attribute.modifier);
      std::istringstream listed(is_exact && is_enforced ? attribute.unique_indexes : "");
      for (std::string index; listed >> index;) indexes[index].push_back(columns().size());
      auto [type, remote] = column_for(attribute, irregular.contains(*this, columns().size()));
      add_remote_column({.name = attribute.name,
                         .type = std::move(type),
                         .not_null = attribute.not_null && is_enforced,
                         .in_primary_key = attribute.in_primary_key && is_enforced,
                         .is_indexed = attribute.leads_index},
                        std::move(remote));
    }
    for (auto& [index, key] : indexes) {
      if (index.ends_with(fmt::format("/{}", key.size()))) add_key(std::move(key));
    }
  }

  std::optional<double> row_count() const override { return relation_.rows(); }

  ColumnStatistics statistics(size_t column) const override {
    const Spread& spread = relation_.attributes[column].spread;
    ColumnStatistics known{.null_fraction = spread.null_fraction};
    // A negative count is a fraction of the rows.
    if (spread.distinct > 0) known.distinct = spread.distinct;
    if (spread.distinct && *spread.distinct < 0 && row_count()) known.distinct = -*spread.distinct * *row_count();
    known.histogram = spread.histogram.parse(columns()[column].type, known.null_fraction.value_or(0));
    return known;
  }

 private:
  Relation relation_;
};

/// How much is asked about columns. The least will do if each `is_built_in`.
enum class Detail : uint8_t { Least, Types, Statistics };

/// `test` compares `c.relname` with `w.name`.
std::vector<Relation> find_relations(Session& session, std::span<const TablePath> paths, std::string_view test,
                                     Detail detail, CancelToken& cancel) {
  const bool is_brief = detail == Detail::Least;
  std::vector<std::string> schemas;
  std::vector<std::string> names;
  for (const TablePath path : paths) {
    schemas.push_back(path.size() == 2 ? path[0].text : "");
    names.push_back(path.size() == 1 || path.size() == 2 ? path.back().text : "");
  }
  const auto ask = [&](std::string_view size, std::string_view statistics) {
    return session.query(
        fmt::format(kColumns, fmt::arg("test", test), fmt::arg("is_readable", kIsReadable), fmt::arg("size", size),
                    fmt::arg("statistics", statistics), fmt::arg("type", is_brief ? kOwnType : kBaseType),
                    fmt::arg("type_joins", is_brief ? "" : kBaseTypeJoins)),
        {array_text(schemas), array_text(names)}, cancel);
  };
  TextRows rows;
  try {
    rows = ask(kSize, detail == Detail::Statistics ? kStatistics : kNoStatistics);
  } catch (const Error& failure) {
    if (failure.kind() != ErrorKind::Source) throw;  // the user may only lack the right to those
    rows = ask("c.relpages", kNoStatistics);
  }
  std::vector<Relation> found;
  for (const TextRow& row : rows) {
    if (found.empty() || found.back().oid != row[1] || found.back().path != std::stoul(row[0]) - 1)
      found.push_back(Relation::of(row));
    if (!row[Relation::kFields].empty())
      found.back().attributes.push_back(Attribute::of(std::span(row).subspan(Relation::kFields)));
    if (is_brief && !found.back().attributes.empty() && !found.back().attributes.back().is_built_in())
      return find_relations(session, paths, test, Detail::Types, cancel);
  }
  return found;
}

}  // namespace

struct KnownTables : Recent<std::vector<Relation>> {};

std::shared_ptr<KnownTables> no_known_tables() { return std::make_shared<KnownTables>(); }

namespace {

/// Answers rest on a table's columns and keys, so those are asked for each time. Its statistics, which take the server
/// most of the time, are asked for only if none are known that still fit.
std::vector<Relation> find_with_statistics(Session& session, std::span<const TablePath> paths, std::string_view test,
                                           KnownTables& known, CancelToken& cancel) {
  std::vector<std::string> keys;
  std::vector<Relation> earlier;
  bool are_all_known = true;
  for (const TablePath path : paths) {
    keys.push_back(std::string(test) +
                   join(path, "", [](const Identifier& part) { return quote(part.text, '"') + '.'; }));
    const std::shared_ptr<const std::vector<Relation>> relations = known.find(keys.back());
    are_all_known &= relations != nullptr;
    if (relations) earlier.insert(earlier.end(), relations->begin(), relations->end());
  }
  if (are_all_known) {
    const bool is_plain = std::ranges::all_of(earlier, [](const Relation& relation) {
      return std::ranges::all_of(relation.attributes, &Attribute::is_built_in);
    });
    std::vector<Relation> found =
        find_relations(session, paths, test, is_plain ? Detail::Least : Detail::Types, cancel);
    if (std::ranges::equal(found, earlier, &Relation::has_statistics_of)) {
      for (size_t i = 0; i < found.size(); ++i) {
        for (auto old = earlier[i].attributes.begin(); Attribute & attribute : found[i].attributes)
          attribute.spread = std::move(old++->spread);
      }
      return found;
    }
  }
  std::vector<Relation> found = find_relations(session, paths, test, Detail::Statistics, cancel);
  for (size_t path = 0; path < paths.size(); ++path) {
    std::vector<Relation> own;
    std::ranges::copy_if(found, std::back_inserter(own), [&](const Relation& each) { return each.path == path; });
    known.put(keys[path], std::move(own));
  }
  return found;
}

const Relation* meant_by(TablePath path, size_t number, const std::vector<Relation>& all) {
  std::vector<const Relation*> found;
  for (const Relation& relation : all) {
    if (relation.path == number && (path.size() == 2 || relation.schema != "information_schema"))
      found.push_back(&relation);
  }
  if (path.size() == 2) {
    std::vector<const Relation*> in_schema;
    for (const auto* each : path[0].matches(found, &Relation::schema)) in_schema.push_back(*each);
    found = std::move(in_schema);
  }
  const auto named = path.back().matches(found, &Relation::name);
  if (named.size() > 1)
    throw path.back().ambiguous(join(named, " or ", [](auto* each) { return (*each)->schema + '.' + (*each)->name; }));
  return named.empty() ? nullptr : *named[0];
}

}  // namespace

std::vector<TablePtr> load_tables(Source& source, Session& session, std::span<const TablePath> paths,
                                  KnownTables* known, const IrregularArrays& irregular, CancelToken& cancel) {
  std::vector<TablePtr> tables(paths.size());
  std::vector<TablePath> wanted(paths.begin(), paths.end());
  // Only the first look-up can use the catalog's index.
  for (const std::string_view test :
       {"c.relname = w.name::name", "lower(c.relname::text COLLATE \"default\") = lower(w.name)"}) {
    if (std::ranges::all_of(wanted, &TablePath::empty)) break;
    const std::vector<Relation> relations = known ? find_with_statistics(session, wanted, test, *known, cancel)
                                                  : find_relations(session, wanted, test, Detail::Least, cancel);
    for (size_t i = 0; i < paths.size(); ++i) {
      const Relation* relation = wanted[i].empty() ? nullptr : meant_by(paths[i], i, relations);
      if (relation) tables[i] = std::make_shared<StoredTable>(source, *relation, irregular);
      if (relation || paths[i].back().quoted) wanted[i] = {};
    }
  }
  return tables;
}

/// It is prepared by itself, which shows that it is one whole statement, and is run in brackets, where only a query
/// can stand.
TablePtr describe_query(Source& source, Session& session, const std::string& query, const IrregularArrays& irregular,
                        CancelToken& cancel) {
  const std::vector<Session::ResultField> fields = session.describe(query, cancel);
  if (fields.empty()) throw not_a_query(source);
  std::vector<std::string> types;
  std::vector<std::string> names;
  for (const Session::ResultField& field : fields) {
    types.push_back(std::to_string(field.type));
    names.push_back(fmt::format("c{}", names.size() + 1));
  }
  const TextRows elements = session.query(
      "SELECT (SELECT typelem FROM pg_catalog.pg_type WHERE oid = type AND typcategory = 'A') FROM unnest($1::oid[]) "
      "type",
      {array_text(types)}, cancel);
  const auto table = std::make_shared<PostgresTable>(
      source, "query", fmt::format("(SELECT * FROM ({}\n) q({}))", without_semicolon(query), join(names, ", ")),
      RemoteTable::Kind::Subquery);
  check_is_query(source, [&] { session.describe(table->sql(), cancel); });
  for (size_t i = 0; i < fields.size(); ++i) {
    const bool is_array = !elements[i][0].empty();
    const Declaration declared{names[i], is_array ? std::stoll(elements[i][0]) : fields[i].type, fields[i].modifier,
                               is_array ? 1 : 0};
    auto [type, remote] = column_for(declared, irregular.contains(*table, i));
    table->add_remote_column({fields[i].name, std::move(type)}, std::move(remote));
  }
  return table;
}

std::vector<std::string> list_tables(Session& session, CancelToken& cancel) {
  const std::string sql = fmt::format(R"(
    SELECT CASE WHEN pg_catalog.pg_table_is_visible(c.oid) THEN c.relname::text ELSE n.nspname || '.' || c.relname END
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE {} AND n.nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1)",
                                      kIsReadable);
  std::vector<std::string> names;
  for (const TextRow& row : session.query(sql, {}, cancel)) names.push_back(row[0]);
  return names;
}

}  // namespace weft::postgres
