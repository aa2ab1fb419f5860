#include "logical/distribution.hpp"

#include <array>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace weft {

Distribution::Distribution(Kind kind, std::vector<ColumnId> keys) : kind_(kind) {
  if (kind == Kind::Range) {
    keys_ = std::move(keys);
  } else if (kind == Kind::Hash) {
    const ColumnSet set(std::move(keys));
    keys_.assign(set.begin(), set.end());
  }
}

Distribution Distribution::mapped(FunctionRef<std::optional<ColumnId>(ColumnId)> mapping) const {
  std::vector<ColumnId> renamed;
  for (const ColumnId key : keys_) {
    const std::optional<ColumnId> id = mapping(key);
    if (!id) return Kind::Any;
    renamed.push_back(*id);
  }
  return {kind_, std::move(renamed)};
}

bool Distribution::satisfies(const Distribution& required) const {
  if (required.kind_ == Kind::Any || *this == required) return true;
  if (required.kind_ == Kind::Random) return kind_ == Kind::Hash || kind_ == Kind::Range || kind_ == Kind::RoundRobin;
  return kind_ == Kind::Range && required.kind_ == Kind::Range &&
         std::ranges::mismatch(keys_, required.keys_).in1 == keys_.end();
}

bool Distribution::keeps_together(const ColumnSet& columns) const {
  return kind_ == Kind::Singleton || (!keys_.empty() && ColumnSet(keys_).subset_of(columns));
}

uint64_t Distribution::hash() const {
  uint64_t hash = mix(0, static_cast<uint64_t>(kind_));
  for (const ColumnId key : keys_) hash = mix(hash, static_cast<uint64_t>(key));
  return hash;
}

std::string Distribution::describe() const {
  return describe([](ColumnId id) { return std::to_string(static_cast<uint32_t>(id)); });
}

std::string Distribution::describe(FunctionRef<std::string(ColumnId)> name_of) const {
  constexpr std::array<std::string_view, 7> kNames = {"singleton",   "hash",      "range", "random",
                                                      "round_robin", "broadcast", "any"};
  const std::string_view name = kNames[static_cast<size_t>(kind_)];
  return keys_.empty() ? std::string(name) : fmt::format("{}[{}]", name, join(keys_, ", ", name_of));
}

}  // namespace weft
