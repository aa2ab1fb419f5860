#include "formats/results/table_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace weft {
namespace {

constexpr size_t kFrame = 3;  // of each column: a bar and two spaces

/// The separators of lines and paragraphs, and the embeddings, overrides and isolates of bidirectional text.
bool upsets_line(int32_t c) { return (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069); }

}  // namespace

std::string with_visible_controls(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const int32_t c = take_code_point(text);
    if (c == '\n') {
      shown += kLineBreakMark;
    } else if (c == '\t' || c == '\r') {
      shown += c == '\t' ? "\\t" : "\\r";
    } else if (c < 0) {
      append_code_point(U'\uFFFD', shown);
    } else if (c < ' ' || (c >= 0x7F && c < 0xA0)) {
      shown += fmt::format("\\x{:02X}", c);
    } else if (upsets_line(c)) {
      shown += fmt::format("\\u{:04X}", c);
    } else {
      append_code_point(c, shown);
    }
  }
  return shown;
}

std::string_view take_cells(std::string_view& text, size_t cells) {
  const std::string_view whole = text;
  for (std::string_view rest = text; !rest.empty(); text = rest) {
    const size_t width = display_width(take_character(rest));
    if (width > cells) break;
    cells -= width;
  }
  return whole.substr(0, whole.size() - text.size());
}

std::vector<size_t> share_width(std::span<const WidthClaim> claims, size_t width) {
  std::vector<size_t> widths;
  size_t used = 1;
  const auto mark_after = [&](size_t columns) { return columns < claims.size() ? kFrame + 1 : 0; };
  for (const WidthClaim& claim : claims) {
    if (used + kFrame + claim.least + mark_after(widths.size() + 1) > width) break;
    used += kFrame + widths.emplace_back(claim.least);
  }
  if (widths.empty() && !claims.empty()) used += kFrame + widths.emplace_back(1);

  // Each spare cell goes to the narrowest column that can use it.
  for (used += mark_after(widths.size()); used < width; ++used) {
    size_t* narrowest = nullptr;
    for (size_t i = 0; i < widths.size(); ++i) {
      if (widths[i] < claims[i].wanted && (!narrowest || widths[i] < *narrowest)) narrowest = &widths[i];
    }
    if (!narrowest) break;
    ++*narrowest;
  }
  return widths;
}

}  // namespace weft
