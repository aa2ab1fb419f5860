#pragma once

#include <cstdint>
#include <string_view>

namespace weft::fuzz {

/// Each target defines this. It may throw an `Error`, and nothing else.
void run(std::string_view input);

/// Takes a byte off the front, which picks one of the choices.
const auto& take_choice(std::string_view& input, const auto& choices) {
  const size_t byte = input.empty() ? 0 : static_cast<uint8_t>(input[0]);
  input.remove_prefix(input.empty() ? 0 : 1);
  return choices[byte % std::size(choices)];
}

/// Takes all up to the next zero byte off the front, and that too.
inline std::string_view take_part(std::string_view& input) {
  const std::string_view part = input.substr(0, input.find('\0'));
  input.remove_prefix(std::min(input.size(), part.size() + 1));
  return part;
}

}  // namespace weft::fuzz
