#include "server/http/failure.hpp"

#include <algorithm>

#include "base/passwords.hpp"
#include "base/text.hpp"
#include "types/json.hpp"

namespace weft::server::http {
namespace {

int status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Forbidden: return 403;
    case ErrorKind::OutOfMemory:
    case ErrorKind::File:
    case ErrorKind::BadData:
    case ErrorKind::GuessedType:
    case ErrorKind::StartOver:
    case ErrorKind::Environment: return 500;
    case ErrorKind::Connection:
    case ErrorKind::Source: return 502;
    case ErrorKind::Cancelled: return 503;
    case ErrorKind::Timeout: return 504;
    default: return 400;
  }
}

std::pair<size_t, size_t> line_and_column(std::string_view text, size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return {std::ranges::count(before, '\n') + 1, count_characters(before.substr(before.rfind('\n') + 1)) + 1};
}

}  // namespace

Rejection::Rejection(const Error& failure) : Rejection(status_of(failure.kind()), failure) {}

std::string Rejection::json() const {
  const auto text = [](std::string_view value) {
    const std::string lines = join(split(value, "\n"), "\n", printable);
    return value.empty() ? "null" : json_string(without_passwords(lines));
  };
  const std::string where = place ? fmt::format(R"({{"line":{},"column":{},"end_line":{},"end_column":{}}})",
                                                place->line, place->column, place->end_line, place->end_column)
                                  : "null";
  return fmt::format(R"({{"error":{{"code":"{}","message":{},"hint":{},"place":{},"excerpt":{}}}}})", code(),
                     text(message()), text(advice()), where, text(excerpt())) +
         '\n';
}

std::optional<Place> place_in(std::string_view text, Span span) {
  if (span.length == 0 || span.offset > text.size()) return std::nullopt;
  const auto [line, column] = line_and_column(text, span.offset);
  const auto [end_line, end_column] = line_and_column(text, size_t{span.offset} + span.length);
  return Place{line, column, end_line, end_column};
}

}  // namespace weft::server::http
