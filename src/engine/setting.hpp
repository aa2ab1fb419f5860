#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "weft/error.hpp"

namespace weft {

/// The text that is given for a setting or an option. Each way to read it throws an error that names both.
class Setting {
 public:
  Setting(std::string_view name, std::string_view value) : name_(name), value_(value) {}

  std::string_view text() const { return value_; }
  bool flag() const;
  /// At least 1.
  size_t count(int64_t most) const;
  size_t bytes() const;
  std::chrono::duration<double> duration() const;
  std::optional<std::chrono::duration<double>> duration_or_off() const;

  Error invalid(std::string_view expected) const;

 private:
  std::string_view name_;
  std::string_view value_;
};

}  // namespace weft
