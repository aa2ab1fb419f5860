#pragma once

#include <optional>

#include "base/error.hpp"

namespace weft::server::http {

/// Lines and characters count from 1. The end is just after the last character.
struct Place {
  size_t line = 1;
  size_t column = 1;
  size_t end_line = 1;
  size_t end_column = 1;
};

/// An error, with what HTTP's clients are told besides.
struct Rejection : Error {
  Rejection(int status, const Error& failure) : Error(failure), status(status) {}
  /// With the status that its kind has.
  explicit Rejection(const Error& failure);

  /// One line.
  std::string json() const;

  int status;
  std::optional<Place> place;
};

/// Empty unless the span starts within the text.
std::optional<Place> place_in(std::string_view text, Span span);

}  // namespace weft::server::http
