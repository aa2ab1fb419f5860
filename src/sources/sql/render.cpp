#include "sources/sql/render.hpp"

#include <algorithm>

#include "functions/casts.hpp"

namespace weft {
namespace {

using Sql = std::optional<std::string>;

/// Writes conditions on one table's columns. It gives nothing for one that is not on the allow-list.
class ConditionWriter {
 public:
  ConditionWriter(const Scan& scan, const Dialect& dialect) : scan_(scan), dialect_(dialect) {}

  /// Why `write` gave nothing.
  const std::string& reason() const { return reason_; }

  Sql write(const Expr& expr, size_t level = 0) const {
    if (level > dialect_.most_levels) return refuse("it is nested too deeply for the source");
    if (expr.kind == ExprKind::And || expr.kind == ExprKind::Or) return connective(expr, level);
    if (expr.is_column()) return operand(expr, &RemoteColumn::for_equality);
    if (expr.calls("$not")) return around("NOT (", write(*expr.args[0], level + 1), ")");
    if (expr.calls("$is_null"))
      return expr.args[0]->is_column() ? around("", operand(*expr.args[0], &RemoteColumn::value), " IS NULL")
                                       : unlisted(*expr.args[0]);
    if (expr.calls("$in")) return in_list(expr);
    if (expr.calls("like"))
      return dialect_.has_exact_like && !expr.can_fail ? binary(expr, "LIKE", &RemoteColumn::for_equality)
                                                       : refuse("the source's LIKE could match other rows");
    if (expr.calls("=") || expr.calls("<>")) return binary(expr, expr.function->name, &RemoteColumn::for_equality);
    return expr.is_comparison() ? binary(expr, expr.function->name, &RemoteColumn::for_order) : unlisted(expr);
  }

 private:
  using Spelling = std::string RemoteColumn::*;

  Sql refuse(std::string reason) const {
    reason_ = std::move(reason);
    return std::nullopt;
  }

  Sql unlisted(const Expr& expr) const {
    if (!expr.function) return std::nullopt;
    const std::string_view name = expr.function->name;
    return refuse(fmt::format("{} is not known to be exact in the source", name.substr(name.starts_with('$') ? 1 : 0)));
  }

  static Sql around(std::string_view before, const Sql& sql, std::string_view after) {
    return sql ? Sql(fmt::format("{}{}{}", before, *sql, after)) : std::nullopt;
  }

  Sql connective(const Expr& expr, size_t level) const {
    std::vector<std::string> terms;
    for (const Expr* arg : expr.args) {
      Sql term = write(*arg, level + 1);
      if (!term) return std::nullopt;
      terms.push_back(std::move(*term));
    }
    return '(' + join(terms, expr.kind == ExprKind::And ? " AND " : " OR ") + ')';
  }

  Sql binary(const Expr& expr, std::string_view symbol, Spelling spelling) const {
    // Two text columns may have collations that conflict, and the one for order overrides both.
    if (expr.args[0]->type == TypeId::Text && !expr.args[0]->is_constant() && !expr.args[1]->is_constant())
      spelling = &RemoteColumn::for_order;
    const Sql left = operand(*expr.args[0], spelling);
    const Sql right = operand(*expr.args[1], spelling);
    return left && right && !expr.columns.empty() ? Sql(fmt::format("{} {} {}", *left, symbol, *right)) : std::nullopt;
  }

  Sql in_list(const Expr& expr) const {
    const Sql probe = operand(*expr.args[0], &RemoteColumn::for_equality);
    const Column* lists = expr.args[1]->value.get();
    if (!probe || !lists || lists->at<ListRef>(0).size == 0) return std::nullopt;
    const ListRef list = lists->at<ListRef>(0);
    std::vector<std::string> items;
    for (Row row = list.first; row < list.first + list.size; ++row) {
      Sql item = literal(lists->child(), row);
      if (!item) return std::nullopt;
      items.push_back(std::move(*item));
    }
    return fmt::format("{} IN ({})", *probe, join(items, ", "));
  }

  Sql operand(const Expr& expr, Spelling spelling) const {
    if (expr.is_constant()) return literal(*expr.value, 0);
    // Databases compare exact numbers of any two types by value.
    if (expr.calls("$cast") && expr.type.is_exact() && is_lossless_cast(expr.args[0]->type, expr.type))
      return operand(*expr.args[0], spelling);
    if (!expr.is_column()) return unlisted(expr);
    const size_t index = std::ranges::lower_bound(scan_.columns, expr.column, {}, &Scan::Item::id)->index;
    const std::string& sql = static_cast<const RemoteTable*>(scan_.table)->remote(index).*spelling;
    return sql.empty()
               ? refuse(fmt::format("the source compares {} in its own way", scan_.table->columns()[index].name))
               : Sql(sql);
  }

  Sql literal(const Column& values, size_t row) const {
    const Sql sql = values.is_null(row) ? Sql("NULL") : dialect_.literal(values, row);
    return sql ? sql : refuse(fmt::format("the source has no exact spelling of this {}", values.type().name()));
  }

  const Scan& scan_;
  const Dialect& dialect_;
  mutable std::string reason_ = "only plain tests of columns are sent";
};

/// The parts of a fragment that has the shape of a SELECT from one table.
struct SelectShape {
  const Scan* scan = nullptr;
  const Limit* limit = nullptr;
  ExprList conjuncts;
};

std::optional<SelectShape> shape_of(const Plan* plan) {
  SelectShape shape{.limit = plan->as<Limit>()};
  if (shape.limit) plan = plan->input();
  for (; plan->kind != PlanKind::Scan; plan = plan->input()) {
    if (const Filter* filter = plan->as<Filter>()) {
      shape.conjuncts = filter->conjuncts + shape.conjuncts;
    } else if (const Project* project = plan->as<Project>(); !project || !project->computes_nothing()) {
      return std::nullopt;
    }
  }
  shape.scan = plan->as<Scan>();
  return shape;
}

std::vector<Refusal> refusals_of_shape(const Plan& fragment) {
  const auto because = [](std::string_view what) {
    return std::vector<Refusal>{
        {nullptr, fmt::format("{}: only the columns, filters and limit of one table are sent", what)}};
  };
  switch (fragment.kind) {
    case PlanKind::Join: return because("the join");
    case PlanKind::Aggregate: return because("the grouping");
    case PlanKind::Window: return because("the window");
    case PlanKind::Union: return because("the union");
    case PlanKind::Sort:
    case PlanKind::TopN: return because("the sort");
    default: return {};
  }
}

}  // namespace

Translation translate_to_sql(const Plan& fragment, const ColumnSet& needed, const Dialect& dialect, Arena& arena) {
  const std::optional<SelectShape> shape = shape_of(&fragment);
  if (!shape) return {.refusals = refusals_of_shape(fragment)};
  const Scan& scan = *shape->scan;

  Translation translation{.columns = needed};
  std::vector<std::string> conditions;
  size_t terms = 0;
  for (const Expr* conjunct : shape->conjuncts) {
    const ConditionWriter writer(scan, dialect);
    const bool has_room = terms + conjunct->size <= dialect.most_terms;
    Sql condition = has_room ? writer.write(*conjunct) : std::nullopt;
    if (!condition || !dialect.enforces_types) translation.columns |= conjunct->columns;
    if (!condition) {
      translation.recheck.push_back(conjunct);
      translation.refusals.push_back({conjunct, has_room ? writer.reason() : "the request would be too long"});
      continue;
    }
    conditions.push_back(std::move(*condition));
    terms += conjunct->size;
  }
  const bool gains = shape->limit ? translation.recheck.empty() : !conditions.empty();
  if (!gains && &fragment != &scan) return {.refusals = translation.refusals};

  const auto& table = static_cast<const RemoteTable&>(*scan.table);
  SqlRequest request{{&table.source()}, &table};
  for (const Scan::Item& item : scan.columns) {
    if (translation.columns.contains(item.id)) request.columns.push_back(item.index);
  }
  const std::string list = join(request.columns, ", ", [&](size_t index) { return table.remote(index).value; });
  request.text = fmt::format("SELECT {} FROM {}", list.empty() ? "NULL" : list, table.sql_name());
  if (!conditions.empty()) request.text += " WHERE " + join(conditions, " AND ");
  if (shape->limit) request.text += fmt::format(" LIMIT {}", shape->limit->range.count);
  if (shape->limit && shape->limit->range.offset > 0)
    request.text += fmt::format(" OFFSET {}", shape->limit->range.offset);
  translation.request = arena.own(std::move(request));
  return translation;
}

}  // namespace weft
