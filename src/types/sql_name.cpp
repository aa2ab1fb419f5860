#include "types/sql_name.hpp"

#include "base/text.hpp"

namespace weft {
namespace {

std::optional<WrittenName> take_name(std::string_view& text, char separator) {
  WrittenName name{"", take_prefix(text, "\"")};
  if (!name.is_quoted) {
    for (; !text.empty() && text[0] != separator && !is_space(text[0]); text.remove_prefix(1))
      name.text += to_lower(text[0]);
    return name.text.empty() ? std::nullopt : std::optional(name);
  }
  for (size_t end = text.find('"'); end != std::string_view::npos; end = text.find('"')) {
    name.text += text.substr(0, end);
    text.remove_prefix(end + 1);
    if (!take_prefix(text, "\"")) return name;
    name.text += '"';
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<WrittenName>> parse_names(std::string_view text, char separator) {
  std::vector<WrittenName> names;
  for (text = trim(text); !text.empty(); text = trim(text)) {
    if (!names.empty() && !take_prefix(text, {&separator, 1})) return std::nullopt;
    text = trim(text);
    std::optional<WrittenName> name = take_name(text, separator);
    if (!name) return std::nullopt;
    names.push_back(std::move(*name));
  }
  return names;
}

}  // namespace weft
