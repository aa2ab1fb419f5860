#include "engine/arrow_store.hpp"

#include "base/scoped.hpp"

namespace weft {
namespace {

std::shared_ptr<LocalTable> read_table(Session& session, const std::string& name, arrow::StreamReader& rows,
                                       CancelToken& cancel) {
  std::vector<LocalTable::Declaration> columns;
  for (const Field& field : rows.schema()) columns.push_back({{field.name, field.type}});
  auto table = std::make_shared<LocalTable>(session.catalog().local(), name, std::move(columns));
  while (const std::optional<Batch> batch = rows.next()) {
    cancel.check();
    table->insert(*batch);
  }
  return table;
}

/// The rows become a table for the time of one statement, which casts them and applies defaults and constraints.
uint64_t append(Session& session, const std::string& name, arrow::StreamReader& rows, CancelToken& cancel) {
  LocalSource& local = session.catalog().local();
  std::string staged = "arrow";
  while (local.objects().contains(staged)) staged += '_';
  std::vector<std::string> targets;
  std::vector<std::string> values;
  for (const Field& field : rows.schema()) {
    values.push_back(rows.is_untyped(targets.size()) ? "NULL" : quote(field.name, '"'));
    targets.push_back(quote(field.name, '"'));
  }
  const std::string insert = fmt::format("INSERT INTO public.{} ({}) SELECT {} FROM public.{}", quote(name, '"'),
                                         join(targets, ", "), join(values, ", "), staged);
  local.put({LocalObject::Kind::Table, staged, read_table(session, staged, rows, cancel)});
  const AtEnd at_end([&] { local.drop({staged}, false); });
  try {
    return session.run(*parse_sql(insert), 0, {}, cancel).stored_rows;
  } catch (const Error& failure) {
    throw Error(failure.kind(), failure.message()).hint(failure.advice());  // whose place is in no text of the caller's
  }
}

}  // namespace

uint64_t store_arrow(Session& session, const std::string& name, arrow::StreamReader& rows, StoreMode mode,
                     CancelToken& cancel) {
  if (name.empty() || !is_text(name)) throw Error(ErrorKind::Usage, "a table needs a name, in the UTF-8 encoding");
  arrow::check_names(rows.schema());
  LocalSource& local = session.catalog().local();
  const auto existing = local.objects().find(name);
  const bool exists = existing != local.objects().end();
  if (!exists && mode == StoreMode::Append)
    throw error(ErrorKind::UnknownTable, "there is no table \"{}\" in memory", printable(name));
  if (exists && (mode == StoreMode::Create || existing->second.kind != LocalObject::Kind::Table)) {
    throw error(ErrorKind::AlreadyExists, "the {} \"{}\" exists already", LocalObject::name_of(existing->second.kind),
                printable(name));
  }

  MemoryBudget* callers_budget = MemoryBudget::current();
  const AtEnd at_end([&] { MemoryBudget::install(callers_budget); });
  MemoryBudget::install(&session.budget());
  if (const std::optional<size_t> limit = session.settings().current().memory_limit) session.budget().set_limit(*limit);
  if (exists && mode != StoreMode::Replace) return append(session, name, rows, cancel);
  const std::shared_ptr<LocalTable> table = read_table(session, name, rows, cancel);
  if (exists) local.drop({name}, false);
  local.put({LocalObject::Kind::Table, name, table});
  return static_cast<uint64_t>(table->row_count().value());
}

}  // namespace weft
