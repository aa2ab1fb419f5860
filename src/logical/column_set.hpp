#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace weft {

/// A column of one query. The binder resolves each name to an id once, and a new value gets a new id,
/// so no rewrite can capture the wrong column.
enum class ColumnId : uint32_t {};

/// Ids in ascending order. That is also the order of a batch's columns, so a set is a batch's layout.
class ColumnSet {
 public:
  ColumnSet() = default;
  ColumnSet(std::initializer_list<ColumnId> ids) : ColumnSet(std::vector<ColumnId>(ids)) {}
  explicit ColumnSet(std::vector<ColumnId> ids);

  /// The ids that `project` gives for the items.
  template <class Items, class Project>
  static ColumnSet of(const Items& items, Project project) {
    std::vector<ColumnId> ids(std::size(items));
    std::ranges::transform(items, ids.begin(), project);
    return ColumnSet(std::move(ids));
  }

  bool empty() const { return ids_.empty(); }
  size_t size() const { return ids_.size(); }
  auto begin() const { return ids_.begin(); }
  auto end() const { return ids_.end(); }

  bool contains(ColumnId id) const { return std::binary_search(begin(), end(), id); }
  bool subset_of(const ColumnSet& other) const;
  bool intersects(const ColumnSet& other) const;
  /// The id must be in the set.
  size_t position_of(ColumnId id) const;

  void insert(ColumnId id);
  ColumnSet& operator|=(const ColumnSet& other);
  friend ColumnSet operator|(ColumnSet a, const ColumnSet& b) { return a |= b; }
  friend ColumnSet operator&(const ColumnSet& a, const ColumnSet& b);
  friend ColumnSet operator-(ColumnSet a, const ColumnSet& b);
  bool operator==(const ColumnSet&) const = default;

 private:
  std::vector<ColumnId> ids_;
};

}  // namespace weft
