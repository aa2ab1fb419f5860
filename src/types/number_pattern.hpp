#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/decimal.hpp"

namespace weft {

/// A pattern of `to_char` and `to_number`, such as `FM9,990.00`, in the C locale.
class NumberPattern {
 public:
  /// Empty if its parts contradict each other.
  static std::optional<NumberPattern> compile(std::string_view text);

  Fault format(const Numeric& value, std::string& out) const;
  /// Shows no digits after the point that are past the `significant` ones.
  void format(double value, int significant, std::string& out) const;
  Fault parse(std::string_view text, Numeric& out) const;

 private:
  enum class Part : uint8_t {
    Text,
    Digit,
    Zero,
    Point,
    Comma,
    Currency,
    Minus,
    Plus,
    PlusOrMinus,
    Sign,      // next to the digits, wherever they start or end
    Brackets,  // around a negative number
    Ordinal,
    Roman,
    Exponent,
    Shift,
    Fill,
    Ignored,
  };

  struct Item {
    Part part;
    std::string text;  // as written
  };
  class Writer;
  class Reader;

  static Item take_item(std::string_view& text);
  bool add(Item item);
  bool has(Part part) const { return (parts_ >> static_cast<unsigned>(part) & 1U) != 0; }
  bool has_fixed_sign() const { return has(Part::Minus) || has(Part::Plus) || has(Part::PlusOrMinus); }
  /// Lays out a number that is already rounded, and written as in `-12.50`.
  void lay_out(std::string_view number, std::string& out) const;
  void format_scientific(double value, std::string& out) const;

  std::vector<Item> items_;
  uint32_t parts_ = 0;
  size_t whole_digits_ = 0;
  size_t fraction_digits_ = 0;
  size_t shift_ = 0;                   // the digits after V
  size_t forced_fraction_digits_ = 0;  // up to the last 0
  std::optional<size_t> first_zero_;   // before the point
  size_t digits_before_sign_ = 0;
};

}  // namespace weft
