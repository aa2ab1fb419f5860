// Where a table has a sample or a histogram, a predicate is simply run on it.

#include "optimizer/selectivity.hpp"

#include <numeric>

#include "logical/evaluate.hpp"
#include "vector/key_table.hpp"
#include "vector/parts.hpp"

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

/// How many values the predicate allows, if it lists them.
std::optional<double> listed_values(const Expr& predicate) {
  if (predicate.args.size() != 2 || !predicate.args[1]->is_constant()) return std::nullopt;
  if (predicate.calls("$in")) return predicate.args[1]->value->at<ListRef>(0).size;
  return is_equality(predicate) ? std::optional(1.0) : std::nullopt;
}

/// The least and the greatest value, of a column that has some and holds them as integers.
std::optional<std::pair<int64_t, int64_t>> range_of(const ColumnPtr& values) {
  if (!values || values->type().physical() != Physical::Int64) return std::nullopt;
  std::pair<int64_t, int64_t> range{INT64_MAX, INT64_MIN};
  for (size_t row = 0; row < values->size(); ++row) {
    if (values->is_null(row)) continue;
    range = {std::min(range.first, values->at<int64_t>(row)), std::max(range.second, values->at<int64_t>(row))};
  }
  return range.first <= range.second ? std::optional(range) : std::nullopt;
}

/// Empty if a conjunct fails on some row.
std::optional<Selection> try_filter(const ExprList& conjuncts, Batch rows, const ColumnSet& layout) {
  try {
    const SelectionPtr passing = passing_rows(conjuncts, rows, layout);
    Selection copy = passing ? Selection() : consecutive_rows(0, rows.size);
    if (passing) copy.append(*passing);
    return copy;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

void Selectivity::trace(const Scan& scan, double rows) {
  for (const Scan::Item& item : scan.columns) {
    Origin& origin = origins_.try_emplace(item.id, Origin{scan.columns[0].id, rows, scan.table, item.index, item.path})
                         .first->second;
    if (std::ranges::count(scan.keys, ColumnSet{item.id}) > 0) origin.distinct = rows;
  }
}

void Selectivity::trace(const Assignment& item, double rows) {
  if (origins_.contains(item.id)) return;
  if (item.value->is_column()) return trace_copy(item.id, item.value->column);
  constexpr double kRowsPerComputedValue = 10;
  const double most = item.value->type == TypeId::Boolean ? 2 : std::max(1.0, rows / kRowsPerComputedValue);
  trace_new(item.id, std::min(most, combinations(item.value->columns)), rows);
  origins_[item.id].constant = item.value->value;
}

void Selectivity::trace_copy(ColumnId id, ColumnId source) {
  if (const auto found = origins_.find(source); found != origins_.end()) origins_.emplace(id, found->second);
}

/// Inputs are taken to draw on the same values, except that each constant is another.
void Selectivity::trace_union(const Union::Item& item, double rows) {
  if (origins_.contains(item.id)) return;
  double distinct = 0;
  for (const ColumnId source : item.sources)
    distinct = constant(source) ? distinct + 1 : std::max(distinct, distinct_values(source));
  trace_new(item.id, distinct, rows);
}

void Selectivity::trace_new(ColumnId id, double distinct, double rows) {
  origins_.emplace(id, Origin{.relation = id, .rows = rows, .distinct = distinct});
}

void Selectivity::narrow(const ExprList& conjuncts) {
  std::map<ColumnId, ExprList> by_column;
  for (const Expr* conjunct : conjuncts) {
    if (origin_of(*conjunct) && conjunct->kind != ExprKind::Recheck)
      by_column[*conjunct->columns.begin()].push_back(conjunct);
  }
  std::map<ColumnId, ExprList> by_relation;
  for (auto& [id, tests] : by_column) {
    by_relation[origins_[id].relation] = by_relation[origins_[id].relation] + tests;
    origins_[id].narrowed_by = std::move(tests);
  }
  for (auto& [relation, tests] : by_relation) filters_[relation] = std::move(tests);
}

bool Selectivity::is_indexed(ColumnId id) const {
  const auto found = origins_.find(id);
  return found != origins_.end() && found->second.table && found->second.path.empty() &&
         found->second.table->columns()[found->second.index].is_indexed;
}

const Column* Selectivity::constant(ColumnId id) const {
  const auto found = origins_.find(id);
  return found == origins_.end() ? nullptr : found->second.constant.get();
}

const Selectivity::Origin* Selectivity::origin_of(const Expr& expr) const {
  if (expr.columns.size() != 1) return nullptr;
  const auto found = origins_.find(*expr.columns.begin());
  return found == origins_.end() ? nullptr : &found->second;
}

ColumnStatistics& Selectivity::statistics(const Origin& origin) {
  if (origin.statistics) return *origin.statistics;
  const auto [entry, is_new] = statistics_.try_emplace({origin.table, origin.index, origin.path});
  if (is_new && origin.table) {
    if (origin.path.empty()) {
      entry->second = origin.table->statistics(origin.index);
    } else if (const ColumnPtr wholes = statistics({.table = origin.table, .index = origin.index}).sample) {
      entry->second.sample = part_of(wholes, origin.path);
    }
  }
  return *(origin.statistics = &entry->second);
}

std::optional<double> Selectivity::distinct_values(const Origin& origin) {
  if (origin.distinct) return std::max(1.0, *origin.distinct);
  ColumnStatistics& known = statistics(origin);
  if (!known.distinct && known.sample) known.distinct = distinct_from_sample(known.sample, origin.rows);
  return known.distinct ? std::optional(std::max(1.0, *known.distinct)) : std::nullopt;
}

double Selectivity::remaining_values(const Origin& origin) {
  const double all = distinct_values(origin).value_or(std::clamp(origin.rows, 1.0, kUnknownDomain));
  if (origin.narrowed_by.empty()) return all;
  for (const Expr* test : origin.narrowed_by) {
    if (const std::optional<double> listed = listed_values(*test)) return std::clamp(*listed, 1.0, all);
  }
  return std::max(1.0, all * of_one_relation(origin.narrowed_by));
}

double Selectivity::distinct_values(ColumnId id) {
  const auto found = origins_.find(id);
  return found == origins_.end() ? kUnknownDomain : remaining_values(found->second);
}

bool Selectivity::knows_distinct(ColumnId id) {
  const auto found = origins_.find(id);
  return found != origins_.end() && found->second.table && distinct_values(found->second);
}

/// The columns of one table have no more combinations than it has rows.
double Selectivity::combinations(const ColumnSet& columns) {
  std::map<ColumnId, double> by_relation;
  double product = 1;
  for (const ColumnId id : columns) {
    const auto origin = origins_.find(id);
    if (origin == origins_.end()) continue;
    double& count = by_relation.emplace(origin->second.relation, 1).first->second;
    count = std::min(count * remaining_values(origin->second), std::max(1.0, origin->second.rows));
  }
  for (const auto& [relation, count] : by_relation) product *= count;
  return product;
}

double Selectivity::of(const ExprList& conjuncts) {
  // Tests on one table are judged together, and so are keys between two, since they are rarely independent.
  std::map<ColumnId, ExprList> by_relation;
  std::map<std::pair<ColumnId, ColumnId>, ExprList> by_pair;
  double fraction = 1;
  for (const Expr* conjunct : conjuncts) {
    if (conjunct->kind == ExprKind::Recheck) continue;  // its prefilter has been counted
    const ColumnSet relations = ColumnSet::of(conjunct->columns, [&](ColumnId id) {
      const auto origin = origins_.find(id);
      return origin == origins_.end() ? id : origin->second.relation;
    });
    const bool is_key = is_equality(*conjunct) && conjunct->columns.size() == 2 && origin_of(*conjunct->args[0]) &&
                        origin_of(*conjunct->args[1]);
    // Two reads of a shared result have the same origins, and are joined by what looks like a column and itself.
    if (is_key &&
        (relations.size() == 2 || origin_of(*conjunct->args[0])->index == origin_of(*conjunct->args[1])->index)) {
      by_pair[{*relations.begin(), *std::prev(relations.end())}].push_back(conjunct);
    } else if (relations.size() == 1) {
      by_relation[*relations.begin()].push_back(conjunct);
    } else {
      fraction *= by_guess(*conjunct);
    }
  }
  for (const auto& [relations, equalities] : by_pair) fraction *= of_keys(equalities);
  for (const auto& [relation, tests] : by_relation) fraction *= of_one_relation(tests);
  return fraction;
}

/// One in as many pairs match as there are keys. A composite key has at most as many values as the smaller table
/// has rows.
double Selectivity::of_keys(const ExprList& equalities) {
  double product = 1;
  double largest = 1;
  double smaller_table = 1;
  for (const Expr* equality : equalities) {
    const Origin& a = *origin_of(*equality->args[0]);
    const Origin& b = *origin_of(*equality->args[1]);
    smaller_table = std::max(1.0, std::min(a.rows, b.rows));
    const double values =
        distinct_values(a) || distinct_values(b) ? std::max(remaining_values(a), remaining_values(b)) : smaller_table;
    product *= values;
    largest = std::max(largest, values);
  }
  const double fraction = 1 / std::max(largest, std::min(product, smaller_table));
  const ExprList& sides = equalities[0]->args;
  if (equalities.size() > 1 || !sides[0]->is_column() || !sides[1]->is_column()) return fraction;
  return std::min(
      1.0, fraction * lift(sides[0]->column, *origin_of(*sides[1])) * lift(sides[1]->column, *origin_of(*sides[0])));
}

/// A table of days spans centuries, while the sales that refer to it span a few years. This is how many times more
/// often the filters on such a table pass within the range that is referred to than in all of it.
double Selectivity::lift(ColumnId key, const Origin& referring) {
  constexpr size_t kFewestRows = 8;
  const Origin& own = origins_.at(key);
  const auto filters = filters_.find(own.relation);
  if (filters == filters_.end() || !own.narrowed_by.empty() || !own.table || !referring.table) return 1;
  const auto [known, is_new] = lifts_.try_emplace({key, &statistics(referring)}, 1);
  if (!is_new || 4 * distinct_values(referring).value_or(own.rows) > own.rows) return known->second;

  const ColumnStatistics& theirs = statistics(referring);
  const auto range = range_of(theirs.histogram ? theirs.histogram->values : theirs.sample);
  const ColumnPtr& keys = statistics(own).sample;
  const ColumnSet layout = columns_of(filters->second);
  const std::optional<Batch> sample = range && range_of(keys) ? sample_of(layout) : std::nullopt;
  if (!sample || sample->size != keys->size()) return 1;
  Selection within;
  for (Row row = 0; row < keys->size(); ++row) {
    const int64_t value = keys->at<int64_t>(row);
    if (!keys->is_null(row) && value >= range->first && value <= range->second) within.push_back(row);
  }
  const auto size = static_cast<double>(within.size());
  if (within.size() < kFewestRows || 4 * within.size() > keys->size()) return 1;
  const std::optional<Selection> passing =
      try_filter(filters->second, sample->select(share(std::move(within))), layout);
  if (!passing) return 1;
  const double overall = of_one_relation(filters->second);
  // Where the sample finds none, the query most likely asks for some all the same.
  const double there = passing->empty() ? std::min(0.5 / size, overall * static_cast<double>(keys->size()) / size)
                                        : static_cast<double>(passing->size()) / size;
  return known->second = there / overall;
}

double Selectivity::of_one_relation(const ExprList& conjuncts) {
  if (const auto known = fractions_.find(conjuncts); known != fractions_.end()) return known->second;
  std::map<std::vector<ColumnId>, ExprList> by_columns;
  for (const Expr* test : conjuncts) by_columns[{test->columns.begin(), test->columns.end()}].push_back(test);
  const auto independently = [&] {
    double fraction = 1;
    for (const auto& [columns, tests] : by_columns) {
      const std::optional<double> measured = by_histogram(tests);
      fraction *= measured.value_or(1);
      for (const Expr* test : measured ? ExprList() : tests) fraction *= by_guess(*test);
    }
    return fraction;
  };
  const std::optional<double> sampled = by_sample(conjuncts);
  return fractions_[conjuncts] = sampled ? *sampled : independently();
}

std::optional<Batch> Selectivity::sample_of(const ColumnSet& layout) {
  Batch sample;
  std::vector<const ColumnStatistics*> read;
  for (const ColumnId id : layout) {
    const auto origin = origins_.find(id);
    if (origin == origins_.end() || !statistics(origin->second).sample) return std::nullopt;
    // Two names for one column come from two reads of a shared result, whose rows do not line up.
    if (std::ranges::count(read, origin->second.statistics) > 0) return std::nullopt;
    read.push_back(origin->second.statistics);
    sample.size = sample.columns.emplace_back(statistics(origin->second).sample).size();
  }
  return sample.size == 0 ? std::nullopt : std::optional(sample);
}

std::optional<double> Selectivity::by_sample(const ExprList& conjuncts) {
  const ColumnSet layout = columns_of(conjuncts);
  const std::optional<Batch> sample = sample_of(layout);
  const std::optional<Selection> passing = sample ? try_filter(conjuncts, *sample, layout) : std::nullopt;
  if (!passing) return std::nullopt;
  const auto size = static_cast<double>(sample->size);
  if (!passing->empty()) return static_cast<double>(passing->size()) / size;
  // The sample says only that they are rare. A value that it missed is at most as common as the average one.
  double fraction = 0.5 / size;
  for (const Expr* test : conjuncts) fraction = listed_values(*test) ? std::min(fraction, by_guess(*test)) : fraction;
  return fraction;
}

std::optional<double> Selectivity::by_histogram(const ExprList& conjuncts) {
  const Origin* origin = origin_of(*conjuncts[0]);
  if (!origin || !statistics(*origin).histogram) return std::nullopt;
  const auto& [values, frequencies] = *statistics(*origin).histogram;
  const std::optional<Selection> passing = try_filter(conjuncts, {{values}, values->size()}, conjuncts[0]->columns);
  if (!passing) return std::nullopt;

  double fraction = 0;
  double common = 0;
  for (const Row row : *passing) {
    if (row >= frequencies.size()) break;
    fraction += frequencies[row];
    ++common;
  }
  const double rest = std::max(0.0, 1 - std::accumulate(frequencies.begin(), frequencies.end(), 0.0));
  for (const Expr* test : conjuncts) {
    const std::optional<double> listed = listed_values(*test);
    if (!listed) continue;
    const double rare_values =
        distinct_values(*origin).value_or(kUnknownDomain) - static_cast<double>(frequencies.size() - 1);
    return fraction + (rest * std::clamp((*listed - common) / std::max(1.0, rare_values), 0.0, 1.0));
  }
  const auto bounds = static_cast<double>(values->size() - frequencies.size());
  return fraction + (rest * std::max(0.5, static_cast<double>(passing->size()) - common) / std::max(1.0, bounds));
}

double Selectivity::by_guess(const Expr& predicate) {
  if (const Origin* tested = origin_of(predicate); tested && statistics(*tested).share_passing) {
    if (const std::optional<double> counted = statistics(*tested).share_passing(predicate)) return *counted;
  }
  const ExprList& args = predicate.args;
  if (predicate.kind == ExprKind::And || predicate.kind == ExprKind::Prefilter) return of(args);
  if (predicate.kind == ExprKind::Or) {
    double none = 1;
    for (const Expr* branch : args) none *= 1 - of({branch});
    return 1 - none;
  }
  if (predicate.calls("$not")) return std::max(0.01, 1 - of(args));
  const Origin* origin = args.empty() ? nullptr : origin_of(*args[0]);
  if (!origin && args.size() > 1) origin = origin_of(*args[1]);
  const auto one_value = [&] {
    return 1 /
           (origin ? distinct_values(*origin).value_or(std::clamp(origin->rows, 1.0, kUnknownDomain)) : kUnknownDomain);
  };
  if (is_equality(predicate) || (predicate.calls("$rdf:=") && predicate.columns.size() == 1)) return one_value();
  if (predicate.calls("$rdf:=")) return 1;  // the test of their keys beside it has been counted
  if (predicate.calls("<>")) return std::max(0.5, 1 - one_value());
  if (const std::optional<double> listed = listed_values(predicate)) return std::min(1.0, *listed * one_value());
  if (predicate.calls("$is_null")) return origin ? statistics(*origin).null_fraction.value_or(0.1) : 0.1;
  const bool is_search = predicate.calls("like") || predicate.calls("$rdf:regex") || predicate.calls("$rdf:contains");
  return is_search ? 0.1 : 1.0 / 3;
}

}  // namespace weft
