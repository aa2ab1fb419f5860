#include "frontend/algebra/functions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "functions/algebra.hpp"
#include "vector/any_values.hpp"

namespace weft::algebra {
namespace {

using Builtins = std::map<std::string, Builtin, std::less<>>;  // by their names in small letters

const Builtins& builtins() {
  static const Builtins kByName = [] {
    Builtins by_name;
    for (const auto table : {text_functions, number_functions, time_functions, value_functions}) {
      for (const Builtin& builtin : table()) {
        for (const std::string_view name : split(builtin.names, " ")) by_name.emplace(lower_case(name), builtin);
      }
    }
    return by_name;
  }();
  return kByName;
}

const Expr* regex(const Expr* pattern) {
  const std::string fault = pattern->is_constant() ? fault_of_algebra_regex(pattern->value->text(0)) : "";
  if (!fault.empty()) throw error(ErrorKind::InvalidQuery, "in this regular expression: {}", fault).at(pattern->span);
  return pattern;
}

/// A timestamp or a value of the `other` kind.
const Expr* temporal(const Expr* value, AnyKind other, std::string_view what) {
  const std::optional<AnyKind> kind = kind_of(value->type);
  if (!kind || kind == AnyKind::Text || kind == AnyKind::Timestamp || kind == other) return value;
  throw wrong_type(*value, what,
                   other == AnyKind::Timestamp ? "TIMESTAMP" : fmt::format("{} or TIMESTAMP", name_of(other)));
}

}  // namespace

const Expr* Call::argument(size_t position, Param param) const {
  const Expr* value = args[position];
  const std::string what = fmt::format("argument {} of {}", position + 1, upper_case(name));
  switch (param) {
    case Param::Value: return value;
    case Param::Dynamic: return operands.any(value);
    case Param::Printed: return operands.printed(value);
    case Param::Truth: return operands.expect(value, TypeId::Boolean, what);
    case Param::String: return operands.text(value, what);
    case Param::Regex: return regex(operands.text(value, what));
    case Param::Json: return kind_of(value->type) ? operands.text(value, what) : make.cast(value, TypeId::Text, span);
    case Param::Exact: return operands.exact(value, what);
    case Param::Fraction: return operands.converted(operands.exact(value, what), TypeId::Numeric);
    case Param::Float: return operands.approximate(value, what);
    case Param::Count: return operands.whole(value, what);
    case Param::Length:
    case Param::Position: {
      const ExprList bounded = {operands.whole(value, what), make.integer(param == Param::Length ? 0 : 1),
                                make.text(what)};
      return operands.folded(make.call("$at_least", bounded, value->span));
    }
    case Param::Duration: return operands.expect(value, TypeId::Interval, what);
    case Param::Dated: return temporal(operands.plain(value), AnyKind::Date, what);
    case Param::Timed: return temporal(operands.plain(value), AnyKind::Time, what);
    case Param::Instant: return temporal(operands.plain(value), AnyKind::Timestamp, what);
    case Param::Array:
      value = operands.plain(value);
      if (value->type.id() == TypeId::List) return value;
      if (value->type != TypeId::Any) throw wrong_type(*value, what, "an array");
      return operands.expect(value, Type::list(TypeId::Any), what);
  }
  unreachable("parameter");
}

void Operations::check_argument_count(std::string_view name, size_t count, size_t fewest, size_t most, Span span) {
  if (count >= fewest && count <= most) return;
  std::string range = std::to_string(fewest);
  if (most > fewest) range += most == SIZE_MAX ? " or more" : fmt::format(" to {}", most);
  throw error(ErrorKind::TypeMismatch, "{} takes {} argument{}, not {}", upper_case(name), range,
              range == "1" ? "" : "s", count)
      .at(span);
}

const Expr* Operations::call(std::string_view name, ExprList args, Span span) {
  const auto found = builtins().find(name);
  if (found == builtins().end()) return nullptr;
  const auto& [names, params, meaning, optional] = found->second;
  const bool repeats = optional == Builtin::kRepeats;
  check_argument_count(name, args.size(), params.size() - (repeats ? 0 : optional), repeats ? SIZE_MAX : params.size(),
                       span);
  Call call{name, std::move(args), span, now_, *this, operands_, make_};
  for (size_t i = 0; i < call.args.size(); ++i) call.args[i] = call.argument(i, params[std::min(i, params.size() - 1)]);
  const auto* function = std::get_if<std::string_view>(&meaning);
  return function ? call.to(*function, call.args) : std::get<1>(meaning)(call);
}

std::vector<std::string> Operations::function_names() {
  std::vector<std::string> names;
  for (const auto& [name, builtin] : builtins()) names.emplace_back(name);
  return names;
}

}  // namespace weft::algebra
