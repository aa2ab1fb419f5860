// A solver computes in floats, and lets a sum be off by a little. So the values are scaled to whole numbers, each
// subset that it gives is checked exactly, and one that fails is ruled out for another try.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/choices.hpp"
#include "algorithms/numbering.hpp"
#include "algorithms/solver.hpp"
#include "base/text.hpp"
#include "functions/algebra.hpp"

namespace weft {
namespace {

/// Whether each row is taken.
using Subset = std::vector<bool>;

Selection rows_taking_part(const Task& task) {
  Selection rows;
  for (Row row = 0; row < task.size; ++row) {
    if (!task.args[0]->is_null(row)) rows.push_back(row);
  }
  return rows;
}

/// A sum over a subset of the rows, in whole numbers that have no common divisor.
struct Sum {
  Sum(const Column& values, Rows rows, const Goal::Limit& limit = {}) {
    const Scaled scaled(values, rows);
    terms.assign(scaled.values.begin(), scaled.values.end());
    Int128 divisor = 0;
    for (const Int128 term : terms) {
      divisor = std::gcd(divisor, term);
      if (__builtin_add_overflow(reach, term < 0 ? -term : term, &reach) ||
          !has_at_most_digits(reach, Type::kMaxPrecision))
        throw error(ErrorKind::Overflow, "a sum has more than {} digits", Type::kMaxPrecision);
    }
    divisor = std::max<Int128>(divisor, 1);
    for (Int128& term : terms) term /= divisor;
    reach /= divisor;
    most = limit.most ? whole_units(*limit.most, scaled.scale, divisor) : reach;
    least = limit.least ? -whole_units(-*limit.least, scaled.scale, divisor) : -reach;
  }

  /// Each row counts once.
  explicit Sum(size_t rows) : terms(rows, 1), reach(static_cast<Int128>(rows)), most(reach) {}

  /// How many fit in the bound, as far as that matters.
  Int128 whole_units(const Numeric& bound, int scale, Int128 divisor) const {
    Numeric rounded;
    Int128 digits = 0;
    if (round(bound, scale, Rounding::Down, rounded) != Fault::None ||
        to_decimal(rounded, Type::kMaxPrecision, scale, digits) != Fault::None)
      return bound < Numeric() ? -reach - 1 : reach + 1;
    return std::clamp((digits / divisor) - (digits % divisor < 0 ? 1 : 0), -reach - 1, reach + 1);
  }

  Int128 over(const Subset& subset) const {
    Int128 total = 0;
    for (size_t i = 0; i < terms.size(); ++i) total += subset[i] ? terms[i] : 0;
    return total;
  }
  bool admits(const Subset& subset) const { return over(subset) >= least && over(subset) <= most; }

  /// By which the terms are multiplied for the solver, which works best with moderate ones.
  double factor() const {
    constexpr double kLargestTerm = 1e9;
    const auto [lowest, highest] = std::ranges::minmax(terms);
    return std::min(1.0, kLargestTerm / static_cast<double>(std::max<Int128>({-lowest, highest, 1})));
  }

  LinearProgram::Constraint constraint() const {
    const double by = factor();
    // What rounding can lose must not rule out a subset.
    const double slack = by < 1 ? static_cast<double>(reach) * by * 1e-15 : 0;
    LinearProgram::Constraint row;
    if (least > -reach) row.least = (static_cast<double>(least) * by) - slack;
    if (most < reach) row.most = (static_cast<double>(most) * by) + slack;
    for (size_t i = 0; i < terms.size(); ++i) {
      if (terms[i] != 0) row.terms.emplace_back(i, static_cast<double>(terms[i]) * by);
    }
    return row;
  }

  std::vector<Int128> terms;
  Int128 reach = 0;  // no total is further from 0
  Int128 least = 0;
  Int128 most = 0;
};

/// Makes the first of some sums least, while the others stay within their limits.
class SubsetSearch {
 public:
  SubsetSearch(std::vector<Sum> sums, const Task& task)
      : task_(task), sums_(std::move(sums)), size_(sums_[0].terms.size()), is_settled_(size_, false) {}

  std::optional<Subset> run() {
    const auto can_hold = [](const Sum& sum) { return sum.least <= sum.most; };
    if (!std::ranges::all_of(sums_, can_hold) || !solve_for(std::vector<double>(size_))) return std::nullopt;
    if (settle_common_rows()) return best_;
    solve_for(std::vector<double>(size_, 1));
    Sum count(size_);
    count.least = count.most = count.over(best_);
    sums_.push_back(std::move(count));
    if (!settle_common_rows()) prefer_early_rows();
    return best_;
  }

 private:
  /// Finds the best subset, by `costs` among those that tie. False if there is none.
  bool solve_for(const std::vector<double>& costs) {
    constexpr size_t kMostTries = 200;
    for (size_t tries = 0; tries < kMostTries; ++tries) {
      const std::optional<std::vector<double>> values = task_.solver->solve(program_for(costs), task_.cancel);
      if (!values && best_.empty()) return false;
      if (!values) break;
      Subset subset(size_);
      for (size_t i = 0; i < size_; ++i) subset[i] = (*values)[i] > 0.5;
      if (std::ranges::all_of(sums_, [&](const Sum& sum) { return sum.admits(subset); })) {
        if (!best_.empty() && sums_[0].over(subset) < sums_[0].most) break;
        best_ = std::move(subset);
        sums_[0].most = sums_[0].over(best_);
        return true;
      }
      rule_out(subset);
    }
    throw Error(ErrorKind::InvalidValue, "the solver cannot tell the best subset, as the values have too many digits")
        .hint("round them");
  }

  /// The first sum leads wherever both fit in a float. That lets the solver prune by it, which a constraint does less.
  LinearProgram program_for(const std::vector<double>& costs) const {
    constexpr double kLargestCost = 1e12;
    const Sum& first = sums_[0];
    double weight = 1;
    for (const double cost : costs) weight += std::abs(cost);
    if (!best_.empty() && weight * static_cast<double>(first.reach) > kLargestCost) weight = 0;
    weight *= first.factor();

    LinearProgram program{{}, ruled_out_, true};
    for (size_t i = 0; i < size_; ++i) {
      program.variables.push_back({(weight * static_cast<double>(first.terms[i])) + costs[i]});
      if (is_settled_[i]) program.variables[i].least = program.variables[i].most = best_[i] ? 1 : 0;
    }
    for (const Sum& sum : std::span(sums_).subspan(best_.empty() ? 1 : 0))
      program.constraints.push_back(sum.constraint());
    return program;
  }

  void rule_out(const Subset& subset) {
    LinearProgram::Constraint& differs = ruled_out_.emplace_back();
    differs.least = 1 - static_cast<double>(std::ranges::count(subset, true));
    for (size_t i = 0; i < size_; ++i) differs.terms.emplace_back(i, subset[i] ? -1 : 1);
  }

  /// Settles the rows on which all the best subsets agree, by asking for one that differs in as many as it can until
  /// none does. True if that is all of them.
  bool settle_common_rows() {
    std::vector<bool> varies(size_, false);
    for (bool has_found = true; has_found;) {
      const Subset before = best_;
      std::vector<double> costs(size_);
      for (size_t i = 0; i < size_; ++i) costs[i] = varies[i] || is_settled_[i] ? 0 : (before[i] ? 1 : -1);
      solve_for(costs);
      has_found = false;
      for (size_t i = 0; i < size_; ++i) {
        if (!varies[i] && best_[i] != before[i]) varies[i] = has_found = true;
      }
    }
    for (size_t i = 0; i < size_; ++i) is_settled_[i] = !varies[i];
    return std::ranges::count(varies, true) == 0;
  }

  /// Takes the open rows a few at a time, each worth more than all after it.
  void prefer_early_rows() {
    constexpr size_t kAtOnce = 16;
    std::vector<size_t> open;
    for (size_t i = 0; i < size_; ++i) {
      if (!is_settled_[i]) open.push_back(i);
    }
    const auto is_taken = [&](size_t row) { return static_cast<bool>(best_[row]); };
    for (std::span<const size_t> rest = open; !std::ranges::is_partitioned(rest, is_taken);) {
      const std::span<const size_t> some = rest.first(std::min(kAtOnce, rest.size()));
      std::vector<double> costs(size_);
      for (size_t i = 0; i < some.size(); ++i) costs[some[i]] = -std::ldexp(1, static_cast<int>(some.size() - i - 1));
      if (!std::ranges::all_of(some, is_taken)) solve_for(costs);
      for (const size_t row : some) is_settled_[row] = true;
      rest = rest.subspan(some.size());
    }
  }

  const Task& task_;
  std::vector<Sum> sums_;
  size_t size_;
  Subset best_;
  std::vector<bool> is_settled_;  // as it is in `best_`
  std::vector<LinearProgram::Constraint> ruled_out_;
};

class BestSubset final : public Algorithm {
 public:
  explicit BestSubset(Goal goal)
      : Algorithm({"Optimize", true, false, true}, goal.describe()), goal_(std::move(goal)) {}

  void run(const Task& task, Yield& yield) const override {
    const Selection rows = rows_taking_part(task);
    if (rows.empty()) return;
    std::vector<Sum> sums = {Sum(*task.args[0], rows)};
    for (Int128& term : sums[0].terms) term = goal_.maximizes ? -term : term;
    for (const Goal::Limit& limit : goal_.limits) sums.emplace_back(*task.args[sums.size()], rows, limit);
    const std::optional<Subset> best = SubsetSearch(std::move(sums), task).run();
    for (size_t i = 0; best && i < rows.size(); ++i) {
      if ((*best)[i]) yield.rows.push_back(rows[i]);
    }
  }

 private:
  Goal goal_;
};

std::string spelled(const Numeric& number) {
  std::string text;
  format_numeric(number, text);
  return text;
}

class BestShares final : public Algorithm {
 public:
  BestShares(Goal goal, Numeric least, Numeric most)
      : Algorithm({"Optimize", true, false, true},
                  fmt::format("shares from {} to {}, {}", spelled(least), spelled(most), goal.describe())),
        goal_(std::move(goal)),
        least_(least),
        most_(most) {}

  void run(const Task& task, Yield& yield) const override {
    Selection rows = rows_taking_part(task);
    if (rows.empty()) return;
    const std::optional<std::vector<double>> shares = task.solver->solve(program_for(task, rows), task.cancel);
    if (!shares) return;
    for (const double share : *shares) {
      constexpr int kSureDigits = 14;
      Numeric exact;
      Numeric rounded;
      if (from_double(share, kSureDigits, exact) != Fault::None ||
          round(exact, kAlgebraPlaces, Rounding::HalfAwayFromZero, rounded) != Fault::None)
        throw error(ErrorKind::Overflow, "a share has more than {} digits", Type::kMaxPrecision);
      yield.results[0].push(std::clamp(rounded.reduced(), least_, most_));
    }
    yield.rows = std::move(rows);
  }

 private:
  /// The values of a sum, and the power of two by which they were divided to fit the solver's tolerances.
  static std::pair<std::vector<double>, double> normalized(const Column& column, Rows rows) {
    std::vector<double> values;
    double largest = 0;
    for (const Row row : rows) {
      const double value = values.emplace_back(column.is_null(row) ? 0 : to_double(column.number(row)));
      if (!std::isfinite(value)) throw error(ErrorKind::InvalidValue, "{} is not a finite number", shown(column, row));
      largest = std::max(largest, std::abs(value));
    }
    constexpr double kModerate = 1000;
    const double divisor = largest == 0 ? 1 : std::exp2(std::round(std::log2(largest / kModerate)));
    for (double& value : values) value /= divisor;
    return {std::move(values), divisor};
  }

  LinearProgram program_for(const Task& task, Rows rows) const {
    LinearProgram program;
    for (const double value : normalized(*task.args[0], rows).first)
      program.variables.push_back({goal_.maximizes ? -value : value, to_double(least_), to_double(most_)});
    for (const auto& [least, most] : goal_.limits) {
      const auto [values, divisor] = normalized(*task.args[program.constraints.size() + 1], rows);
      LinearProgram::Constraint& constraint = program.constraints.emplace_back();
      for (size_t i = 0; i < values.size(); ++i) constraint.terms.emplace_back(i, values[i]);
      if (least) constraint.least = to_double(*least) / divisor;
      if (most) constraint.most = to_double(*most) / divisor;
    }
    return program;
  }

  Goal goal_;
  Numeric least_;
  Numeric most_;
};

}  // namespace

std::string Goal::describe() const {
  return fmt::format("{} within {}", maximizes ? "maximize" : "minimize", join(limits, " and ", [](const Limit& limit) {
                       return fmt::format("{}..{}", limit.least ? spelled(*limit.least) : "",
                                          limit.most ? spelled(*limit.most) : "");
                     }));
}

AlgorithmPtr best_subset(Goal goal) { return std::make_unique<BestSubset>(std::move(goal)); }

AlgorithmPtr best_shares(Goal goal, Numeric least, Numeric most) {
  return std::make_unique<BestShares>(std::move(goal), least, most);
}

}  // namespace weft
