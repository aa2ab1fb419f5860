#include "formats/csv/column_guess.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft::csv {

std::optional<bool> parse_truth(std::string_view text) {
  if (equal_ignoring_case(text, "true")) return true;
  return equal_ignoring_case(text, "false") ? std::optional(false) : std::nullopt;
}

bool parse_time_of_day(std::string_view text, int64_t& out) {
  return std::ranges::count(text, ':') == 2 && text.find(':') <= 2 &&
         text.find_first_of("+-Zz") == std::string_view::npos && parse_time(text, out) == Fault::None;
}

std::optional<WrittenInstant> parse_calendar_text(std::string_view text, DateOrder order) {
  WrittenInstant instant;
  if (text.find_first_of("-/. ") == std::string_view::npos || parse_instant(text, order, instant) != Fault::None)
    return std::nullopt;
  if (!is_finite_instant(instant.day) || (instant.utc_offset && !instant.time)) return std::nullopt;
  const int64_t year = to_civil(instant.day).year;
  const bool has_four_digits = year >= 1000 || (text.size() > 4 && text[0] == '0' && text[4] == '-');
  return has_four_digits && year <= 9999 ? std::optional(instant) : std::nullopt;
}

std::string_view swap_decimal_mark(std::string_view text, std::string& scratch) {
  scratch = text;
  for (char& c : scratch) {
    if (c == ',' || c == '.') c = c == ',' ? '.' : ',';
  }
  return scratch;
}

ColumnGuess::ColumnGuess(const Conventions& conventions)
    : point_allowed_(conventions.decimal_comma != true),
      comma_allowed_(conventions.decimal_comma != false),
      comma_may_be_decimal_(comma_allowed_),
      comma_is_decimal_(conventions.decimal_comma == true),
      month_first_(conventions.date_order != DateOrder::DayFirst),
      day_first_(conventions.date_order != DateOrder::MonthFirst) {}

void ColumnGuess::add(std::string_view text) {
  any_ = true;
  int64_t micros = 0;
  std::string scratch;
  boolean_ = boolean_ && parse_truth(text).has_value();
  time_ = time_ && parse_time_of_day(text, micros);
  point_allowed_ = point_allowed_ && with_point_.add(text);
  comma_allowed_ = comma_allowed_ && with_comma_.add(swap_decimal_mark(text, scratch));
  if (const size_t comma = comma_allowed_ ? text.find(',') : std::string_view::npos; comma != std::string_view::npos) {
    const std::string_view whole = text.substr(0, comma).substr(text[0] == '-' ? 1 : 0);
    comma_is_decimal_ |= text.size() - comma != 4 || whole.size() > 3 || whole == "0";
  }
  if (month_first_ || day_first_) add_instant(text);

  // A code such as 007 needs no explaining.
  const bool is_number = text.find_first_not_of("0123456789") == std::string_view::npos ||
                         NumberGuess::is_number(text) ||
                         (text.find(',') != std::string_view::npos && comma_may_be_decimal_ &&
                          NumberGuess::is_number(swap_decimal_mark(text, scratch)));
  numbers_over_others_ += is_number ? 1 : -1;
  if (!is_number && first_other_.empty()) first_other_ = abbreviate(text, 30);
}

void ColumnGuess::add_instant(std::string_view text) {
  const std::optional<WrittenInstant> a = parse_calendar_text(text, DateOrder::MonthFirst);
  const bool year_first = text.size() > 4 && std::ranges::all_of(text.substr(0, 4), is_digit);
  const std::optional<WrittenInstant> b = year_first ? a : parse_calendar_text(text, DateOrder::DayFirst);
  month_first_ &= a.has_value();
  day_first_ &= b.has_value();
  order_matters_ |= !a || !b || a->day != b->day;
  if (const std::optional<WrittenInstant>& either = a ? a : b) {
    has_time_ |= either->time.has_value();
    has_offset_ |= either->utc_offset.has_value();
  }
}

std::string_view ColumnGuess::ambiguity() const {
  if (!point_allowed_ && comma_allowed_ && !comma_is_decimal_) {
    return "its commas could mark decimals or thousands; the option decimal_mark => ',' reads them as decimals";
  }
  if (month_first_ && day_first_ && order_matters_) {
    return "its days and months could be swapped; the option date_order => 'dmy' or 'mdy' settles that";
  }
  return {};
}

ColumnFormat ColumnGuess::text_format() const {
  if (numbers_over_others_ <= 0 || first_other_.empty()) return {};
  return {.doubt = fmt::format(
              "{} is among its numbers; if that stands for a missing value, name it with the option null_word",
              quote(first_other_, '\''))};
}

ColumnFormat ColumnGuess::format() const {
  if (!any_) return {};
  if (boolean_) return {TypeId::Boolean};
  if (time_) return {TypeId::Time};
  if (const std::optional<Type> type = point_allowed_ ? with_point_.type() : std::nullopt) return {*type};
  if (!ambiguity().empty()) return {.doubt = std::string(ambiguity())};
  if (const std::optional<Type> type = comma_allowed_ ? with_comma_.type() : std::nullopt) return {*type, true};
  if (!month_first_ && !day_first_) return text_format();
  ColumnFormat format{has_time_ ? TypeId::Timestamp : TypeId::Date};
  if (has_offset_) format.type = TypeId::TimestampTz;
  if (month_first_ != day_first_) format.date_order = day_first_ ? DateOrder::DayFirst : DateOrder::MonthFirst;
  return format;
}

}  // namespace weft::csv
