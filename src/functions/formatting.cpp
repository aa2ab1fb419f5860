#include <cfloat>
#include <charconv>

#include "base/long_text.hpp"
#include "base/text.hpp"
#include "functions/list_builder.hpp"
#include "functions/registry.hpp"
#include "functions/remembered.hpp"
#include "functions/vectorize.hpp"
#include "types/date_pattern.hpp"
#include "types/number_pattern.hpp"
#include "types/scalar_text.hpp"
#include "types/sql_name.hpp"
#include "vector/value_text.hpp"

// Values to and from text by a pattern, and text quoted for SQL.
namespace weft {
namespace {

using View = std::string_view;
using OptionalText = std::optional<std::string>;

/// A compiled pattern is many times the size of its text.
constexpr size_t kLongestPattern = 1 << 16;

const DatePattern* date_pattern(View text) {
  return text.size() <= kLongestPattern ? &remembered<compile_date_pattern>(text) : nullptr;
}

const NumberPattern* number_pattern(View text) {
  if (text.size() > kLongestPattern) return nullptr;
  const std::optional<NumberPattern>& pattern = remembered<NumberPattern::compile>(text);
  return pattern ? &*pattern : nullptr;
}

template <bool WithZone>
Fault timestamp_to_char(int64_t timestamp, View layout, OptionalText& out) {
  const DatePattern* pattern = date_pattern(layout);
  if (!pattern) return Fault::InvalidArgument;
  if (!layout.empty() && is_finite_instant(timestamp)) format_timestamp(*pattern, timestamp, WithZone, out.emplace());
  return Fault::None;
}

bool fit_timestamp_to_char(Signature& signature) {
  signature.can_fail = !signature.constant(1) || !date_pattern(signature.constant(1)->text(0));
  return true;
}

Fault interval_to_char(const Interval& interval, View layout, OptionalText& out) {
  const DatePattern* pattern = date_pattern(layout);
  if (!pattern) return Fault::InvalidArgument;
  return layout.empty() ? Fault::None : format_interval(*pattern, interval, out.emplace());
}

Fault to_date(View text, View layout, int64_t& out) {
  const DatePattern* pattern = date_pattern(layout);
  WrittenInstant instant;
  const Fault fault = pattern ? parse_instant(*pattern, text, instant) : Fault::InvalidArgument;
  out = instant.day;
  return fault;
}

Fault to_timestamp(View text, View layout, int64_t& out) {
  const DatePattern* pattern = date_pattern(layout);
  WrittenInstant instant;
  const Fault fault = pattern ? parse_instant(*pattern, text, instant) : Fault::InvalidArgument;
  return fault == Fault::None ? instant.to_instant(TimeZone::current(), out) : fault;
}

Fault numeric_to_char(const Numeric& value, View layout, std::string& out) {
  const NumberPattern* pattern = number_pattern(layout);
  return pattern ? pattern->format(value, out) : Fault::InvalidArgument;
}

Fault integer_to_char(int64_t value, View layout, std::string& out) { return numeric_to_char({value}, layout, out); }

template <int Significant>
Fault float_to_char(double value, View layout, std::string& out) {
  const NumberPattern* pattern = number_pattern(layout);
  if (pattern) pattern->format(value, Significant, out);
  return pattern ? Fault::None : Fault::InvalidArgument;
}

Fault to_number(View text, View layout, std::optional<Numeric>& out) {
  const NumberPattern* pattern = number_pattern(layout);
  if (!pattern) return Fault::InvalidArgument;
  return layout.empty() ? Fault::None : pattern->parse(text, out.emplace());
}

Fault parse_ident(Invocation& call, View text, ListRef& out) {
  const auto names = parse_names(text, '.');
  if (!names || names->empty()) return call.refuse("it is no name, nor names with dots between them");
  ListBuilder parts(call.out);
  for (const WrittenName& name : *names) parts.add_text(name.text);
  out = parts.finish();
  return Fault::None;
}

std::string quote_literal(View text) {
  std::string literal = text.find('\\') == View::npos ? "" : "E";
  for (const char c : quote(text, '\'')) literal.append(c == '\\' ? 2 : 1, c);
  return literal;
}

Fault quote_nullable(Invocation& call) {
  return for_each_row(call, [&](size_t row) {
    const Cell value(call, 0);
    call.out.set_text(row, value.is_null() ? "NULL" : quote_literal(value.text()));
    return Fault::None;
  });
}

bool fit_as_text(Signature& signature) {
  signature.args[0] = TypeId::Text;
  return true;
}

/// One row of `format`, where each value is placed by `%[number$][-][width]s`, or by the same with `I` or `L`.
class Formatter {
 public:
  explicit Formatter(Invocation& call) : call_(call), rest_(Cell(call, 0).text()) {}

  Fault write(std::string& out) {
    Fault fault = Fault::None;
    while (!rest_.empty() && fault == Fault::None) {
      if (take_prefix(rest_, "%") && !rest_.starts_with('%')) {
        fault = write_value(out);
      } else {
        out += take_character(rest_);
      }
    }
    return fault;
  }

 private:
  std::optional<uint32_t> take_number(View ending = "") {
    uint32_t number = 0;
    const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    View after(end, rest_.end());
    if (status != std::errc() || !take_prefix(after, ending)) return std::nullopt;
    rest_ = after;
    return number;
  }

  std::optional<Cell> take_argument(std::optional<uint32_t> number) {
    last_ = number.value_or(last_ + 1);
    return last_ > 0 && last_ < call_.args.size() ? std::optional(Cell(call_, last_)) : std::nullopt;
  }

  /// Negative to pad on the right.
  std::optional<int64_t> take_width() {
    const bool pads_right = take_prefix(rest_, "-");
    int64_t width = 0;
    if (take_prefix(rest_, "*")) {
      const std::optional<Cell> given = take_argument(take_number("$"));
      if (!given || (!given->is_null() && parse_integer(printed(*given), width) != Fault::None)) return std::nullopt;
    } else {
      width = take_number().value_or(0);
    }
    if (!fits(width, TypeId::Integer)) return std::nullopt;
    return pads_right ? -std::abs(width) : width;
  }

  static std::string printed(const Cell& value) {
    std::string text;
    if (!value.is_null()) format_value(value.column, value.row, text);
    return text;
  }

  Fault write_value(std::string& out) {
    const std::optional<uint32_t> number = take_number("$");
    const std::optional<int64_t> width = take_width();
    const View style = take_character(rest_);
    if (!width || (style != "s" && style != "I" && style != "L"))
      return call_.refuse("the specifiers are %s, %I, %L and %%");
    const std::optional<Cell> value = take_argument(number);
    if (!value) return call_.refuse("a specifier has no argument");
    if (style == "I" && value->is_null()) return call_.refuse("NULL cannot be a name");
    std::string text = printed(*value);
    if (style == "I") text = quote_ident(text);
    if (style == "L") text = value->is_null() ? "NULL" : quote_literal(text);
    const auto room = static_cast<size_t>(std::abs(*width));
    const size_t padding = room - std::min(room, count_characters(text));
    if (out.size() + padding > StringRef::kMaxSize) return Fault::TooLarge;
    check_room_for(out.size() + padding);
    out.append(*width > 0 ? padding : 0, ' ').append(text).append(*width < 0 ? padding : 0, ' ');
    return Fault::None;
  }

  Invocation& call_;
  View rest_;
  uint32_t last_ = 0;
};

Fault format(Invocation& call) {
  return for_each_row(call, [&](size_t row) {
    std::string text;
    const Fault fault = Formatter(call).write(text);
    call.args[0].is_null(row) ? call.out.set_null(row) : call.out.set_text(row, text);
    return fault;
  });
}

}  // namespace

void register_formatting(FunctionRegistry& registry) {
  using enum TypeId;
  registry.add({"to_char", {TimestampTz, Text}, Text, vectorize<timestamp_to_char<true>>(), fit_timestamp_to_char});
  registry.add({"to_char", {Timestamp, Text}, Text, vectorize<timestamp_to_char<false>>(), fit_timestamp_to_char});
  registry.add({"to_char", {Interval, Text}, Text, vectorize<interval_to_char>()});
  registry.add({"to_char", {BigInt, Text}, Text, vectorize<integer_to_char>()});
  registry.add({"to_char", {Numeric, Text}, Text, vectorize<numeric_to_char>()});
  registry.add({"to_char", {Real, Text}, Text, vectorize<float_to_char<FLT_DIG>>()});
  registry.add({"to_char", {Double, Text}, Text, vectorize<float_to_char<DBL_DIG>>()});
  registry.add({"to_date", {Text, Text}, Date, vectorize<to_date>()});
  registry.add({"to_timestamp", {Text, Text}, TimestampTz, vectorize<to_timestamp>()});
  registry.add({"to_number", {Text, Text}, Numeric, vectorize<to_number>()});

  registry.add({"parse_ident", {Text}, Type::list(Text), vectorize<parse_ident>()});
  registry.add({"quote_ident", {Text}, Text, vectorize<quote_ident>()});
  registry.add({"quote_literal", {kAnyType}, Text, vectorize<quote_literal>(), fit_as_text});
  registry.add({"quote_nullable", {kAnyType}, Text, {quote_nullable}, fit_as_text, Nulls::Handle});
  registry.add({"format", {Text, kAnyType}, Text, {format, true}, nullptr, Nulls::Handle, true});
}

}  // namespace weft
