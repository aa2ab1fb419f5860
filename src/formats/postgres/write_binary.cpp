#include <algorithm>
#include <bit>

#include "formats/postgres/binary_values.hpp"
#include "types/postgres_type.hpp"
#include "types/scalar_text.hpp"
#include "vector/value_text.hpp"

namespace weft::postgres {
namespace {

/// Groups of four digits that are aligned at the point, without the zero ones at either end.
void put_numeric(const Numeric& value, std::string& out) {
  constexpr int kBase = 10'000;
  std::array<uint16_t, 12> groups{};  // the least first
  size_t count = 0;
  UInt128 rest = value.digits < 0 ? -static_cast<UInt128>(value.digits) : static_cast<UInt128>(value.digits);
  for (int digits = value.scale % 4 == 0 ? 4 : value.scale % 4; rest > 0; digits = 4) {
    const auto unit = static_cast<uint64_t>(power_of_ten(digits));
    const UInt128 above = rest >> 64U == 0 ? static_cast<uint64_t>(rest) / unit : rest / unit;
    groups[count++] = static_cast<uint16_t>(static_cast<uint64_t>(rest - (above * unit)) * kBase / unit);
    rest = above;
  }
  const auto zeros = static_cast<size_t>(std::ranges::find_if(groups, std::identity()) - groups.begin());
  constexpr auto kSigns = std::to_array<uint16_t>({0xF000, 0, 0xD000, 0xC000});  // by `Numeric::Kind`
  put(static_cast<uint16_t>(count - std::min(zeros, count)), out);
  put(static_cast<int16_t>(count == 0 ? 0 : static_cast<int>(count) - 1 - ((value.scale + 3) / 4)), out);
  put<uint16_t>(value.digits < 0 ? 0x4000 : kSigns[static_cast<size_t>(static_cast<ptrdiff_t>(value.kind) + 1)], out);
  constexpr uint16_t kScaleOfInfinity = 32;  // which means nothing, but is what PostgreSQL sends
  put(value.is_finite() || value.kind == Numeric::Kind::NaN ? static_cast<uint16_t>(value.scale) : kScaleOfInfinity,
      out);
  while (count > zeros) put(groups[--count], out);
}

/// The lengths of a list, of its first element, and so on. None if that ends at an empty one.
std::vector<Row> shape_of(const Column& column, size_t row) {
  std::vector<Row> shape;
  for (const Column* each = &column; each->type().id() == TypeId::List; each = &each->child()) {
    const ListRef list = each->at<ListRef>(row);
    if (list.size == 0) return {};
    shape.push_back(list.size);
    row = list.first;
  }
  return shape;
}

/// Returns whether any is NULL.
bool put_elements(const Column& column, size_t row, std::span<const Row> shape, std::string& out) {
  if (column.type().id() != TypeId::List) {
    put_binary_field(column, row, out);
    return column.is_null(row);
  }
  const ListRef list = column.at<ListRef>(row);
  if (list.size != (shape.empty() ? 0 : shape[0])) {
    throw Error(ErrorKind::Unsupported, "lists within a list that are empty or differ in length have no binary format")
        .hint("select to_json() of it, or ask for text");
  }
  bool has_null = false;
  for (Row i = 0; i < list.size; ++i) has_null |= put_elements(column.child(), list.first + i, shape.subspan(1), out);
  return has_null;
}

void put_array(const Column& column, size_t row, std::string& out) {
  const std::vector<Row> shape = shape_of(column, row);
  const Type* element = &column.type();
  while (element->id() == TypeId::List) element = &element->element();
  put(static_cast<int32_t>(shape.size()), out);
  const size_t flag = begin_sized(out);
  put(postgres_type_of(*element).oid, out);
  for (const Row length : shape) {
    put(length, out);
    put<int32_t>(1, out);
  }
  const bool has_null = put_elements(column, row, shape, out);
  put_at<int32_t>(has_null ? 1 : 0, out.data() + flag);
}

void put_value(const Column& column, size_t row, std::string& out) {
  switch (column.type().id()) {
    case TypeId::Boolean: return put<uint8_t>(column.at<bool>(row) ? 1 : 0, out);
    case TypeId::SmallInt: return put(static_cast<int16_t>(column.at<int64_t>(row)), out);
    case TypeId::Integer: return put(static_cast<int32_t>(column.at<int64_t>(row)), out);
    case TypeId::BigInt:
    case TypeId::Time:
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return put(column.at<int64_t>(row), out);
    case TypeId::Date:  // the infinities are the ends of the range here too
      return put(static_cast<int32_t>(std::clamp<int64_t>(column.at<int64_t>(row), INT32_MIN, INT32_MAX)), out);
    case TypeId::Real: return put(std::bit_cast<uint32_t>(static_cast<float>(column.at<double>(row))), out);
    case TypeId::Double: return put(std::bit_cast<uint64_t>(column.at<double>(row)), out);
    case TypeId::Decimal:
      if (column.type() == oid_mark()) return put(static_cast<uint32_t>(column.at<Int128>(row)), out);
      [[fallthrough]];
    case TypeId::Numeric: return put_numeric(column.number(row), out);
    case TypeId::Interval: {
      const auto& interval = column.at<Interval>(row);
      put(interval.micros, out);
      put(interval.days, out);
      return put(interval.months, out);
    }
    case TypeId::Uuid: {
      const auto bits = static_cast<UInt128>(uuid_from_bits(static_cast<UInt128>(column.at<Int128>(row))));
      put(static_cast<uint64_t>(bits >> 64U), out);
      return put(static_cast<uint64_t>(bits), out);
    }
    case TypeId::Bytes: out += column.text(row); return;
    case TypeId::List: return put_array(column, row, out);
    case TypeId::Jsonb: put<uint8_t>(1, out); [[fallthrough]];  // the format's version
    case TypeId::Json:
    case TypeId::Text:
    case TypeId::Unknown:
    case TypeId::Term:
    case TypeId::Any:
    case TypeId::OffsetTimestamp:
    case TypeId::Struct: return format_value(column, row, out);
  }
}

}  // namespace

void put_binary_field(const Column& column, size_t row, std::string& out) {
  if (column.is_null(row)) return put<int32_t>(-1, out);
  const size_t place = begin_sized(out);
  put_value(column, row, out);
  end_sized(place, false, out);
}

}  // namespace weft::postgres
