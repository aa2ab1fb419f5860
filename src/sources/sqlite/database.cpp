#include "sources/sqlite/database.hpp"

#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft::sqlite {

Database::Database(std::string source, std::string path, CancelToken& cancel)
    : source_(std::move(source)), path_(std::move(path)), cancel_(cancel), handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(path_.c_str(), &handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  if (status != SQLITE_OK) throw failure();

  constexpr int kStepsBetweenChecks = 10'000;
  sqlite3_progress_handler(
      handle, kStepsBetweenChecks, [](void* token) { return static_cast<CancelToken*>(token)->cancelled() ? 1 : 0; },
      &cancel);
  // A writer is waited for, up to five seconds.
  const auto wait = [](void* token, int attempts) {
    return attempts < 500 && !static_cast<CancelToken*>(token)->cancelled() ? sqlite3_sleep(10) : 0;
  };
  sqlite3_busy_handler(handle, wait, &cancel);

  // SQLite notices a page that is missing, but reads zeros for the rest of one that is cut off.
  constexpr uintmax_t kUsualPage = 4096;
  std::error_code is_unknown;
  const uintmax_t size = std::filesystem::file_size(path_, is_unknown);
  if (is_unknown || size % kUsualPage == 0) return;
  const std::string is_cut = fmt::format(
      "SELECT 1 FROM pragma_page_size, pragma_page_count WHERE {0} % page_size > 0 AND {0} < page_size * page_count",
      size);
  if (!query(is_cut).empty())
    throw error(ErrorKind::BadData, "source \"{}\" ({}) is cut off within a page", source_, printable(path_));
}

Database::Prepared Database::prepare(const std::string& sql, const char** rest) const {
  sqlite3_stmt* prepared = nullptr;
  const int status = sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &prepared, rest);
  if (status == SQLITE_OK) return {prepared, sqlite3_finalize};
  cancel_.check();
  throw failure(status == SQLITE_NOTADB ? "" : sql);
}

void Database::for_each_row(const std::string& sql, FunctionRef<void(sqlite3_stmt*)> visit) const {
  const Prepared statement = prepare(sql, nullptr);
  int status = SQLITE_ROW;
  while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) visit(statement.get());
  if (reason_) std::rethrow_exception(reason_);
  if (status == SQLITE_DONE) return;
  cancel_.check();
  throw failure(sql);
}

TextRows Database::describe(const std::string& sql) const {
  const char* rest = nullptr;
  const Prepared statement = prepare(sql, &rest);
  TextRows columns;
  for (int i = 0; *rest == '\0' && i < sqlite3_column_count(statement.get()); ++i) {
    const char* declared = sqlite3_column_decltype(statement.get(), i);
    columns.push_back({sqlite3_column_name(statement.get(), i), declared ? declared : ""});
  }
  return columns;
}

std::string Database::collation_of(const std::string& table, const std::string& column) const {
  const char* collation = nullptr;
  sqlite3_table_column_metadata(handle_.get(), "main", table.c_str(), column.c_str(), nullptr, &collation, nullptr,
                                nullptr, nullptr);
  return collation ? collation : "";
}

TextRows Database::query(const std::string& sql) const {
  TextRows rows;
  for_each_row(sql, [&](sqlite3_stmt* statement) {
    std::vector<std::string>& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      row.emplace_back(text ? text : "");
    }
  });
  return rows;
}

Error Database::failure(const std::string& sql) const {
  const Error failure = error(ErrorKind::Source, "source \"{}\" ({}) failed: {}", source_, printable(path_),
                              printable(sqlite3_errmsg(handle_.get())));
  return sql.empty() ? failure : failure.showing("  request: " + abbreviate(sql, 400));
}

}  // namespace weft::sqlite
