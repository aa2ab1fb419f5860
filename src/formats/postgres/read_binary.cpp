#include <bit>

#include "base/text.hpp"
#include "formats/postgres/binary_values.hpp"
#include "types/scalar_text.hpp"
#include "types/wide_decimal.hpp"
#include "vector/value_text.hpp"

namespace weft::postgres {
namespace {

/// Groups of four digits, with the power of 10,000 that the first one counts.
Numeric take_numeric(ByteReader& in, LongNumbers long_numbers) {
  const int groups = in.take<uint16_t>();
  const int weight = in.take<int16_t>();
  const auto sign = in.take<uint16_t>();
  const int scale = in.take<uint16_t>();
  if (sign == 0xC000) return Numeric::special(Numeric::Kind::NaN);
  if (sign == 0xD000 || sign == 0xF000)
    return Numeric::special(sign == 0xD000 ? Numeric::Kind::Infinity : Numeric::Kind::NegativeInfinity);

  Numeric value{.scale = scale};
  const int shift = scale + (4 * (weight + 1 - groups));
  if (groups <= 4 && shift >= -3 && shift <= Type::kMaxInt64Precision && scale <= Numeric::kMaxScale) [[likely]] {
    uint64_t digits = 0;
    for (int i = 0; i < groups; ++i) digits = (digits * 10'000) + in.take<uint16_t>();
    value.digits = shift < 0 ? digits / static_cast<uint64_t>(power_of_ten(-shift)) : digits * power_of_ten(shift);
  } else {
    std::string text = "0";
    for (int i = 0; i < groups; ++i) text += fmt::format("{:04}", in.take<uint16_t>());
    text.resize(static_cast<size_t>(std::max<ptrdiff_t>(1, std::ssize(text) + shift)), '0');
    if (parse_numeric(fmt::format("{}e-{}", text, scale), value) != Fault::None &&
        (long_numbers == LongNumbers::Refused || narrow(Wide(text, 10), 1, scale, value) != Fault::None))
      throw Unreadable{"overflows the 38 digits of an exact number"};
  }
  return sign == 0 ? value : -value;
}

void take_elements(ByteReader& in, std::span<const int32_t> lengths, Column& column, size_t row,
                   LongNumbers long_numbers) {
  if (column.type().id() != TypeId::List || (column.child().type().id() == TypeId::List && lengths.size() == 1)) {
    throw Unreadable{"holds an array with another number of dimensions than its column declares", true};
  }
  Column& elements = column.child();
  const size_t first = elements.size();
  for (int32_t i = 0; !lengths.empty() && i < lengths[0]; ++i) {
    lengths.size() > 1 ? take_elements(in, lengths.subspan(1), elements, elements.add_row(), long_numbers)
                       : take_field(in, elements, elements.add_row(), long_numbers);
  }
  column.values<ListRef>()[row] = {static_cast<Row>(first), static_cast<Row>(elements.size() - first)};
}

void take_array(ByteReader& in, Column& column, size_t row, LongNumbers long_numbers) {
  const auto dimensions = in.take<int32_t>();
  in.take(8);  // whether it has NULLs, and the type of its elements
  std::vector<int32_t> lengths;
  for (int32_t i = 0; i < dimensions; ++i) {
    if (lengths.emplace_back(in.take<int32_t>()) < 1 && dimensions > 1) throw Unreadable();
    if (in.take<int32_t>() != 1) throw Unreadable{"holds an array whose subscripts do not start at 1", true};
  }
  take_elements(in, lengths, column, row, long_numbers);
}

int64_t take_date(ByteReader& in) {
  const auto day = in.take<int32_t>();
  if (day == std::numeric_limits<int32_t>::max()) return kForever;
  return day == std::numeric_limits<int32_t>::min() ? kForeverAgo : day;
}

void take_value(ByteReader& in, Column& column, size_t row, LongNumbers long_numbers) {
  const auto set = [&]<class T>(T value) { column.values<T>()[row] = value; };
  switch (column.type().id()) {
    case TypeId::Boolean: return set(in.take<uint8_t>() != 0);
    case TypeId::SmallInt: return set(int64_t{in.take<int16_t>()});
    case TypeId::Integer: return set(int64_t{in.take<int32_t>()});
    case TypeId::BigInt:
    case TypeId::Time:
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return set(in.take<int64_t>());
    case TypeId::Date: return set(take_date(in));
    case TypeId::Real: return set(double{std::bit_cast<float>(in.take<uint32_t>())});
    case TypeId::Double: return set(std::bit_cast<double>(in.take<uint64_t>()));
    case TypeId::Decimal:
    case TypeId::Numeric:
      if (store_number(take_numeric(in, long_numbers), column, row) != Fault::None)
        throw Unreadable{"overflows its type"};
      return;
    case TypeId::Interval: {
      const auto micros = in.take<int64_t>();
      const auto days = in.take<int32_t>();
      const auto months = in.take<int32_t>();
      if ((micros == INT64_MAX && days == INT32_MAX && months == INT32_MAX) ||
          (micros == INT64_MIN && days == INT32_MIN && months == INT32_MIN))
        throw Unreadable{"holds an infinite interval"};
      return set(Interval{months, days, micros});
    }
    case TypeId::Uuid: {
      const UInt128 high = in.take<uint64_t>();
      return set(uuid_from_bits(high << 64U | in.take<uint64_t>()));
    }
    case TypeId::Jsonb: in.take(1); [[fallthrough]];  // the format's version
    case TypeId::Json:
    case TypeId::Text:
    case TypeId::Bytes: return set(StringRef(in.take(in.size())));
    case TypeId::List: return take_array(in, column, row, long_numbers);
    case TypeId::Unknown:
    case TypeId::Term:
    case TypeId::Any:
    case TypeId::OffsetTimestamp:
    case TypeId::Struct: break;
  }
  unreachable("PostgreSQL type");
}

}  // namespace

void take_field(ByteReader& in, Column& column, size_t row, LongNumbers long_numbers) {
  const auto size = in.take<int32_t>();
  if (size < 0) return column.set_null(row);
  ByteReader field(in.take(static_cast<size_t>(size)));
  take_value(field, column, row, long_numbers);
  if (field.size() > 0) throw Unreadable();
}

}  // namespace weft::postgres
