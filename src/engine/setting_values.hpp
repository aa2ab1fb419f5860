#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace weft {

/// The values of a setting that has few.
std::vector<std::string> choices_for(std::string_view setting);

// What the ending of a file's name tells, as the value of the setting.
std::optional<std::string> language_of_file(std::string_view path);
std::optional<std::string> format_of_file(std::string_view path);

/// In the order of `Language`.
inline constexpr auto kLanguageNames = std::to_array<std::string_view>({"sql", "sparql", "algebra"});
inline constexpr auto kJoinMethodNames =
    std::to_array<std::string_view>({"auto", "hash", "merge", "nested-loop", "sweep"});

}  // namespace weft
