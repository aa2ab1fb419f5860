#include "sources/mongodb/comparisons.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "types/calendar.hpp"
#include "types/calendar_text.hpp"
#include "types/json.hpp"
#include "types/scalar_text.hpp"
#include "vector/any_values.hpp"

namespace weft::mongodb {
namespace {

Json bound_by(std::string_view comparison, const Json& literal) {
  return member(fmt::format("${}t{}", comparison[0] == '<' ? 'l' : 'g', comparison.ends_with('=') ? "e" : ""), literal);
}

Json one_of(const JsonList& literals) {
  return literals.size() == 1 ? member("$eq", literals[0]) : member("$in", array(literals));
}

/// Weft reads a double as the shortest decimal that stands for it, and the server as the binary fraction that it is.
/// So 0.1 is compared with doubles as the nearest double, and with other numbers as a decimal.
struct NumberLiteral {
  Json exact;
  Json nearest;       // empty if `exact` serves for doubles too
  int deviation = 0;  // the sign of the nearest double, as Weft reads it, minus the number

  static std::optional<NumberLiteral> of(Any value) {
    constexpr int kDecimalDigits = 34;
    std::string text;
    value.format_number(text);
    Numeric number;
    double nearest = 0;
    if (value.number(number) != Fault::None || !number.is_finite() || count_digits(number.digits) > kDecimalDigits ||
        parse_float(text, nearest) != Fault::None)
      return std::nullopt;
    std::string as_read;
    AnyWriter(as_read).number(nearest);
    const int deviation = std::string_view(as_read).compare(value.bytes());
    // Fifteen digits are read as they are written, and sixteenths have at most four after the point.
    const bool is_binary = number.scale == 0
                               ? std::abs(nearest) < 1e15
                               : std::abs(nearest) < 1e11 && deviation == 0 && std::fmod(16 * nearest, 1) == 0;
    if (is_binary) return NumberLiteral{text};
    return NumberLiteral{object("$numberDecimal", json_string(text)),
                         fmt::format(R"({{"$numberDouble":"{}"}})", nearest), deviation};
  }
};

Json number_is_ordered(const FieldPath& field, std::string_view comparison, const NumberLiteral& bound) {
  const bool is_below = comparison[0] == '<';
  JsonList ways;
  if (bound.nearest.empty()) {
    ways.push_back(field.is({bound_by(comparison, bound.exact)}));
  } else {
    const bool takes_nearest = bound.deviation == 0 ? comparison.ends_with('=') : (bound.deviation < 0) == is_below;
    ways.push_back(field.is({bound_by(comparison, bound.exact), type_is(kNumbers & ~kDouble)}));
    ways.push_back(field.is(
        {bound_by(fmt::format("{}{}", comparison[0], takes_nearest ? "=" : ""), bound.nearest), type_is(kDouble)}));
  }
  if (!is_below) ways.push_back(field.is({R"("$eq":{"$numberDouble":"NaN"})"}));  // the greatest number, to Weft
  return any_of(std::move(ways));
}

std::optional<Json> as_object_id(std::string_view text) {
  constexpr size_t kDigits = 24;
  if (text.size() != kDigits || text.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    return std::nullopt;
  return object("$oid", json_string(text));
}

/// The binary value that is read as just this text.
std::optional<Json> as_binary(std::string_view text) {
  std::string bytes;
  std::string printed;
  if (Int128 uuid = 0; parse_uuid(text, uuid) == Fault::None) {
    format_uuid(uuid, printed);
    return printed == text ? std::optional(object("$uuid", json_string(text))) : std::nullopt;
  }
  if (!text.starts_with(kBytesPrefix) || parse_bytes(text, bytes) != Fault::None) return std::nullopt;
  format_bytes(bytes, printed);
  if (printed != text) return std::nullopt;
  return fmt::format(R"({{"$binary":{{"base64":"{}","subType":"00"}}}})", base64(bytes));
}

/// The stored types, other than texts, of which a value may print as this.
Types printed_as(std::string_view text) {
  Types types = 0;
  if (text == "true" || text == "false") types |= kBool;
  if (!text.empty() && (text.find_first_not_of("0123456789.-e") == std::string_view::npos || text == "NaN" ||
                        text.ends_with("Infinity")))
    types |= kNumbers;
  if (text.ends_with('Z') || text.ends_with("infinity")) types |= kDate;
  if (text.starts_with('{') || text.starts_with('[')) types |= kNested | kBinary;
  return types;
}

/// A date or a timestamp, as the stored milliseconds that equal it: from `first`, and before `end`.
struct Period {
  int64_t first;
  int64_t end;

  /// Only years of four digits, in which texts sort as their dates do.
  static std::optional<Period> of(Any value, const Reading& subject) {
    const bool is_date = value.kind() == AnyKind::Date;
    const int64_t day = is_date ? value.count() : floor_div(value.count(), kMicrosPerDay);
    if (day < from_civil({2, 1, 1}) || day >= from_civil({9999, 1, 1})) return std::nullopt;
    const int64_t first = is_date ? day * kMicrosPerDay : value.count();
    const int64_t last = subject.type == TypeId::Date ? first + kMicrosPerDay - 1 : first;
    return Period{-floor_div(-first, kMicrosPerMilli), floor_div(last, kMicrosPerMilli) + 1};
  }

  /// `comparison` may be `=` too.
  JsonList operators(std::string_view comparison) const {
    const auto literal = [](int64_t millis) {
      return fmt::format(R"({{"$date":{{"$numberLong":"{}"}}}})", millis + kMillisToEpoch);
    };
    if (comparison == "=") return {bound_by(">=", literal(first)), bound_by("<", literal(end))};
    const int64_t bound = comparison == "<" || comparison == ">=" ? first : end;
    return {bound_by(comparison[0] == '<' ? "<" : ">=", literal(bound))};
  }

  /// Passes the strings that may spell a time that passes, in any offset.
  JsonList operators_on_text(std::string_view comparison) const {
    const auto day_after = [&](int64_t days) {
      std::string text;
      format_date(floor_div(first * kMicrosPerMilli, kMicrosPerDay) + days, text);
      return json_string(text);
    };
    JsonList bounds;
    if (comparison[0] != '<') bounds.push_back(bound_by(">=", day_after(-1)));
    if (comparison[0] != '>') bounds.push_back(bound_by("<", day_after(2)));
    return bounds;
  }
};

/// No index finds the nested values. Converting one could only fail, so they are left out.
Json doubt_about_times(const Reading& subject, const Period& period, std::string_view comparison) {
  return any_of({subject.field.may_have(subject.converted & ~kNested),
                 subject.respells ? subject.field.may_be(period.operators_on_text(comparison)) : kNever});
}

bool is_of_kind(const Reading& subject, Any value) {
  return subject.type == TypeId::Any || kind_of(subject.type) == value.kind();
}

/// The stored values that equal any of some constants.
class Matches {
 public:
  explicit Matches(const Reading& subject) : subject_(subject) {}

  bool add(Any value) {
    if (!is_of_kind(subject_, value)) return false;
    switch (value.kind()) {
      case AnyKind::Boolean:
        literals_.emplace_back(value.boolean() ? "true" : "false");
        doubts_.push_back(subject_.doubt());
        return true;
      case AnyKind::Number: return add_number(value);
      case AnyKind::Text: add_text(value.text()); return true;
      case AnyKind::Date:
      case AnyKind::Timestamp: return add_time(value);
      default: return false;
    }
  }

  Condition condition() && {
    if (!literals_.empty()) tests_.push_back(subject_.is({one_of(literals_)}));
    if (!doubles_.empty()) tests_.push_back(subject_.is({one_of(doubles_), type_is(kDouble)}));
    if (!decimals_.empty()) tests_.push_back(subject_.is({one_of(decimals_), type_is(kNumbers & ~kDouble)}));
    doubts_.push_back(subject_.type.is_number() ? subject_.doubt() : subject_.field.may_have(printed_));
    return {any_of(std::move(tests_)), any_of(std::move(doubts_))};
  }

 private:
  bool add_number(Any value) {
    const std::optional<NumberLiteral> number = NumberLiteral::of(value);
    if (!number) return false;
    (number->nearest.empty() ? literals_ : decimals_).push_back(number->exact);
    if (!number->nearest.empty() && number->deviation == 0) doubles_.push_back(number->nearest);
    return true;
  }

  void add_text(std::string_view text) {
    literals_.push_back(json_string(text));
    for (const std::optional<Json>& other : {as_object_id(text), as_binary(text)}) {
      if (other) literals_.push_back(*other);
    }
    if (subject_.converted != 0) printed_ |= printed_as(text);
  }

  bool add_time(Any value) {
    const std::optional<Period> period = Period::of(value, subject_);
    const bool is_date = value.kind() == AnyKind::Date;
    if (!period || (!is_date && subject_.type == TypeId::Any && value.timestamp().offset)) return false;
    if (!is_date || subject_.type == TypeId::Date) tests_.push_back(subject_.is(period->operators("=")));
    doubts_.push_back(doubt_about_times(subject_, *period, "="));
    return true;
  }

  const Reading& subject_;
  JsonList literals_;
  JsonList doubles_;
  JsonList decimals_;
  JsonList tests_;
  JsonList doubts_;
  Types printed_ = 0;
};

Condition text_is_ordered(const Reading& subject, std::string_view comparison, std::string_view bound) {
  const FieldPath& field = subject.field;
  const std::optional<Json> id = as_object_id(bound);
  return {any_of({field.is({bound_by(comparison, json_string(bound))}),
                  id ? field.is({bound_by(comparison, *id)}) : kNever}),
          field.may_have(subject.converted | kBinary | (id ? 0 : kObjectId))};
}

/// A piece between two `%` takes its first match and keeps it, so the time is linear.
std::optional<std::string> regex_of_like(std::string_view pattern) {
  std::vector<std::string> pieces(1);
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '%') {
      pieces.emplace_back();
    } else if (pattern[i] == '_') {
      pieces.back() += '.';
    } else {
      if ((pattern[i] == '\\' && ++i == pattern.size()) || pattern[i] == '\0') return std::nullopt;
      if (std::string_view("\\^$.|?*+()[]{}").find(pattern[i]) != std::string_view::npos) pieces.back() += '\\';
      pieces.back() += pattern[i];
    }
  }
  if (pieces.size() == 3 && pieces[0].empty() && pieces[2].empty()) return pieces[1];
  std::string regex = '^' + pieces[0];
  for (size_t i = 1; i + 1 < pieces.size(); ++i) regex += "(?>.*?" + pieces[i] + ')';
  if (pieces.size() == 1) return regex + "\\z";
  return pieces.back().empty() ? regex : regex + ".*" + pieces.back() + "\\z";
}

}  // namespace

Condition is_present(const Reading& subject) {
  if (subject.is_total()) return {negation(subject.field.is_null())};
  const Json binary = subject.field.may_have(subject.kept & kBinary);  // of which some subtypes are no text
  return {subject.field.is({type_is(subject.kept)}), any_of({subject.doubt(), binary})};
}

std::optional<Condition> equals_any(const Reading& subject, std::span<const Any> values) {
  Matches matches(subject);
  if (!std::ranges::all_of(values, [&](Any value) { return matches.add(value); })) return std::nullopt;
  return std::move(matches).condition();
}

std::optional<Condition> is_ordered(const Reading& subject, std::string_view comparison, Any bound) {
  if (!is_of_kind(subject, bound)) return std::nullopt;
  const FieldPath& field = subject.field;
  switch (bound.kind()) {
    case AnyKind::Text: return text_is_ordered(subject, comparison, bound.text());
    case AnyKind::Number: {
      const std::optional<NumberLiteral> number = NumberLiteral::of(bound);
      if (!number) return std::nullopt;
      return Condition{number_is_ordered(field, comparison, *number),
                       subject.type == TypeId::Any ? kNever : subject.doubt()};
    }
    case AnyKind::Date:
    case AnyKind::Timestamp: {
      const std::optional<Period> period = Period::of(bound, subject);
      if (!period) return std::nullopt;
      return Condition{field.is(period->operators(comparison)), doubt_about_times(subject, *period, comparison)};
    }
    default: return std::nullopt;
  }
}

std::optional<Condition> is_like(const Reading& subject, std::string_view pattern) {
  constexpr size_t kLongestPattern = 1000;
  const std::optional<std::string> regex = pattern.size() <= kLongestPattern ? regex_of_like(pattern) : std::nullopt;
  if (!regex) return std::nullopt;
  return Condition{subject.field.is({member("$regex", json_string(*regex)), R"("$options":"s")"}),
                   subject.field.may_have(subject.converted | kObjectId | kBinary)};
}

std::optional<Json> may_hold_key(const FieldPath& field, const Column& keys) {
  std::vector<Any> numbers;
  std::vector<Any> texts;
  for (size_t row = 0; row < keys.size(); ++row) {
    const Any key(keys.text(row));
    (key.kind() == AnyKind::Number ? numbers : texts).push_back(key);
  }
  JsonList ways;
  for (const auto& [subject, values] :
       {std::pair(Reading{field, TypeId::Numeric, kNumbers, kString | kObjectId}, &numbers),
        std::pair(Reading{field, TypeId::Text, kTexts, kValues & ~kTexts}, &texts)}) {
    if (values->empty()) continue;
    const std::optional<Condition> condition = equals_any(subject, *values);
    if (!condition) return std::nullopt;
    ways.push_back(condition->superset());
  }
  return any_of(std::move(ways));
}

}  // namespace weft::mongodb
