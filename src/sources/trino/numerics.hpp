#pragma once

#include <string>
#include <string_view>

// Trino has no `numeric`, whose values each have their own scale. So within a request such a value is its text, and
// these write Weft's arithmetic on that. Each gives just Weft's digits, or else fails: for NaN and infinity, and where
// a step takes more than 38 digits.
namespace weft::trino::numerics {

/// Texts that are equal, and that sort, as the numbers do. These two never fail.
std::string reduced(std::string_view value);
std::string rank(std::string_view value);
/// `sign` is `+` or `-`.
std::string sum_of_two(std::string_view a, std::string_view sign, std::string_view b);
std::string product(std::string_view a, std::string_view b);
std::string quotient(std::string_view a, std::string_view b);
/// The aggregate.
std::string sum(std::string_view value);

}  // namespace weft::trino::numerics
