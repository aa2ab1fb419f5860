#include <fmt/core.h>

#include "base/text.hpp"
#include "frontend/algebra/functions.hpp"

// Functions of values of any type: choices, tests, conversions, and those of nested data.
namespace weft::algebra {
namespace {

/// The value of the first condition that is true. One value more than conditions is for when none is.
const Expr* first_true(const Call& call, const ExprList& conditions, const ExprList& values) {
  ExprList args;
  for (size_t i = 0; i < conditions.size(); ++i) args.insert(args.end(), {conditions[i], values[i]});
  args.push_back(values.size() > conditions.size() ? values.back() : call.make.null(values[0]->type));
  return call.make.form(ExprKind::Case, std::move(args), call.span);
}

ExprList values_after_first(const Call& call) {
  return call.operations.unified({call.args.begin() + 1, call.args.end()});
}

const Expr* iif(const Call& call) {
  return call.make.let(call.args[0], [&](const Expr* condition) {
    return first_true(call, {condition, call.make.negation(condition)}, values_after_first(call));
  });
}

const Expr* switch_of(const Call& call) {
  ExprList conditions;
  ExprList values;
  for (size_t i = 0; i < call.args.size(); ++i) {
    const bool is_condition = i % 2 == 0 && i + 1 < call.args.size();
    is_condition ? conditions.push_back(call.argument(i, Param::Truth)) : values.push_back(call.args[i]);
  }
  return first_true(call, conditions, call.operations.unified(values));
}

const Expr* choose(const Call& call) {
  return call.make.let(call.args[0], [&](const Expr* index) {
    ExprList conditions;
    for (int64_t i = 1; i < std::ssize(call.args); ++i)
      conditions.push_back(call.to("=", {index, call.make.integer(i)}));
    return first_true(call, conditions, values_after_first(call));
  });
}

const Expr* coalesce(const Call& call) {
  const ExprList values = call.operations.unified(call.args);
  return values.size() == 1 ? values[0] : call.make.form(ExprKind::Coalesce, values, call.span);
}

const Expr* nz(const Call& call) {
  const Expr* substitute = call.args.size() > 1 ? call.args[1] : call.make.text("");
  return call.make.form(ExprKind::Coalesce, call.operations.unified({call.args[0], substitute}), call.span);
}

/// Unlike `=`, it takes a number and a text, which are unequal.
const Expr* nullif(const Call& call) {
  const Expr* first = call.operands.plain(call.args[0], call.args[1]->type);
  const Expr* other = call.operands.plain(call.args[1], first->type);
  if (first->type.is_number() ? other->type == TypeId::Text : first->type == TypeId::Text && other->type.is_number())
    return first;
  return call.make.let(first, [&](const Expr* value) {
    return first_true(call, {call.operations.compare("=", value, other, call.span)},
                      {call.make.null(value->type), value});
  });
}

const Expr* extreme(const Call& call) {
  for (const Expr* arg : call.args) call.operations.compare("<", call.args[0], arg, call.span);  // refuses a clash
  return call.to(fmt::format("$algebra:{}", call.name), call.operations.unified(call.args));
}

const Expr* is_null(const Call& call) { return call.make.is_null(call.args[0]); }

const Expr* is_numeric(const Call& call) {
  return call.make.form(ExprKind::Coalesce, {call.to("$algebra:isnumeric", call.args), call.make.boolean(false)},
                        call.span);
}

/// A cast that refuses NULL.
template <TypeId To>
const Expr* conversion(const Call& call) {
  return call.to("$not_null",
                 {call.operations.cast(call.args[0], To, call.span), call.make.text(upper_case(call.name))});
}

const Expr* to_whole(const Call& call) {
  const Expr* number = call.operands.converted(conversion<TypeId::Numeric>(call), TypeId::Numeric);
  return call.to("round", {number});
}

const Expr* to_char(const Call& call) {
  const auto of_number = [&](const Expr* number) {
    return call.to("to_char", {call.operands.converted(number, TypeId::Numeric), call.args[1]});
  };
  const auto of_date = [&](const Expr* date) {
    return call.to("to_char", {call.operands.converted(wall_clock(date, call), TypeId::Timestamp), call.args[1]});
  };
  const Expr* subject = call.operands.plain(call.args[0]);
  if (subject->type.is_number()) return of_number(subject);
  if (subject->type != TypeId::Any) return of_date(call.argument(0, Param::Dated));
  return call.make.let(subject, [&](const Expr* value) {
    const Expr* number = call.to("$algebra:summand", {value});
    return first_true(call, {call.make.is_null(number)}, {of_date(value), of_number(number)});
  });
}

const Expr* array_to_string(const Call& call) {
  const Expr* for_null = call.args.size() > 2 ? call.args[2] : call.make.null(TypeId::Text);
  return call.to("$algebra:array_to_string", {call.args[0], call.args[1], for_null});
}

}  // namespace

std::vector<Builtin> value_functions() {
  using enum Param;
  return {
      {"IIf", {Truth, Value, Value}, iif},
      {"Switch", {Truth, Value}, switch_of, Builtin::kRepeats},
      {"Choose", {Exact, Value}, choose, Builtin::kRepeats},
      {"Coalesce", {Value}, coalesce, Builtin::kRepeats},
      {"Nz", {Value, Value}, nz, 1},
      {"NULLIF", {Value, Value}, nullif},
      {"LEAST GREATEST", {Value}, extreme, Builtin::kRepeats},

      {"IsNull", {Value}, is_null},
      {"IsNumeric", {Dynamic}, is_numeric},
      {"CStr", {Value}, conversion<TypeId::Text>},
      {"CInt", {Value}, to_whole},
      {"CDbl", {Value}, conversion<TypeId::Numeric>},
      {"CBool", {Value}, conversion<TypeId::Boolean>},
      {"TO_CHAR", {Value, String}, to_char},
      {"FORMAT", {Fraction, Count}, "$algebra:format"},

      {"JSON_VALUE", {Json, String}, "$algebra:json_value"},
      {"JSON_QUERY", {Json, String}, "$algebra:json_query"},
      {"JSON_EXTRACT", {Json, String}, "$algebra:json_extract"},
      {"Entries", {Dynamic}, "$algebra:entries"},
      {"CARDINALITY", {Array}, "$algebra:cardinality"},
      {"ARRAY_LENGTH", {Array, Count}, "$algebra:cardinality", 1},
      {"ARRAY_TO_STRING", {Array, String, String}, array_to_string, 1},
  };
}

}  // namespace weft::algebra
