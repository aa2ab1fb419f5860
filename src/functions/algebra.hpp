// Where the algebra means something else than any function of SQL does, it has one named `$algebra:NAME`.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "functions/registry.hpp"

namespace weft {

/// In characters, for the functions whose text can outgrow their arguments many times over.
inline constexpr size_t kLongestAlgebraText = 100'000'000;

inline Fault check_algebra_length(std::string_view text) {
  return text.size() > kLongestAlgebraText && count_characters(text) > kLongestAlgebraText ? Fault::TooLarge
                                                                                           : Fault::None;
}

/// The places of a quotient, an average and a deviation.
inline constexpr int kAlgebraPlaces = 10;

/// Whether a tag such as `en-US` starts with a language.
bool is_locale(std::string_view tag);
/// Why a regular expression in Java's syntax cannot be run. Empty if it can.
std::string fault_of_algebra_regex(std::string_view pattern);

std::string_view weft_version();
/// Each packed into a word, sorted and without repeats.
std::vector<uint64_t> trigrams(std::string_view text);

void register_algebra_numbers(FunctionRegistry& registry);
void register_algebra_text(FunctionRegistry& registry);
void register_algebra_unicode(FunctionRegistry& registry);
void register_algebra_similarity(FunctionRegistry& registry);
void register_algebra_regex(FunctionRegistry& registry);
void register_algebra_time(FunctionRegistry& registry);
void register_algebra_values(FunctionRegistry& registry);
void register_algebra_rows(FunctionRegistry& registry);
void register_algebra_aggregates(FunctionRegistry& registry);

}  // namespace weft
