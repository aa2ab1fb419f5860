#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "base/function_ref.hpp"

namespace weft {

/// The values of `${NAME}` in declarations: those that were defined, and behind them the environment's.
/// Any of them may be a secret. Any thread may use this.
class Placeholders {
 public:
  /// Spells a value for its place, given the text before and after it.
  using Escape = FunctionRef<std::string(std::string_view before, std::string_view after, std::string_view value)>;

  /// For declarations by someone who may see none of the values.
  static const Placeholders& withheld();

  void define(std::string name, std::string value);

  /// `source` is named in the error for a placeholder without a value.
  std::string expand(std::string_view text, std::string_view source) const;
  std::string expand(std::string_view text, std::string_view source, Escape escape) const;
  /// Escapes a user, a password and the value of an option, so that each stays one value.
  std::string expand_address(std::string_view address, std::string_view source) const;

  /// The text with its placeholder in place of each value that has been expanded so far.
  std::string hidden(std::string_view text) const;

 private:
  std::string value_of(const std::string& name, std::string_view source) const;

  mutable std::mutex mutex_;
  std::map<std::string, std::string> defined_;
  mutable std::map<std::string, std::string> expanded_;  // names, by each spelling of their values
};

}  // namespace weft
