#include "engine/catalog_layout.hpp"

#include <filesystem>
#include <sstream>

#include "io/url.hpp"

namespace weft {
namespace {

using enum Distribution::Kind;

/// The parts of a dotted name, each of which may be in double quotes. Empty if it is none, or is the path of a file.
std::vector<Identifier> parts_of(std::string_view name) {
  std::vector<Identifier> parts(1);
  bool is_in_quotes = false;
  for (size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '"' && !(is_in_quotes && name.substr(i).starts_with("\"\""))) {
      is_in_quotes = !is_in_quotes;
      parts.back().quoted = true;
    } else if (!is_in_quotes && name[i] == '/') {
      return {};
    } else if (!is_in_quotes && name[i] == '.') {
      parts.emplace_back();
    } else {
      parts.back().text += name[i];
      if (name[i] == '"') ++i;
    }
  }
  return parts;
}

class LayoutReader {
 public:
  LayoutReader(const std::string& name, const toml::node& section, const std::string& path)
      : section_(section), path_(path), layout_{name} {}

  Layout read() && {
    if (!section_.is_table()) throw invalid(section_, "it must be a section, with shards = [...]");
    constexpr auto kEntries =
        std::to_array<std::string_view>({"shards", "distribution", "keys", "colocate", "function", "bounds"});
    for (const auto& [name, value] : *section_.as_table()) {
      if (std::ranges::count(kEntries, name.str()) > 0) continue;
      throw invalid(value, fmt::format("\"{}\" is not known: there are {}", abbreviate(name),
                                       join(kEntries, ", ", std::identity())));
    }
    read_shards();
    if (const toml::node* kind = entry("distribution")) layout_.kind = kind_of(*kind);
    read_keys();
    if (const toml::node* function = entry("function")) read_function(*function);
    if (const toml::node* bounds = entry("bounds")) read_bounds(*bounds);
    return std::move(layout_);
  }

 private:
  const toml::node* entry(std::string_view name) const { return section_.as_table()->get(name); }

  std::string text_of(const toml::node& node, std::string_view what) const {
    if (!node.is_string() || node.as_string()->get().empty())
      throw invalid(node, fmt::format("{} must be a text in quotes", what));
    return node.as_string()->get();
  }

  /// One item needs no brackets.
  static std::vector<const toml::node*> items_of(const toml::node* node) {
    if (!node) return {};
    if (!node->is_array()) return {node};
    std::vector<const toml::node*> items;
    for (const toml::node& item : *node->as_array()) items.push_back(&item);
    return items;
  }

  void read_shards() {
    constexpr size_t kMostShards = 1024;
    const std::vector<const toml::node*> items = items_of(entry("shards"));
    if (items.empty()) throw invalid(section_, R"(it needs its shards, as in shards = ["eu.orders", "us.orders"])");
    if (items.size() > kMostShards) throw invalid(*items[0], fmt::format("it has more than {} shards", kMostShards));
    for (const toml::node* item : items) {
      const std::string name = text_of(*item, "a shard");
      if (name.starts_with("information_schema.") || name.starts_with("\"information_schema\"."))
        throw invalid(*item, "a shard cannot be in information_schema");
      const bool is_url = name.find("://") != std::string::npos;
      layout_.shards.push_back({is_url ? shown_address(name) : name, parts_of(name),
                                is_url ? name : (std::filesystem::path(path_).parent_path() / name).string()});
    }
  }

  Distribution::Kind kind_of(const toml::node& node) const {
    std::string name = lower_case(text_of(node, "distribution"));
    std::ranges::replace(name, '-', '_');
    for (const Distribution::Kind kind : {Hash, Range, Broadcast, RoundRobin, Random}) {
      if (Distribution(kind).describe() == name) return kind;
    }
    throw invalid(node, fmt::format("distribution is hash, range, broadcast, round_robin or random, not \"{}\"",
                                    abbreviate(name)));
  }

  void read_keys() {
    const bool is_keyed = layout_.kind == Hash || layout_.kind == Range;
    for (const toml::node* item : items_of(entry("keys"))) {
      if (!is_keyed) throw invalid(*item, R"(keys need distribution = "hash" or "range")");
      const std::string key = text_of(*item, "a key");
      if (std::ranges::count(layout_.keys, key) > 0) throw invalid(*item, "it lists a key twice");
      layout_.keys.push_back(key);
    }
    if (is_keyed && layout_.keys.empty()) throw invalid(section_, R"(it needs its keys, as in keys = ["id"])");
    if (const toml::node* group = entry("colocate")) layout_.group = text_of(*group, "colocate");
  }

  void read_function(const toml::node& node) {
    if (lower_case(text_of(node, "function")) != "modulo")
      throw invalid(node, R"(the only function is "modulo"; leave it out for any other)");
    if (layout_.kind != Hash || layout_.keys.size() != 1)
      throw invalid(node, R"(modulo needs distribution = "hash" and a single key)");
    layout_.is_modulo = true;
  }

  void read_bounds(const toml::node& node) {
    if (layout_.kind != Range) throw invalid(node, R"(bounds need distribution = "range")");
    for (const toml::node* bound : items_of(&node)) {
      std::vector<std::string>& values = layout_.bounds.emplace_back();
      for (const toml::node* value : items_of(bound)) values.push_back(value_of(*value));
      if (values.empty() || values.size() > layout_.keys.size() || values.size() != layout_.bounds[0].size())
        throw invalid(*bound, "each bound must have a value for the same leading keys");
    }
    if (layout_.bounds.size() + 1 != layout_.shards.size()) {
      throw invalid(node, fmt::format("it needs a bound for each shard after the first, so {} and not {}",
                                      layout_.shards.size() - 1, layout_.bounds.size()));
    }
  }

  std::string value_of(const toml::node& node) const {
    if (node.is_string()) return node.as_string()->get();
    if (node.is_floating_point()) return fmt::format("{}", node.as_floating_point()->get());
    if (node.is_integer()) return std::to_string(node.as_integer()->get());
    if (!node.is_value()) throw invalid(node, "a bound is a number, a text, a date or a time, or a list of those");
    std::ostringstream text;
    node.visit([&](const auto& value) { text << value; });
    return text.str();
  }

  Error invalid(const toml::node& node, std::string_view problem) const {
    return invalid_in_catalog(path_, node.source().begin,
                              fmt::format("in table \"{}\": {}", abbreviate(layout_.name), problem));
  }

  const toml::node& section_;
  const std::string& path_;
  Layout layout_;
};

}  // namespace

Layout layout_of(const std::string& name, const toml::node& section, const std::string& path) {
  return LayoutReader(name, section, path).read();
}

Error invalid_in_catalog(const std::string& path, const toml::source_position& place, std::string_view problem) {
  return error(ErrorKind::Usage, "{}:{}:{}: {}", printable(path), place.line, place.column, problem);
}

}  // namespace weft
