// Text in the cells of a terminal.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// What `with_visible_controls` makes of a line break.
inline constexpr std::string_view kLineBreakMark = "↵";

/// One line, in which each character that would move the cursor, start an escape sequence or turn the direction of the
/// text is spelled out.
std::string with_visible_controls(std::string_view text);

/// Takes off the text as much as fits into so many cells. A character keeps its combining marks.
std::string_view take_cells(std::string_view& text, size_t cells);

/// How wide a column would like to be, and below which width it is better left out.
struct WidthClaim {
  size_t wanted = 0;
  size_t least = 0;
};

/// The widths of as many leading columns as a framed table has room for. If those are not all, there is also room for
/// one of a single cell.
std::vector<size_t> share_width(std::span<const WidthClaim> claims, size_t width);

}  // namespace weft
