#include "types/sql_name.hpp"

#include <fmt/core.h>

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

bool is_reserved_word(std::string_view word) {
  constexpr std::string_view kReserved =
      " all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both "
      "case cast char character check coalesce collate collation column concurrently constraint create cross "
      "current_catalog current_date current_role current_schema current_time current_timestamp current_user dec "
      "decimal default deferrable desc distinct do else end except exists extract false fetch float for foreign "
      "freeze from full grant greatest group grouping having ilike in initially inner inout int integer intersect "
      "interval into is isnull join lateral leading least left like limit localtime localtimestamp national natural "
      "nchar none normalize not notnull null nullif numeric offset on only or order out outer overlaps overlay "
      "placing position precision primary real references returning right row select session_user setof similar "
      "smallint some substring symmetric table tablesample then time timestamp to trailing treat trim true union "
      "unique user using values varchar variadic verbose when where window with xmlattributes xmlconcat xmlelement "
      "xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable ";
  return kReserved.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

}  // namespace

std::string quote_ident(std::string_view name) {
  const bool is_plain = !name.empty() && !is_digit(name[0]) &&
                        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
  return is_plain && !is_reserved_word(name) ? std::string(name) : quote(name, '"');
}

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
