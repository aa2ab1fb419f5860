#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "sources/odbc/libodbc.hpp"

namespace weft::odbc {

/// What a driver says of a call that failed.
struct Diagnosis {
  std::string state;  // the SQLSTATE
  std::string message;
};

/// One of the driver manager's objects.
class Handle {
 public:
  Handle(SQLSMALLINT kind, SQLHANDLE parent);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { Libodbc::get().SQLFreeHandle(kind_, handle_); }

  SQLHANDLE get() const { return handle_; }
  /// Throws a `Diagnosis` if a call on it failed.
  void check(SQLRETURN status) const;

 private:
  SQLSMALLINT kind_;
  SQLHANDLE handle_ = nullptr;
};

struct ResultField {
  std::string name;
  SQLSMALLINT type;
  std::string type_name;  // in the database's own words
  bool is_unsigned;
};

/// A field to read, counted from 0, and one of ODBC's C types to read it in.
struct Reading {
  size_t field;
  SQLSMALLINT c_type;
};

struct RowBlock {
  std::vector<std::optional<std::string>> values;  // row by row
  size_t rows = 0;
  bool is_last = false;
};

/// A connection through an ODBC driver, with one statement at a time. Any call can block for good. Not every driver can
/// be read-only, so nothing is ever committed either.
class Driver {
 public:
  Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  /// Gives the mark that quotes a name.
  char connect(std::string connection_string);

  // Each of these starts a statement, and gives the fields of its result.
  std::vector<ResultField> prepare(std::string sql);
  std::vector<ResultField> execute(std::string sql, bool may_write);
  /// A row for each table and view, or for those whose names are like `pattern`.
  std::vector<ResultField> list_tables(std::optional<std::string> pattern);

  /// It has fewer rows if they are slow to come.
  RowBlock fetch(const std::vector<Reading>& readings, size_t most_rows);
  /// From another thread.
  void cancel();

 private:
  SQLHSTMT start_statement();
  void end_statement();
  std::vector<ResultField> fields();
  std::optional<std::string> read(const Reading& reading);

  const Libodbc& odbc_ = Libodbc::get();
  Handle environment_{SQL_HANDLE_ENV, nullptr};
  std::optional<Handle> connection_;
  std::mutex mutex_;  // for changing `statement_`
  std::optional<Handle> statement_;
};

}  // namespace weft::odbc
