#include "sources/trino/numerics.hpp"

#include <fmt/core.h>

#include "sources/trino/types.hpp"

namespace weft::trino::numerics {
namespace {

using Text = std::string_view;

/// Sums are made at this scale, which leaves 18 digits before the point.
constexpr int kSumScale = 20;

/// Computes the value once, for a body that names it many times. Trino is slow to plan these within each other.
std::string let(Text name, Text value, Text body) {
  return fmt::format("transform(ARRAY[{}], {} -> {})[1]", value, name, body);
}

/// A lambda costs each row more than computing a short value again does.
std::string written_for(Text value, const std::string& pattern) {
  constexpr size_t kShort = 100;
  const std::string body = fmt::format(fmt::runtime(pattern), value.size() <= kShort ? value : "v");
  return value.size() <= kShort ? body : let("v", value, body);
}

std::string let_both(Text a, Text b, Text body) {
  return fmt::format("zip_with(ARRAY[{}], ARRAY[{}], (a, b) -> {})[1]", a, b, body);
}

std::string scale_of(Text value) { return fmt::format("coalesce(length(split_part({}, '.', 2)), 0)", value); }

std::string digits_of(Text value, Text more = "") {
  return fmt::format("CAST(replace({}, '.', ''){} AS decimal(38, 0))", value, more);
}

std::string with_point(Text digits, Text scale) {
  return let_both(digits, scale,
                  fmt::format("if(a IS NOT NULL, if(a < 0, '-', '') || "
                              "if(length({0}) > b, substr({0}, 1, length({0}) - b), '0') || "
                              "if(b > 0, '.' || substr(rpad('', b, '0') || {0}, -b), ''))",
                              "CAST(abs(a) AS varchar)"));
}

std::string as_term(Text value) { return fmt::format("CAST({} AS decimal(38, {}))", value, kSumScale); }

/// A sum of terms, without the zeros beyond its scale.
std::string cut(Text total, Text scale) {
  return let_both(fmt::format("CAST({} AS varchar)", total), scale,
                  fmt::format("if(b > {0}, fail('{1}'), trim(TRAILING '.' FROM substr(a, 1, length(a) - {0} + b)))",
                              kSumScale, kOutOfRange));
}

/// In base 10,000: the place of the first digit, times the base, plus that digit.
std::string lead_of(Text value) {
  const std::string digits = fmt::format("ltrim(replace({}, '.', ''), '-0')", value);
  return fmt::format(
      "if({0} = '', 0, 10000 * bitwise_right_shift_arithmetic({1}, 2) + "
      "CAST(rpad({0}, bitwise_and({1}, 3) + 1, '0') AS bigint))",
      digits, fmt::format("length({}) - {} - 1", digits, scale_of(value)));
}

}  // namespace

std::string reduced(Text value) {
  return written_for(value, "if(strpos({0}, '.') = 0, {0}, trim(TRAILING '.' FROM trim(TRAILING '0' FROM {0})))");
}

/// The count of digits before the point comes first. For a negative number, every digit is turned over.
std::string rank(Text value) {
  const std::string size =
      "lpad(CAST(length(split_part({0}, '.', 1)) AS varchar), 6, '0') || rtrim(replace({0}, '.', ''), '0')";
  return written_for(value,
                     "CASE {0} WHEN '-Infinity' THEN '0' WHEN 'Infinity' THEN '3' WHEN 'NaN' THEN '4' "
                     "ELSE if(starts_with({0}, '-'), '1' || translate(" +
                         size + ", '0123456789', '9876543210') || '~', '2' || " + size + ") END");
}

std::string sum_of_two(Text a, Text sign, Text b) {
  return let_both(a, b,
                  cut(fmt::format("{} {} {}", as_term("a"), sign, as_term("b")),
                      fmt::format("greatest({}, {})", scale_of("a"), scale_of("b"))));
}

std::string product(Text a, Text b) {
  return let_both(a, b, with_point(digits_of("a") + " * " + digits_of("b"), scale_of("a") + " + " + scale_of("b")));
}

/// It has the scale that gives it at least 16 digits, as `divide` reckons it.
std::string quotient(Text a, Text b) {
  const std::string scale = fmt::format("greatest(16 - 4 * CAST(floor(({} - {} - 1) / 1e4) AS bigint), {}, {})",
                                        lead_of("a"), lead_of("b"), scale_of("a"), scale_of("b"));
  const std::string zeros = fmt::format(" || rpad('', s - {} + {}, '0')", scale_of("a"), scale_of("b"));
  return let_both(a, b, let("s", scale, with_point(digits_of("a", zeros) + " / " + digits_of("b"), "s")));
}

std::string sum(Text value) {
  return cut(fmt::format("sum({})", as_term(value)), fmt::format("max({})", scale_of(value)));
}

}  // namespace weft::trino::numerics
