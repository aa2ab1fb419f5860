#pragma once

#include <optional>
#include <string>

#include "types/calendar_text.hpp"
#include "types/number_guess.hpp"

namespace weft::csv {

/// How a column's values are written.
struct ColumnFormat {
  Type type = TypeId::Text;
  bool decimal_comma = false;
  std::optional<DateOrder> date_order;  // empty if no date depends on it
  std::string doubt;                    // why it stays text, though it looks like more
};

/// What the file's options have settled.
struct Conventions {
  std::optional<bool> decimal_comma;
  std::optional<DateOrder> date_order;
  std::optional<std::string> null_word;
  bool padded = false;  // spaces follow the delimiters
};

std::optional<bool> parse_truth(std::string_view text);
/// `12:30:00`. Without the seconds it could be a score or a ratio.
bool parse_time_of_day(std::string_view text, int64_t& out);
/// A date, perhaps with a time, whose year has four digits.
std::optional<WrittenInstant> parse_calendar_text(std::string_view text, DateOrder order);
/// `1,5` as `1.5`. A point becomes a comma, so that no number has both.
std::string_view swap_decimal_mark(std::string_view text, std::string& scratch);

/// Narrows down a column's type as it sees values. It picks no type in which a value would change.
class ColumnGuess {
 public:
  explicit ColumnGuess(const Conventions& conventions);

  /// The text is trimmed and not empty.
  void add(std::string_view text);
  ColumnFormat format() const;
  /// Whether more values could still make something of a column that is text so far.
  bool is_undecided() const { return !any_ || !ambiguity().empty(); }

 private:
  void add_instant(std::string_view text);
  std::string_view ambiguity() const;
  ColumnFormat text_format() const;

  bool any_ = false;
  ptrdiff_t numbers_over_others_ = 0;
  std::string first_other_;
  bool boolean_ = true;
  bool time_ = true;
  NumberGuess with_point_;
  NumberGuess with_comma_;
  bool point_allowed_;
  bool comma_allowed_;
  bool comma_may_be_decimal_;
  bool comma_is_decimal_;  // rather than one that groups thousands
  bool month_first_;
  bool day_first_;
  bool order_matters_ = false;
  bool has_time_ = false;
  bool has_offset_ = false;
};

}  // namespace weft::csv
