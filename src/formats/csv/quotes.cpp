#include "formats/csv/quotes.hpp"

#include <algorithm>
#include <cstring>

namespace weft::csv {
namespace {

constexpr size_t kNone = std::string_view::npos;

size_t skip_spaces(std::string_view text, size_t offset, const Dialect& dialect) {
  while (offset < text.size() && text[offset] == ' ' && dialect.delimiter != ' ') ++offset;
  return offset;
}

/// Where the field ends if this quote closes it.
std::optional<size_t> end_after(std::string_view text, size_t quote, const Dialect& dialect) {
  const size_t end = skip_spaces(text, quote + 1, dialect);
  return end == text.size() || dialect.is_separator(text[end]) ? std::optional(end) : std::nullopt;
}

size_t next_separator(std::string_view text, size_t offset, const Dialect& dialect) {
  while (offset < text.size() && !dialect.is_separator(text[offset])) ++offset;
  return offset;
}

/// The first quote from `offset` on that is neither doubled nor escaped.
size_t find_lone_quote(std::string_view text, size_t offset, const Dialect& dialect) {
  for (; offset < text.size(); ++offset) {
    const bool is_quote = text[offset] == dialect.quote;
    if (is_quote && (offset + 1 == text.size() || text[offset + 1] != dialect.quote)) return offset;
    if (is_quote || (dialect.has_backslashes && text[offset] == '\\')) ++offset;
  }
  return kNone;
}

/// A field with a stray quote ends at a later quote before a separator, by preference one that leaves the quotes within
/// in pairs. If the line ends or another field opens first, it was not in quotes at all.
size_t end_after_stray(std::string_view text, size_t stray, const Dialect& dialect) {
  std::optional<size_t> unpaired;
  bool is_paired = false;
  for (size_t i = stray + 1; i < text.size() && text[i] != '\n' && text[i] != '\r'; ++i) {
    if (text[i] != dialect.quote) continue;
    if (opens_field(text, i, dialect)) break;
    if (const std::optional<size_t> end = end_after(text, i, dialect)) {
      if (is_paired) return *end;
      unpaired = unpaired.value_or(*end);
    }
    is_paired = !is_paired;
  }
  return unpaired ? *unpaired : next_separator(text, stray, dialect);
}

/// `"Big" and "Small"` starts and ends with a quote, but is not within a pair of them.
bool is_two_quotations(std::string_view inner, char quote) {
  const size_t first = inner.find(quote);
  const size_t last = inner.rfind(quote);
  const auto is_word = [&](size_t i) {
    return i < inner.size() && inner[i] != ' ' && inner[i] != quote && inner[i] != '\\';
  };
  return first != last && is_word(first - 1) && inner[first + 1] == ' ' && inner[last - 1] == ' ' && is_word(last + 1);
}

/// After a quote between a letter and a separator, the text is outside quotes whatever came before: that quote closes a
/// field, or is text in one that has none. Returns the last such place, or the start.
size_t last_place_outside_quotes(std::string_view text, const Dialect& dialect) {
  for (size_t end = text.size() - 1; end > 0;) {
    const auto* quote = static_cast<const char*>(::memrchr(text.data(), *dialect.quote, end));
    if (!quote || quote == text.data()) break;
    end = static_cast<size_t>(quote - text.data());
    const char before = text[end - 1];
    if (dialect.is_separator(text[end + 1]) && !dialect.is_separator(before) && before != *quote && before != ' ' &&
        before != '\\')
      return end + 1;
  }
  return 0;
}

/// Only quotes can hide a line end, so the search leaps from one to the next.
size_t whole_records_from(std::string_view text, size_t from, const Dialect& dialect) {
  size_t whole = 0;
  const auto search_up_to = [&](size_t to) {
    if (const size_t found = text.substr(from, to - from).find_last_of("\r\n"); found != kNone)
      whole = from + found + 1;
  };
  for (size_t quote = from; dialect.quote && (quote = text.find(*dialect.quote, quote)) != kNone; ++quote) {
    if (!opens_field(text, quote, dialect)) continue;
    search_up_to(quote);
    from = quote = measure_field(text, quote, dialect).end;
  }
  search_up_to(text.size());
  return whole;
}

}  // namespace

bool opens_field(std::string_view text, size_t quote, const Dialect& dialect) {
  while (dialect.is_padded && quote > 0 && text[quote - 1] == ' ') --quote;
  return quote == 0 || dialect.is_separator(text[quote - 1]);
}

QuotedField measure_field(std::string_view text, size_t quote, const Dialect& dialect) {
  using enum QuotedField::Flaw;
  const size_t lone = find_lone_quote(text, quote + 1, dialect);
  if (lone == kNone) return {text.size(), Unclosed, quote};
  if (const std::optional<size_t> end = end_after(text, lone, dialect)) return {*end};
  if (text.substr(quote, lone - quote).find_first_of("\r\n") != kNone)
    return {next_separator(text, lone, dialect), RunsOn, quote};
  return {end_after_stray(text, lone, dialect), Stray, lone};
}

std::string_view unquote(std::string_view field, const Dialect& dialect, std::string& scratch) {
  const char quote = field[0];
  const size_t last = field.find_last_not_of(' ');
  if (last == 0 || field[last] != quote) return field;
  const std::string_view inner = field.substr(1, last - 1);
  if (inner.find(quote) == kNone && !dialect.has_backslashes) return inner;
  if (is_two_quotations(inner, quote)) return field;
  scratch.clear();
  for (size_t i = 0; i < inner.size(); ++i) {
    const char next = i + 1 < inner.size() ? inner[i + 1] : '\0';
    const bool escapes = dialect.has_backslashes && inner[i] == '\\' && (next == quote || next == '\\');
    if (escapes || (inner[i] == quote && next == quote)) ++i;
    scratch += inner[i];
  }
  return scratch;
}

size_t whole_records(std::string_view text, const Dialect& dialect) {
  if (text.ends_with('\r')) text.remove_suffix(1);  // its line feed may be yet to come
  text = {text.begin(), std::find_if(text.rbegin(), text.rend(), [](char c) { return c == '\n' || c == '\r'; }).base()};
  if (text.empty() || !dialect.quote) return text.size();
  const size_t whole = whole_records_from(text, last_place_outside_quotes(text, dialect), dialect);
  return whole > 0 ? whole : whole_records_from(text, 0, dialect);
}

}  // namespace weft::csv
