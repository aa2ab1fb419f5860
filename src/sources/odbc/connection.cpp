#include "sources/odbc/connection.hpp"

#include <cmath>

namespace weft::odbc {
namespace {

SQLCHAR* characters(std::string& text) { return reinterpret_cast<SQLCHAR*>(text.data()); }

/// ODBC passes a number in place of a pointer.
SQLPOINTER number(uintptr_t value) { return reinterpret_cast<SQLPOINTER>(value); }

/// A text that the driver writes, cut to its end.
std::string written(std::string text) { return text.c_str(); }

constexpr SQLSMALLINT kTextBytes = 1024;

}  // namespace

Handle::Handle(SQLSMALLINT kind, SQLHANDLE parent) : kind_(kind) {
  if (!SQL_SUCCEEDED(Libodbc::get().SQLAllocHandle(kind, parent, &handle_)))
    throw error(ErrorKind::Source, "the ODBC driver manager could not make a handle");
}

std::pair<std::string, std::string> Handle::diagnosis() const {
  std::string state(SQL_SQLSTATE_SIZE + 1, '\0');
  std::string message(kTextBytes, '\0');
  SQLINTEGER code = 0;
  SQLSMALLINT size = 0;
  Libodbc::get().SQLGetDiagRec(kind_, handle_, 1, characters(state), &code, characters(message), kTextBytes, &size);
  return {written(state), written(message)};
}

Session::Session(std::string source, std::string connection_string, CancelToken& /*cancel*/)
    : Connection(std::move(source)), connection_string_(std::move(connection_string)) {
  odbc_.SQLSetEnvAttr(environment_.get(), SQL_ATTR_ODBC_VERSION, number(SQL_OV_ODBC3), 0);
  SQLHDBC handle = handle_.emplace(SQL_HANDLE_DBC, environment_.get()).get();
  odbc_.SQLSetConnectAttr(handle, SQL_ATTR_LOGIN_TIMEOUT, number(static_cast<uintptr_t>(kConnectTime.count())), 0);
  if (!SQL_SUCCEEDED(odbc_.SQLDriverConnect(handle, nullptr, characters(connection_string_), SQL_NTS, nullptr, 0,
                                            nullptr, SQL_DRIVER_NOPROMPT)))
    throw refused(without_password(handle_->diagnosis().second));
  odbc_.SQLSetConnectAttr(handle, SQL_ATTR_ACCESS_MODE, number(SQL_MODE_READ_ONLY), 0);
  odbc_.SQLSetConnectAttr(handle, SQL_ATTR_AUTOCOMMIT, number(SQL_AUTOCOMMIT_OFF), 0);
  std::string mark(kTextBytes, '\0');
  odbc_.SQLGetInfo(handle, SQL_IDENTIFIER_QUOTE_CHAR, mark.data(), kTextBytes, nullptr);
  if (mark[0] == '`') name_quote_ = '`';
}

Session::~Session() { odbc_.SQLDisconnect(handle_->get()); }

bool Session::is_usable() const {
  SQLUINTEGER is_dead = SQL_CD_FALSE;
  odbc_.SQLGetConnectAttr(handle_->get(), SQL_ATTR_CONNECTION_DEAD, &is_dead, 0, nullptr);
  return is_dead == SQL_CD_FALSE && Connection::is_usable();
}

std::string Session::quoted(std::string_view name) const { return quote(name, name_quote_); }

/// A driver may quote what it could not understand.
std::string Session::without_password(std::string message) const {
  for (const std::string_view part : split(connection_string_, ";")) {
    const size_t equals = part.find('=');
    const std::string key = lower_case(trim(part.substr(0, equals)));
    const std::string_view secret = equals == std::string_view::npos ? "" : part.substr(equals + 1);
    if ((key != "pwd" && key != "password") || secret.empty()) continue;
    for (size_t at = 0; (at = message.find(secret, at)) != std::string::npos; at += 3)
      message.replace(at, secret.size(), "***");
  }
  return message;
}

Statement::Statement(Session& session, CancelToken& cancel)
    : session_(session),
      cancel_(cancel),
      handle_(std::in_place, SQL_HANDLE_STMT, session.handle_->get()),
      on_cancel_(cancel, [this] { news_.release(); }),
      canceller_(std::in_place, Stack::ForWaiting, [this] {
        // It is repeated, since it has no effect on a statement that has not begun.
        for (news_.acquire(); !is_done_; std::ignore = news_.try_acquire_for(std::chrono::milliseconds(100)))
          odbc_.SQLCancel(handle_->get());
      }) {
  const auto seconds = static_cast<uintptr_t>(std::ceil(session.patience().count()));
  odbc_.SQLSetStmtAttr(handle_->get(), SQL_ATTR_QUERY_TIMEOUT, number(seconds), 0);
}

Statement::~Statement() {
  is_done_ = true;
  news_.release();
  canceller_.reset();
  handle_.reset();
  odbc_.SQLEndTran(SQL_HANDLE_DBC, session_.handle_->get(), SQL_ROLLBACK);
}

void Statement::check(SQLRETURN status) {
  cancel_.check();
  if (SQL_SUCCEEDED(status) || status == SQL_NO_DATA) return;
  const auto [state, message] = handle_->diagnosis();
  const std::string safe = session_.without_password(message);
  throw state.starts_with("08") ? session_.lost(safe) : session_.failed(safe, state, sql_);
}

void Statement::prepare(std::string sql) {
  sql_ = std::move(sql);
  check(odbc_.SQLPrepare(handle_->get(), characters(sql_), SQL_NTS));
}

void Statement::execute(std::string sql) {
  sql_ = std::move(sql);
  check(odbc_.SQLExecDirect(handle_->get(), characters(sql_), SQL_NTS));
}

void Statement::list_tables(std::optional<std::string> pattern) {
  std::string kinds = "TABLE,VIEW,MATVIEW,SYNONYM";
  sql_ = "the list of tables";
  check(odbc_.SQLTables(handle_->get(), nullptr, 0, nullptr, 0, pattern ? characters(*pattern) : nullptr,
                        pattern ? SQL_NTS : 0, characters(kinds), SQL_NTS));
}

std::vector<Statement::ResultField> Statement::fields() {
  SQLSMALLINT count = 0;
  check(odbc_.SQLNumResultCols(handle_->get(), &count));
  std::vector<ResultField> all;
  for (SQLUSMALLINT i = 1; i <= count; ++i) {
    std::string name(kTextBytes, '\0');
    std::string type_name(kTextBytes, '\0');
    SQLSMALLINT type = 0;
    SQLSMALLINT ignored = 0;
    SQLULEN size = 0;
    SQLLEN is_unsigned = 0;
    check(odbc_.SQLDescribeCol(handle_->get(), i, characters(name), kTextBytes, &ignored, &type, &size, &ignored,
                               &ignored));
    odbc_.SQLColAttribute(handle_->get(), i, SQL_DESC_TYPE_NAME, type_name.data(), kTextBytes, &ignored, nullptr);
    odbc_.SQLColAttribute(handle_->get(), i, SQL_DESC_UNSIGNED, nullptr, 0, nullptr, &is_unsigned);
    all.push_back({written(name), type, lower_case(written(type_name)), is_unsigned == SQL_TRUE});
  }
  return all;
}

bool Statement::next_row() {
  const SQLRETURN status = odbc_.SQLFetch(handle_->get());
  check(status);
  return status != SQL_NO_DATA;
}

/// A long value comes in pieces. Each piece of a text ends with a zero.
bool Statement::read(size_t field, SQLSMALLINT c_type, std::string& bytes) {
  const size_t terminator = c_type == SQL_C_CHAR ? 1 : (c_type == SQL_C_WCHAR ? sizeof(SQLWCHAR) : 0);
  bytes.clear();
  for (size_t room = 256;; room = bytes.size()) {
    const size_t start = bytes.size();
    bytes.resize(start + room + terminator);
    SQLLEN rest = 0;
    const SQLRETURN status = odbc_.SQLGetData(handle_->get(), static_cast<SQLUSMALLINT>(field + 1), c_type,
                                              &bytes[start], static_cast<SQLLEN>(room + terminator), &rest);
    check(status);
    if (rest == SQL_NULL_DATA) return false;
    const bool is_last = status == SQL_NO_DATA || (rest != SQL_NO_TOTAL && static_cast<size_t>(rest) <= room);
    bytes.resize(start + (is_last ? static_cast<size_t>(rest) : room));
    if (is_last) return true;
  }
}

}  // namespace weft::odbc
