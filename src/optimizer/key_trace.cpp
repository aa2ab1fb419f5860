#include "optimizer/key_trace.hpp"

#include <algorithm>

#include "logical/properties.hpp"

namespace weft {
namespace {

std::optional<ColumnId> across(const Join& join, size_t input, ColumnId id) {
  // Taking rows from the right side of any other join would add rows to its result.
  if (join.type == JoinType::Full || (input == 1 && !needs_partner(join.type))) return std::nullopt;
  const Properties& own = join.inputs[input]->props;
  if (own.outputs.contains(id)) return id;
  if (input == 0 && join.type != JoinType::Inner) return std::nullopt;
  const Properties& other = join.inputs[1 - input]->props;
  for (const Expr* conjunct : join.on) {
    const std::optional<Equality> equality = as_equality(*conjunct, own.outputs, other.outputs);
    const std::optional<ColumnId> theirs = equality ? as_bare_column(*equality->right) : std::nullopt;
    if (theirs && other.dependencies.equal_to(id).contains(*theirs) && as_bare_column(*equality->left))
      return as_bare_column(*equality->left);
  }
  return std::nullopt;
}

/// The column, if the value is one, or is the text or the exact number that an RDF term stands for in SQL.
std::optional<ColumnId> column_behind(const Expr& value) {
  const bool reads_term = (value.calls("$rdf:value") || value.calls("$rdf:guessed_value")) &&
                          (value.type == TypeId::Text || value.type.is_exact());
  return as_bare_column(reads_term ? *value.args[0] : value);
}

}  // namespace

std::optional<ColumnId> field_behind(const Expr& value, const Plan& plan) {
  if (value.is_column()) {
    const auto gives_it = [&](const Plan& node) {
      const Fetch* fetch = node.as<Fetch>();
      return fetch ? field_behind(value, *fetch->replaced).has_value()
                   : node.kind == PlanKind::Scan && node.props.outputs.contains(value.column);
    };
    return value.type == TypeId::Any && any_node(plan, gives_it) ? std::optional(value.column) : std::nullopt;
  }
  const bool converts =
      (value.calls("$declared") || value.calls("$cast")) &&
      (value.type == TypeId::Text || value.type == TypeId::Any || (value.type == TypeId::Numeric && !value.can_fail));
  return converts || value.calls("$comparable") ? field_behind(*value.args[0], plan) : std::nullopt;
}

std::optional<ColumnId> key_below(const Plan& plan, size_t input, ColumnId id) {
  const auto if_among = [&](const ColumnSet& columns) {
    return columns.contains(id) ? std::optional(id) : std::nullopt;
  };
  switch (plan.kind) {
    case PlanKind::Filter:
    case PlanKind::Sort:
    case PlanKind::Unnest: return if_among(plan.input()->props.outputs);
    case PlanKind::Project: {
      const Expr& value = plan.to<Project>().value_of(id);
      return column_behind(value) ? column_behind(value) : field_behind(value, plan);
    }
    case PlanKind::Join: return across(plan.to<Join>(), input, id);
    case PlanKind::Aggregate: return if_among(plan.to<Aggregate>().keys);
    case PlanKind::Window: return if_among(plan.to<Window>().partition);
    case PlanKind::TopN: return if_among(plan.to<TopN>().partition);
    case PlanKind::Procedure: return if_among(plan.to<Procedure>().partition);
    case PlanKind::Union: return std::ranges::find(plan.to<Union>().columns, id, &Union::Item::id)->sources[input];
    case PlanKind::Shards: return id;
    case PlanKind::With: return input == 1 ? std::optional(id) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace weft
