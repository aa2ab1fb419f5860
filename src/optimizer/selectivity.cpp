#include "logical/evaluate.hpp"
#include "optimizer/estimator.hpp"
#include "vector/key_table.hpp"

// The fraction of rows that a predicate keeps. Where a table has a sample, the predicate is simply run on it.
namespace weft {
namespace {

constexpr double kUnknownDomain = 200;

/// The distinct values in a table of `rows`, from a sample that was taken in a few contiguous stretches.
double distinct_from_sample(const ColumnPtr& sample, double rows) {
  KeyTable values({&sample->type(), 1});
  const Selection numbers = values.insert({&sample, 1}, sample->size());
  const auto seen = static_cast<double>(values.size());
  const auto sampled = static_cast<double>(sample->size());
  if (sampled >= rows) return seen;

  Array<Row> counts(values.size(), 0);
  double runs = 0;
  for (size_t i = 0; i < numbers.size(); ++i) {
    ++counts[numbers[i]];
    runs += i == 0 || numbers[i] != numbers[i - 1] ? 1 : 0;
  }
  // Where equal values lie together, the rest of the table has new ones at the same rate.
  constexpr double kLongestRun = 50;
  if (runs == seen && seen * kLongestRun > sampled) return rows * seen / sampled;
  // Otherwise Chao's estimator: the more values were seen only once, the more were not seen at all.
  const auto once = static_cast<double>(std::ranges::count(counts, 1));
  const auto twice = static_cast<double>(std::ranges::count(counts, 2));
  return std::min(rows, seen + (once * (once - 1) / (2 * (twice + 1))));
}

bool is_equality(const Expr& predicate) { return predicate.calls("=") || predicate.calls("$not_distinct"); }

}  // namespace

const Estimator::Origin* Estimator::origin_of(const Expr& expr) const {
  if (expr.columns.size() != 1) return nullptr;
  const auto found = origins_.find(*expr.columns.begin());
  return found == origins_.end() ? nullptr : &found->second;
}

const ColumnStatistics& Estimator::statistics(const Origin& origin) {
  const auto [entry, is_new] = statistics_.try_emplace({origin.table, origin.index});
  if (is_new) entry->second = origin.table->statistics(origin.index);
  return entry->second;
}

double Estimator::distinct_values(const Origin& origin) {
  const ColumnPtr& sample = statistics(origin).sample;
  std::optional<double>& distinct = statistics_[{origin.table, origin.index}].distinct;
  const double rows = origin.table->row_count().value_or(kUnknownDomain);
  if (!distinct) distinct = sample ? distinct_from_sample(sample, rows) : std::min(rows, kUnknownDomain);
  return std::max(1.0, *distinct);
}

double Estimator::selectivity(const ExprList& conjuncts) {
  // Tests on one table are sampled together, and so are keys between two, since they are rarely independent.
  std::map<ColumnId, ExprList> by_table;
  std::map<std::pair<ColumnId, ColumnId>, ExprList> by_pair;
  double fraction = 1;
  for (const Expr* conjunct : conjuncts) {
    if (conjunct->kind == ExprKind::Recheck) continue;  // its prefilter has been counted
    ColumnSet scans;
    for (const ColumnId id : conjunct->columns) scans.insert(origins_.contains(id) ? origins_[id].scan : id);
    if (scans.size() == 1) {
      by_table[*scans.begin()].push_back(conjunct);
    } else if (is_equality(*conjunct) && origin_of(*conjunct->args[0]) && origin_of(*conjunct->args[1])) {
      by_pair[{*scans.begin(), *std::prev(scans.end())}].push_back(conjunct);
    } else {
      fraction *= guessed_selectivity(*conjunct);
    }
  }
  for (const auto& [scans, equalities] : by_pair) fraction *= key_selectivity(equalities);
  for (const auto& [scan, tests] : by_table) {
    const auto [entry, is_new] = sampled_.try_emplace(tests);
    if (is_new) entry->second = sampled_selectivity(tests);
    fraction *= entry->second.value_or(1);
    for (const Expr* test : entry->second ? ExprList() : tests) fraction *= guessed_selectivity(*test);
  }
  return fraction;
}

/// One in as many pairs match as there are keys. A composite key has at most as many values as the smaller table has
/// rows.
double Estimator::key_selectivity(const ExprList& equalities) {
  double product = 1;
  double largest = 1;
  double smaller_table = 1;
  for (const Expr* equality : equalities) {
    const Origin& a = *origin_of(*equality->args[0]);
    const Origin& b = *origin_of(*equality->args[1]);
    smaller_table =
        std::min(a.table->row_count().value_or(kUnknownDomain), b.table->row_count().value_or(kUnknownDomain));
    const auto is_known = [&](const Origin& side) {
      return statistics(side).sample || side.table->statistics(side.index).distinct;
    };
    const double values = is_known(a) || is_known(b) ? std::max(distinct_values(a), distinct_values(b)) : smaller_table;
    product *= values;
    largest = std::max(largest, values);
  }
  return 1 / std::max(largest, std::min(product, smaller_table));
}

std::optional<double> Estimator::sampled_selectivity(const ExprList& conjuncts) {
  const ColumnSet layout = columns_of(conjuncts);
  Batch sample;
  std::vector<size_t> read;
  for (const ColumnId id : layout) {
    const auto origin = origins_.find(id);
    if (origin == origins_.end() || !statistics(origin->second).sample) return std::nullopt;
    // Two names for one column come from two reads of a shared result, whose rows do not line up.
    if (std::ranges::count(read, origin->second.index) > 0) return std::nullopt;
    read.push_back(origin->second.index);
    sample.size = sample.columns.emplace_back(statistics(origin->second).sample).size();
  }
  if (sample.size == 0) return std::nullopt;
  try {
    const SelectionPtr passing = passing_rows(conjuncts, sample, layout);
    return std::max(0.5, static_cast<double>(passing ? passing->size() : sample.size)) /
           static_cast<double>(sample.size);
  } catch (const Error&) {
    return std::nullopt;
  }
}

double Estimator::guessed_selectivity(const Expr& predicate) {
  const ExprList& args = predicate.args;
  if (predicate.kind == ExprKind::And || predicate.kind == ExprKind::Prefilter) return selectivity(args);
  if (predicate.kind == ExprKind::Or) {
    double none = 1;
    for (const Expr* branch : args) none *= 1 - selectivity({branch});
    return 1 - none;
  }
  if (predicate.calls("$not")) return std::max(0.01, 1 - selectivity(args));

  const Origin* origin = args.empty() ? nullptr : origin_of(*args[0]);
  if (!origin && args.size() > 1) origin = origin_of(*args[1]);
  const auto one_value = [&] { return 1 / (origin ? distinct_values(*origin) : kUnknownDomain); };
  if (is_equality(predicate)) return one_value();
  if (predicate.calls("<>")) return std::max(0.5, 1 - one_value());
  if (predicate.calls("$in") && args[1]->is_constant())
    return std::min(1.0, args[1]->value->at<ListRef>(0).size * one_value());
  if (predicate.calls("$is_null")) return origin ? statistics(*origin).null_fraction.value_or(0.1) : 0.1;
  return predicate.calls("like") ? 0.1 : 1.0 / 3;
}

}  // namespace weft
