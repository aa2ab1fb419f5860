// Each type has a fast path for the way that programs write it. All else goes through `decode_any`.

#include "formats/csv/decode.hpp"

#include <bit>
#include <cstring>

#include "base/text.hpp"
#include "vector/value_text.hpp"

namespace weft::csv {
namespace {

constexpr uint64_t kZeros = 0x3030303030303030;

uint64_t load(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// For bytes from which '0' has been taken by XOR.
bool all_digits(uint64_t digits) { return ((digits | (digits + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0) == 0; }

/// The value of eight digits, the first in the lowest byte: pairs are added up, then fours, then both halves.
uint64_t value_of(uint64_t digits) {
  digits = ((digits * 10) + (digits >> 8U)) & 0x00FF00FF00FF00FF;
  digits = ((digits * 100) + (digits >> 16U)) & 0x0000FFFF0000FFFF;
  return ((digits * 10'000) + (digits >> 32U)) & 0xFFFFFFFF;
}

/// From 1 to 8 digits. A block's padding makes it safe to load a whole word.
inline bool read_short_digits(const char* text, size_t size, uint64_t& out) {
  const uint64_t digits = (load(text) ^ kZeros) << (8 * (8 - size));
  out = value_of(digits);
  return all_digits(digits);
}

/// From 1 to 16 digits, without a needless zero in front.
inline bool read_whole(const char* text, size_t size, uint64_t& out) {
  if (size - 1 >= 16 || ((text[0] == '0') & (size > 1))) [[unlikely]]
    return false;
  if (size <= 8) [[likely]]
    return read_short_digits(text, size, out);
  uint64_t high = 0;
  const bool valid = read_short_digits(text, size - 8, high) && read_short_digits(text + size - 8, 8, out);
  out += high * 100'000'000;
  return valid;
}

/// An integer, or a decimal with exactly the column's scale.
class FixedPointReader {
 public:
  explicit FixedPointReader(const Type& type)
      : scale_(static_cast<size_t>(type.scale())),
        whole_digits_(static_cast<size_t>(type.precision() - type.scale())),
        unit_(static_cast<uint64_t>(power_of_ten(type.scale()))) {}

  bool operator()(std::string_view text, int64_t& out) const {
    const bool negative = *text.data() == '-';
    const char* start = text.data() + (negative ? 1 : 0);
    const size_t size = text.size() - (negative ? 1 : 0) - (scale_ > 0 ? scale_ + 1 : 0);
    uint64_t value = 0;
    if (size > whole_digits_ || !read_whole(start, size, value)) return false;
    if (scale_ > 0) {
      uint64_t fraction = 0;
      if (scale_ > 8 || start[size] != '.' || !read_short_digits(start + size + 1, scale_, fraction)) return false;
      value = (value * unit_) + fraction;
    }
    out = static_cast<int64_t>(negative ? -value : value);
    return true;
  }

 private:
  size_t scale_;
  size_t whole_digits_;
  uint64_t unit_;
};

/// YYYY-MM-DD.
bool read_iso_date(std::string_view text, int64_t& out) {
  if (text.size() != 10) return false;
  const uint64_t head = load(text.data());
  const uint64_t digits =
      ((head & 0xFFFFFFFF) | (head >> 8U & 0xFFFF00000000) | load(text.data() + 2) >> 48U << 48U) ^ kZeros;
  if (!all_digits(digits) || text[4] != '-' || text[7] != '-') return false;
  const uint64_t pairs = (digits * 10) + (digits >> 8U);
  const auto year = static_cast<uint32_t>(((pairs & 0xFFU) * 100) + (pairs >> 16U & 0xFFU));
  const auto month = static_cast<uint32_t>(pairs >> 32U & 0xFFU);
  const auto day = static_cast<uint32_t>(pairs >> 48U & 0xFFU);
  static constexpr std::array<uint8_t, 12> kLength = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  if (year == 0 || month - 1 >= 12 || day - 1 >= kLength[month - 1]) return false;  // 29 February takes the slow path
  // Years that start in March have their leap day last.
  static constexpr std::array<uint16_t, 12> kDaysSinceMarch = {306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275};
  constexpr int64_t kEpoch = 730'426;
  const uint32_t years = year - (month <= 2 ? 1 : 0);
  out = (years * 365) + (years / 4) - (years / 100) + (years / 400) + kDaysSinceMarch[month - 1] + day - kEpoch;
  return true;
}

bool decode_number(std::string_view text, const ColumnFormat& format, Column& out, size_t row) {
  std::string scratch;
  if (format.decimal_comma) text = swap_decimal_mark(text, scratch);
  if (!NumberGuess::is_number(text)) return false;
  if (format.type.id() == TypeId::Decimal) {
    const size_t point = text.find('.');
    const size_t scale = point == std::string_view::npos ? 0 : text.size() - point - 1;
    if (scale != static_cast<size_t>(format.type.scale()) || std::ranges::any_of(text, is_letter)) return false;
  }
  return parse_value(text, out, row) == Fault::None;
}

bool decode_instant(std::string_view text, const ColumnFormat& format, int64_t& out) {
  const std::optional<WrittenInstant> instant =
      parse_calendar_text(text, format.date_order.value_or(DateOrder::MonthFirst));
  if (!instant) return false;
  if (!format.date_order && text.find_first_not_of("0123456789") < 4) {
    const std::optional<WrittenInstant> swapped = parse_calendar_text(text, DateOrder::DayFirst);
    if (!swapped || swapped->day != instant->day) return false;
  }
  out = instant->day;
  if (format.type.id() == TypeId::Date) return !instant->time;
  const bool with_zone = format.type.id() == TypeId::TimestampTz;
  return (with_zone || !instant->utc_offset) && instant->to_timestamp(with_zone, out) == Fault::None;
}

class ColumnDecoder {
 public:
  ColumnDecoder(const Records& records, std::span<const uint32_t> rows, size_t index, const ColumnFormat& format,
                const Conventions& conventions, Column& out)
      : records_(records), rows_(rows), index_(index), format_(format), conventions_(conventions), out_(out) {}

  template <class T, class FastPath>
  std::optional<size_t> run(FastPath fast_path) {
    T* values = out_.values<T>();
    const Records::View fields = records_.view(index_);
    const std::span<const uint32_t> rows = rows_;
    for (size_t row = 0; row < rows.size(); ++row) {
      std::string_view text = fields[rows[row]];
      text.remove_suffix(*(text.data() + text.size() - 1) == '\r' && !text.empty() ? 1 : 0);
      if (!fast_path(text, values[row]) && !decode_any(row)) [[unlikely]]
        return rows[row] + index_;
    }
    return std::nullopt;
  }

  std::optional<size_t> run_slowly() {
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (!decode_any(row)) return rows_[row] + index_;
    }
    return std::nullopt;
  }

 private:
  [[gnu::noinline]] bool decode_any(size_t row) {
    const bool is_text = format_.type.id() == TypeId::Text;
    const std::optional<std::string_view> written = records_.text(rows_[row] + index_, conventions_.padded, scratch_);
    const std::string_view text = is_text ? written.value_or("") : trim(written.value_or(""));
    if (!written || (!is_text && text.empty()) || trim(text) == conventions_.null_word) {
      out_.set_null(row);
      return true;
    }
    switch (format_.type.id()) {
      case TypeId::Text:
        out_.values<StringRef>()[row] = text.data() == scratch_.data() ? out_.store(text) : StringRef(text);
        return true;
      case TypeId::Boolean: out_.values<bool>()[row] = parse_truth(text) == true; return parse_truth(text).has_value();
      case TypeId::Time: return parse_time_of_day(text, out_.values<int64_t>()[row]);
      case TypeId::Date:
      case TypeId::Timestamp:
      case TypeId::TimestampTz: return decode_instant(text, format_, out_.values<int64_t>()[row]);
      default: return decode_number(text, format_, out_, row);
    }
  }

  const Records& records_;
  std::span<const uint32_t> rows_;
  size_t index_;
  const ColumnFormat& format_;
  const Conventions& conventions_;
  Column& out_;
  std::string scratch_;
};

}  // namespace

std::optional<size_t> decode_column(const Records& records, std::span<const uint32_t> rows, size_t index,
                                    const ColumnFormat& format, const Conventions& conventions, Column& out) {
  ColumnDecoder decoder(records, rows, index, format, conventions, out);
  const Type& type = format.type;
  if (type.id() == TypeId::Text) out.keep(records.block().memory);
  if (conventions.null_word || conventions.padded || format.decimal_comma) return decoder.run_slowly();
  if (type.is_fixed_point() && type.physical() == Physical::Int64) return decoder.run<int64_t>(FixedPointReader(type));
  if (type.id() == TypeId::Date)
    return decoder.run<int64_t>([](std::string_view text, int64_t& day) { return read_iso_date(text, day); });
  if (type.id() != TypeId::Text) return decoder.run_slowly();
  return decoder.run<StringRef>([](std::string_view text, StringRef& value) {
    value = StringRef::from_padded(text.data(), text.size());
    return !text.empty() && text[0] != '"';
  });
}

}  // namespace weft::csv
