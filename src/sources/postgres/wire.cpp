// PostgreSQL's binary formats, as its `*_send` functions write them. All numbers are big-endian.

#include "sources/postgres/wire.hpp"

#include <bit>

#include "base/text.hpp"
#include "types/scalar_text.hpp"
#include "types/wide_decimal.hpp"
#include "vector/value_text.hpp"

namespace weft::postgres {
namespace {

/// Why a value cannot be read. `decode_rows` adds where.
struct Unreadable {
  std::string_view reason = "is not what its type should be; was the table changed?";
  bool is_irregular_array = false;
};

class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  bool is_computed = false;  // and so is rounded to 38 digits, as Weft would have rounded it

  size_t size() const { return rest_.size(); }

  std::string_view take(size_t size) {
    if (size > rest_.size()) [[unlikely]]
      throw Unreadable();
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class Integer>
  Integer take() {
    uint64_t bits = 0;
    std::memcpy(&bits, take(sizeof(Integer)).data(), sizeof(Integer));
    return static_cast<Integer>(__builtin_bswap64(bits) >> (64 - (8 * sizeof(Integer))));
  }

 private:
  std::string_view rest_;
};

/// Groups of four digits, with the power of 10,000 that the first one counts.
Numeric take_numeric(Cursor& in) {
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
        (!in.is_computed || narrow(Wide(text, 10), 1, scale, value) != Fault::None))
      throw Unreadable{"overflows the 38 digits of an exact number"};
  }
  return sign == 0 ? value : -value;
}

void take_field(Cursor& in, Column& column, size_t row);

void take_elements(Cursor& in, std::span<const int32_t> lengths, Column& column, size_t row) {
  if (column.type().id() != TypeId::List || (column.child().type().id() == TypeId::List && lengths.size() == 1)) {
    throw Unreadable{"holds an array with another number of dimensions than its column declares", true};
  }
  Column& elements = column.child();
  const size_t first = elements.size();
  for (int32_t i = 0; !lengths.empty() && i < lengths[0]; ++i) {
    lengths.size() > 1 ? take_elements(in, lengths.subspan(1), elements, elements.add_row())
                       : take_field(in, elements, elements.add_row());
  }
  column.values<ListRef>()[row] = {static_cast<Row>(first), static_cast<Row>(elements.size() - first)};
}

void take_array(Cursor& in, Column& column, size_t row) {
  const auto dimensions = in.take<int32_t>();
  in.take(8);  // whether it has NULLs, and the type of its elements
  std::vector<int32_t> lengths;
  for (int32_t i = 0; i < dimensions; ++i) {
    lengths.push_back(in.take<int32_t>());
    if (in.take<int32_t>() != 1) throw Unreadable{"holds an array whose subscripts do not start at 1", true};
  }
  take_elements(in, lengths, column, row);
}

int64_t take_date(Cursor& in) {
  const auto day = in.take<int32_t>();
  if (day == std::numeric_limits<int32_t>::max()) return kForever;
  return day == std::numeric_limits<int32_t>::min() ? kForeverAgo : day;
}

void take_value(Cursor& in, Column& column, size_t row) {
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
      if (store_number(take_numeric(in), column, row) != Fault::None) throw Unreadable{"overflows its type"};
      return;
    case TypeId::Interval: {
      const auto micros = in.take<int64_t>();
      const auto days = in.take<int32_t>();
      return set(Interval{in.take<int32_t>(), days, micros});
    }
    case TypeId::Uuid: {
      const UInt128 high = in.take<uint64_t>();
      return set(uuid_from_bits(high << 64U | in.take<uint64_t>()));
    }
    case TypeId::Jsonb: in.take(1); [[fallthrough]];  // the format's version
    case TypeId::Json:
    case TypeId::Text:
    case TypeId::Bytes: return set(StringRef(in.take(in.size())));
    case TypeId::List: return take_array(in, column, row);
    case TypeId::Unknown:
    case TypeId::Term:
    case TypeId::Any:
    case TypeId::OffsetTimestamp:
    case TypeId::Struct: break;
  }
  unreachable("PostgreSQL type");
}

void take_field(Cursor& in, Column& column, size_t row) {
  const auto size = in.take<int32_t>();
  if (size < 0) return column.set_null(row);
  Cursor field(in.take(static_cast<size_t>(size)));
  field.is_computed = in.is_computed;
  take_value(field, column, row);
  if (field.size() > 0) throw Unreadable();
}

}  // namespace

Batch decode_rows(const std::shared_ptr<const Array<char>>& bytes, size_t count, const SqlRequest& request,
                  IrregularArrays& irregular) {
  std::vector<Column> columns;
  columns.reserve(request.outputs.size());
  for (const SqlRequest::Output& output : request.outputs) {
    Column* innermost = &columns.emplace_back(output.term.type, count);
    while (innermost->type().id() == TypeId::List) innermost = &innermost->child();
    if (innermost->type().physical() == Physical::String) innermost->keep(bytes);
  }
  Cursor in({bytes->data(), bytes->size()});
  size_t current = 0;
  try {
    for (size_t row = 0; row < count && !columns.empty(); ++row) {
      current = 0;
      if (in.take<uint16_t>() != columns.size()) throw Unreadable();
      for (; current < columns.size(); ++current) {
        in.is_computed = !request.outputs[current].term.table;
        take_field(in, columns[current], row);
      }
    }
  } catch (const Unreadable& failure) {
    const SqlRequest::Output& output = request.outputs[current];
    const std::string message = fmt::format("{} {}", request.describe(output), failure.reason);
    if (!failure.is_irregular_array) throw Error(ErrorKind::BadData, message);
    irregular.add(*output.term.table, output.term.column);
    throw Error(ErrorKind::GuessedType, message).hint("read it through a view that casts it to text");
  }
  return Batch::of(std::move(columns), count);
}

}  // namespace weft::postgres
