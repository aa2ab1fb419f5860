#pragma once

#include <sqlite3.h>

#include <memory>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "base/function_ref.hpp"
#include "sources/sql/connection.hpp"

namespace weft::sqlite {

/// A read-only connection, for one thread. A statement ends soon after the token is cancelled.
class Database {
 public:
  /// `source` is the name for messages.
  Database(std::string source, std::string path, CancelToken& cancel);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() = default;

  void for_each_row(const std::string& sql, FunctionRef<void(sqlite3_stmt*)> visit) const;
  /// NULL reads as empty text.
  TextRows query(const std::string& sql) const;
  /// The name and the declared type of each column of a query, which is not run. None unless it is one statement.
  TextRows describe(const std::string& sql) const;
  bool stores_utf8() const { return query("PRAGMA encoding")[0][0] == "UTF-8"; }
  std::string collation_of(const std::string& table, const std::string& column) const;

  sqlite3* handle() { return handle_.get(); }
  /// For a function that SQLite has called: this is what the statement is to end with.
  void fail_with(std::exception_ptr reason) { reason_ = reason_ ? reason_ : std::move(reason); }

 private:
  using Prepared = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Prepared prepare(const std::string& sql, const char** rest) const;
  Error failure(const std::string& sql = "") const;

  std::string source_;
  std::string path_;
  CancelToken& cancel_;
  std::exception_ptr reason_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace weft::sqlite
