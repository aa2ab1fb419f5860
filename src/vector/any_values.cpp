#include "vector/any_values.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "types/json.hpp"
#include "types/scalar_text.hpp"
#include "vector/term_values.hpp"
#include "vector/value_text.hpp"

namespace weft {
namespace {

Fault store_nested(Any value, Column& column, size_t row, Conversion conversion) {
  if (value.kind() != kind_of(column.type())) return Fault::InvalidText;
  if (value.kind() == AnyKind::Array) {
    Column& elements = column.child();
    const size_t first = elements.size();
    for (const Any::Member element : value) {
      if (const Fault fault = store_any(element.value, elements, elements.add_row(), conversion); fault != Fault::None)
        return fault;
    }
    column.values<ListRef>()[row] = {static_cast<Row>(first), static_cast<Row>(elements.size() - first)};
    return Fault::None;
  }
  for (size_t i = 0; const Field& field : column.type().fields()) {
    Column& child = column.child(i++);
    if (const std::optional<Any> member =
            value.find({.key = field.name, .any_case = conversion != Conversion::Declared});
        !member) {
      child.set_null(row);
    } else if (const Fault fault = store_any(*member, child, row, conversion); fault != Fault::None) {
      return fault;
    }
  }
  return Fault::None;
}

Fault store_instant(const OffsetTimestamp& value, Column& column, size_t row) {
  if (column.type() == TypeId::OffsetTimestamp) {
    column.values<Interval>()[row] = value.stored();
  } else {
    column.values<int64_t>()[row] = value.instant;
  }
  return Fault::None;
}

/// For a value whose kind is that of the column, or a date for a timestamp.
Fault store_scalar(Any value, Column& column, size_t row) {
  switch (value.kind()) {
    case AnyKind::Boolean: column.values<bool>()[row] = value.boolean(); break;
    case AnyKind::Number: {
      if (column.type().is_float()) {
        std::string text;
        value.format_number(text);
        return parse_value(text, column, row);
      }
      Numeric number;
      const Fault fault = value.number(number);
      return fault == Fault::None ? store_number(number, column, row) : fault;
    }
    case AnyKind::Text: return parse_value(value.text(), column, row);
    case AnyKind::Timestamp: return store_instant(value.timestamp(), column, row);
    case AnyKind::Duration: column.values<Interval>()[row] = value.duration(); break;
    default: {
      int64_t count = value.count();
      if (kind_of(column.type()) != value.kind()) {
        const Fault fault = date_to_timestamp(value.count(), count);
        return fault == Fault::None ? store_instant({count}, column, row) : fault;
      }
      column.values<int64_t>()[row] = count;
    }
  }
  return Fault::None;
}

Fault store_text(std::string_view text, Column& column, size_t row, Conversion conversion) {
  const AnyKind wanted = kind_of(column.type()).value();
  if (const auto timestamp = wanted == AnyKind::Timestamp ? parse_iso_timestamp(text) : std::nullopt)
    return store_instant(*timestamp, column, row);
  if (const auto duration = wanted == AnyKind::Duration ? parse_iso_duration(text) : std::nullopt) {
    column.values<Interval>()[row] = *duration;
    return Fault::None;
  }
  if (std::string spelled; write_spelled_value(text, AnyWriter(spelled)))
    return store_any(Any(spelled), column, row, conversion);
  return conversion == Conversion::SameKind ? Fault::InvalidText : parse_value(text, column, row);
}

Fault store_converted(Any value, Column& column, size_t row, Conversion conversion) {
  const Type& type = column.type();
  if (type.is_nested()) return store_nested(value, column, row, conversion);
  const std::optional<AnyKind> wanted = kind_of(type);
  if (wanted == value.kind() || (wanted == AnyKind::Timestamp && value.kind() == AnyKind::Date))
    return store_scalar(value, column, row);
  if (wanted && value.kind() == AnyKind::Text) return store_text(value.text(), column, row, conversion);
  if (wanted && conversion == Conversion::SameKind) return Fault::InvalidText;
  std::string text;
  format_any(value, type.is_json() || value.is_nested() ? AnyNotation::Json : AnyNotation::Plain, text);
  return parse_value(text, column, row);
}

bool is_time(const Type& type) { return kind_of(type) >= AnyKind::Date && kind_of(type) <= AnyKind::Duration; }

}  // namespace

void write_any(const Column& column, size_t row, AnyWriter out) {
  if (column.is_null(row)) return out.null();
  switch (column.type().id()) {
    case TypeId::Boolean: return out.boolean(column.at<bool>(row));
    case TypeId::Unknown:
    case TypeId::Text: return out.text(column.text(row));
    case TypeId::Date: return out.date(column.at<int64_t>(row));
    case TypeId::Time: return out.time(column.at<int64_t>(row));
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return out.timestamp({column.at<int64_t>(row)});
    case TypeId::OffsetTimestamp: return out.timestamp(OffsetTimestamp::of(column.at<Interval>(row)));
    case TypeId::Interval: return out.duration(column.at<Interval>(row));
    case TypeId::Any: return out.copy(Any(column.text(row)));
    case TypeId::Json:
    case TypeId::Jsonb: {
      const JsonNode* value = JsonParser::local().parse(column.text(row));
      return value ? out.json(*value) : out.text(column.text(row));
    }
    case TypeId::Term: {
      Column value(natural_type(Term(column.text(row))), 1);
      store_term(Term(column.text(row)), value, 0);
      return write_any(value, 0, out);
    }
    case TypeId::List: {
      const ListRef list = column.at<ListRef>(row);
      out.array();
      for (Row i = 0; i < list.size; ++i) out.member({}, [&] { write_any(column.child(), list.first + i, out); });
      return;
    }
    case TypeId::Struct:
      out.object();
      for (size_t i = 0; const Field& field : column.type().fields())
        out.member(field.name, [&] { write_any(column.child(i++), row, out); });
      return;
    default: {
      const std::string text = value_text(column, row);
      return column.type().is_number() ? out.number(text) : out.text(text);
    }
  }
}

std::optional<AnyKind> kind_of(const Type& type) {
  if (type.is_number()) return AnyKind::Number;
  switch (type.id()) {
    case TypeId::Boolean: return AnyKind::Boolean;
    case TypeId::Text:
    case TypeId::Bytes:
    case TypeId::Uuid: return AnyKind::Text;
    case TypeId::Date: return AnyKind::Date;
    case TypeId::Time: return AnyKind::Time;
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
    case TypeId::OffsetTimestamp: return AnyKind::Timestamp;
    case TypeId::Interval: return AnyKind::Duration;
    case TypeId::List: return AnyKind::Array;
    case TypeId::Struct: return AnyKind::Object;
    default: return std::nullopt;
  }
}

bool holds_times(const Type& type) {
  return is_time(type) ||
         std::ranges::any_of(type.fields(), [](const Field& field) { return holds_times(field.type); });
}

Fault store_any(Any value, Column& column, size_t row, Conversion conversion) {
  const Type& type = column.type();
  if (value.kind() == AnyKind::Null) {
    column.set_null(row);
    return Fault::None;
  }
  if (type == TypeId::Any) {
    column.set_text(row, value.bytes());
    return Fault::None;
  }
  const Fault fault = store_converted(value, column, row, conversion);
  // A fault within a struct or a list comes from a time.
  const bool is_within = type.is_nested() && value.kind() == kind_of(type);
  if (fault == Fault::None || conversion != Conversion::Declared || is_within || is_time(type)) return fault;
  column.set_null(row);
  return Fault::None;
}

}  // namespace weft
