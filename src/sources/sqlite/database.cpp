#include "sources/sqlite/database.hpp"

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
}

void Database::for_each_row(const std::string& sql, FunctionRef<void(sqlite3_stmt*)> visit) const {
  sqlite3_stmt* prepared = nullptr;
  int status = sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  if (status == SQLITE_OK) {
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) visit(prepared);
  }
  if (status == SQLITE_DONE) return;
  cancel_.check();
  throw status == SQLITE_NOTADB ? failure() : failure().showing("  request: " + abbreviate(sql, 400));
}

std::vector<std::vector<std::string>> Database::query(const std::string& sql) const {
  std::vector<std::vector<std::string>> rows;
  for_each_row(sql, [&](sqlite3_stmt* statement) {
    std::vector<std::string>& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      row.emplace_back(text ? text : "");
    }
  });
  return rows;
}

Error Database::failure() const {
  return error(ErrorKind::Source, "source \"{}\" ({}) failed: {}", source_, printable(path_),
               printable(sqlite3_errmsg(handle_.get())));
}

}  // namespace weft::sqlite
