#pragma once

#include "adbc/database.hpp"
#include "engine/arrow_query.hpp"
#include "engine/canceller.hpp"

namespace weft::adbc {

/// A session. Its statements share it, so it lasts until the last of them is released.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  void set(const std::string& key, const std::string& value);
  std::optional<std::string> get(std::string_view key);
  void open(Database& database);
  void require_open() const;

  /// Weft changes no source, so all that a transaction can undo is what it did to the tables and views in memory.
  void end_transaction(bool commits);

  /// Calls the action with a submission that has the session and a token. Such calls take turns.
  void use(FunctionRef<void(Submission&)> action, Canceller* statement = nullptr);
  /// Ends all that its statements are doing.
  void cancel() { calls_.cancel(); }

 private:
  LocalSource& local() { return session_of(*engine_).catalog().local(); }
  void start_transaction();

  std::mutex mutex_;
  Canceller calls_;
  EngineOptions options_;
  bool commits_itself_ = true;
  std::unique_ptr<Engine> engine_;
  std::optional<LocalSource::Mark> start_;  // of the transaction
};

/// Throws unless it is empty, or names the one place where Weft keeps tables.
void require_own_place(std::string_view name, std::string_view own);

}  // namespace weft::adbc
