#pragma once

#include "logical/expr_factory.hpp"
#include "logical/plan.hpp"
#include "vector/key_table.hpp"

namespace weft {

/// Watches the rounds of a recursion that replace each other, for the one at which it ends.
class Settling {
 public:
  /// Each round is a set of rows with the recursion's columns.
  Settling(const Recursion& recursion, const ExprFactory& columns, const Batch& seed);

  /// Takes the next round. Throws if it repeats an earlier one than the last, so that no later one could be the end.
  bool ends_with(const Batch& rows);
  /// Throws if the last round was not to be reached.
  void check_last_round() const;

 private:
  /// Rows that can be found by some of their columns.
  struct Round {
    std::vector<ColumnPtr> columns;
    size_t size;
    std::vector<ColumnPtr> keys;
    KeyTable table;
    Selection rows;  // by the number of their key
    uint64_t number;
  };

  std::shared_ptr<const Round> indexed(const Batch& rows) const;
  /// Whether the two have the same keys, and `agree` for the two rows of each.
  static bool match(const Round& earlier, const Round& later, FunctionRef<bool(Row, Row)> agree);
  static bool are_equal(const Round& earlier, const Round& later);
  bool is_within_tolerance(const Round& later) const;
  Error failure(std::string_view how) const;

  const Recursion& recursion_;
  const ExprFactory& columns_;
  uint64_t rounds_ = 0;
  std::shared_ptr<const Round> last_;
  std::shared_ptr<const Round> marked_;
};

}  // namespace weft
