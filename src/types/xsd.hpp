#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "types/calendar.hpp"

// The datatypes of XML Schema whose values SPARQL computes with.
namespace weft {

namespace xsd {
inline constexpr std::string_view kNamespace = "http://www.w3.org/2001/XMLSchema#";
inline constexpr std::string_view kString = "http://www.w3.org/2001/XMLSchema#string";
inline constexpr std::string_view kBoolean = "http://www.w3.org/2001/XMLSchema#boolean";
inline constexpr std::string_view kInteger = "http://www.w3.org/2001/XMLSchema#integer";
inline constexpr std::string_view kDecimal = "http://www.w3.org/2001/XMLSchema#decimal";
inline constexpr std::string_view kFloat = "http://www.w3.org/2001/XMLSchema#float";
inline constexpr std::string_view kDouble = "http://www.w3.org/2001/XMLSchema#double";
inline constexpr std::string_view kDateTime = "http://www.w3.org/2001/XMLSchema#dateTime";
inline constexpr std::string_view kDate = "http://www.w3.org/2001/XMLSchema#date";
inline constexpr std::string_view kDayTimeDuration = "http://www.w3.org/2001/XMLSchema#dayTimeDuration";
}  // namespace xsd

namespace rdf {
inline constexpr std::string_view kNamespace = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
inline constexpr std::string_view kType = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";
inline constexpr std::string_view kFirst = "http://www.w3.org/1999/02/22-rdf-syntax-ns#first";
inline constexpr std::string_view kRest = "http://www.w3.org/1999/02/22-rdf-syntax-ns#rest";
inline constexpr std::string_view kNil = "http://www.w3.org/1999/02/22-rdf-syntax-ns#nil";
inline constexpr std::string_view kLangString = "http://www.w3.org/1999/02/22-rdf-syntax-ns#langString";
}  // namespace rdf

/// An operand is promoted to the later of the two types.
enum class NumberType : uint8_t { Integer, Decimal, Float, Double };

struct XsdType {
  std::string_view iri;
  std::optional<NumberType> number;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

/// All but `xsd:string`.
std::span<const XsdType> xsd_types();
const XsdType* find_xsd_type(std::string_view iri);
std::string_view iri_of(NumberType type);

inline double rounded_to(NumberType type, double value) {
  return type == NumberType::Float ? static_cast<float>(value) : value;
}

struct XsdNumber {
  NumberType type = NumberType::Integer;
  Numeric exact;  // of an integer or a decimal
  double approximate = 0;

  static XsdNumber of(NumberType type, const Numeric& exact) { return {type, exact, to_double(exact)}; }
  static XsdNumber of(NumberType type, double value) { return {type, {}, rounded_to(type, value)}; }
  static XsdNumber integer(int64_t value) { return of(NumberType::Integer, Numeric{value}); }

  bool is_exact() const { return type <= NumberType::Decimal; }
  /// As in `2`, `2.0` and `2.0E0`.
  std::string canonical() const;
};

/// `operation` is one of `+-*/`. Empty where an exact number overflows or is divided by zero.
std::optional<XsdNumber> calculate(const XsdNumber& a, char operation, const XsdNumber& b);

struct XsdInstant {
  int64_t local = 0;              // a timestamp
  std::optional<int64_t> offset;  // microseconds east
  std::string_view zone;          // as written

  /// A time without a zone is taken to be in UTC.
  int64_t utc() const { return local - offset.value_or(0); }
};

// Each is empty for a text that is no value of the type.
std::optional<bool> parse_xsd_boolean(std::string_view text);
/// The nearest value in the type's precision.
std::optional<double> parse_xsd_number(std::string_view text, const XsdType& type);
std::optional<XsdInstant> parse_xsd_instant(std::string_view text, bool has_time);

}  // namespace weft
