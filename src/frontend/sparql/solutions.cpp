#include "frontend/sparql/solutions.hpp"

#include <algorithm>

#include "logical/properties.hpp"
#include "types/term.hpp"

namespace weft::sparql {

Binding Algebra::new_variable(const std::string& name, bool is_certain, bool is_resource) const {
  return {make_.column(make_.new_column('?' + name, TypeId::Term)), is_certain, is_resource};
}

Solutions Algebra::none(std::span<const std::string> variables) const { return table(variables, {}); }

Solutions Algebra::table(std::span<const std::string> variables, std::span<const std::vector<std::string>> rows) const {
  Solutions result{};
  Values values;
  values.rows.resize(rows.size());
  for (size_t i = 0; i < variables.size(); ++i) {
    Binding& binding = result.variables[variables[i]] = new_variable(variables[i], true, !rows.empty());
    values.columns.insert(binding.value->column);
    for (size_t row = 0; row < rows.size(); ++row) {
      const std::string& bytes = rows[row][i];
      values.rows[row].push_back(bytes.empty() ? unbound() : term(bytes));
      binding.is_certain &= !bytes.empty();
      binding.has_gaps |= bytes.empty();
      binding.is_resource &= bytes.empty() || !Term(bytes).is_literal();
    }
  }
  result.plan = make_.add(std::move(values));
  return result;
}

ColumnId Algebra::column_for(const Plan*& plan, const Expr* value, const std::string& name) const {
  if (value->is_column() && plan->props.outputs.contains(value->column)) return value->column;
  const ColumnId id = make_.new_column(name, value->type);
  plan = make_.extend(plan, {{id, value}});
  return id;
}

void Algebra::assign(Solutions& solutions, const std::string& name, Binding binding) const {
  binding.value = make_.column(column_for(solutions.plan, binding.value, '?' + name));
  solutions.variables[name] = binding;
}

void Algebra::constrain(Solutions& solutions, const std::string& name, const Binding& binding) const {
  const Bindings given = {{name, binding}};
  solutions.plan = make_.filter(solutions.plan, compatible(solutions.variables, given));
  assign(solutions, name, merged(solutions.variables, given).at(name));
}

ExprList Algebra::compatible(const Bindings& a, const Bindings& b) const {
  ExprList conjuncts;
  for (const auto& [name, theirs] : b) {
    const auto ours = a.find(name);
    if (ours == a.end()) continue;
    ExprList ways = {make_.call("=", {ours->second.value, theirs.value})};
    for (const Binding* side : {&ours->second, &theirs}) {
      if (!side->is_certain) ways.push_back(make_.is_null(side->value));
    }
    conjuncts.push_back(make_.any_of(ways));
  }
  return conjuncts;
}

Bindings Algebra::merged(Bindings a, const Bindings& b) const {
  for (const auto& [name, theirs] : b) {
    const auto [entry, is_new] = a.emplace(name, theirs);
    Binding& ours = entry->second;
    if (is_new) continue;
    if (ours.is_certain) {
      ours.is_resource |= theirs.is_certain && theirs.is_resource;
    } else {
      ours = theirs.is_certain ? theirs
                               : Binding{make_.form(ExprKind::Coalesce, {ours.value, theirs.value}), false,
                                         ours.is_resource && theirs.is_resource};
    }
  }
  return a;
}

Solutions Algebra::computed(const Plan* plan, Bindings variables) const {
  std::vector<Assignment> added;
  for (auto& [name, binding] : variables) {
    if (binding.value->is_column()) continue;
    added.push_back({make_.new_column('?' + name, TypeId::Term), binding.value});
    binding.value = make_.column(added.back().id);
  }
  return {make_.extend(plan, std::move(added)), std::move(variables)};
}

Solutions Algebra::join(const Solutions& left, const Solutions& right) const {
  if (is_unit(*left.plan)) return right;
  if (is_unit(*right.plan)) return left;
  return computed(make_.join(JoinType::Inner, left.plan, right.plan, compatible(left.variables, right.variables)),
                  merged(left.variables, right.variables));
}

Solutions Algebra::join_all(std::vector<Solutions> parts) const {
  Solutions all = unit();
  while (!parts.empty()) {
    auto next = std::ranges::find_if(parts, [&](const Solutions& part) {
      return std::ranges::any_of(part.variables,
                                 [&](const auto& entry) { return all.variables.contains(entry.first); });
    });
    if (next == parts.end()) next = parts.begin();
    all = join(all, *next);
    parts.erase(next);
  }
  return all;
}

Solutions Algebra::optional(const Solutions& left, const Solutions& right, const ExprList& condition) const {
  Bindings padded = right.variables;
  for (auto& [name, binding] : padded) binding.is_certain = false;
  return computed(
      make_.join(JoinType::Left, left.plan, right.plan, compatible(left.variables, right.variables) + condition),
      merged(left.variables, padded));
}

Solutions Algebra::minus(const Solutions& left, const Solutions& right) const {
  ExprList in_common;
  bool always_share = false;
  for (const auto& [name, theirs] : right.variables) {
    const auto ours = left.variables.find(name);
    if (ours == left.variables.end()) continue;
    always_share |= ours->second.is_certain && theirs.is_certain;
    in_common.push_back(make_.call("=", {ours->second.value, theirs.value}));
  }
  if (in_common.empty()) return left;
  ExprList on = compatible(left.variables, right.variables);
  if (in_common.size() == 1) on.clear();
  if (on.empty() || !always_share) on.push_back(make_.any_of(in_common));
  return {make_.join(JoinType::Anti, left.plan, right.plan, on), left.variables};
}

Solutions Algebra::in_place(const Shared& shared) const {
  Reuse reuse{{}, shared.id, shared.name};
  for (const ColumnId id : shared.solutions.plan->props.outputs) reuse.columns.push_back({id, id});
  return {make_.add(std::move(reuse)), shared.solutions.variables};
}

Solutions Algebra::copy(const Shared& shared, std::span<const std::string> variables) const {
  Reuse reuse{{}, shared.id, shared.name};
  Bindings copies;
  for (const std::string& name : variables) {
    const Binding& source = shared.solutions.variables.at(name);
    const Binding& own = copies[name] = new_variable(name, source.is_certain, source.is_resource);
    reuse.columns.push_back({own.value->column, source.value->column});
  }
  return {make_.add(std::move(reuse)), std::move(copies)};
}

Solutions Algebra::unite(std::vector<Solutions> branches) const {
  if (branches.size() == 1) return branches[0];
  Solutions result{};
  for (const Solutions& branch : branches) result.variables.insert(branch.variables.begin(), branch.variables.end());
  Union all;
  for (auto& [name, binding] : result.variables) {
    binding = new_variable(name, true, true);
    all.columns.push_back({binding.value->column});
  }
  for (Solutions& branch : branches) {
    for (const auto& [name, binding] : result.variables)
      branch.variables.emplace(name, Binding{unbound(), false, true, true});
    branch = computed(branch.plan, std::move(branch.variables));
    for (size_t i = 0; auto& [name, binding] : result.variables) {
      const Binding& own = branch.variables.at(name);
      all.columns[i++].sources.push_back(own.value->column);
      binding.is_certain &= own.is_certain;
      binding.has_gaps |= own.has_gaps;
      binding.is_resource &= own.is_resource;
    }
    all.inputs.push_back(branch.plan);
  }
  result.plan = make_.add(std::move(all));
  return result;
}

}  // namespace weft::sparql
