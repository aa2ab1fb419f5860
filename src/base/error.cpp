#include "base/error.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/passwords.hpp"
#include "base/text.hpp"

namespace weft {

Error::Error(ErrorKind kind, std::string message) : kind_(kind), message_(std::move(message)) { compose(); }

std::string_view Error::code() const {
  switch (kind_) {
    case ErrorKind::Syntax: return "syntax";
    case ErrorKind::Unsupported: return "unsupported";
    case ErrorKind::UnknownTable: return "unknown-table";
    case ErrorKind::UnknownColumn: return "unknown-column";
    case ErrorKind::UnknownFunction: return "unknown-function";
    case ErrorKind::UnknownType: return "unknown-type";
    case ErrorKind::AmbiguousName: return "ambiguous-name";
    case ErrorKind::TypeMismatch: return "type-mismatch";
    case ErrorKind::InvalidQuery: return "invalid-query";
    case ErrorKind::InvalidValue: return "invalid-value";
    case ErrorKind::Overflow: return "overflow";
    case ErrorKind::DivisionByZero: return "division-by-zero";
    case ErrorKind::TooManyRows: return "too-many-rows";
    case ErrorKind::LimitExceeded: return "limit-exceeded";
    case ErrorKind::OutOfMemory: return "out-of-memory";
    case ErrorKind::File: return "file";
    case ErrorKind::BadData: return "bad-data";
    case ErrorKind::GuessedType: return "guessed-type";
    case ErrorKind::Connection: return "connection";
    case ErrorKind::Source: return "source";
    case ErrorKind::Usage: return "usage";
    case ErrorKind::Cancelled: return "cancelled";
    case ErrorKind::Timeout: return "timeout";
    case ErrorKind::OutputClosed: return "output-closed";
    case ErrorKind::AlreadyExists: return "already-exists";
    case ErrorKind::Constraint: return "constraint";
    case ErrorKind::StartOver: return "start-over";
    case ErrorKind::Environment: return "environment";
    case ErrorKind::Assertion: return "assertion";
    case ErrorKind::Forbidden: return "forbidden";
  }
  unreachable("error kind");
}

Error Error::at(Span span) const {
  Error placed = *this;
  if (span_.length == 0) placed.span_ = span;
  return placed;
}

Error Error::showing(std::string excerpt) const {
  Error shown = *this;
  shown.excerpt_ += '\n' + std::move(excerpt);
  shown.compose();
  return shown;
}

Error Error::hint(std::string hint) const {
  Error hinted = *this;
  hinted.hint_ = std::move(hint);
  hinted.compose();
  return hinted;
}

Error Error::from_analysis() const {
  Error early = *this;
  early.is_from_analysis_ = true;
  return early;
}

Error Error::reworded(const std::function<std::string(std::string_view)>& change) const {
  Error changed = *this;
  for (std::string* text : {&changed.message_, &changed.excerpt_, &changed.hint_}) *text = change(*text);
  changed.compose();
  return changed;
}

void Error::compose() {
  report_ = fmt::format("error[{}]: {}{}", code(), message_, excerpt_);
  if (!hint_.empty()) report_ += "\n  hint: " + hint_;
}

std::string excerpt(std::string_view name, size_t line_number, std::string_view line, size_t column, size_t length) {
  constexpr size_t kContext = 60;  // characters shown on each side of the place
  column = std::min(column, line.size());
  std::string_view before = line.substr(0, column);
  const size_t characters_before = count_characters(before);
  const bool cut = characters_before > kContext;
  if (cut) before.remove_prefix(character_offset(before, characters_before - kContext));

  const std::string lead = fmt::format("{}{}", cut ? "..." : "", printable(before));
  const std::string label = fmt::format("  {}:{}:{}", name, line_number, characters_before + 1);
  const size_t carets = std::clamp<size_t>(count_characters(line.substr(column, length)), 1, kContext);
  return fmt::format("{} | {}{}\n{:{}} | {:{}}{:^<{}}", label, lead, abbreviate(line.substr(column), kContext), "",
                     count_characters(label), "", count_characters(lead), "", carets);
}

std::string excerpt(std::string_view name, std::string_view text, Span span) {
  const std::string_view before = text.substr(0, span.offset);
  const size_t start = before.rfind('\n') + 1;
  const std::string_view line = text.substr(start, text.find_first_of("\r\n", before.size()) - start);
  const auto line_number = static_cast<size_t>(std::count(before.begin(), before.end(), '\n')) + 1;
  const std::string shown = with_stars_in_urls(line);
  const auto in_shown = [&](size_t offset) {
    return character_offset(shown, count_characters(line.substr(0, offset - start)));
  };
  const size_t column = in_shown(before.size());
  return excerpt(name, line_number, shown, column, in_shown(before.size() + span.length) - column);
}

Error locate(const Error& failure, std::string_view name, std::string_view query) {
  const Span span = failure.span();
  return span.length == 0 || span.offset > query.size() ? failure : failure.showing(excerpt(name, query, span));
}

void unreachable(const char* what) { throw std::logic_error(fmt::format("internal error: unexpected {}", what)); }

}  // namespace weft
