#include "sources/trino/values.hpp"

#include "base/digest.hpp"
#include "types/calendar_text.hpp"
#include "types/scalar_text.hpp"
#include "vector/value_text.hpp"

namespace weft::trino {
namespace {

using Kind = JsonNode::Kind;

Fault decode_bytes(std::string_view text, Column& column, size_t row) {
  const std::optional<std::string> bytes = from_base64(text);
  if (!bytes) return Fault::InvalidText;
  column.set_text(row, *bytes);
  return Fault::None;
}

/// The sign is that of the whole, as in `-1 02:00:00.000` and `-1-6`.
Fault decode_interval(std::string_view text, Interval& out) {
  const bool is_negative = take_prefix(text, "-");
  const Fault fault = parse_interval(text, out);
  return fault == Fault::None && is_negative ? negate(Interval(out), out) : fault;
}

/// As PostgreSQL spells a date or a time: without a sign, without the year 0, and to the microsecond.
std::string respelled(std::string_view text, bool has_date) {
  constexpr size_t kFraction = std::string_view(".123456").size();
  std::string spelled(text);
  if (const size_t point = spelled.find('.'); point != std::string::npos) {
    const size_t end = std::min(spelled.find(' ', point), spelled.size());
    if (end > point + kFraction) spelled.erase(point + kFraction, end - point - kFraction);
  }
  const size_t year_end = has_date ? spelled.find('-', 1) : std::string::npos;
  int64_t year = 0;
  if (year_end == std::string::npos || parse_integer(text.substr(0, year_end), year) != Fault::None) return spelled;
  return fmt::format("{:04}{}{}", year > 0 ? year : 1 - year, spelled.substr(year_end), year > 0 ? "" : " BC");
}

Fault decode_scalar(const JsonNode& value, const TrinoColumn& sent, Column& column, size_t row) {
  const std::string_view text = value.kind < Kind::Array ? value.text : value.written;
  const Type& type = column.type();
  if (type.is_number() || sent.kind == "varchar") return parse_value(text, column, row);
  if (sent.kind == "char") return parse_value(text.substr(0, text.find_last_not_of(' ') + 1), column, row);
  if (type == TypeId::Bytes) return decode_bytes(text, column, row);
  if (type == TypeId::Interval) return decode_interval(text, column.values<Interval>()[row]);
  const bool is_plain = !sent.is_too_fine() && (!type.is_instant() || (text.find('-') == 4 && !text.starts_with('0')));
  return parse_value(is_plain ? text : respelled(text, type.is_instant()), column, row);
}

/// A map's key is always a string, and one of a nested type is not JSON.
Fault decode_entry(const JsonNode& value, const TrinoColumn& map, Column& entries) {
  const size_t row = entries.add_row();
  const Fault fault = decode({.kind = Kind::String, .text = value.key}, map.parts[0], entries.child(0), row);
  return fault == Fault::None ? decode(value, map.parts[1], entries.child(1), row) : fault;
}

Fault decode_list(const JsonNode& list, const TrinoColumn& sent, Column& column, size_t row) {
  const bool is_map = sent.kind == "map";
  if (list.kind != (is_map ? Kind::Object : Kind::Array) || sent.parts.empty()) return Fault::InvalidText;
  Column& elements = column.child();
  if (is_map && elements.type().fields().size() != 2) return Fault::InvalidText;
  const size_t first = elements.size();
  for (const JsonNode& value : list) {
    const Fault fault =
        is_map ? decode_entry(value, sent, elements) : decode(value, sent.parts[0], elements, elements.add_row());
    if (fault != Fault::None) return fault;
  }
  column.values<ListRef>()[row] = {static_cast<Row>(first), static_cast<Row>(elements.size() - first)};
  return Fault::None;
}

Fault decode_struct(const JsonNode& fields, const TrinoColumn& sent, Column& column, size_t row) {
  if (sent.parts.size() != column.type().fields().size()) return Fault::InvalidText;
  size_t i = 0;
  for (const JsonNode& value : fields) {
    const Fault fault = i < sent.parts.size() ? decode(value, sent.parts[i], column.child(i), row) : Fault::InvalidText;
    if (fault != Fault::None) return fault;
    ++i;
  }
  return i == sent.parts.size() ? Fault::None : Fault::InvalidText;
}

}  // namespace

Fault decode(const JsonNode& value, const TrinoColumn& sent, Column& column, size_t row) {
  if (value.kind == Kind::Null) {
    column.set_null(row);
    return Fault::None;
  }
  switch (column.type().id()) {
    case TypeId::List: return decode_list(value, sent, column, row);
    case TypeId::Struct: return decode_struct(value, sent, column, row);
    default: return decode_scalar(value, sent, column, row);
  }
}

}  // namespace weft::trino
