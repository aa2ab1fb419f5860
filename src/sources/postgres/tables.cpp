#include "sources/postgres/tables.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "sources/postgres/dialect.hpp"
#include "sources/sql/table_names.hpp"
#include "types/postgres_type.hpp"

namespace weft::postgres {
namespace {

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
    if (relation_.is_stored() && relation_.shows_addresses) pages_ = static_cast<uint64_t>(relation_.pages);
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

const Relation* relation_for(TablePath path, size_t number, const std::vector<Relation>& all) {
  std::vector<const Relation*> found;
  for (const Relation& relation : all) {
    if (relation.path == number && (path.size() == 2 || relation.schema != "information_schema"))
      found.push_back(&relation);
  }
  return meant_among(path, std::move(found), &Relation::schema, &Relation::name);
}

}  // namespace

std::vector<TablePtr> load_tables(Source& source, Session& session, std::span<const TablePath> paths,
                                  KnownTables* known, const IrregularArrays& irregular, CancelToken& cancel) {
  if (known && session.version() < 120'000) {
    throw error(ErrorKind::Unsupported, "source \"{}\" is older than PostgreSQL 12", source.name())
        .hint("query('source', 'SELECT ...') can still read it");
  }
  std::vector<TablePtr> tables(paths.size());
  std::vector<TablePath> wanted(paths.begin(), paths.end());
  // Only the first look-up can use the catalog's index.
  for (const std::string_view test :
       {"c.relname = w.name::name", "lower(c.relname::text COLLATE \"default\") = lower(w.name)"}) {
    if (std::ranges::all_of(wanted, &TablePath::empty)) break;
    const std::vector<Relation> relations = find_relations(session, wanted, test, known, cancel);
    for (size_t i = 0; i < paths.size(); ++i) {
      const Relation* relation = wanted[i].empty() ? nullptr : relation_for(paths[i], i, relations);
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

}  // namespace weft::postgres
