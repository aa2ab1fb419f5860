#include "sources/mysql/tables.hpp"

#include "sources/mysql/columns.hpp"
#include "sources/sql/table_names.hpp"
#include "vector/value_text.hpp"

namespace weft::mysql {
namespace {

constexpr std::string_view kIsUsers =
    "table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')";

/// Three statements. With both names given, the server opens only that table.
constexpr std::string_view kDescription = R"(
  SELECT table_schema, table_name, table_rows, table_type FROM information_schema.tables WHERE {0};
  SELECT column_name, data_type, column_type, numeric_precision, numeric_scale, character_maximum_length, collation_name,
         is_nullable FROM information_schema.columns WHERE {0} ORDER BY ordinal_position;
  SELECT index_name, non_unique, column_name, cardinality FROM information_schema.statistics
  WHERE {0} AND index_type IN ('BTREE', 'HASH') ORDER BY index_name, seq_in_index)";

struct Description {
  TextRows table, columns, index_parts;
};

struct Name {
  std::string schema;  // empty for the address's own
  std::string table;
};

class MysqlTable final : public RemoteTable {
 public:
  MysqlTable(Server& server, Session& session, const Description& description, Samples& samples, CancelToken& cancel)
      : RemoteTable(server, description.table[0][1],
                    quote(description.table[0][0], '`') + '.' + quote(description.table[0][1], '`')),
        server_(server),
        samples_(samples),
        cancel_(cancel),
        rows_(number_in(description.table[0][2])) {
    std::map<std::string, std::vector<const TextRow*>> indexes;
    for (const TextRow& part : description.index_parts) indexes[part[0]].push_back(&part);
    const std::vector<Declaration> declarations = declarations_of(description, session);
    for (const Declaration& declaration : declarations) {
      auto [type, remote] = treatment_of(declaration, session.abilities());
      const bool not_null = description.columns[columns().size()][7] == "NO" && !type.is_instant();
      TableColumn column{declaration.name, std::move(type), not_null};
      std::optional<double>& distinct = distinct_.emplace_back();
      for (const auto& [index, parts] : indexes) {
        const auto part = std::ranges::find(parts, column.name, [](const TextRow* row) { return (*row)[2]; });
        column.in_primary_key |= index == "PRIMARY" && part != parts.end();
        if (part != parts.begin()) continue;
        column.is_indexed = true;
        if (number_in((**part)[3]) > 0) distinct = number_in((**part)[3]);
      }
      add_remote_column(std::move(column), std::move(remote));
    }
    for (const auto& [index, parts] : indexes) {
      if ((*parts[0])[1] == "0") add_unique_index(parts);
    }
  }

  std::optional<double> row_count() const override { return rows_; }
  ColumnStatistics statistics(size_t column) const override {
    if (!sample_) sample_ = rows_ ? sample() : std::vector<ColumnPtr>(columns().size());
    return {.distinct = distinct_[column], .sample = (*sample_)[column]};
  }

 private:
  std::vector<Declaration> declarations_of(const Description& description, Session& session) const {
    const bool is_view = description.table[0][3] == "VIEW";
    std::vector<Declaration> all;
    std::vector<size_t> maybe_json;
    for (const TextRow& row : description.columns) {
      const auto whole = [&](size_t i) { return static_cast<int>(number_in(row[i]).value_or(0)); };
      if (session.abilities().is_mariadb && row[1] == "longtext" && row[6] == "utf8mb4_bin")
        maybe_json.push_back(all.size());
      all.push_back({row[0], row[1], row[2], whole(3), whole(4), number_in(row[5]).value_or(0), row[6], is_view});
    }
    if (maybe_json.empty()) return all;
    // Only a result's description tells MariaDB's JSON from text.
    const std::string names = join(maybe_json, ", ", [&](size_t i) { return quote(all[i].name, '`'); });
    for (auto column = maybe_json.begin();
         const MYSQL_FIELD& field : session.describe(fmt::format("SELECT {} FROM {}", names, sql()), cancel_)) {
      if (const size_t i = *column++; Declaration::of(field).type == "json") all[i].type = "json";
    }
    return all;
  }

  void add_unique_index(const std::vector<const TextRow*>& parts) {
    std::vector<size_t> key;
    for (const TextRow* part : parts) {
      const auto column = std::ranges::find(columns(), (*part)[2], &TableColumn::name);
      if (column == columns().end() || remote(key.emplace_back(column - columns().begin())).value.empty()) return;
    }
    add_key(std::move(key));
  }

  /// Stretches that are spread over a whole number in the primary key, or else the first rows.
  std::string sampling_statement() const {
    constexpr int kStretches = 16;
    constexpr int kRows = 512;
    std::vector<std::string> values;
    std::string key;
    for (const TableColumn& column : columns()) {
      const RemoteColumn& stored = remote(values.size());
      const bool is_cut = column.type.physical() == Physical::String;
      values.push_back(stored.value.empty() ? "NULL"
                                            : (is_cut ? fmt::format("left({}, 100)", stored.name) : stored.name));
      if (column.in_primary_key && column.is_indexed && column.type.is_integer()) key = stored.name;
    }
    const std::string select = fmt::format("SELECT {} FROM {}", join(values, ", "), sql());
    if (key.empty() || rows_ < 2 * kRows) return fmt::format("{} LIMIT {}", select, 2 * kRows);
    std::string script =
        fmt::format("SELECT min({0}), (max({0}) + 1e0 - min({0})) / {2} INTO @weft_least, @weft_step FROM {1}", key,
                    sql(), kStretches);
    for (int i = 0; i < kStretches; ++i) {
      script +=
          fmt::format("; {0} WHERE {1} >= CAST(@weft_least + {2} * @weft_step AS DECIMAL(20)) ORDER BY {1} LIMIT {3}",
                      select, key, i, kRows / kStretches);
    }
    return script;
  }

  std::vector<ColumnPtr> sample() const {
    const std::string statement = sampling_statement();
    const std::string key =
        statement + join(columns(), ",", [](const TableColumn& column) { return column.type.name(); });
    if (const auto kept = samples_.find(key)) return *kept;

    std::vector<TextRows> stretches;
    try {
      server_.with_session({cancel_}, [&](Session& session) { stretches = session.query(statement, cancel_); });
    } catch (const Error& failure) {
      if (failure.kind() != ErrorKind::Source) throw;  // it may only lack the right to read some column
    }
    const MemoryBudget::Common common;
    std::vector<ColumnPtr> sample(columns().size());
    for (size_t i = 0; i < sample.size() && !stretches.empty(); ++i) {
      if (!remote(i).value.empty()) sample[i] = parsed(stretches, i);
    }
    samples_.put(key, sample);
    return sample;
  }

  ColumnPtr parsed(const std::vector<TextRows>& stretches, size_t index) const {
    Column column(columns()[index].type);
    for (const TextRows& rows : stretches) {
      for (const TextRow& row : rows) {
        const size_t at = column.add_row();
        if (row[index].empty() || parse_value(row[index], column, at) != Fault::None) column.set_null(at);
      }
    }
    return share(std::move(column));
  }

  Server& server_;
  Samples& samples_;
  CancelToken& cancel_;
  std::optional<double> rows_;
  std::vector<std::optional<double>> distinct_;
  mutable std::optional<std::vector<ColumnPtr>> sample_;
};

std::vector<Description> describe(Session& session, std::span<const Name> names, CancelToken& cancel) {
  const std::string script = join(names, ";", [](const Name& name) {
    return fmt::format(kDescription,
                       fmt::format("table_schema = {} AND table_name = {}",
                                   name.schema.empty() ? "DATABASE()" : quoted(name.schema), quoted(name.table)));
  });
  const std::vector<TextRows> results = session.query(script, cancel);
  std::vector<Description> all;
  for (size_t i = 0; i + 2 < results.size(); i += 3) all.push_back({results[i], results[i + 1], results[i + 2]});
  return all;
}

/// Rows of a schema, a name, and whether that is the address's database. It is the only one unless `everywhere`.
TextRows all_names(Session& session, bool everywhere, CancelToken& cancel) {
  constexpr std::string_view kNames =
      "SELECT table_schema, table_name, table_schema = DATABASE() FROM information_schema.tables";
  return session
      .query(everywhere
                 ? fmt::format("{} WHERE {}", kNames, kIsUsers)
                 : fmt::format("{0} WHERE table_schema = DATABASE() UNION ALL {0} WHERE DATABASE() IS NULL AND {1}",
                               kNames, kIsUsers),
             cancel)
      .at(0);
}

/// Among all names, in any letter case.
std::optional<Name> search(TablePath path, const TextRows& names) {
  const TextRow* found = meant_by(
      path, names, [](const TextRow* row) -> auto& { return (*row)[0]; },
      [](const TextRow* row) -> auto& { return (*row)[1]; });
  return found ? std::optional(Name{(*found)[0], (*found)[1]}) : std::nullopt;
}

}  // namespace

std::vector<TablePtr> load_tables(Server& server, Session& session, std::span<const TablePath> paths, Samples& samples,
                                  CancelToken& cancel) {
  // The catalog holds no character of four bytes, and refuses to compare with one.
  const auto is_possible = [](const Identifier& part) {
    return std::ranges::none_of(part.text, [](char c) { return (c & 0xF8) == 0xF0; });
  };
  std::vector<Name> names;
  for (const TablePath path : paths) {
    const bool is_asked = path.size() <= 2 && std::ranges::all_of(path, is_possible);
    names.push_back(is_asked ? Name{path.size() == 2 ? path[0].text : "", path.back().text} : Name{"", "."});
  }
  std::vector<Description> descriptions = describe(session, names, cancel);
  std::array<std::optional<TextRows>, 2> listed;  // for paths of one part, and of two
  std::vector<TablePtr> tables;
  for (const TablePath path : paths) {
    Description& description = descriptions[tables.size()];
    if (path.size() <= 2 && (description.table.size() != 1 || description.table[0][1] != path.back().text)) {
      std::optional<TextRows>& all = listed[path.size() - 1];
      if (!all) all = all_names(session, path.size() == 2, cancel);
      const std::optional<Name> name = search(path, *all);
      description = name ? describe(session, {&*name, 1}, cancel)[0] : Description();
    }
    tables.push_back(description.table.empty()
                         ? nullptr
                         : std::make_shared<MysqlTable>(server, session, description, samples, cancel));
  }
  return tables;
}

/// Being prepared shows that it is one whole statement, and being prepared in brackets that it is a query.
TablePtr describe_query(Source& source, Session& session, const std::string& query, CancelToken& cancel) {
  session.retire();
  session.query(kNativeSettings, cancel);
  const auto table =
      std::make_shared<RemoteTable>(source, "query", without_semicolon(query), RemoteTable::Kind::Statement);
  for (const MYSQL_FIELD& field : session.describe(table->sql(), cancel)) {
    const Declaration declaration = Declaration::of(field);
    table->add_remote_column({declaration.name, treatment_of(declaration, session.abilities()).type}, {.value = ""});
  }
  if (table->columns().empty()) throw not_a_query(source);
  check_is_query(source, [&] { session.describe(fmt::format("SELECT EXISTS ({}\n)", table->sql()), cancel); });
  return table;
}

std::vector<std::string> list_tables(Session& session, CancelToken& cancel) {
  std::vector<std::string> names;
  for (const TextRow& row : all_names(session, false, cancel))
    names.push_back(row[2] == "1" ? row[1] : row[0] + '.' + row[1]);
  std::ranges::sort(names);
  return names;
}

}  // namespace weft::mysql
