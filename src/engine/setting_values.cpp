#include "engine/setting_values.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "formats/results/format_names.hpp"
#include "optimizer/rules.hpp"

namespace weft {
namespace {

using Ending = std::pair<std::string_view, std::string_view>;

std::optional<std::string> by_ending(std::string_view path, std::initializer_list<Ending> endings) {
  const std::string lower = lower_case(path);
  const auto* found = std::ranges::find_if(endings, [&](const Ending& each) { return lower.ends_with(each.first); });
  return found == endings.end() ? std::nullopt : std::optional<std::string>(found->second);
}

}  // namespace

std::vector<std::string> choices_for(std::string_view setting) {
  if (setting == "format") return {kFormatNames.begin(), kFormatNames.end()};
  if (setting == "lang") return {kLanguageNames.begin(), kLanguageNames.end()};
  if (setting == "disable-rule") return {kRuleCodes.begin(), kRuleCodes.end()};
  if (setting == "join-method") return {kJoinMethodNames.begin(), kJoinMethodNames.end()};
  return {};
}

std::optional<std::string> language_of_file(std::string_view path) {
  return by_ending(path, {{".sql", "sql"}, {".rq", "sparql"}, {".sparql", "sparql"}, {".relix", "algebra"}});
}

std::optional<std::string> format_of_file(std::string_view path) {
  return by_ending(path, {{".csv", "csv"},
                          {".tsv", "tsv"},
                          {".json", "json"},
                          {".ndjson", "ndjson"},
                          {".parquet", "parquet"},
                          {".dot", "dot"},
                          {".srj", "sparql-json"},
                          {".srx", "sparql-xml"},
                          {".ttl", "turtle"},
                          {".nt", "ntriples"}});
}

}  // namespace weft
