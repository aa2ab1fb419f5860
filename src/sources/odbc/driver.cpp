#include "sources/odbc/driver.hpp"

#include "sources/sql/batch_builder.hpp"

namespace weft::odbc {
namespace {

constexpr SQLSMALLINT kTextBytes = 1024;

SQLCHAR* characters(std::string& text) { return reinterpret_cast<SQLCHAR*>(text.data()); }

/// ODBC passes a number in place of a pointer.
SQLPOINTER number(uintptr_t value) { return reinterpret_cast<SQLPOINTER>(value); }

/// A text that the driver writes, cut to its end.
std::string written(const std::string& text) { return text.substr(0, text.find('\0')); }

}  // namespace

Handle::Handle(SQLSMALLINT kind, SQLHANDLE parent) : kind_(kind) {
  if (!SQL_SUCCEEDED(Libodbc::get().SQLAllocHandle(kind, parent, &handle_)))
    throw Diagnosis{"08", "the ODBC driver manager could not make a handle"};
}

void Handle::check(SQLRETURN status) const {
  if (SQL_SUCCEEDED(status) || status == SQL_NO_DATA) return;
  std::string state(SQL_SQLSTATE_SIZE + 1, '\0');
  std::string message(kTextBytes, '\0');
  SQLINTEGER code = 0;
  SQLSMALLINT size = 0;
  Libodbc::get().SQLGetDiagRec(kind_, handle_, 1, characters(state), &code, characters(message), kTextBytes, &size);
  throw Diagnosis{written(state), written(message)};
}

Driver::~Driver() {
  if (!connection_) return;
  end_statement();
  odbc_.SQLDisconnect(connection_->get());
}

char Driver::connect(std::string connection_string) {
  odbc_.SQLSetEnvAttr(environment_.get(), SQL_ATTR_ODBC_VERSION, number(SQL_OV_ODBC3), 0);
  SQLHDBC handle = connection_.emplace(SQL_HANDLE_DBC, environment_.get()).get();
  connection_->check(odbc_.SQLDriverConnect(handle, nullptr, characters(connection_string), SQL_NTS, nullptr, 0,
                                            nullptr, SQL_DRIVER_NOPROMPT));
  odbc_.SQLSetConnectAttr(handle, SQL_ATTR_ACCESS_MODE, number(SQL_MODE_READ_ONLY), 0);
  odbc_.SQLSetConnectAttr(handle, SQL_ATTR_AUTOCOMMIT, number(SQL_AUTOCOMMIT_OFF), 0);
  std::string mark(kTextBytes, '\0');
  odbc_.SQLGetInfo(handle, SQL_IDENTIFIER_QUOTE_CHAR, mark.data(), kTextBytes, nullptr);
  return mark[0] == '`' ? '`' : '"';
}

SQLHSTMT Driver::start_statement() {
  end_statement();
  const std::lock_guard lock(mutex_);
  return statement_.emplace(SQL_HANDLE_STMT, connection_->get()).get();
}

void Driver::end_statement() {
  if (!statement_) return;
  const std::lock_guard lock(mutex_);
  statement_.reset();
  odbc_.SQLEndTran(SQL_HANDLE_DBC, connection_->get(), SQL_ROLLBACK);
}

void Driver::cancel() {
  const std::lock_guard lock(mutex_);
  if (statement_) odbc_.SQLCancel(statement_->get());
}

std::vector<ResultField> Driver::prepare(std::string sql) {
  SQLHSTMT handle = start_statement();
  statement_->check(odbc_.SQLPrepare(handle, characters(sql), SQL_NTS));
  std::vector<ResultField> all = fields();
  end_statement();
  return all;
}

std::vector<ResultField> Driver::execute(std::string sql, bool may_write) {
  SQLHSTMT handle = start_statement();
  // This is standard SQL, which not every database knows.
  std::string read_only = "SET TRANSACTION READ ONLY";
  if (may_write && !SQL_SUCCEEDED(odbc_.SQLExecDirect(handle, characters(read_only), SQL_NTS)))
    handle = start_statement();
  statement_->check(odbc_.SQLExecDirect(handle, characters(sql), SQL_NTS));
  return fields();
}

std::vector<ResultField> Driver::list_tables(std::optional<std::string> pattern) {
  std::string kinds = "TABLE,VIEW,MATVIEW,SYNONYM";
  SQLHSTMT handle = start_statement();
  statement_->check(odbc_.SQLTables(handle, nullptr, 0, nullptr, 0, pattern ? characters(*pattern) : nullptr,
                                    pattern ? SQL_NTS : 0, characters(kinds), SQL_NTS));
  return fields();
}

std::vector<ResultField> Driver::fields() {
  SQLHSTMT handle = statement_->get();
  SQLSMALLINT count = 0;
  statement_->check(odbc_.SQLNumResultCols(handle, &count));
  std::vector<ResultField> all;
  for (SQLUSMALLINT i = 1; all.size() < static_cast<size_t>(count); ++i) {
    std::string name(kTextBytes, '\0');
    std::string type_name(kTextBytes, '\0');
    SQLSMALLINT type = 0;
    SQLSMALLINT ignored = 0;
    SQLULEN size = 0;
    SQLLEN is_unsigned = 0;
    statement_->check(
        odbc_.SQLDescribeCol(handle, i, characters(name), kTextBytes, &ignored, &type, &size, &ignored, &ignored));
    odbc_.SQLColAttribute(handle, i, SQL_DESC_TYPE_NAME, type_name.data(), kTextBytes, &ignored, nullptr);
    odbc_.SQLColAttribute(handle, i, SQL_DESC_UNSIGNED, nullptr, 0, nullptr, &is_unsigned);
    all.push_back({written(name), type, lower_case(written(type_name)), is_unsigned == SQL_TRUE});
  }
  return all;
}

RowBlock Driver::fetch(const std::vector<Reading>& readings, size_t most_rows) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestHold;
  RowBlock block;
  for (; block.rows < most_rows && (block.rows == 0 || std::chrono::steady_clock::now() < deadline); ++block.rows) {
    const SQLRETURN status = odbc_.SQLFetch(statement_->get());
    statement_->check(status);
    block.is_last = status == SQL_NO_DATA;
    if (block.is_last) break;
    for (const Reading& reading : readings) block.values.push_back(read(reading));
  }
  if (block.is_last) end_statement();
  return block;
}

/// A long value comes in pieces. Each piece of a text ends with a zero.
std::optional<std::string> Driver::read(const Reading& reading) {
  const auto [field, c_type] = reading;
  const size_t terminator = c_type == SQL_C_CHAR ? 1 : (c_type == SQL_C_WCHAR ? sizeof(SQLWCHAR) : 0);
  std::string bytes;
  for (size_t room = 64;; room = bytes.size()) {
    const size_t start = bytes.size();
    bytes.resize(start + room + terminator);
    SQLLEN rest = 0;
    const SQLRETURN status = odbc_.SQLGetData(statement_->get(), static_cast<SQLUSMALLINT>(field + 1), c_type,
                                              &bytes[start], static_cast<SQLLEN>(room + terminator), &rest);
    statement_->check(status);
    if (rest == SQL_NULL_DATA) return std::nullopt;
    const bool is_last = status == SQL_NO_DATA || (rest != SQL_NO_TOTAL && static_cast<size_t>(rest) <= room);
    bytes.resize(start + (is_last ? static_cast<size_t>(rest) : room));
    if (is_last) return bytes;
  }
}

}  // namespace weft::odbc
