#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <string>
#include <string_view>

namespace weft {

/// Why a query ended. Later releases add kinds at the end, and never rename one.
enum class ErrorKind : uint8_t {
  Syntax,
  Unsupported,
  UnknownTable,
  UnknownColumn,
  UnknownFunction,
  UnknownType,
  AmbiguousName,
  TypeMismatch,
  InvalidQuery,
  InvalidValue,
  Overflow,
  DivisionByZero,
  TooManyRows,
  LimitExceeded,
  OutOfMemory,
  File,
  BadData,
  GuessedType,
  Connection,
  Source,
  Usage,
  Cancelled,
  Timeout,
  OutputClosed,
  AlreadyExists,
  Constraint,
  StartOver,
  Environment,
  Assertion,
  Forbidden,
};

/// A stretch of the query's text, in bytes. An empty span points nowhere.
struct Span {
  uint32_t offset = 0;
  uint32_t length = 0;
};

/// The one exception that Weft throws. `what()` is the whole report: code, message, place and hint.
class Error : public std::exception {
 public:
  Error(ErrorKind kind, std::string message);

  ErrorKind kind() const { return kind_; }
  /// The kind as the report spells it, such as `unknown-column`.
  std::string_view code() const;
  const std::string& message() const { return message_; }
  /// The lines that show its place, and what to do about it. Either may be empty.
  std::string_view excerpt() const { return std::string_view(excerpt_).substr(excerpt_.empty() ? 0 : 1); }
  const std::string& advice() const { return hint_; }
  Span span() const { return span_; }
  /// Whether it was found in the text of a statement, before that began to run.
  bool is_from_analysis() const { return is_from_analysis_; }
  const char* what() const noexcept override { return report_.c_str(); }

  /// Points at the query, unless the error already does.
  Error at(Span span) const;
  /// Adds the lines that show the place, in the query or in a file.
  Error showing(std::string excerpt) const;
  Error hint(std::string hint) const;
  Error from_analysis() const;
  /// With what `change` makes of each of its texts.
  Error reworded(const std::function<std::string(std::string_view)>& change) const;

 private:
  void compose();

  ErrorKind kind_;
  bool is_from_analysis_ = false;
  Span span_;
  std::string message_;
  std::string excerpt_;
  std::string hint_;
  std::string report_;
};

}  // namespace weft
