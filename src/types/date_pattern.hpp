#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "types/calendar_text.hpp"

// The patterns of `to_char`, `to_date` and `to_timestamp`, such as `YYYY-MM-DD HH24:MI`.
namespace weft {

enum class DatePart : uint8_t {
  Text,
  Separator,
  Exact,  // FX: from here on, input must have the pattern's spacing
  // Numbers that an interval has too.
  Hour12,
  Hour24,
  Minute,
  Second,
  Fraction,
  RoundedFraction,  // FF1 to FF6, which read more digits than they keep
  SecondOfDay,
  Year,
  YearWithComma,
  Century,
  Quarter,
  Month,
  Day,
  DayOfYear,
  WeekOfMonth,
  WeekOfYear,
  // Numbers that only a date has.
  Weekday,
  IsoYear,
  IsoWeek,
  IsoWeekday,
  IsoDayOfYear,
  Julian,
  // Words, and the zone.
  Meridiem,
  RomanMonth,
  Era,
  MonthName,
  DayName,
  Zone,
  Offset,
  OffsetHours,
  OffsetMinutes,
};

enum class LetterCase : uint8_t { Upper, Lower, Title };

std::string in_case(std::string_view word, LetterCase letters);

struct DatePatternItem {
  DatePart part = DatePart::Text;
  size_t width = 0;
  LetterCase letters = LetterCase::Upper;
  bool is_padded = true;
  std::optional<LetterCase> ordinal;  // of the suffix, as in 3rd
  std::string text;                   // one character

  bool is_field() const { return part > DatePart::Separator; }
  bool is_number() const { return part > DatePart::Exact && part < DatePart::Meridiem; }
  /// The words that the part can be, in their order. Empty unless it is one of a few.
  std::vector<std::string_view> words() const;
};

using DatePattern = std::vector<DatePatternItem>;

DatePattern compile_date_pattern(std::string_view text);

/// The timestamp must be finite.
void format_timestamp(const DatePattern& pattern, int64_t timestamp, bool with_zone, std::string& out);
/// Fails for a part that only a date has.
Fault format_interval(const DatePattern& pattern, const Interval& interval, std::string& out);
Fault parse_instant(const DatePattern& pattern, std::string_view text, WrittenInstant& out);

// Shared with the patterns of numbers.

/// A space or a mark of punctuation.
constexpr bool is_separator(char c) { return c > 0 && !is_letter(c) && !is_digit(c); }
/// Takes one character, or all between double quotes, off the front of a pattern.
std::string take_pattern_text(std::string_view& pattern);
/// The `st`, `nd`, `rd` or `th` that follows these digits.
std::string ordinal_suffix(std::string_view digits, LetterCase letters);

}  // namespace weft
