#include "sources/mysql/connection.hpp"

#include <fcntl.h>
#include <mariadb/errmsg.h>
#include <poll.h>
#include <sys/socket.h>

#include <utility>

#include "base/library_data.hpp"

namespace weft::mysql {
namespace {

/// Under TLS, the library would otherwise wait within OpenSSL, where nothing can end that.
void never_block(int socket) { fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) | O_NONBLOCK); }

}  // namespace

/// One call into the library. The library blocks, but lets its caller do the waiting. That hook has no argument to say
/// for whom, and no exception may pass through it.
class Session::Call {
 public:
  Call(Session& session, CancelToken& cancel, Receiver* receiver = nullptr)
      : session_(session), cancel_(cancel), receiver_(receiver), outer_(std::exchange(current, this)) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { current = outer_; }

  /// After the library has failed: throws what made it give up waiting, if it did.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  static int wait(my_socket socket, my_bool is_read, int /*timeout*/) {
    Call* call = current;
    if (!call || call->failure_) return 0;
    if (!call->session_.is_connected_) never_block(socket);
    try {
      do {
        if (call->receiver_) call->receiver_->pause();
      } while (!call->session_.wait(socket, is_read != 0 ? POLLIN : POLLOUT, call->cancel_));
      return 1;
    } catch (...) {
      call->failure_ = std::current_exception();
      return 0;
    }
  }

 private:
  static inline thread_local Call* current = nullptr;

  Session& session_;
  CancelToken& cancel_;
  Receiver* receiver_;
  Call* outer_;
  std::exception_ptr failure_;
};

Session::Session(std::string source, Address address, CancelToken& cancel, std::optional<Seconds> limit)
    : Connection(std::move(source)),
      address_(std::move(address)),
      statement_(nullptr, library_.mysql_stmt_close),
      handle_(library_.mysql_init(nullptr), library_.mysql_close),
      is_errand_(limit.has_value()) {
  if (!handle_) throw std::bad_alloc();
  set_patience(limit.value_or(address_.connect_timeout ? Seconds(*address_.connect_timeout) : kConnectTime));
  set_options();
  const auto text = [](const std::optional<std::string>& value) { return value ? value->c_str() : nullptr; };
  const Call call(*this, cancel);
  if (!library_.mysql_real_connect(handle_.get(), text(address_.host), text(address_.user), text(address_.password),
                                   text(address_.database), address_.port, text(address_.socket),
                                   CLIENT_MULTI_STATEMENTS)) {
    call.rethrow();
    throw refused(library_.mysql_error(handle_.get()));
  }
  never_block(socket());
  // An option file can set these too.
  my_bool verifies = 0;
  const char* authority = nullptr;
  library_.mysql_get_optionv(handle_.get(), MYSQL_OPT_SSL_CA, &authority);
  library_.mysql_get_optionv(handle_.get(), MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
  if ((verifies != 0 || authority || address_.tls == Address::Tls::Required) &&
      !library_.mysql_get_ssl_cipher(handle_.get()))
    throw refused("the server does not offer TLS");
  if (!is_errand_) set_up(cancel);
  is_connected_ = true;
}

Session::~Session() {
  if (!is_running_ || is_errand_) return;
  // The server would notice only when it next sends a row.
  shutdown(socket(), SHUT_RDWR);
  try {
    CancelToken never;
    Session(source(), address_, never, kCancelTime).query(fmt::format("KILL {}", id_), never);
  } catch (const std::exception&) {
    return;  // it has ended already, or the server is gone
  }
}

void Session::set_options() {
  const auto set = [&](mysql_option option, const auto* value) {
    library_.mysql_optionsv(handle_.get(), option, value);
  };
  const auto set_text = [&](mysql_option option, const std::optional<std::string>& value) {
    if (value) set(option, value->c_str());
  };
  constexpr my_bool kYes = 1;
  constexpr unsigned kNo = 0;
  constexpr unsigned kOneSecond = 1;
  constexpr unsigned kLargestPacket = 1U << 30U;
  constexpr size_t kLargestReply = kLargestPacket;
  library_.mysql_optionsv(handle_.get(), MARIADB_OPT_IO_WAIT, &Call::wait);
  set(MYSQL_OPT_CONNECT_TIMEOUT, &kOneSecond);  // after which a handshake that blocks comes to that hook too
  set(MYSQL_READ_DEFAULT_GROUP, "weft");        // and [client]
  set(MYSQL_SET_CHARSET_NAME, "utf8mb4");
  set(MYSQL_OPT_LOCAL_INFILE, &kNo);
  set(MYSQL_OPT_MAX_ALLOWED_PACKET, &kLargestReply);
  set_text(MYSQL_PLUGIN_DIR, folder_beside(reinterpret_cast<const void*>(library_.mysql_optionsv), "mariadb-plugins"));
  set_text(MYSQL_OPT_SSL_CA, address_.ssl_ca);
  set_text(MYSQL_OPT_SSL_CERT, address_.ssl_cert);
  set_text(MYSQL_OPT_SSL_KEY, address_.ssl_key);
  // Despite its name, this asks for TLS only where the server offers it.
  if (address_.tls != Address::Tls::Disabled) set(MYSQL_OPT_SSL_ENFORCE, &kYes);
  const my_bool verifies =
      address_.tls == Address::Tls::Verified || (address_.ssl_ca && address_.tls != Address::Tls::Disabled) ? 1 : 0;
  set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
}

/// No answer may depend on the server's defaults. It waits a day for a slow reader, and sorts by 1,024 characters.
/// MariaDB would reuse a subquery's result for an outer text that only its collation calls equal. MySQL fails to sort a
/// JSON value that is long for its buffer, which it takes only as needed, and would give up an index for many keys.
void Session::set_up(CancelToken& cancel) {
  id_ = library_.mysql_thread_id(handle_.get());
  abilities_.is_mariadb = library_.mariadb_connection(handle_.get()) != 0;
  const unsigned long version = library_.mysql_get_server_version(handle_.get());
  if (abilities_.is_mariadb && version >= 100'300) abilities_.exact_collation = "utf8mb4_nopad_bin";
  if (!abilities_.is_mariadb && version >= 80'017) abilities_.exact_collation = "utf8mb4_0900_bin";
  const std::string sql = fmt::format(
      "SET NAMES utf8mb4 COLLATE {}, time_zone = '+00:00', sql_mode = '', autocommit = 1, net_write_timeout = 86400, "
      "sql_select_limit = 18446744073709551615, sql_auto_is_null = 0, max_sort_length = 4096{}; "
      "SET SESSION TRANSACTION READ ONLY; SELECT @@max_allowed_packet",
      abilities_.exact_collation.empty() ? "utf8mb4_bin" : abilities_.exact_collation,
      abilities_.is_mariadb ? ", optimizer_switch = 'subquery_cache=off'"
                            : ", sort_buffer_size = 268435456, range_optimizer_max_mem_size = 0");
  abilities_.most_packet_bytes = std::stoul(query(sql, cancel).at(0).at(0).at(0));
}

bool Session::has_stopped_working(CancelToken& cancel) {
  const std::string sql = fmt::format(
      "SELECT 1 FROM information_schema.processlist WHERE id = {} AND "
      "(command = 'Sleep' OR state IN ('Writing to net', 'Sending to client'))",
      id_);
  return !Session(source(), address_, cancel, kErrandTime).query(sql, cancel).at(0).empty();
}

Error Session::connection_failure(const std::string& sql) {
  MYSQL* handle = handle_.get();
  return failure(library_.mysql_errno(handle), library_.mysql_error(handle), library_.mysql_sqlstate(handle), sql);
}

Error Session::failure(unsigned number, const char* message, const char* state, const std::string& sql) {
  if (number == CR_SERVER_GONE_ERROR || number == CR_SERVER_LOST || number == CR_SERVER_LOST_EXTENDED ||
      number == CR_SSL_CONNECTION_ERROR || number == CR_ERR_NET_READ || number == CR_ERR_NET_WRITE)
    return lost(message);
  is_running_ = false;
  return failed(message, state, sql);
}

Error Session::statement_failure(const std::string& sql) {
  MYSQL_STMT* statement = statement_.get();
  if (library_.mysql_stmt_errno(statement) == 0) return connection_failure(sql);  // as it is in mid-result
  return failure(library_.mysql_stmt_errno(statement), library_.mysql_stmt_error(statement),
                 library_.mysql_stmt_sqlstate(statement), sql);
}

std::vector<TextRows> Session::query(const std::string& sql, CancelToken& cancel) {
  MYSQL* handle = handle_.get();
  const Call call(*this, cancel);
  std::vector<TextRows> results;
  is_running_ = is_connected_;
  int status = library_.mysql_real_query(handle, sql.data(), sql.size()) == 0 ? 0 : 1;
  for (; status == 0; status = library_.mysql_next_result(handle)) {
    const std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)> result(library_.mysql_store_result(handle),
                                                                  library_.mysql_free_result);
    if (!result && library_.mysql_errno(handle) != 0) break;
    if (!result) continue;
    TextRows& rows = results.emplace_back();
    while (MYSQL_ROW values = library_.mysql_fetch_row(result.get())) {
      const unsigned long* lengths = library_.mysql_fetch_lengths(result.get());
      TextRow& row = rows.emplace_back();
      for (unsigned i = 0; i < library_.mysql_num_fields(result.get()); ++i)
        row.emplace_back(values[i] ? values[i] : "", lengths[i]);
    }
  }
  call.rethrow();
  // A result that breaks off within its description gives the same status as the end of all results.
  if (status >= 0 || library_.mysql_errno(handle) != 0) throw connection_failure(sql);
  is_running_ = false;
  return results;
}

MYSQL_STMT* Session::new_statement() {
  statement_.reset(library_.mysql_stmt_init(handle_.get()));
  if (!statement_) throw std::bad_alloc();
  return statement_.get();
}

std::span<const MYSQL_FIELD> Session::fields() const {
  return {library_.mariadb_stmt_fetch_fields(statement_.get()), library_.mysql_stmt_field_count(statement_.get())};
}

std::span<const MYSQL_FIELD> Session::describe(const std::string& sql, CancelToken& cancel) {
  const Call call(*this, cancel);
  if (library_.mysql_stmt_prepare(new_statement(), sql.data(), sql.size()) == 0) return fields();
  call.rethrow();
  throw statement_failure(sql);
}

void Session::stream(const std::string& sql, CancelToken& cancel, Receiver& receiver) {
  const Call call(*this, cancel, &receiver);
  MYSQL_STMT* statement = new_statement();
  is_running_ = true;
  int status = 1;
  if (library_.mariadb_stmt_execute_direct(statement, sql.data(), sql.size()) == 0 &&
      library_.mysql_stmt_bind_result(statement, receiver.bind(fields())) == 0) {
    while ((status = library_.mysql_stmt_fetch(statement)) == 0 || status == MYSQL_DATA_TRUNCATED)
      receiver.take_row(statement);
  }
  call.rethrow();
  if (status != MYSQL_NO_DATA) throw statement_failure(sql);
  is_running_ = false;
}

std::string quoted(std::string_view text) {
  std::string sql = "'";
  for (const char c : text) {
    if (c == '\\' || c == '\'') sql += c;
    sql += c == '\0' ? std::string_view("\\0") : std::string_view(&c, 1);
  }
  return sql + '\'';
}

}  // namespace weft::mysql
