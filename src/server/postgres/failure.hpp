#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace weft::postgres {

/// A failure for which the protocol has a SQLSTATE of its own.
class Refusal : public Error {
 public:
  Refusal(std::string_view state, Error failure) : Error(std::move(failure)), state_(state) {}
  template <class... Args>
  Refusal(std::string_view state, fmt::format_string<Args...> format, Args&&... args)
      : Refusal(state, error(ErrorKind::InvalidQuery, format, std::forward<Args>(args)...)) {}

  std::string_view state() const { return state_; }

 private:
  std::string_view state_;
};

/// Where a failure's span points.
struct Place {
  std::string_view query;
  size_t characters_before = 0;  // in the client's text, of which the query is a part
};

/// `severity` is ERROR, or FATAL if the connection ends.
void put_failure(const Error& failure, std::string_view severity, Place place, std::string& out);
void put_warning(std::string_view state, std::string_view message, std::string& out);

}  // namespace weft::postgres
