#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "weft/error.hpp"

namespace weft {

template <class... Args>
Error error(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  return {kind, fmt::vformat(format, fmt::make_format_args(args...))};
}

/// `name:line:column | text of the line`, above a row of carets. `column` and `length` count bytes of `line`.
std::string excerpt(std::string_view name, size_t line_number, std::string_view line, size_t column, size_t length);

/// The same for a stretch of a whole text.
std::string excerpt(std::string_view name, std::string_view text, Span span);

/// Turns the span of `failure`, if it has one within the query, into an excerpt of the query.
Error locate(const Error& failure, std::string_view name, std::string_view query);

/// Whether it is the kind of error that computing with a value can end in.
inline bool is_fault(ErrorKind kind) {
  return kind == ErrorKind::InvalidValue || kind == ErrorKind::Overflow || kind == ErrorKind::DivisionByZero;
}

/// Reports a broken invariant: a bug in Weft, never bad input.
[[noreturn]] void unreachable(const char* what);

}  // namespace weft
