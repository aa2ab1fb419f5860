#include "sources/postgres/relations.hpp"

#include <algorithm>

#include "sources/postgres/dialect.hpp"
#include "sources/sql/recent.hpp"
#include "types/postgres_type.hpp"
#include "vector/value_text.hpp"

namespace weft::postgres {

struct KnownTables : Recent<std::vector<Relation>> {};

namespace {

constexpr std::string_view kIsReadable = "c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'";

/// A row for each column of each table that a name could mean, or one for a table that has none. A unique index on the
/// column is listed as `id/columns`.
constexpr std::string_view kColumns = R"(
  SELECT c.number, c.oid, c.nspname, c.relname, c.is_visible, c.reltuples, c.relpages, c.pages, c.relkind, c.relhassubclass,
         pg_catalog.has_table_privilege(c.oid, 'SELECT'), a.attname, {type}, {not_null},
         i.in_primary_key, i.leads, i.unique_indexes, s.*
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
/// From version 18 on, the rows that were there before may not have been checked.
constexpr std::string_view kIsValidNotNull = R"(a.attnotnull AND NOT EXISTS (
  SELECT FROM pg_catalog.pg_constraint WHERE conrelid = c.oid AND contype = 'n' AND NOT convalidated AND conkey[1] = a.attnum))";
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

constexpr size_t kRelationFields = 11;

Attribute attribute_of(std::span<const std::string> row) {
  return {{row[0], std::stoll(row[1]), std::stoll(row[2]), std::stoll(row[3]), row[4], row[5] != "f"},
          row[6] == "t",
          row[7] == "t",
          row[8] == "t",
          row[9],
          {number_in(row[10]), number_in(row[11]), {row[12], row[13], row[14]}}};
}

Relation relation_of(const TextRow& row) {
  return {std::stoul(row[0]) - 1,
          row[1],
          row[2],
          row[3],
          row[4] == "t",
          std::stod(row[5]),
          std::stod(row[6]),
          number_in(row[7]).value_or(0),
          row[8][0],
          row[9] == "t",
          row[10] == "t"};
}

/// How much is asked about columns. The least will do if each `is_built_in`.
enum class Detail : uint8_t { Least, Types, Statistics };

std::vector<Relation> ask_catalog(Session& session, std::span<const TablePath> paths, std::string_view test,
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
                    fmt::arg("not_null", session.version() >= 180'000 ? kIsValidNotNull : "a.attnotnull"),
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
      found.push_back(relation_of(row));
    if (!row[kRelationFields].empty())
      found.back().attributes.push_back(attribute_of(std::span(row).subspan(kRelationFields)));
    if (is_brief && !found.back().attributes.empty() && !found.back().attributes.back().is_built_in())
      return ask_catalog(session, paths, test, Detail::Types, cancel);
  }
  return found;
}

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
    std::vector<Relation> found = ask_catalog(session, paths, test, is_plain ? Detail::Least : Detail::Types, cancel);
    if (std::ranges::equal(found, earlier, &Relation::has_statistics_of)) {
      for (size_t i = 0; i < found.size(); ++i) {
        for (auto old = earlier[i].attributes.begin(); Attribute & attribute : found[i].attributes)
          attribute.spread = std::move(old++->spread);
      }
      return found;
    }
  }
  std::vector<Relation> found = ask_catalog(session, paths, test, Detail::Statistics, cancel);
  for (size_t path = 0; path < paths.size(); ++path) {
    std::vector<Relation> own;
    std::ranges::copy_if(found, std::back_inserter(own), [&](const Relation& each) { return each.path == path; });
    known.put(keys[path], std::move(own));
  }
  return found;
}

}  // namespace

std::optional<Histogram> HistogramText::parse(const Type& type, double null_fraction) const {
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

bool Declaration::is_built_in() const {
  constexpr auto kPlainCollations = std::to_array<std::string_view>({"0", "100", "950"});  // none, default and C
  return (type_for_oid(type, modifier) || type == kPaddedText) && std::ranges::count(kPlainCollations, collation) > 0;
}

std::optional<double> Relation::rows() const {
  constexpr double kPageBytes = 8192;
  const double likely_row_bytes = 28 + (10 * static_cast<double>(attributes.size()));
  if (counted_rows > 0) return is_stored() && counted_pages > 0 ? counted_rows * pages / counted_pages : counted_rows;
  return is_stored() ? std::optional(pages * kPageBytes / likely_row_bytes) : std::nullopt;
}

std::shared_ptr<KnownTables> no_known_tables() { return std::make_shared<KnownTables>(); }

std::vector<Relation> find_relations(Session& session, std::span<const TablePath> paths, std::string_view test,
                                     KnownTables* known, CancelToken& cancel) {
  return known ? find_with_statistics(session, paths, test, *known, cancel)
               : ask_catalog(session, paths, test, Detail::Least, cancel);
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
