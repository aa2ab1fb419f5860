#include "formats/postgres/parameters.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "formats/postgres/binary_values.hpp"
#include "types/postgres_type.hpp"
#include "vector/value_text.hpp"

namespace weft::postgres {
namespace {

/// Types that Weft does not have, but that clients send in binary for queries of the catalog.
struct Alias {
  uint32_t oid;
  uint32_t array_oid;
  TypeId id;
};

constexpr auto kAliases = std::to_array<Alias>({
    {18, 1002, TypeId::Text},     // "char"
    {19, 1003, TypeId::Text},     // name
    {26, 1028, TypeId::Integer},  // oid, of which Weft's have 31 bits
    {1042, 1014, TypeId::Text},   // char(n)
});

constexpr uint32_t kUnknownOid = 705;

template <class Types>
std::optional<Type> find_in(const Types& types, uint32_t oid) {
  for (const auto& each : types) {
    if (each.oid == oid) return each.id;
    if (each.array_oid == oid) return Type::list(each.id);
  }
  return std::nullopt;
}

/// To PostgreSQL, an array's type does not tell its depth.
Type as_deep_as(std::string_view bytes, bool is_binary, Type type) {
  constexpr int64_t kMostDimensions = 6;
  if (type.id() != TypeId::List) return type;
  const int64_t depth = is_binary ? ByteReader(bytes).take<int32_t>()
                                  : std::ranges::count(bytes.substr(0, bytes.find_first_not_of("{ ")), '{');
  for (int64_t i = 1; i < std::min(depth, kMostDimensions); ++i) type = Type::list(type);
  return type;
}

/// Does what reading a text would have done. Afterwards no string points into the message.
void check_and_keep(Column& column) {
  const TypeId type = column.type().id();
  if (type == TypeId::List) return check_and_keep(column.child());
  for (size_t row = 0; row < column.size(); ++row) {
    if (column.is_null(row)) continue;
    bool is_valid = true;
    if (type == TypeId::Bytes) {
      column.set_text(row, std::string(column.text(row)));
    } else if (column.type().physical() == Physical::String) {
      const std::string text(column.text(row));
      is_valid = is_text(text) && parse_value(text, column, row) == Fault::None;
    } else if (type == TypeId::Time) {
      is_valid = column.at<int64_t>(row) >= 0 && column.at<int64_t>(row) <= kMicrosPerDay;
    } else if (column.type().is_instant()) {
      const int64_t value = column.at<int64_t>(row);
      is_valid = !is_finite_instant(value) || (type == TypeId::Date ? is_valid_date(value) : is_valid_timestamp(value));
    }
    if (!is_valid) throw Unreadable();
  }
}

Column from_binary(std::string_view bytes, const Type& type) {
  std::string field;
  put(static_cast<uint32_t>(bytes.size()), field);
  ByteReader in(field += bytes);
  Column column(as_deep_as(bytes, true, type), 1);
  take_field(in, column, 0, LongNumbers::Refused);
  check_and_keep(column);
  return column;
}

Column from_text(std::string_view text, const Type& type) {
  if (!is_text(text)) throw Error(ErrorKind::InvalidValue, "it is not a valid text in the UTF-8 encoding");
  Column column(as_deep_as(text, false, type), 1);
  const Fault fault = parse_value(text, column, 0);
  if (fault == Fault::None) return column;
  throw error(fault == Fault::Overflow ? ErrorKind::Overflow : ErrorKind::InvalidValue, "{} is not a valid {}",
              quote(abbreviate(text), '\''), type.name());
}

}  // namespace

Type parameter_type(uint32_t oid) {
  return find_in(postgres_types(), oid).value_or(find_in(kAliases, oid).value_or(TypeId::Unknown));
}

ColumnPtr parameter_value(std::optional<std::string_view> bytes, bool is_binary, uint32_t oid) {
  const Type type = parameter_type(oid);
  if (!bytes) return single_null(type);
  if (!is_binary || oid == 0 || oid == kUnknownOid) return share(from_text(*bytes, type));
  if (type == TypeId::Unknown)
    throw error(ErrorKind::Unsupported, "the binary format of the type with the OID {} is not supported", oid);
  try {
    return share(from_binary(*bytes, type));
  } catch (const Unreadable& failure) {
    throw error(ErrorKind::InvalidValue, "its binary value is not a valid {}: it {}", type.name(), failure.reason);
  }
}

}  // namespace weft::postgres
