#include "sources/system/declarations.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "sources/system/fields.hpp"

namespace weft::system {
namespace {

DeclaredColumn parse_column(std::string_view text) {
  const size_t equals = text.find('=');
  const std::vector<std::string_view> head = split(text.substr(0, equals), ":");
  DeclaredColumn column{head[0]};
  if (head.size() > 1) std::tie(column.type, column.guise) = named_type(head[1]);
  if (equals == std::string_view::npos) return column;
  if (std::string_view value = text.substr(equals + 1); take_prefix(value, "$")) {
    column.field = &field_named(value);
  } else {
    column.constants = value.empty() ? std::vector{value} : split(value, "|");
  }
  return column;
}

Declaration::Fact parse_fact(std::string_view text) {
  const size_t sign = text.find_first_of("=>");
  return {text.substr(1, sign - 1), text.substr(sign, 1), text.substr(sign + 1, text.size() - sign - 2)};
}

void parse(std::string_view schema, std::string_view text, std::vector<Declaration>& all) {
  for (std::string_view line : split(trim(text), "\n")) {
    if (line.empty()) continue;
    if (!is_space(line[0])) {
      const size_t colon = line.find(':');
      const std::vector<std::string_view> words = split(line.substr(0, colon), " ");
      all.push_back({schema, words[0], std::stoll(std::string(words[1])), {words.begin() + 2, words.end()}});
      line.remove_prefix(colon + 1);
    }
    for (const std::string_view part : split(trim(line), " ")) {
      if (part.starts_with('[')) {
        all.back().facts.push_back(parse_fact(part));
      } else if (!part.empty()) {
        all.back().columns.push_back(parse_column(part));
      }
    }
  }
}

}  // namespace

bool Declaration::has(std::string_view word) const { return std::ranges::count(words, word) > 0; }

std::span<const Declaration> declarations() {
  static const std::vector<Declaration> kAll = [] {
    std::vector<Declaration> all;
    parse(kPostgresSchema, kPostgresTables, all);
    parse(kPostgresSchema, kEmptyPostgresTables, all);
    parse(kStandardSchema, kStandardTables, all);
    return all;
  }();
  return kAll;
}

const Declaration* find_declaration(std::string_view schema, std::string_view name) {
  // Most names are turned away before anything is parsed.
  if (schema == kPostgresSchema ? !name.starts_with("pg_") : schema != kStandardSchema) return nullptr;
  const auto found = std::ranges::find_if(
      declarations(), [&](const Declaration& each) { return each.name == name && each.schema == schema; });
  return found == declarations().end() ? nullptr : &*found;
}

}  // namespace weft::system
