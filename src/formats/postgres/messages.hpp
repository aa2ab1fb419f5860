#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// What a client of PostgreSQL's protocol sends. Views point into the message's body.
namespace weft::postgres {

/// The client has broken the protocol, which ends its connection.
struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The size of a message's body, from the four bytes of its length.
size_t body_size(std::string_view length, size_t most);

/// The first message, which has no type.
struct Opening {
  enum class Kind : uint8_t { Session, Tls, Gss, Cancel };

  Kind kind = Kind::Session;
  uint16_t minor_version = 0;
  std::vector<std::pair<std::string, std::string>> parameters;  // with the settings in `options` among them
  int32_t process_id = 0;                                       // of the session whose query is to be cancelled
  int32_t secret = 0;

  static Opening of(std::string_view body);
  /// Empty if it is not given.
  std::string value_of(std::string_view parameter) const;
};

struct SaslStart {
  std::string_view mechanism;
  std::string_view data;

  static SaslStart of(std::string_view body);
};

/// Whether each value is binary: none is given for all text, one for all alike, or else one for each.
struct Formats {
  std::vector<bool> given;

  bool fits(size_t count) const { return given.size() <= 1 || given.size() == count; }
  bool is_binary(size_t index) const { return !given.empty() && given[given.size() == 1 ? 0 : index]; }
};

/// Any later message. Its type tells which fields it has.
struct Message {
  enum class Type : char {
    Query = 'Q',
    Parse = 'P',
    Bind = 'B',
    Describe = 'D',
    Execute = 'E',
    Close = 'C',
    Flush = 'H',
    Sync = 'S',
    Terminate = 'X',
    FunctionCall = 'F',
    CopyData = 'd',
    CopyDone = 'c',
    CopyFail = 'f',
  };

  Type type;
  std::string_view text;                      // Query and Parse
  std::optional<std::string_view> statement;  // Parse, Bind, and Describe or Close of one
  std::optional<std::string_view> portal;     // Bind, Execute, and Describe or Close of one
  std::vector<uint32_t> parameter_types;      // Parse; 0 leaves one open
  std::vector<std::optional<std::string_view>> values;
  Formats value_formats;
  Formats result_formats;
  uint32_t most_rows = 0;  // Execute; 0 for all

  /// Throws for a byte that is the type of no message, so that its body need not be waited for.
  static Type type_of(char byte);
  static Message of(Type type, std::string_view body);
};

}  // namespace weft::postgres
