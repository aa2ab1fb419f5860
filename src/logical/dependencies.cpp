#include "logical/dependencies.hpp"

namespace weft {

/// To forget a dependency is always safe, and bounds the cost of a very large query.
void Dependencies::keep(RulePtr rule) {
  constexpr size_t kMostRules = 256;
  if (rules_.size() < kMostRules) rules_.push_back(std::move(rule));
}

void Dependencies::add(ColumnSet from, ColumnSet to) {
  if (!to.subset_of(from)) keep(std::make_shared<Rule>(Rule{std::move(from), std::move(to)}));
}

void Dependencies::add_equality(ColumnId a, ColumnId b) {
  if (a != b) keep(std::make_shared<Rule>(Rule{{a}, {b}, true}));
}

void Dependencies::set_key(const ColumnSet& key, const ColumnSet& columns) {
  key_ = key;
  add(key, columns);
}

void Dependencies::add_all(const Dependencies& other) {
  for (const RulePtr& rule : other.rules_) keep(rule);
}

/// A padded row agrees with no real one on a column that cannot be NULL.
void Dependencies::add_padded(const Dependencies& other, const ColumnSet& not_null) {
  for (const RulePtr& rule : other.rules_) {
    if (rule->is_equality || rule->from.intersects(not_null)) keep(rule);
  }
}

ColumnSet Dependencies::follow(ColumnSet columns, bool equalities_only) const {
  std::vector<const Rule*> unused;
  for (const RulePtr& rule : rules_) {
    if (rule->is_equality || !equalities_only) unused.push_back(rule.get());
  }
  const auto apply = [&](const Rule* rule) {
    const bool forward = rule->from.subset_of(columns);
    if (!forward && !(rule->is_equality && rule->to.subset_of(columns))) return false;
    columns |= forward ? rule->to : rule->from;
    return true;
  };
  // A chain of joins can run either way through the list.
  while (std::erase_if(unused, apply) > 0) std::ranges::reverse(unused);
  return columns;
}

ColumnSet Dependencies::closure(ColumnSet columns) const { return follow(std::move(columns), false); }

ColumnSet Dependencies::equal_to(ColumnId column) const { return follow({column}, true); }

ColumnSet Dependencies::reduced(ColumnSet columns) const {
  constexpr size_t kMostColumns = 100;
  if (rules_.empty() || columns.size() > kMostColumns) return columns;
  // From the last, since a table's key tends to come first, and is narrower than what it settles.
  for (const ColumnId id :
       std::vector(std::make_reverse_iterator(columns.end()), std::make_reverse_iterator(columns.begin()))) {
    ColumnSet rest = columns - ColumnSet{id};
    if (closure(rest).contains(id)) columns = std::move(rest);
  }
  return columns;
}

}  // namespace weft
