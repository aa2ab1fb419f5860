#include "shell/screen.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/results/table_layout.hpp"

namespace weft::shell {

size_t row_after(std::string_view text, size_t columns) {
  constexpr size_t kTabStop = 8;
  size_t row = 0;
  for (size_t column = 0; !text.empty();) {
    const std::string_view character = take_character(text);
    const size_t width =
        character == "\t" ? std::min(kTabStop - (column % kTabStop), columns - column) : display_width(character);
    column += width;
    if (character == "\n" || column >= columns) {
      ++row;
      column = character != "\n" && column > columns ? width : 0;
    }
  }
  return row;
}

std::string in_columns(std::span<const std::string> words, size_t columns) {
  constexpr size_t kMostRows = 12;
  constexpr size_t kGap = 2;
  size_t width = 0;
  for (const std::string& word : words) width = std::max(width, display_width(trim(word)) + kGap);
  const size_t across = std::max<size_t>((columns + kGap - 1) / width, 1);
  const size_t shown = std::min(words.size(), across * kMostRows);
  const size_t rows = (shown + across - 1) / across;
  std::string text;
  for (size_t row = 0; row < rows; ++row) {
    for (size_t i = row; i < shown; i += rows) {
      const std::string_view word = trim(words[i]);
      text.append(word).append(i + rows < shown ? width - display_width(word) : 0, ' ');
    }
    text += '\n';
  }
  return shown < words.size() ? text + fmt::format("and {} more\n", words.size() - shown) : text;
}

std::string without_controls(std::string_view lines) {
  std::string shown;
  while (!lines.empty()) {
    const size_t end = std::min(lines.find_first_of("\t\n"), lines.size());
    std::string_view part = lines.substr(0, end);
    if (part.ends_with('\r') && lines.substr(end, 1) == "\n") part.remove_suffix(1);
    shown.append(with_visible_controls(part)).append(lines.substr(end, 1));
    lines.remove_prefix(std::min(end + 1, lines.size()));
  }
  return shown;
}

}  // namespace weft::shell
