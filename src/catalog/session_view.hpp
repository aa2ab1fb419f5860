#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// Who a session's client says it is.
struct Identity {
  std::string user = "weft";
  std::string database = "weft";
  int32_t process_id = 0;
  bool is_postgres_client = false;

  bool names_database(std::string_view name) const { return name == database || name == "weft"; }
};

/// A setting, in the terms of `pg_settings`.
struct ShownSetting {
  std::string name;
  std::string text;     // as SHOW prints it
  std::string setting;  // the same, but a quantity is a count of `unit`
  std::string_view unit;
  std::string_view type = "string";
  std::string_view description;
  bool is_fixed = false;
};

/// What a statement can see and change of its session's settings. Any thread may use it.
class SessionView {
 public:
  virtual ~SessionView() = default;

  virtual const Identity& identity() const = 0;
  /// The names in it, as the statement found them, whether or not there are such schemas.
  virtual const std::vector<std::string>& search_path() const = 0;

  /// Throws if there is none of this name.
  virtual ShownSetting setting(std::string_view name) const = 0;
  virtual std::vector<ShownSetting> settings() const = 0;
  /// The session takes the change over once the statement has succeeded.
  virtual void change(const std::string& name, const std::optional<std::string>& value, bool is_local) = 0;
};

}  // namespace weft
