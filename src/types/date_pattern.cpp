#include "types/date_pattern.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft {
namespace {

struct Keyword {
  std::string_view spelling;
  DatePart part;
  size_t width = 0;
};

/// Each comes before those that it starts with.
constexpr auto kKeywords = [] {
  using enum DatePart;
  return std::to_array<Keyword>({
      {"A.D.", Era, 4},
      {"A.M.", Meridiem, 4},
      {"AD", Era, 2},
      {"AM", Meridiem, 2},
      {"B.C.", Era, 4},
      {"BC", Era, 2},
      {"CC", Century, 2},
      {"DAY", DayName, 9},
      {"DDD", DayOfYear, 3},
      {"DD", Day, 2},
      {"DY", DayName, 3},
      {"D", Weekday, 1},
      {"FF1", RoundedFraction, 1},
      {"FF2", RoundedFraction, 2},
      {"FF3", RoundedFraction, 3},
      {"FF4", RoundedFraction, 4},
      {"FF5", RoundedFraction, 5},
      {"FF6", RoundedFraction, 6},
      {"FX", Exact},
      {"HH24", Hour24, 2},
      {"HH12", Hour12, 2},
      {"HH", Hour12, 2},
      {"IDDD", IsoDayOfYear, 3},
      {"ID", IsoWeekday, 1},
      {"IW", IsoWeek, 2},
      {"IYYY", IsoYear, 4},
      {"IYY", IsoYear, 3},
      {"IY", IsoYear, 2},
      {"I", IsoYear, 1},
      {"J", Julian, 1},
      {"MI", Minute, 2},
      {"MM", Month, 2},
      {"MONTH", MonthName, 9},
      {"MON", MonthName, 3},
      {"MS", Fraction, 3},
      {"OF", Offset},
      {"P.M.", Meridiem, 4},
      {"PM", Meridiem, 2},
      {"Q", Quarter, 1},
      {"RM", RomanMonth, 4},
      {"SSSSS", SecondOfDay, 1},
      {"SSSS", SecondOfDay, 1},
      {"SS", Second, 2},
      {"TZH", OffsetHours, 2},
      {"TZM", OffsetMinutes, 2},
      {"TZ", Zone},
      {"US", Fraction, 6},
      {"WW", WeekOfYear, 2},
      {"W", WeekOfMonth, 1},
      {"Y,YYY", YearWithComma, 1},
      {"YYYY", Year, 4},
      {"YYY", Year, 3},
      {"YY", Year, 2},
      {"Y", Year, 1},
  });
}();

/// Takes a word in capitals or in small letters. Only the names of months and days may mix them.
std::optional<LetterCase> take_word(std::string_view& text, std::string_view word, bool is_name = false) {
  if (text.empty() || to_lower(text[0]) != to_lower(word[0])) return std::nullopt;
  for (const LetterCase letters : {LetterCase::Upper, LetterCase::Lower, LetterCase::Title}) {
    if ((letters == LetterCase::Title && !is_name) || !text.starts_with(in_case(word, letters))) continue;
    text.remove_prefix(word.size());
    return letters;
  }
  return std::nullopt;
}

std::optional<DatePatternItem> take_field(std::string_view& text) {
  const bool fills = take_word(text, "FM").has_value();
  const bool translates = !fills && take_word(text, "TM");
  for (const auto& [spelling, part, width] : kKeywords) {
    const bool is_name = part == DatePart::MonthName || part == DatePart::DayName;
    if (const std::optional<LetterCase> letters = take_word(text, spelling, is_name)) {
      const std::optional<LetterCase> ordinal = take_word(text, "TH");
      if (!ordinal) take_word(text, "SP");
      return DatePatternItem{part, width, *letters, !fills && !(translates && is_name), ordinal};
    }
  }
  return std::nullopt;
}

}  // namespace

std::string in_case(std::string_view word, LetterCase letters) {
  if (letters == LetterCase::Title) return title_case(word);
  return letters == LetterCase::Upper ? upper_case(word) : lower_case(word);
}

std::vector<std::string_view> DatePatternItem::words() const {
  using Words = std::vector<std::string_view>;
  const auto cut = [&](Words names) {
    for (std::string_view& name : names) name = name.substr(0, width);
    return names;
  };
  switch (part) {
    case DatePart::Meridiem: return width == 2 ? Words{"am", "pm"} : Words{"a.m.", "p.m."};
    case DatePart::Era: return width == 2 ? Words{"ad", "bc"} : Words{"a.d.", "b.c."};
    case DatePart::RomanMonth: return {"i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"};
    case DatePart::MonthName: return cut({kMonthNames.begin(), kMonthNames.end()});
    case DatePart::DayName: return cut({kDayNames.begin(), kDayNames.end()});
    default: return {};
  }
}

DatePattern compile_date_pattern(std::string_view text) {
  DatePattern pattern;
  while (!text.empty()) {
    if (std::optional<DatePatternItem> field = take_field(text)) {
      pattern.push_back(std::move(*field));
    } else if (!text.empty()) {
      const DatePart part = is_separator(text[0]) && text[0] != '"' ? DatePart::Separator : DatePart::Text;
      const std::string literal = take_pattern_text(text);
      for (std::string_view rest = literal; !rest.empty();)
        pattern.push_back({.part = part, .text = std::string(take_character(rest))});
    }
  }
  return pattern;
}

std::string take_pattern_text(std::string_view& pattern) {
  if (!take_prefix(pattern, "\"")) return std::string(take_prefix(pattern, "\\\"") ? "\"" : take_character(pattern));
  std::string text;
  while (!pattern.empty() && !take_prefix(pattern, "\"")) {
    if (pattern.size() > 1) take_prefix(pattern, "\\");
    text += take_character(pattern);
  }
  return text;
}

std::string ordinal_suffix(std::string_view digits, LetterCase letters) {
  constexpr std::array<std::string_view, 4> kSuffixes = {"th", "st", "nd", "rd"};
  const bool is_teen = digits.size() > 1 && digits[digits.size() - 2] == '1';
  const auto last = static_cast<size_t>(digits.back() - '0');
  return in_case(kSuffixes[is_teen || last >= kSuffixes.size() ? 0 : last], letters);
}

}  // namespace weft
