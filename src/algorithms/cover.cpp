// Set cover. What has to be covered is each combination of values that some columns have in a row.
#include <algorithm>
#include <numeric>
#include <queue>

#include "algorithms/choices.hpp"
#include "algorithms/numbering.hpp"
#include "algorithms/solver.hpp"

namespace weft {
namespace {

/// Moves on to the next ascending choice among so many. False after the last.
bool advance(std::vector<size_t>& choice, size_t count) {
  for (size_t i = choice.size(); i-- > 0;) {
    if (choice[i] + choice.size() - i == count) continue;
    std::iota(choice.begin() + static_cast<ptrdiff_t>(i), choice.end(), choice[i] + 1);
    return true;
  }
  return false;
}

class Combinations {
 public:
  Combinations(const Task& task, size_t strength) : task_(task) {
    constexpr size_t kMostChoices = 100'000;
    std::vector<size_t> choice(strength);
    std::iota(choice.begin(), choice.end(), 0);
    do {
      if (of_rows_.size() == kMostChoices)
        throw error(ErrorKind::LimitExceeded, "there are more than {} ways to choose {} of the {} columns",
                    kMostChoices, strength, task.args.size());
      task.cancel.check();
      std::vector<ColumnPtr> columns;
      for (const size_t column : choice) columns.push_back(task.args[column]);
      Numbered values(columns, task.size, task.cancel);
      Column::check_size(count_ + values.first_rows.size());
      for (Row& number : values.numbers) number += static_cast<Row>(count_);
      count_ += values.first_rows.size();
      fewest_rows_ = std::max(fewest_rows_, values.first_rows.size());
      of_rows_.push_back(std::move(values.numbers));
    } while (advance(choice, task.args.size()));
  }

  /// No cover has fewer.
  size_t fewest_rows() const { return fewest_rows_; }

  /// Takes the row that adds the most, and the earliest of those, until none adds any. What a row adds only falls, so
  /// it is counted again only when it would be the next.
  Selection greedy() const {
    Array<bool> is_covered(count_, false);
    std::priority_queue<std::pair<size_t, Row>> gains;  // with the complement of the row
    for (Row row = 0; row < task_.size; ++row) gains.emplace(of_rows_.size(), ~row);
    Selection taken;
    while (!gains.empty()) {
      task_.cancel.check();
      const size_t known = gains.top().first;
      const Row row = ~gains.top().second;
      gains.pop();
      const auto gain = static_cast<size_t>(
          std::ranges::count(of_rows_, false, [&](const Selection& each) { return is_covered[each[row]]; }));
      if (gain == known) {
        taken.push_back(row);
        for (const Selection& each : of_rows_) is_covered[each[row]] = true;
      } else if (gain > 0) {
        gains.emplace(gain, ~row);
      }
    }
    return taken;
  }

  /// The smallest cover, if that has fewer rows than these.
  std::optional<Selection> smallest_below(size_t rows) const {
    LinearProgram program{std::vector(task_.size, LinearProgram::Variable{1}),
                          std::vector(count_, LinearProgram::Constraint{.least = 1}), true};
    LinearProgram::Constraint fewer{.least = static_cast<double>(fewest_rows_), .most = static_cast<double>(rows - 1)};
    for (Row row = 0; row < task_.size; ++row) {
      fewer.terms.emplace_back(row, 1);
      for (const Selection& each : of_rows_) program.constraints[each[row]].terms.emplace_back(row, 1);
    }
    program.constraints.push_back(std::move(fewer));
    const std::optional<std::vector<double>> values = task_.solver->solve(std::move(program), task_.cancel);
    if (!values) return std::nullopt;
    Selection taken;
    for (Row row = 0; row < task_.size; ++row) {
      if ((*values)[row] > 0.5) taken.push_back(row);
    }
    return taken;
  }

 private:
  const Task& task_;
  std::vector<Selection> of_rows_;  // for each choice of columns, the number of each row's combination
  size_t count_ = 0;
  size_t fewest_rows_ = 0;
};

class Cover final : public Algorithm {
 public:
  Cover(size_t strength, bool is_exact)
      : Algorithm({.name = "Cover", .needs_solver = is_exact},
                  fmt::format("{}strength {}", is_exact ? "exact, " : "", strength)),
        strength_(strength) {}

  void run(const Task& task, Yield& yield) const override {
    const Combinations combinations(task, strength_);
    yield.rows = combinations.greedy();
    if (!traits().needs_solver || yield.rows.size() == combinations.fewest_rows()) return;
    if (std::optional<Selection> fewer = combinations.smallest_below(yield.rows.size())) yield.rows = std::move(*fewer);
  }

 private:
  size_t strength_;
};

}  // namespace

AlgorithmPtr cover(size_t strength, bool is_exact) { return std::make_unique<Cover>(strength, is_exact); }

}  // namespace weft
