#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "logical/column_set.hpp"

namespace weft {

/// Keys, constants and equalities, all as functional dependencies: rows that agree on some columns agree on others.
/// To agree is to be not distinct, so NULL agrees with NULL.
///
/// A dependency may name columns that are no longer output, since it can still link two that are. Nothing is
/// worked out until it is asked for, so a node pays only for a list of pointers.
class Dependencies {
 public:
  /// With nothing in `from`, the columns are constant.
  void add(ColumnSet from, ColumnSet to);
  void add_equality(ColumnId a, ColumnId b);
  /// No two rows agree on `key`, so it settles all `columns`.
  void set_key(const ColumnSet& key, const ColumnSet& columns);
  /// The rows are no longer those that `key()` told apart.
  void replace_key(std::optional<ColumnSet> key) { key_ = std::move(key); }
  /// Takes on the dependencies of the other side of an inner join.
  void add_all(const Dependencies& other);
  /// Takes on those that survive when rows of NULLs are added to the other side.
  void add_padded(const Dependencies& other, const ColumnSet& not_null);

  /// One key. The others are whatever settles it.
  const std::optional<ColumnSet>& key() const { return key_; }
  bool is_key(const ColumnSet& columns) const { return key_ && key_->subset_of(closure(columns)); }
  /// The columns, and all that they settle.
  ColumnSet closure(ColumnSet columns) const;
  /// The column, and those that equal it in every row.
  ColumnSet equal_to(ColumnId column) const;
  /// The columns, without those that the rest settle.
  ColumnSet reduced(ColumnSet columns) const;

 private:
  struct Rule {
    ColumnSet from;
    ColumnSet to;
    bool is_equality = false;  // of one column on each side, and so holds both ways
  };
  using RulePtr = std::shared_ptr<const Rule>;

  void keep(RulePtr rule);
  ColumnSet follow(ColumnSet columns, bool equalities_only) const;

  std::vector<RulePtr> rules_;
  std::optional<ColumnSet> key_;
};

}  // namespace weft
