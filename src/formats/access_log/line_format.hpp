#pragma once

#include <optional>
#include <string>
#include <vector>

#include "types/type.hpp"

namespace weft::access_log {

/// How a web server writes a request as a line.
class LineFormat {
 public:
  /// The text of each column, or nothing where the line has `-`.
  using Fields = std::vector<std::optional<std::string_view>>;

  /// `common`, `combined`, or the format from the configuration of Apache or of nginx.
  explicit LineFormat(std::string_view format);

  const Schema& columns() const { return columns_; }
  /// False if the line does not match.
  bool cut(std::string_view line, Fields& fields) const;

 private:
  enum class Shape : uint8_t { Plain, Bracketed, Request };

  /// Some literal text, and then a field unless it is the last.
  struct Part {
    std::string before;
    Shape shape = Shape::Plain;
    std::vector<size_t> columns;  // three for a request
  };

  void add_field(std::string_view directive, std::string_view written);
  size_t column_for(std::string name, const Type& type);
  static void cut_request(std::string_view request, const Part& part, Fields& fields);

  Schema columns_;
  std::vector<Part> parts_{1};
};

/// The text that a field stands for, in which a server has escaped quotes and other bytes with backslashes.
std::string unescaped(std::string_view field);

/// As in `10/Oct/2026:13:02:11 +0000`, or in ISO 8601.
std::optional<int64_t> parse_log_time(std::string_view field);

}  // namespace weft::access_log
