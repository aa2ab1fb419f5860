#pragma once

#include <optional>
#include <vector>

#include "server/http/request.hpp"

namespace weft::server::http {

inline constexpr std::string_view kFormType = "application/x-www-form-urlencoded";

/// The named values of a request, in their order. Adding one that is not text in UTF-8 is an error.
class Fields {
 public:
  struct Field {
    std::string name;
    std::optional<std::string> value;  // empty without `=`, or for JSON's null
  };

  void add(std::string name, std::optional<std::string> value);
  /// As in `a=1&b=2`.
  void add_form(std::string_view form);
  /// An object's members. An array stands for its name repeated.
  void add_json(std::string_view json);

  /// Removes those of this name.
  std::vector<std::optional<std::string>> take_all(std::string_view name);
  /// The same for one that may be given only once.
  std::optional<std::string> take(std::string_view name);
  const std::vector<Field>& rest() const { return fields_; }

 private:
  std::vector<Field> fields_;
};

}  // namespace weft::server::http
