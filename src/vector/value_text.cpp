#include "vector/value_text.hpp"

#include <cmath>

#include "base/text.hpp"
#include "types/any.hpp"
#include "types/calendar_text.hpp"
#include "types/json.hpp"
#include "types/scalar_text.hpp"
#include "vector/term_values.hpp"

namespace weft {
namespace {

Fault parse_json(std::string_view text, Column& column, size_t row) {
  const JsonNode* value = JsonParser::local().parse(text);
  if (!value) return Fault::InvalidText;
  std::string normal;
  if (column.type().id() == TypeId::Jsonb) format_jsonb(*value, normal);
  column.set_text(row, normal.empty() ? text : normal);
  return Fault::None;
}

Fault take_list(std::string_view& text, Column& column, size_t row);

Fault take_element(std::string_view& text, Column& elements) {
  const size_t row = elements.add_row();
  if (text.starts_with('{'))
    return elements.type().id() == TypeId::List ? take_list(text, elements, row) : Fault::InvalidText;
  const bool quoted = text.starts_with('"');
  const std::string_view ends = quoted ? "\"" : ",}";
  std::string element;
  for (text.remove_prefix(quoted ? 1 : 0); !text.empty() && ends.find(text[0]) == std::string_view::npos;
       text.remove_prefix(1)) {
    if (text[0] == '\\' && text.size() > 1) text.remove_prefix(1);
    element += text[0];
  }
  if (text.empty() || (!quoted && element.empty())) return Fault::InvalidText;
  if (quoted) text.remove_prefix(1);
  if (quoted || !equal_ignoring_case(trim(element), "null"))
    return parse_value(quoted ? element : trim(element), elements, row);
  elements.set_null(row);
  return Fault::None;
}

/// Takes `{a,"b c",NULL}` off the front.
Fault take_list(std::string_view& text, Column& column, size_t row) {
  const auto take = [&](char wanted) {
    const bool found = (text = trim(text)).starts_with(wanted);
    if (found) text = trim(text.substr(1));
    return found;
  };
  const size_t first = column.child().size();
  if (!take('{')) return Fault::InvalidText;
  if (!take('}')) {
    do {
      if (const Fault fault = take_element(text, column.child()); fault != Fault::None) return fault;
    } while (take(','));
    if (!take('}')) return Fault::InvalidText;
  }
  column.values<ListRef>()[row] = {static_cast<Row>(first), static_cast<Row>(column.child().size() - first)};
  return Fault::None;
}

void format_list(const Column& column, size_t row, std::string& out) {
  const ListRef list = column.at<ListRef>(row);
  const Column& elements = column.child();
  out += '{';
  for (Row i = list.first; i < list.first + list.size; ++i) {
    if (i > list.first) out += ',';
    std::string text;
    if (!elements.is_null(i)) format_value(elements, i, text);
    if (elements.is_null(i)) {
      out += "NULL";
    } else if (elements.type().id() == TypeId::List ||
               (!text.empty() && text.find_first_of("{},\"\\ \t\n\r\v\f") == std::string::npos &&
                !equal_ignoring_case(text, "null"))) {
      out += text;
    } else {
      out += '"';
      for (const char c : text) (out += c == '"' || c == '\\' ? "\\" : "") += c;
      out += '"';
    }
  }
  out += '}';
}

void format_struct(const Column& column, size_t row, std::string& out) {
  out += '(';
  for (size_t i = 0; i < column.type().fields().size(); ++i) {
    if (i > 0) out += ',';
    if (column.child(i).is_null(row)) continue;
    const std::string text = value_text(column.child(i), row);
    // Each level doubles the quotes within it.
    if (text.size() > StringRef::kMaxSize / 16)
      throw error(ErrorKind::LimitExceeded, "a struct is too large to print as text").hint("use --format json");
    const std::string_view mark =
        text.empty() || text.find_first_of("(),\"\\ \t\n\r\v\f") != std::string::npos ? "\"" : "";
    out += mark;
    for (const char c : text) out.append(c == '"' || c == '\\' ? 2 : 1, c);
    out += mark;
  }
  out += ')';
}

bool is_finite_number(const Column& column, size_t row) {
  if (column.type().is_float()) return std::isfinite(column.at<double>(row));
  return column.type().is_exact() && column.number(row).is_finite();
}

}  // namespace

Fault store_number(const Numeric& value, Column& column, size_t row) {
  const Type& type = column.type();
  if (type.id() == TypeId::Numeric) {
    column.values<Numeric>()[row] = value;
    return Fault::None;
  }
  if (type.is_integer() && !value.is_finite()) return Fault::Overflow;
  Int128 digits = 0;
  if (const Fault fault = to_decimal(value, type.precision(), type.scale(), digits); fault != Fault::None) return fault;
  if (type.physical() == Physical::Int128) {
    column.values<Int128>()[row] = digits;
    return Fault::None;
  }
  const auto narrow = static_cast<int64_t>(digits);
  column.values<int64_t>()[row] = narrow;
  return overflow_if(narrow != digits || !fits(narrow, type.id()));
}

Fault parse_value(std::string_view text, Column& column, size_t row) {
  const TypeId type = column.type().id();
  Fault fault = Fault::None;
  switch (type) {
    case TypeId::Boolean: return parse_boolean(text, column.values<bool>()[row]);
    case TypeId::SmallInt:
    case TypeId::Integer:
    case TypeId::BigInt:
      fault = parse_integer(text, column.values<int64_t>()[row]);
      return fault == Fault::None ? overflow_if(!fits(column.at<int64_t>(row), type)) : fault;
    case TypeId::Decimal:
    case TypeId::Numeric: {
      Numeric value;
      fault = parse_numeric(text, value);
      return fault == Fault::None ? store_number(value, column, row) : fault;
    }
    case TypeId::Real: {
      float value = 0;
      fault = parse_float(text, value);
      column.values<double>()[row] = value;
      return fault;
    }
    case TypeId::Double: return parse_float(text, column.values<double>()[row]);
    case TypeId::Unknown:
    case TypeId::Text: column.set_text(row, text); return Fault::None;
    case TypeId::Bytes: {
      std::string bytes;
      fault = parse_bytes(text, bytes);
      column.set_text(row, bytes);
      return fault;
    }
    case TypeId::Date: return parse_date(text, column.values<int64_t>()[row]);
    case TypeId::Time: return parse_time(text, column.values<int64_t>()[row]);
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return parse_timestamp(text, type == TypeId::TimestampTz, column.values<int64_t>()[row]);
    case TypeId::Interval: return parse_interval(text, column.values<Interval>()[row]);
    case TypeId::Uuid: return parse_uuid(text, column.values<Int128>()[row]);
    case TypeId::Json:
    case TypeId::Jsonb: return parse_json(text, column, row);
    case TypeId::List:
      fault = take_list(text, column, row);
      return fault == Fault::None && !text.empty() ? Fault::InvalidText : fault;
    case TypeId::OffsetTimestamp: {
      const std::optional<OffsetTimestamp> value = parse_iso_timestamp(trim(text));
      column.values<Interval>()[row] = value.value_or(OffsetTimestamp()).stored();
      return value ? Fault::None : Fault::InvalidText;
    }
    case TypeId::Any: {
      std::string bytes;
      AnyWriter(bytes).text(text);
      column.set_text(row, bytes);
      return Fault::None;
    }
    case TypeId::Term:
    case TypeId::Struct: return Fault::InvalidText;
  }
  unreachable("type");
}

void format_value(const Column& column, size_t row, std::string& out) {
  const TypeId type = column.type().id();
  switch (type) {
    case TypeId::Boolean: out += column.at<bool>(row) ? 't' : 'f'; return;
    case TypeId::SmallInt:
    case TypeId::Integer:
    case TypeId::BigInt: return format_integer(column.at<int64_t>(row), out);
    case TypeId::Decimal:
    case TypeId::Numeric: return format_numeric(column.number(row), out);
    case TypeId::Real:
    case TypeId::Double: return format_float(column.at<double>(row), type == TypeId::Real, out);
    case TypeId::Unknown:
    case TypeId::Text:
    case TypeId::Json:
    case TypeId::Jsonb: out += column.text(row); return;
    case TypeId::Bytes: return format_bytes(column.text(row), out);
    case TypeId::Date: return format_date(column.at<int64_t>(row), out);
    case TypeId::Time: return format_time(column.at<int64_t>(row), out);
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return format_timestamp(column.at<int64_t>(row), type == TypeId::TimestampTz, out);
    case TypeId::Interval: return format_interval(column.at<Interval>(row), out);
    case TypeId::Uuid: return format_uuid(column.at<Int128>(row), out);
    case TypeId::Term: return spell(Term(column.text(row)), out, TermSpelling::Short);
    case TypeId::OffsetTimestamp: return format_iso_timestamp(OffsetTimestamp::of(column.at<Interval>(row)), out);
    case TypeId::Any: {
      const Any value(column.text(row));
      return format_any(value, value.is_nested() ? AnyNotation::Json : AnyNotation::Plain, out);
    }
    case TypeId::List: return format_list(column, row, out);
    case TypeId::Struct: return format_struct(column, row, out);
  }
}

std::string value_text(const Column& column, size_t row) {
  std::string text;
  format_value(column, row, text);
  return text;
}

void format_json(const Column& column, size_t row, std::string& out, JsonTimes times) {
  const Type& type = column.type();
  if (column.is_null(row)) {
    out += "null";
  } else if (type.id() == TypeId::Boolean) {
    out += column.at<bool>(row) ? "true" : "false";
  } else if (is_finite_number(column, row) || (type.is_json() && times == JsonTimes::Iso)) {
    format_value(column, row, out);
  } else if (type.is_json()) {
    for (const char c : column.text(row)) out += c == '\n' || c == '\r' ? ' ' : c;  // valid JSON has none in a string
  } else if (type.id() == TypeId::List) {
    const ListRef list = column.at<ListRef>(row);
    out += '[';
    for (Row i = 0; i < list.size; ++i) format_json(column.child(), list.first + i, out += i > 0 ? "," : "", times);
    out += ']';
  } else if (type.id() == TypeId::Struct) {
    out += '{';
    for (size_t i = 0; i < type.fields().size(); ++i) {
      format_json_string(type.fields()[i].name, out += i > 0 ? "," : "");
      format_json(column.child(i), row, out += ':', times);
    }
    out += '}';
  } else if (type.id() == TypeId::Any) {
    format_any(Any(column.text(row)), AnyNotation::Json, out);
  } else if (type.id() == TypeId::Term) {
    Column value(natural_type(Term(column.text(row))), 1);
    store_term(Term(column.text(row)), value, 0);
    format_json(value, 0, out, times);
  } else if (type.id() == TypeId::Text) {
    format_json_string(column.text(row), out);
  } else {
    std::string text;
    if (times == JsonTimes::Iso && type.is_instant() && type.id() != TypeId::Date) {
      format_iso_timestamp(column.at<int64_t>(row), type.id() == TypeId::TimestampTz, text);
    } else {
      format_value(column, row, text);
    }
    format_json_string(text, out);
  }
}

std::string describe_value(const Column& column, size_t row) {
  if (column.is_null(row)) return "NULL";
  const Type& type = column.type();
  if (type.id() == TypeId::Boolean) return column.at<bool>(row) ? "true" : "false";
  const std::string text = value_text(column, row);
  if (type.id() == TypeId::Term || (type.id() == TypeId::Any && Any(column.text(row)).kind() != AnyKind::Text))
    return abbreviate(text, 120);
  return is_finite_number(column, row) ? text : quote(abbreviate(text), '\'');
}

}  // namespace weft
