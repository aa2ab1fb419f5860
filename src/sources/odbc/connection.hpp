#pragma once

#include <semaphore>

#include "base/thread.hpp"
#include "sources/odbc/libodbc.hpp"
#include "sources/sql/connection.hpp"

namespace weft::odbc {

/// One of the driver manager's objects.
class Handle {
 public:
  Handle(SQLSMALLINT kind, SQLHANDLE parent);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { Libodbc::get().SQLFreeHandle(kind_, handle_); }

  SQLHANDLE get() const { return handle_; }
  /// The SQLSTATE and the message of its last failure.
  std::pair<std::string, std::string> diagnosis() const;

 private:
  SQLSMALLINT kind_;
  SQLHANDLE handle_ = nullptr;
};

/// Not every driver can be read-only, so nothing is ever committed either.
class Session final : public Connection {
 public:
  Session(std::string source, std::string connection_string, CancelToken& cancel);
  ~Session() override;

  bool is_usable() const override;
  std::string quoted(std::string_view name) const;

 private:
  friend class Statement;

  std::string without_password(std::string message) const;

  const Libodbc& odbc_ = Libodbc::get();
  std::string connection_string_;
  Handle environment_{SQL_HANDLE_ENV, nullptr};
  std::optional<Handle> handle_;
  char name_quote_ = '"';
};

/// One statement. The driver blocks, so another thread tells it when the token is cancelled.
class Statement {
 public:
  struct ResultField {
    std::string name;
    SQLSMALLINT type;
    std::string type_name;  // in the database's own words
    bool is_unsigned;
  };

  Statement(Session& session, CancelToken& cancel);
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement();

  void prepare(std::string sql);
  void execute(std::string sql);
  /// The result has a row for each table and view, or for those whose names are like `pattern`.
  void list_tables(std::optional<std::string> pattern);

  std::vector<ResultField> fields();
  bool next_row();
  /// A field of the row, counted from 0, in one of ODBC's C types. False for NULL.
  bool read(size_t field, SQLSMALLINT c_type, std::string& bytes);

 private:
  void check(SQLRETURN status);

  const Libodbc& odbc_ = Libodbc::get();
  Session& session_;
  CancelToken& cancel_;
  std::string sql_;
  std::optional<Handle> handle_;
  std::atomic<bool> is_done_ = false;
  std::counting_semaphore<> news_{0};
  CancelToken::Subscription on_cancel_;
  std::optional<Thread> canceller_;
};

}  // namespace weft::odbc
