#pragma once

#include <string>

#include "base/cancel.hpp"
#include "base/function_ref.hpp"
#include "vector/column.hpp"

namespace weft {

class Solver;

/// One group of rows, which is not empty.
struct Task {
  std::span<const ColumnPtr> args;
  size_t size;
  CancelToken& cancel;
  /// Throws if the query has ended, or if the yield has grown past a limit.
  FunctionRef<void()> check;
  const Solver* solver;  // if the algorithm needs one
};

/// For each row that an algorithm gives: the row of the task that it repeats, and its own results.
struct Yield {
  Selection rows;
  std::vector<Column> results;
};

/// What a `Procedure` computes. Several threads may run it at once.
class Algorithm {
 public:
  struct Traits {
    std::string_view name;
    bool keeps_order = false;  // of its rows, from one group to another too
    bool is_row_by_row = false;
    bool needs_solver = false;
  };

  explicit Algorithm(Traits traits, std::string settings = {}) : traits_(traits), settings_(std::move(settings)) {}
  virtual ~Algorithm() = default;

  const Traits& traits() const { return traits_; }
  /// All that decides its results besides its name and its arguments.
  const std::string& settings() const { return settings_; }

  /// `yield` starts with an empty column of each result's type.
  virtual void run(const Task& task, Yield& yield) const = 0;

 private:
  Traits traits_;
  std::string settings_;
};

using AlgorithmPtr = std::unique_ptr<const Algorithm>;

}  // namespace weft
