#include <algorithm>
#include <charconv>
#include <utility>

#include "types/date_pattern.hpp"
#include "types/scalar_text.hpp"

namespace weft {
namespace {

/// The year nearest to 2020 that ends in these digits.
int64_t complete_year(int64_t year) {
  if (year < 100) return year + (year < 70 ? 2000 : 1900);
  return year < 1000 ? year + (year < 520 ? 2000 : 1000) : year;
}

/// The numbers read so far. As in PostgreSQL, zero stands for one that was not given.
class Fields {
 public:
  int64_t operator[](DatePart part) const { return values_[static_cast<size_t>(part)]; }

  /// False if it contradicts an earlier one.
  bool set(DatePart part, int64_t value) {
    const int64_t earlier = std::exchange(values_[static_cast<size_t>(part)], value);
    return earlier == 0 || earlier == value;
  }

  Fault to_instant(WrittenInstant& out) const {
    out.time = time();
    if (offset_sign != 0) {
      const int64_t hours = (*this)[DatePart::OffsetHours];
      const int64_t minutes = (*this)[DatePart::OffsetMinutes];
      if (hours < 0 || hours > 15 || minutes < 0 || minutes > 59) return Fault::InvalidText;
      out.utc_offset = offset_sign * ((hours * kMicrosPerHour) + (minutes * kMicrosPerMinute));
    }
    if (!out.time || (is_iso && is_gregorian)) return Fault::InvalidText;
    if (const int64_t julian = (*this)[DatePart::Julian]; julian != 0) {
      out.day = julian + kJulianEpochDay;
      return overflow_if(!is_valid_date(out.day));
    }
    return is_iso ? iso_day(out.day) : gregorian_day(out.day);
  }

  bool has_twelve_hours = false;
  bool has_short_year = false;
  bool is_iso = false;
  bool is_gregorian = false;
  int offset_sign = 0;
  int64_t micros = 0;     // MS and US add up
  int64_t precision = 1;  // in microseconds

 private:
  std::optional<int64_t> time() const {
    const auto given_or = [&](DatePart part, int64_t other) { return (*this)[part] != 0 ? (*this)[part] : other; };
    const int64_t seconds_of_day = (*this)[DatePart::SecondOfDay];
    int64_t hour = given_or(DatePart::Hour24, seconds_of_day / 3600);
    const int64_t minute = given_or(DatePart::Minute, seconds_of_day / 60 % 60);
    const int64_t second = given_or(DatePart::Second, seconds_of_day % 60);
    if (has_twelve_hours) {
      if (hour < 1 || hour > 12) return std::nullopt;
      hour = (hour % 12) + (12 * (*this)[DatePart::Meridiem]);
    }
    if (std::min({hour, minute, second, micros}) < 0 || hour > 23 || minute > 59 || second > 59 ||
        micros >= kMicrosPerSecond) {
      return std::nullopt;
    }
    return (hour * kMicrosPerHour) + (minute * kMicrosPerMinute) + (second * kMicrosPerSecond) +
           ((micros + (precision / 2)) / precision * precision);
  }

  int64_t year() const {
    const int64_t sign = (*this)[DatePart::Era] == 1 ? -1 : 1;
    const int64_t century = sign * (*this)[DatePart::Century];
    const int64_t year = (*this)[DatePart::Year];
    if (century == 0 || (year != 0 && !has_short_year)) return (sign * year) + (sign * year < 0 ? 1 : 0);
    if (year == 0) return (century > 0 ? (century - 1) * 100 : century * 100) + 1;
    const int64_t within = floor_mod(year - 1, 100) + 1;
    return century > 0 ? ((century - 1) * 100) + within : ((century + 1) * 100) - within + 1;
  }

  Fault iso_day(int64_t& out) const {
    if (const Fault fault = make_date(year(), 1, 4, out); fault != Fault::None) return fault;
    const int64_t week = (*this)[DatePart::IsoWeek];
    const int64_t weekday = (*this)[DatePart::IsoWeekday];
    const int64_t days = (*this)[DatePart::IsoDayOfYear];
    if (days != 0 && year() == 0) return Fault::InvalidText;
    if (week == 0 && days == 0) return make_date(year(), 1, 1, out);
    out += (week != 0 ? ((week - 1) * 7) + std::max<int64_t>(weekday, 1) : days) - iso_weekday(out);
    return overflow_if(!is_valid_date(out));
  }

  Fault gregorian_day(int64_t& out) const {
    const auto first_of_week = [&](DatePart week, DatePart otherwise) {
      return (*this)[week] != 0 ? (((*this)[week] - 1) * 7) + 1 : (*this)[otherwise];
    };
    int64_t month = (*this)[DatePart::Month];
    int64_t day = first_of_week(DatePart::WeekOfMonth, DatePart::Day);
    if (const int64_t days = first_of_week(DatePart::WeekOfYear, DatePart::DayOfYear); days != 0) {
      const CivilDate date = to_civil(from_civil({year(), 1, 1}) + days - 1);
      if (year() == 0 || date.year != year()) return Fault::InvalidText;
      if (month <= 1) month = date.month;
      if (day <= 1) day = date.day;
    }
    return make_date(year(), month == 0 ? 1 : month, day == 0 ? 1 : day, out);
  }

  std::array<int64_t, static_cast<size_t>(DatePart::OffsetMinutes) + 1> values_{};
};

/// Unless the pattern is exact, spaces around a field are skipped, and a separator matches any one or none.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  Fault read(const DatePattern& pattern, WrittenInstant& out) {
    for (size_t i = 0; i < pattern.size() && !rest_.empty(); ++i) {
      const DatePatternItem& item = pattern[i];
      is_exact_ |= item.part == DatePart::Exact;
      if (item.is_field() || i == 0) skip_spaces();
      if (!item.is_field()) {
        skip_text(item);
        continue;
      }
      // Where digits follow at once, only a number's width tells where it ends.
      const bool is_packed = item.is_padded && !item.ordinal && i + 1 < pattern.size() &&
                             (pattern[i + 1].is_number() || is_digit(pattern[i + 1].text[0]));
      if (!read_field(item, is_packed)) return Fault::InvalidText;
      if (item.ordinal && item.is_number()) rest_.remove_prefix(character_offset(rest_, 2));
      surplus_ = 0;
      skip_spaces();
    }
    return fields_.to_instant(out);
  }

 private:
  void skip_spaces() {
    for (; !is_exact_ && !rest_.empty() && is_space(rest_[0]); ++surplus_) skipped_ = take_character(rest_);
  }

  void skip_text(const DatePatternItem& item) {
    if (!is_exact_ && item.part == DatePart::Separator && (rest_.empty() || !is_separator(rest_[0]))) {
      --surplus_;
    } else if (!is_exact_ && item.part == DatePart::Text && surplus_ > 0) {
      --surplus_;
    } else {
      skipped_ = take_character(rest_);
    }
  }

  bool read_field(const DatePatternItem& item, bool is_packed) {
    using enum DatePart;
    fields_.has_twelve_hours |= item.part == Hour12 || item.part == Meridiem;
    fields_.is_iso |= item.part >= IsoYear && item.part <= IsoDayOfYear;
    fields_.is_gregorian |=
        (item.part >= Year && item.part <= Weekday && item.part != Century && item.part != Quarter) ||
        item.part == MonthName || item.part == RomanMonth;
    switch (item.part) {
      case Exact: return true;
      case Zone:
      case Offset: return false;
      case Meridiem:
      case Era: return read_word(item, item.part, 0);
      case DayName: return read_word(item, item.part, 1);
      case MonthName:
      case RomanMonth: return read_word(item, Month, 1);
      case OffsetHours: read_offset_sign(); break;
      case OffsetMinutes: fields_.offset_sign = fields_.offset_sign == 0 ? 1 : fields_.offset_sign; break;
      default: break;
    }
    return read_number(item, is_packed);
  }

  /// A separator of the pattern may have taken the minus.
  void read_offset_sign() {
    const bool is_negative = take_prefix(rest_, "-") || (!take_prefix(rest_, "+") && surplus_ > 0 && skipped_ == "-");
    fields_.offset_sign = is_negative ? -1 : 1;
  }

  bool read_word(const DatePatternItem& item, DatePart part, int64_t first_number) {
    const std::vector<std::string_view> words = item.words();
    // Backwards, so that XII is tried before XI and X.
    for (size_t i = words.size(); i-- > 0;) {
      if (!equal_ignoring_case(rest_.substr(0, words[i].size()), words[i])) continue;
      rest_.remove_prefix(words[i].size());
      return fields_.set(part, first_number + static_cast<int64_t>(i));
    }
    return false;
  }

  /// A width of zero takes as many digits as there are.
  std::optional<int64_t> take_number(size_t width) {
    while (take_prefix(rest_, " ")) {
    }
    take_prefix(rest_, "+");
    const std::string_view digits = width == 0 ? rest_ : rest_.substr(0, width);
    int32_t number = 0;
    const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    const auto length = static_cast<size_t>(end - digits.data());
    rest_.remove_prefix(length);
    return status == std::errc() && length >= width ? std::optional(number) : std::nullopt;
  }

  void add_fraction(const DatePatternItem& item, int64_t number, size_t digits) {
    constexpr size_t kMostDigits = 6;
    const auto last_place = [](size_t places) {
      return static_cast<int64_t>(power_of_ten(static_cast<int>(kMostDigits - places)));
    };
    const bool is_rounded = item.part == DatePart::RoundedFraction;
    fields_.micros += number * last_place(std::min(digits, is_rounded ? kMostDigits : item.width));
    if (is_rounded) fields_.precision = last_place(item.width);
  }

  bool read_number(const DatePatternItem& item, bool is_packed) {
    const size_t before = rest_.size();
    const std::optional<int64_t> number =
        take_number(is_packed && item.part != DatePart::YearWithComma ? item.width : 0);
    const size_t length = before - rest_.size();
    if (!number) return false;
    switch (item.part) {
      case DatePart::Hour12: return fields_.set(DatePart::Hour24, *number);
      case DatePart::Fraction:
      case DatePart::RoundedFraction: add_fraction(item, *number, length); return true;
      case DatePart::Year:
      case DatePart::IsoYear:
        fields_.has_short_year = item.width <= 2;
        return fields_.set(DatePart::Year, item.width < 4 && length < 4 ? complete_year(*number) : *number);
      case DatePart::YearWithComma: {
        const std::optional<int64_t> units = take_prefix(rest_, ",") ? take_number(3) : std::nullopt;
        return units && fields_.set(DatePart::Year, (*number * 1000) + *units);
      }
      default: return fields_.set(item.part, *number);
    }
  }

  std::string_view rest_;
  std::string_view skipped_;
  Fields fields_;
  bool is_exact_ = false;
  int64_t surplus_ = 0;  // characters skipped since the last field, less those that the pattern has had
};

}  // namespace

Fault parse_instant(const DatePattern& pattern, std::string_view text, WrittenInstant& out) {
  return Reader(text).read(pattern, out);
}

}  // namespace weft
