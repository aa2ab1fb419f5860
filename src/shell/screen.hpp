// Where text lands on a screen of so many columns.
#pragma once

#include <span>
#include <string>

namespace weft::shell {

/// The row, from 0, on which the line editor leaves the cursor after this text.
size_t row_after(std::string_view text, size_t columns);

/// Words side by side, in as few rows as they need, but no more than a few.
std::string in_columns(std::span<const std::string> words, size_t columns);

/// Lines in which no character but a tab or a line break moves the cursor.
std::string without_controls(std::string_view lines);

}  // namespace weft::shell
