#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frontend/algebra/operations.hpp"
#include "frontend/algebra/vocabulary.hpp"
#include "functions/registry.hpp"

// Each aggregate of the algebra is one or two of Weft's, and perhaps a function of their results.
namespace weft::algebra {
namespace {

class Lowering {
 public:
  Lowering(Aggregation call, Operations& operations, PlanFactory& make, QueryBlock& block)
      : call_(std::move(call)),
        what_(fmt::format("the argument of {}", upper_case(call_.name))),
        operations_(operations),
        operands_(make),
        make_(make),
        block_(block) {}

  const Expr* count(std::string_view function) {
    if (call_.args.empty()) return use(function, {});
    const Expr* value = operands_.plain(call_.args[0], TypeId::Text);
    return use(function, {call_.distinct ? operations_.distinct_key(value) : call_.args[0]});
  }

  const Expr* of_numbers(std::string_view function) { return use(function, {number(call_.args[0])}); }
  const Expr* of_booleans(std::string_view function) {
    return use(function, {operands_.expect(call_.args[0], TypeId::Boolean, what_)});
  }

  const Expr* average(std::string_view) {
    const Expr* value = number(call_.args[0]);
    return operations_.arithmetic("/", use("sum", {value}), use("count", {value}), call_.span);
  }

  const Expr* extreme(std::string_view function) {
    const Expr* value = ordered(call_.args[0]);
    const Expr* key = operations_.sort_key(value);
    return key == value ? use(function, {value}) : use(fmt::format("$algebra:{}", function), {key, value});
  }

  const Expr* at_extreme(std::string_view function) {
    return use(function, {operations_.sort_key(ordered(call_.args[0])), operands_.plain(call_.args.back())});
  }

  const Expr* collect(std::string_view function) { return use(function, {operands_.plain(call_.args[0])}); }

  const Expr* joined(std::string_view default_separator) {
    const Expr* separator =
        call_.args.size() > 1 ? operands_.text(call_.args[1], "the separator") : make_.text(default_separator);
    return use("string_agg", {operands_.printed(call_.args[0]), separator});
  }

  const Expr* mode(std::string_view function) {
    const Expr* value = ordered(call_.args.empty() ? value_within_group() : call_.args[0]);
    if (call_.order.empty()) call_.order = {{value, {}}};
    const Expr* list = present_values(value);
    return make_.call("$element", {list, make_.call(function, {list}, call_.span)}, call_.span);
  }

  const Expr* median(std::string_view function) {
    call_.args.insert(call_.args.begin(), make_.constant(single_value(TypeId::Numeric, Numeric{5, 1})));
    return continuous_percentile(function);
  }

  const Expr* continuous_percentile(std::string_view function) {
    const Expr* list = sorted_values(number(percentile_subject()));
    return make_.call(function, {list, fraction()}, call_.span);
  }

  const Expr* discrete_percentile(std::string_view function) {
    const Expr* list = sorted_values(ordered(percentile_subject()));
    if (call_.order[0].second.descending) throw misuse("takes only an ascending order");
    return make_.call("$element", {list, make_.call(function, {list, fraction()}, call_.span)}, call_.span);
  }

  Error misuse(std::string_view how) const {
    return error(ErrorKind::InvalidQuery, "{} {}", upper_case(call_.name), how).at(call_.span);
  }

 private:
  const Expr* number(const Expr* value) const {
    value = operands_.plain(value, TypeId::Numeric);
    return value->type == TypeId::Any ? make_.call("$algebra:summand", {value}, value->span)
                                      : operands_.exact(value, what_);
  }

  const Expr* ordered(const Expr* value) const {
    if (value->type.is_nested()) throw wrong_type(*value, what_, "a value with an order");
    return operands_.plain(value);
  }

  const Expr* value_within_group() const {
    if (!call_.within_group || call_.order.size() != 1)
      throw misuse("needs a value, as an argument or as the one key of WITHIN GROUP (ORDER BY ...)");
    return call_.order[0].first;
  }

  const Expr* percentile_subject() const {
    if (call_.args.size() == 1) return value_within_group();
    if (!call_.order.empty()) throw misuse("takes its value as an argument or in WITHIN GROUP, but not both");
    return call_.args[1];
  }

  const Expr* fraction() const { return operands_.exact(call_.args[0], "the fraction"); }

  const Expr* sorted_values(const Expr* value) {
    call_.order = {{value, call_.order.empty() ? SortOrder{} : call_.order[0].second}};
    return present_values(value);
  }

  /// A list of those that are not NULL, or else NULL.
  const Expr* present_values(const Expr* value) {
    const Expr* is_present = make_.is_not_null(value);
    call_.filter = call_.filter ? make_.all_of({call_.filter, is_present}) : is_present;
    return use("array_agg", {value});
  }

  const Expr* use(std::string_view name, ExprList inputs) {
    const AggregateFunction& function = *FunctionRegistry::builtin().find_aggregate(name);
    AggregateSignature signature;
    for (const Expr* input : inputs) signature.args.push_back(input->type);
    if (!function.fit(signature)) unreachable("arguments that do not fit their aggregate");
    AggregateCall call{.id = make_.new_column(call_.name, signature.result),
                       .function = &function,
                       .signature = signature,
                       .args = std::vector<ColumnId>(inputs.size()),
                       .distinct = call_.distinct && !function.ignores_duplicates,
                       .span = make_.view_span.value_or(call_.span)};
    for (const auto& [key, direction] : call_.order) {
      inputs.push_back(operations_.sort_key(operands_.plain(key)));
      call.order.push_back({{}, direction});
    }
    if (call_.filter) {
      // A row that the filter drops must not raise an error.
      for (const Expr*& input : inputs) {
        if (input->can_fail)
          input = make_.form(ExprKind::Case, {call_.filter, input, make_.null(input->type)}, input->span);
      }
      inputs.push_back(call_.filter);
      call.filter.emplace();
    }
    if (!call_.over) return block_.add_aggregate({std::move(call), std::move(inputs)});
    QueryBlock::WindowUse window = *call_.over;
    static_cast<AggregateCall&>(window.call) = std::move(call);
    window.inputs = inputs + window.inputs;
    return block_.add_window(std::move(window));
  }

  Aggregation call_;
  std::string what_;
  Operations& operations_;
  Operands operands_;
  PlanFactory& make_;
  QueryBlock& block_;
};

/// The clauses that an aggregate takes.
struct Clauses {
  bool distinct = true;
  bool filter = true;
  bool order = false;
};

constexpr Clauses kOrdered{.order = true};

struct Builtin {
  std::string_view name;
  size_t fewest_args;
  size_t most_args;
  const Expr* (Lowering::*lower)(std::string_view);
  std::string_view detail;  // for `lower`: mostly the name of Weft's function
  Clauses takes;
};

constexpr auto kAggregates = std::to_array<Builtin>({
    {"count", 0, 1, &Lowering::count, "count"},
    {"sum", 1, 1, &Lowering::of_numbers, "sum"},
    {"avg", 1, 1, &Lowering::average},
    {"min", 1, 1, &Lowering::extreme, "min"},
    {"max", 1, 1, &Lowering::extreme, "max"},
    {"collect", 1, 1, &Lowering::collect, "array_agg", {.filter = false, .order = true}},
    {"array_agg", 1, 1, &Lowering::collect, "array_agg", {.filter = false, .order = true}},
    {"argmin", 1, 2, &Lowering::at_extreme, "$algebra:argmin", {.distinct = false}},
    {"argmax", 1, 2, &Lowering::at_extreme, "$algebra:argmax", {.distinct = false}},
    {"string_agg", 2, 2, &Lowering::joined, "", kOrdered},
    {"group_concat", 1, 2, &Lowering::joined, ",", kOrdered},
    {"listagg", 1, 2, &Lowering::joined, "", kOrdered},
    {"stddev", 1, 1, &Lowering::of_numbers, "$algebra:stddev_samp"},
    {"stddev_samp", 1, 1, &Lowering::of_numbers, "$algebra:stddev_samp"},
    {"stddev_pop", 1, 1, &Lowering::of_numbers, "$algebra:stddev_pop"},
    {"variance", 1, 1, &Lowering::of_numbers, "$algebra:var_samp"},
    {"var_samp", 1, 1, &Lowering::of_numbers, "$algebra:var_samp"},
    {"var_pop", 1, 1, &Lowering::of_numbers, "$algebra:var_pop"},
    {"median", 1, 1, &Lowering::median, "$algebra:percentile_cont"},
    {"percentile_cont", 1, 2, &Lowering::continuous_percentile, "$algebra:percentile_cont", kOrdered},
    {"percentile_disc", 1, 2, &Lowering::discrete_percentile, "$algebra:percentile_disc", kOrdered},
    {"mode", 0, 1, &Lowering::mode, "$algebra:mode", {.distinct = false, .order = true}},
    {"stats_mode", 0, 1, &Lowering::mode, "$algebra:mode", {.distinct = false, .order = true}},
    {"bool_and", 1, 1, &Lowering::of_booleans, "bool_and"},
    {"every", 1, 1, &Lowering::of_booleans, "bool_and"},
    {"bool_or", 1, 1, &Lowering::of_booleans, "bool_or"},
});

}  // namespace

std::vector<std::string> aggregate_names() {
  std::vector<std::string> names(kAggregates.size());
  std::ranges::transform(kAggregates, names.begin(), &Builtin::name);
  return names;
}

bool Operations::is_aggregate(std::string_view name) {
  return std::ranges::count(kAggregates, name, &Builtin::name) > 0;
}

const Expr* Operations::aggregate(Aggregation call, QueryBlock& block) {
  const Builtin& builtin = *std::ranges::find(kAggregates, call.name, &Builtin::name);
  check_argument_count(call.name, call.args.size(), builtin.fewest_args, builtin.most_args, call.span);
  Lowering lowering(call, *this, make_, block);
  if (call.distinct && (!builtin.takes.distinct || call.args.empty())) throw lowering.misuse("takes no DISTINCT");
  if (call.filter && !builtin.takes.filter) throw lowering.misuse("takes no FILTER");
  if (!call.order.empty() && !builtin.takes.order) throw lowering.misuse("takes no ORDER BY");
  return (lowering.*builtin.lower)(builtin.detail);
}

}  // namespace weft::algebra
