// SOLVE, OPTIMIZE and COVER.

#include <algorithm>

#include "algorithms/choices.hpp"
#include "algorithms/equations.hpp"
#include "frontend/algebra/binder.hpp"
#include "logical/evaluate.hpp"

namespace weft::algebra {

/// Writes out the sides of equations as terms, with the script's functions expanded.
class Binder::EquationBinder {
 public:
  EquationBinder(Binder& binder, const Relation& input) : binder_(binder), input_(input) {}

  Equations equations;
  /// For each variable: its value, and how it was written.
  ExprList values;
  std::vector<const Operand*> names;

  /// The number of a variable, or that of all of them. Two columns can have one value, as NULL is for two unknowns.
  size_t variable_for(const Expr& value, const Path& path) const {
    size_t variable = 0;
    while (variable < values.size() &&
           !(same(value, *values[variable]) && origin_of(path) == origin_of(names[variable]->path)))
      ++variable;
    return variable;
  }

  size_t term(const Operand& node) {
    const Step step(binder_, node.span);
    switch (node.kind) {
      case Operand::Kind::Literal:
      case Operand::Kind::Parameter:
        return add({.kind = Kind::Constant, .value = binder_.constant_number(node, kWhat)});
      case Operand::Kind::Name: return named(node);
      case Operand::Kind::Negative: return add({Kind::Difference, add({Kind::Constant}), term(*node.args[0])});
      case Operand::Kind::Call: return expanded(node);
      default: break;
    }
    const size_t operation =
        node.kind == Operand::Kind::Arithmetic ? std::string_view("+-*/").find(node.name) : std::string_view::npos;
    if (operation == std::string_view::npos) throw unsolvable(node);
    constexpr auto kKinds = std::to_array({Kind::Sum, Kind::Difference, Kind::Product, Kind::Quotient});
    return add({kKinds[operation], term(*node.args[0]), term(*node.args[1])});
  }

 private:
  using Kind = Equations::Term::Kind;
  using Arguments = std::vector<std::pair<std::string, size_t>>;

  static constexpr std::string_view kWhat = "a value in an equation";

  static Error unsolvable(const Operand& node) {
    return Error(ErrorKind::InvalidQuery,
                 "SOLVE can only solve through + - * /, and functions of the script that use no more")
        .at(node.span);
  }

  const Attribute* origin_of(const Path& path) const {
    if (arguments_ || binder_.environment_->value_of(path)) return nullptr;
    const Reference reference = resolve(path, binder_.place_in(input_).inputs, binder_.make_);
    return reference.attributes.empty() ? nullptr : reference.attributes[0];
  }

  size_t add(Equations::Term term) {
    equations.terms.push_back(term);
    return equations.terms.size() - 1;
  }

  size_t named(const Operand& node) {
    if (const auto* argument = arguments_ ? node.path[0].find(*arguments_, &Arguments::value_type::first) : nullptr)
      return argument->second;
    const Expr* value = binder_.operand(node, arguments_ ? Place() : binder_.place_in(input_));
    const size_t variable = variable_for(*value, node.path);
    if (variable == values.size()) {
      values.push_back(value);
      names.push_back(&node);
      equations.variables.push_back(spelled(node.path));
    }
    return add({Kind::Variable, variable});
  }

  size_t expanded(const Operand& call) {
    const Definition* function =
        call.path.empty() ? nullptr : binder_.find_function(call.path, Definition::Kind::Function, call.args.size());
    if (!function) throw unsolvable(call);
    Arguments arguments;
    for (const Parameter& parameter : function->parameters)
      arguments.emplace_back(parameter.name.text, term(*call.args[arguments.size()]));
    const Scoped within_body(arguments_, static_cast<const Arguments*>(&arguments));
    size_t result = 0;
    binder_.within(*function, {}, call.span, [&] { result = term(*function->value); });
    return result;
  }

  Binder& binder_;
  const Relation& input_;
  const Arguments* arguments_ = nullptr;  // within the body of a function
};

Numeric Binder::constant_number(const Operand& node, std::string_view what) {
  const Expr* value = forms_.exact(operand(node, {}), what);
  const ColumnPtr number = value->columns.empty() && !value->is_volatile ? evaluate_constant(*value) : nullptr;
  if (number && !number->is_null(0)) return number->number(0);
  // A parameter has no value yet when a script is checked.
  if (context_.reach != Reach::Everything && node.kind != Operand::Kind::Literal) return {};
  throw error(ErrorKind::InvalidQuery, "{} must be a constant NUMBER", what).at(node.span);
}

Relation Binder::solve(const Expression& node) {
  const auto& written = node.as<clause::Equations>();
  Relation result = relation(*node.inputs[0]);
  EquationBinder bound(*this, result);
  Equations& equations = bound.equations;
  for (const auto& [left, right] : written.sides) {
    const size_t first = bound.term(*left);
    equations.sides.emplace_back(first, bound.term(*right));
  }
  equations.tolerance = written.tolerance.value_or(equations.tolerance);
  equations.most_rounds = written.most_rounds.value_or(equations.most_rounds);

  const size_t count = bound.values.size();
  ExprList args(2 * count, make_.null(TypeId::Numeric));
  Schema results;
  for (size_t i = 0; i < count; ++i) {
    args[i] = forms_.exact(bound.values[i], "a value in an equation");
    results.push_back({equations.variables[i], TypeId::Numeric});
  }
  std::set<size_t> started;
  for (const auto& [value, name] : node.items) {
    const size_t variable = bound.variable_for(*column(*name, result), {*name});
    if (variable == count || !started.insert(variable).second)
      throw error(ErrorKind::InvalidQuery, "START can name each column of the equations once, but not \"{}\" here",
                  printable(name->text))
          .at(name->span);
    args[count + variable] =
        node.per.empty() ? forms_.exact(operand(*value, place_in(result)), "a START")
                         : make_.constant(single_value(TypeId::Numeric, constant_number(*value, "under PER, a START")));
  }
  const std::vector<ColumnId> ids = apply((node.per.empty() ? solve_rows : fit_rows)(equations), result, args, results,
                                          keys_of(node.per, result), node.span);

  const Relation before = result;
  for (size_t i = 0; i < count; ++i) {
    const Path& path = bound.names[i]->path;
    if (environment_->value_of(path)) continue;
    const Reference reference = resolve(path, place_in(before).inputs, make_);
    if (reference.is_outer || reference.attributes.empty()) continue;
    const Attribute& origin = *reference.attributes[0];
    const bool is_in_document = origin.role == Attribute::Role::Document;
    if (reference.fields.size() != (is_in_document ? 1U : 0U))
      throw Error(ErrorKind::InvalidQuery, "SOLVE fills columns, not paths")
          .at(span_of(path))
          .hint("make a column of it with π first");
    if (is_in_document || origin.role == Attribute::Role::Field) {
      add_column(result, path.back(), make_.column(ids[i]));
      continue;
    }
    for (Attribute& each : result.attributes)
      each.id = each.id == origin.id && each.own_name == origin.own_name ? ids[i] : each.id;
  }
  return result;
}

Relation Binder::optimize(const Expression& node) {
  const auto& program = node.as<clause::Program>();
  Relation result = ordered_input(node);
  const auto summand = [&](const Operand* value) {
    return forms_.exact(operand(*value, place_in(result)), "the argument of SUM");
  };
  ExprList args = {summand(program.objective)};
  Goal goal{program.maximizes};
  for (const auto& [value, comparison, bound] : program.constraints) {
    args.push_back(summand(value));
    Goal::Limit& limit = goal.limits.emplace_back();
    limit.least = limit.most = constant_number(*bound, "the bound of a constraint");
    if (comparison != "=") (comparison == "<=" ? limit.least : limit.most).reset();
  }
  const ExprList groups = keys_of(node.per, result);
  if (program.shares.empty()) {
    apply(best_subset(std::move(goal)), result, args, {}, groups, node.span);
    return result;
  }
  const Numeric least = constant_number(*program.shares[0], "the least share");
  const Numeric most = constant_number(*program.shares[1], "the greatest share");
  if (most < least && (context_.reach == Reach::Everything || program.shares[1]->kind == Operand::Kind::Literal))
    throw Error(ErrorKind::InvalidQuery, "the greatest share is below the least").at(program.shares[1]->span);
  const Schema shares = {{node.name[0].text, TypeId::Numeric}};
  add_column(
      result, node.name[0],
      make_.column(apply(best_shares(std::move(goal), least, most), result, args, shares, groups, node.span)[0]));
  return result;
}

Relation Binder::cover(const Expression& node) {
  const auto& [strength, is_exact] = node.as<clause::Cover>();
  Relation result = ordered_input(node);
  require_closed(result, "COVER", node.span);
  ExprList columns;
  for (const ResultColumn& each : result.heading().columns)
    columns.push_back(operations_.distinct_key(make_.column(each.id)));
  if (strength < 1 || strength > columns.size())
    throw error(ErrorKind::InvalidQuery, "the strength of COVER lies between 1 and the {} columns of its input",
                columns.size())
        .at(node.parameters);
  apply(weft::cover(strength, is_exact), result, columns, {}, {}, node.span);
  return result;
}

}  // namespace weft::algebra
