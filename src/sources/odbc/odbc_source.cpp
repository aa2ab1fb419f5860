#include "sources/odbc/odbc_source.hpp"

#include "sources/odbc/values.hpp"
#include "sources/sql/batch_builder.hpp"
#include "sources/sql/server_source.hpp"
#include "sources/sql/table_names.hpp"

namespace weft::odbc {
namespace {

constexpr SourceProfile kProfile{.request_cost = 100'000, .scan_cost = 10, .row_cost = 100, .most_keys = 300};

struct Name {
  std::string schema;
  std::string table;

  std::string dotted() const { return schema.empty() ? table : schema + '.' + table; }
};

std::vector<Name> names_like(const std::optional<std::string>& pattern, Session& session, CancelToken& cancel) {
  session.list_tables(pattern, cancel);
  std::vector<Name> names;
  for (RowBlock block; !block.is_last;) {
    block = session.fetch({{1, SQL_C_CHAR}, {2, SQL_C_CHAR}}, cancel);
    for (size_t row = 0; row < block.rows; ++row)
      names.push_back({block.values[2 * row].value_or(""), block.values[(2 * row) + 1].value_or("")});
  }
  return names;
}

std::optional<Name> search(TablePath path, const std::vector<Name>& names) {
  const Name* found = meant_by(path, names, &Name::schema, &Name::table);
  return found ? std::optional(*found) : std::nullopt;
}

/// No driver-independent check shows that a text is one query, so this one is strict.
bool looks_like_query(std::string_view text) {
  const std::string start = lower_case(trim(text).substr(0, std::size("select")));
  return (start.starts_with("select") || start.starts_with("with")) && text.find(';') == std::string_view::npos;
}

class OdbcSource final : public ServerSource<Session> {
 public:
  OdbcSource(std::string name, std::string connection_string)
      : ServerSource(std::move(name), kProfile, std::move(connection_string)) {}

  std::unique_ptr<Source> twin() override { return std::make_unique<OdbcSource>(*this); }

 private:
  std::shared_ptr<Dialect> dialect_of(const Session& /*session*/) const override {
    return std::make_shared<CautiousDialect>();
  }

  std::vector<TablePtr> tables_at(std::span<const TablePath> paths, Session& session, CancelToken& cancel) override {
    std::vector<TablePtr> tables;
    for (const TablePath path : paths) tables.push_back(path.size() <= 2 ? load_table(path, session, cancel) : nullptr);
    return tables;
  }

  std::vector<std::string> all_names(Session& session, CancelToken& cancel) override {
    const std::vector<Name> all = names_like(std::nullopt, session, cancel);
    std::unordered_map<std::string, size_t> uses;
    for (const Name& name : all) ++uses[name.table];
    std::vector<std::string> names;
    for (const Name& name : all) names.push_back(uses[name.table] > 1 ? name.dotted() : name.table);
    return names;
  }

  TablePtr result_of(const std::string& query, Session& session, CancelToken& cancel) override {
    const auto table =
        std::make_shared<RemoteTable>(*this, "query", without_semicolon(query), RemoteTable::Kind::Statement);
    if (!looks_like_query(table->sql()))
      throw not_a_query(*this).hint("over ODBC, it must start with SELECT or WITH, and hold no semicolon");
    add_columns(*table, table->sql(), session, cancel);
    if (table->columns().empty()) throw not_a_query(*this);
    return table;
  }

  void run(const SqlRequest& request, const ReadContext& context, const ThreadedSource::Deliver& deliver) override {
    BatchBuilder batches(request, context, deliver);
    with_session({context.stop, context.is_awaited, [&] { return batches.has_delivered(); }},
                 [&](Session& session) { read_rows(request, session, context, batches); });
    batches.flush();
  }

  TablePtr load_table(TablePath path, Session& session, CancelToken& cancel) {
    std::optional<Name> name = search(path, names_like(path.back().text, session, cancel));
    if (!name) name = search(path, names_like(std::nullopt, session, cancel));
    if (!name) return nullptr;
    const std::string sql =
        (name->schema.empty() ? "" : session.quoted(name->schema) + '.') + session.quoted(name->table);
    const auto table = std::make_shared<RemoteTable>(*this, name->table, sql);
    add_columns(*table, fmt::format("SELECT * FROM {} WHERE 1 = 0", sql), session, cancel);
    return table;
  }

  static void add_columns(RemoteTable& table, const std::string& query, Session& session, CancelToken& cancel) {
    for (const ResultField& field : session.prepare(query, cancel))
      table.add_remote_column({field.name, type_of(field)}, treatment_of(field, session));
  }

  static void read_rows(const SqlRequest& request, Session& session, const ReadContext& context,
                        BatchBuilder& batches) {
    if (request.is_native()) session.retire();
    batches.start();
    const std::vector<ResultField> fields =
        session.execute(request.text_with(context.keys), request.is_native(), context.stop);
    std::vector<Reading> readings;
    for (const auto& [term, field] : request.outputs) {
      if (field >= fields.size()) throw request.too_few_fields();
      readings.push_back({field, c_type_for(fields[field], term.type)});
    }
    for (RowBlock block; !block.is_last; batches.flush_if_stale()) {
      block = session.fetch(readings, context.stop);
      for (size_t row = 0; row < block.rows; ++row)
        add_row(request, fields, std::span(block.values).subspan(row * readings.size()), batches);
    }
  }

  static void add_row(const SqlRequest& request, std::span<const ResultField> fields,
                      std::span<std::optional<std::string>> values, BatchBuilder& batches) {
    size_t bytes = 0;
    for (size_t i = 0; i < request.outputs.size(); ++i) {
      const SqlRequest::Output& output = request.outputs[i];
      if (!store_field(fields[output.field], values[i], batches.columns()[i], batches.row())) {
        throw error(ErrorKind::BadData, "{} is {}, but its driver gave {}", request.describe(output),
                    output.term.type.name(), quote(abbreviate(*values[i]), '\''));
      }
      bytes += values[i] ? values[i]->size() : 0;
    }
    batches.end_row(bytes);
  }
};

}  // namespace

std::unique_ptr<Source> make_source(std::string name, std::string address) {
  address.erase(0, address.starts_with("odbc://") ? std::string_view("odbc://").size() : address.find(':') + 1);
  if (address.empty()) throw error(ErrorKind::Usage, "source \"{}\" needs a connection string after odbc:", name);
  if (address.find('=') == std::string::npos) address = "DSN=" + address;
  return std::make_unique<OdbcSource>(std::move(name), std::move(address));
}

}  // namespace weft::odbc
