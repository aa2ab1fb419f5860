#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::sql {

/// What a server has to know of a statement before it is bound. Those that only steer a client's connection are never
/// bound. Views point into the script's text.
struct Control {
  enum class Kind : uint8_t {
    Query,  // which only reads, and gives rows
    Other,  // that the engine runs
    Begin,
    Commit,
    Rollback,
    Savepoint,
    Release,
    RollbackTo,
    SetTransaction,
    SetDefaults,  // for later transactions
    Declare,
    Fetch,
    Move,
    Close,
    Prepare,
    Execute,
    Deallocate,
    DiscardAll,
    DiscardTemporary,
    Nothing,  // is to be done, as for UNLISTEN
  };

  Kind kind = Kind::Other;
  std::string tag;          // with which PostgreSQL reports its end
  bool is_counted = false;  // the tag is followed by a number of rows
  bool writes = false;      // a read-only server would refuse it
  bool calls_set_config = false;
  size_t parameters = 0;  // the highest n of any $n
  std::string_view text;

  std::string name;                     // of a savepoint, a cursor or a prepared statement; empty for all
  std::string_view inner;               // the statement within DECLARE or PREPARE
  std::vector<std::string_view> items;  // the types of PREPARE, or the values of EXECUTE
  std::vector<std::pair<std::string, std::string>> modes;  // of a transaction, as settings
  std::optional<uint64_t> count;                           // of FETCH or MOVE; empty for all rows
  bool chains = false;
  bool is_binary = false;
  bool is_held = false;  // a cursor that outlasts its transaction
};

}  // namespace weft::sql
