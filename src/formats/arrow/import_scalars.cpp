#include "formats/arrow/import_scalars.hpp"

#include "base/text.hpp"
#include "formats/arrow/decimal256.hpp"
#include "formats/arrow/units.hpp"
#include "types/half.hpp"
#include "types/scalar_text.hpp"

namespace weft::arrow {
namespace {

/// A string as Arrow's views hold it. A short one has its bytes in place of the last three.
struct ByteView {
  int32_t size;
  int32_t prefix;
  int32_t buffer;
  int32_t offset;
};

class Importer {
 public:
  Importer(const Layout& layout, const Slots& slots, Column& out)
      : layout_(layout), slots_(slots), out_(out), type_(layout.plain) {}

  void run() {
    switch (layout_.storage) {
      case Storage::Nothing: return strings([](int64_t) { return std::string_view(); });
      case Storage::Bits: return slots_.fill(out_.values<bool>(), std::bind_front(Slots::bit, slots_.buffer(1)));
      case Storage::Half: return map<uint16_t>(from_half);
      case Storage::Float: return map<float>([](float value) { return double{value}; });
      case Storage::Double: return map<double>([](double value) { return value; });
      case Storage::Int128: return decimals<Int128>([](Int128 digits) { return digits; });
      case Storage::Int256: return wide_decimals();
      case Storage::Months: return map<int32_t>([](int32_t months) { return Interval{months}; });
      case Storage::DaysMillis:
        return map<DaysMillis>([](DaysMillis value) { return Interval{0, value.days, int64_t{value.millis} * 1000}; });
      case Storage::MonthsDaysNanos:
        return map<MonthsDaysNanos>(
            [&](MonthsDaysNanos value) { return Interval{value.months, value.days, whole_micros(value.nanos)}; });
      case Storage::FixedBytes: return fixed_bytes();
      case Storage::Bytes: return offset_strings<int32_t>();
      case Storage::LargeBytes: return offset_strings<int64_t>();
      case Storage::ByteViews: return viewed_strings();
      default: break;
    }
    if (layout_.nanos > 0) return layout_.storage == Storage::Int32 ? times<int32_t>() : times<int64_t>();
    visit_integer(layout_.storage, [&]<class Stored>() {
      type_.is_integer() ? map<Stored>([](Stored value) { return static_cast<int64_t>(value); })
                         : decimals<Stored>([](Stored digits) { return Int128{digits}; });
    });
  }

 private:
  template <class Stored>
  void map(const auto& convert) {
    const char* in = slots_.buffer(1);
    slots_.fill(out_.values<decltype(convert(Stored()))>(),
                [&](int64_t place) { return convert(Slots::load<Stored>(in, place)); });
  }

  [[noreturn]] void refuse_range() const {
    throw error(ErrorKind::Overflow, "a value is out of range for the type {}", type_.name());
  }

  template <class T>
  T in_range(const std::optional<T>& value) const {
    if (!value) refuse_range();
    return *value;
  }

  template <class Stored>
  void decimals(const auto& digits_of) {
    if (type_ == TypeId::Numeric)
      return map<Stored>(
          [&](Stored value) { return in_range(Decimal256::of(digits_of(value)).at_scale(layout_.scale)); });
    const auto checked = [&, precision = type_.precision()](Stored value) {
      const Int128 digits = digits_of(value);
      if (!has_at_most_digits(digits, precision)) refuse_range();
      return digits;
    };
    if (type_.physical() == Physical::Int128) return map<Stored>(checked);
    map<Stored>([&](Stored value) { return static_cast<int64_t>(checked(value)); });
  }

  void wide_decimals() {
    if (type_ != TypeId::Numeric)
      return decimals<Decimal256>([&](Decimal256 value) { return in_range(value.narrowed()); });
    map<Decimal256>([&](Decimal256 value) { return in_range(value.at_scale(layout_.scale)); });
  }

  int64_t whole_micros(int64_t nanos) const {
    if (nanos % kNanosPerMicro == 0) return nanos / kNanosPerMicro;
    throw error(ErrorKind::InvalidValue, "a value has nanoseconds, and the type {} holds microseconds", type_.name())
        .hint("round the values first");
  }

  template <class Stored>
  void times() {
    const auto micros = [&, factor = layout_.nanos / kNanosPerMicro](int64_t ticks) {
      return factor > 0 ? Int128{ticks} * factor : Int128{whole_micros(ticks)};
    };
    const auto checked = [&](Int128 value, bool fits) {
      if (!fits) refuse_range();
      return static_cast<int64_t>(value);
    };
    switch (type_.id()) {
      case TypeId::Date:
        return map<Stored>([&, ticks_in_day = kNanosPerDay / layout_.nanos](int64_t ticks) {
          if (ticks % ticks_in_day != 0) throw Error(ErrorKind::InvalidValue, "a date has a time of day");
          const int64_t day = (ticks / ticks_in_day) + kUnixEpochDay;
          return checked(day, is_valid_date(day));
        });
      case TypeId::Time:
        return map<Stored>(
            [&](int64_t ticks) { return checked(micros(ticks), ticks >= 0 && micros(ticks) <= kMicrosPerDay); });
      case TypeId::Interval:
        return map<Stored>([&](int64_t ticks) {
          const Int128 length = micros(ticks);
          return Interval{0, 0, checked(length, length == static_cast<int64_t>(length))};
        });
      default:
        return map<Stored>([&](int64_t ticks) {
          const Int128 instant = micros(ticks) + (kUnixEpochDay * kMicrosPerDay);
          return checked(instant, is_valid_timestamp(instant));
        });
    }
  }

  void strings(const auto& bytes_at) {
    const bool is_text = type_ == TypeId::Text;
    slots_.fill(out_.values<StringRef>(), [&](int64_t place) {
      const std::string_view bytes = bytes_at(place);
      if (is_text && find_invalid_utf8(bytes) != std::string_view::npos)
        throw error(ErrorKind::BadData, "the text \"{}\" is not valid UTF-8", abbreviate(bytes));
      return out_.store(bytes);
    });
  }

  /// An array whose strings are all empty need have no buffer for them.
  std::string_view stretch(int64_t buffer, int64_t start, int64_t size) const {
    if (start < 0 || size < 0) require_sound(false, "an offset or a length is negative");
    return size == 0 ? std::string_view() : std::string_view(slots_.buffer(buffer) + start, static_cast<size_t>(size));
  }

  void fixed_bytes() {
    if (type_ == TypeId::Uuid) return map<UInt128>([](UInt128 bytes) { return uuid_from_bits(byte_swapped(bytes)); });
    strings([&](int64_t place) { return stretch(1, place * layout_.width, layout_.width); });
  }

  template <class Offset>
  void offset_strings() {
    strings([&, offsets = slots_.buffer(1)](int64_t place) {
      const int64_t start = Slots::load<Offset>(offsets, place);
      const int64_t end = Slots::load<Offset>(offsets, place + 1);
      return stretch(2, start, start < 0 || end < start ? -1 : end - start);
    });
  }

  /// After the views come the buffers that they point into, and last one with the sizes of those.
  void viewed_strings() {
    const int64_t last = slots_.array().n_buffers - 1;
    strings([&](int64_t place) {
      const auto view = Slots::load<ByteView>(slots_.buffer(1), place);
      if (view.size <= int32_t{StringRef::kInline})
        return stretch(1, (place * int64_t{sizeof view}) + int64_t{offsetof(ByteView, prefix)}, view.size);
      require_sound(view.buffer >= 0 && view.buffer < last - 2 &&
                        int64_t{view.offset} + view.size <= Slots::load<int64_t>(slots_.buffer(last), view.buffer),
                    "a view points outside its buffers");
      return stretch(int64_t{view.buffer} + 2, view.offset, view.size);
    });
  }

  const Layout& layout_;
  const Slots& slots_;
  Column& out_;
  const Type& type_;
};

}  // namespace

void import_scalars(const Layout& layout, const Slots& slots, Column& out) { Importer(layout, slots, out).run(); }

}  // namespace weft::arrow
