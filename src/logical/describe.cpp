#include "logical/describe.hpp"

#include "base/text.hpp"
#include "vector/value_text.hpp"

namespace weft {
namespace {

/// How tightly an expression binds, from OR to a name or a call.
int tightness(const Expr& expr) {
  if (expr.kind == ExprKind::Recheck) return tightness(*expr.args[0]);
  if (expr.kind == ExprKind::Or) return 1;
  if (expr.kind == ExprKind::And) return 2;
  if (expr.calls("$not")) return 3;
  if (expr.is_comparison() || expr.calls("$is_null") || expr.calls("$not_distinct") || expr.calls("$in") ||
      expr.calls("like"))
    return 4;
  if (!expr.function || is_letter(expr.function->name[0]) || expr.function->name[0] == '$') return 7;
  return expr.calls("*") || expr.calls("/") ? 6 : 5;
}

class Describer {
 public:
  explicit Describer(const ExprFactory& names) : names_(names) {}

  /// In brackets, unless it binds more tightly than `around`.
  std::string operand(const Expr& expr, int around) const {
    return tightness(expr) > around ? spell(expr) : '(' + spell(expr) + ')';
  }

  std::string list(const ExprList& items, std::string_view separator, int around = 0) const {
    return join(items, separator, [&](const Expr* item) { return operand(*item, around); });
  }

 private:
  std::string spell(const Expr& expr) const {
    switch (expr.kind) {
      case ExprKind::Column: return names_.name_of(expr.column);
      case ExprKind::Constant: return describe_value(*expr.value);
      case ExprKind::Call: return spell_call(expr);
      case ExprKind::And: return list(expr.args, " AND ", tightness(expr));
      case ExprKind::Or: return list(expr.args, " OR ", tightness(expr));
      case ExprKind::Case: return spell_case(expr.args);
      case ExprKind::Coalesce: return fmt::format("coalesce({})", list(expr.args, ", "));
      case ExprKind::Let: return fmt::format("({} where it = {})", spell(*expr.args[1]), spell(*expr.args[0]));
      case ExprKind::Prefilter: return fmt::format("maybe({})", spell(*expr.args[0]));
      case ExprKind::Recheck: return spell(*expr.args[0]);
    }
    unreachable("expression");
  }

  std::string spell_case(const ExprList& args) const {
    std::string text = "CASE";
    for (size_t i = 0; i + 1 < args.size(); i += 2)
      text += fmt::format(" WHEN {} THEN {}", spell(*args[i]), spell(*args[i + 1]));
    return fmt::format("{} ELSE {} END", text, spell(*args.back()));
  }

  std::string spell_call(const Expr& expr) const {
    std::string_view name = expr.function->name;
    const int own = tightness(expr);
    const auto arg = [&](size_t i) { return operand(*expr.args[i], own == 7 ? 6 : own); };
    if (take_prefix(name, "$rdf:")) {
      if (name == "truth" || name == "term") return spell(*expr.args[0]);
      if (!is_letter(name[0])) return fmt::format("({} {} {})", spell(*expr.args[0]), name, spell(*expr.args[1]));
    }
    if (name == "$cast") return fmt::format("{}::{}", arg(0), expr.type.name());
    if (name == "$not") return "NOT " + arg(0);
    if (name == "$is_null") return arg(0) + " IS NULL";
    if (name == "$not_distinct") return fmt::format("{} IS NOT DISTINCT FROM {}", arg(0), arg(1));
    if (name == "$in") return fmt::format("{} = ANY({})", arg(0), spell(*expr.args[1]));
    if (name == "$element") return fmt::format("{}[{}]", arg(0), spell(*expr.args[1]));
    if (name == "$field") {
      return fmt::format("{}.{}", arg(0),
                         expr.args[0]->type.fields()[static_cast<size_t>(expr.args[1]->value->at<int64_t>(0))].name);
    }
    if (own < 7)
      return expr.args.size() == 1 ? fmt::format("{}{}", name, arg(0))
                                   : fmt::format("{} {} {}", arg(0), upper_case(name), arg(1));
    if (name[0] == '$') name.remove_prefix(1);
    return fmt::format("{}({})", name, list(expr.args, ", "));
  }

  const ExprFactory& names_;
};

}  // namespace

std::string describe(const Expr& expr, const ExprFactory& names) { return Describer(names).operand(expr, 0); }

std::string describe(const ExprList& conjuncts, const ExprFactory& names) {
  return Describer(names).list(conjuncts, " AND ", conjuncts.size() > 1 ? 2 : 0);
}

std::string_view subject_of(PlanKind kind) {
  switch (kind) {
    case PlanKind::Join: return "the join";
    case PlanKind::Aggregate: return "the grouping";
    case PlanKind::Window: return "the window";
    case PlanKind::Union:
    case PlanKind::Shards: return "the union";
    case PlanKind::Sort:
    case PlanKind::TopN: return "the sort";
    case PlanKind::Limit: return "the limit";
    case PlanKind::Project: return "a computed column";
    case PlanKind::With: return "WITH";
    case PlanKind::Recursion: return "the recursion";
    case PlanKind::Unnest: return "unnest";
    case PlanKind::Procedure: return "the operator";
    case PlanKind::Paths: return "the search";
    default: return "";
  }
}

}  // namespace weft
