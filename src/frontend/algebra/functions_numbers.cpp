#include <numbers>

#include "frontend/algebra/functions.hpp"

namespace weft::algebra {
namespace {

const Expr* absolute(const Call& call) { return call.to("abs", {call.operands.decimal(call.args[0], {})}); }

const Expr* modulo(const Call& call) { return call.operations.arithmetic("%", call.args[0], call.args[1], call.span); }

const Expr* logarithm(const Call& call) { return call.to(call.args.size() == 1 ? "ln" : "$algebra:log", call.args); }

/// Multiplying rounds as Relix does, where SQL's `degrees` divides.
const Expr* degrees(const Call& call) {
  return call.to("*", {call.args[0], call.make.constant(single_value(TypeId::Double, 180 / std::numbers::pi))});
}

}  // namespace

std::vector<Builtin> number_functions() {
  using enum Param;
  return {
      {"Abs", {Exact}, absolute},
      {"Sgn SIGN", {Fraction}, "sign"},
      {"Mod", {Exact, Exact}, modulo},
      {"Power POW", {Fraction, Fraction}, "$algebra:power"},
      {"Int FLOOR", {Fraction}, "floor"},
      {"Fix", {Fraction}, "trunc"},
      {"TRUNC TRUNCATE", {Fraction, Count}, "trunc", 1},
      {"Ceil CEILING", {Fraction}, "ceil"},
      {"Round", {Fraction, Count}, "round", 1},

      {"Sqr SQRT", {Float}, "sqrt"},
      {"Exp", {Float}, "$algebra:exp"},
      {"Log", {Float, Float}, logarithm, 1},
      {"LN", {Float}, "ln"},
      {"Log10", {Float}, "log10"},
      {"Sin", {Float}, "sin"},
      {"Cos", {Float}, "cos"},
      {"Tan", {Float}, "tan"},
      {"Asin", {Float}, "asin"},
      {"Acos", {Float}, "acos"},
      {"Atn ATAN", {Float}, "atan"},
      {"Atan2", {Float, Float}, "atan2"},
      {"Degrees", {Float}, degrees},
      {"Radians", {Float}, "radians"},
      {"Pi", {}, "pi"},
      {"Rand RANDOM", {}, "random"},
  };
}

}  // namespace weft::algebra
