#include "adbc/options.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace weft::adbc {
namespace {

using Text = std::string_view;

std::vector<std::string> paths_in(Text lines) {
  std::vector<std::string> paths;
  for (const Text line : split(lines, "\n")) {
    if (!line.empty()) paths.emplace_back(line);
  }
  return paths;
}

struct Kind {
  Text key;  // one that ends in a dot is followed by a name
  void (*apply)(Engine& engine, Text name, Text value);
};

/// In the order in which they are applied.
constexpr auto kKinds = std::to_array<Kind>({
    {"weft.define.", [](Engine& engine, Text name, Text value) { engine.define(name, value); }},
    {"weft.set.", [](Engine& engine, Text name, Text value) { engine.set(name, value); }},
    {"weft.catalog",
     [](Engine& engine, Text, Text value) {
       for (const std::string& path : paths_in(value)) engine.load_catalog(path);
     }},
    {"uri", [](Engine& engine, Text, Text value) { engine.attach("main", value); }},
    {"weft.attach.", [](Engine& engine, Text name, Text value) { engine.attach(name, value); }},
    {"weft.federation", [](Engine& engine, Text, Text value) { engine.load_federation(paths_in(value)); }},
    {"weft.data",
     [](Engine& engine, Text, Text value) {
       for (const std::string& path : paths_in(value)) engine.add_rdf(path);
     }},
    {"weft.graph.",
     [](Engine& engine, Text name, Text value) {
       for (const std::string& path : paths_in(value)) engine.add_rdf(path, name);
     }},
});

const Kind& kind_of(Text key) {
  for (const Kind& kind : kKinds) {
    if (kind.key.ends_with('.') ? key.starts_with(kind.key) && key != kind.key : key == kind.key) return kind;
  }
  throw unknown_option(key);
}

}  // namespace

Refusal unknown_option(std::string_view key) {
  return {Status::NotImplemented, fmt::format("there is no option \"{}\" here", abbreviate(key))};
}

void EngineOptions::set(const std::string& key, const std::string& value, Engine* engine) {
  const Kind& kind = kind_of(key);
  if (engine) kind.apply(*engine, Text(key).substr(kind.key.size()), value);
  std::erase_if(options_, [&](const auto& option) { return option.first == key; });
  options_.emplace_back(key, value);
}

std::optional<std::string> EngineOptions::get(std::string_view key) const {
  const auto found = std::ranges::find(options_, key, [](const auto& option) -> Text { return option.first; });
  return found == options_.end() ? std::nullopt : std::optional(found->second);
}

void EngineOptions::apply(Engine& engine) const {
  for (const Kind& kind : kKinds) {
    for (const auto& [key, value] : options_) {
      if (&kind_of(key) == &kind) kind.apply(engine, Text(key).substr(kind.key.size()), value);
    }
  }
}

}  // namespace weft::adbc
