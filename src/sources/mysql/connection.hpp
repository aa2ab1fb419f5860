#pragma once

#include <span>

#include "base/function_ref.hpp"
#include "sources/mysql/address.hpp"
#include "sources/mysql/libmariadb.hpp"
#include "sources/sql/connection.hpp"

namespace weft::mysql {

/// What a server can do.
struct Abilities {
  bool is_mariadb = false;
  /// The collation that compares code points and does not pad. A server without one has no windows or WITH either.
  std::string exact_collation;
  size_t most_packet_bytes = 0;
};

/// Every wait ends soon after its token is cancelled.
class Session final : public Connection {
 public:
  /// With a time limit, it is only for an errand.
  Session(std::string source, Address address, CancelToken& cancel, std::optional<Seconds> limit = std::nullopt);
  ~Session() override;

  const Abilities& abilities() const { return abilities_; }

  /// The rows of each statement that gives any, in one round trip.
  std::vector<TextRows> query(const std::string& sql, CancelToken& cancel);
  /// The result of one statement, which is not run. The fields last until the next call.
  std::span<const MYSQL_FIELD> describe(const std::string& sql, CancelToken& cancel);

  /// Takes the rows of a statement in the binary protocol.
  class Receiver {
   public:
    virtual ~Receiver() = default;
    /// Says where each field goes.
    virtual MYSQL_BIND* bind(std::span<const MYSQL_FIELD> fields) = 0;
    virtual void take_row(MYSQL_STMT* statement) = 0;
    /// Before each wait.
    virtual void pause() = 0;
  };
  void stream(const std::string& sql, CancelToken& cancel, Receiver& receiver);

 private:
  class Call;

  int socket() const override { return library_.mysql_get_socket(handle_.get()); }
  bool has_stopped_working(CancelToken& cancel) override;

  void set_options();
  void set_up(CancelToken& cancel);
  MYSQL_STMT* new_statement();
  std::span<const MYSQL_FIELD> fields() const;
  Error failure(unsigned number, const char* message, const char* state, const std::string& sql);
  Error connection_failure(const std::string& sql);
  Error statement_failure(const std::string& sql);

  const Libmariadb& library_ = Libmariadb::get();
  Address address_;
  // Closed after the connection, as it would otherwise read the rest of its rows.
  std::unique_ptr<MYSQL_STMT, my_bool (*)(MYSQL_STMT*)> statement_;
  std::unique_ptr<MYSQL, void (*)(MYSQL*)> handle_;
  Abilities abilities_;
  unsigned long id_ = 0;  // of its thread in the server
  bool is_errand_;
  bool is_running_ = false;
};

/// A native query is read as the server's other clients would have it read.
inline constexpr const char* kNativeSettings = "SET NAMES utf8mb4, sql_mode = DEFAULT";

/// A text as a literal.
std::string quoted(std::string_view text);

}  // namespace weft::mysql
