#include "logical/spelling.hpp"

#include "algorithms/algorithm.hpp"
#include "base/text.hpp"
#include "vector/value_text.hpp"

namespace weft {
namespace {

/// Appends each part with an end mark, and each list with its length.
class Speller {
 public:
  explicit Speller(ColumnNamer name_of) : name_of_(name_of) {}

  template <class... Parts>
  std::string operator()(const Parts&... parts) && {
    all(parts...);
    return std::move(text_);
  }

 private:
  template <class... Parts>
  void all(const Parts&... parts) {
    (one(parts), ...);
  }

  void word(std::string_view text) { (text_ += text) += ';'; }
  void one(ColumnId id) { word(name_of_(id)); }

  template <class Part>
  void one(const Part& part) {
    if constexpr (std::is_integral_v<Part> || std::is_enum_v<Part>) {
      word(std::to_string(static_cast<int64_t>(part)));
    } else if constexpr (requires { part.size(); }) {
      one(part.size());
      for (const auto& item : part) one(item);
    } else {
      one(static_cast<bool>(part));
      if (part) one(*part);
    }
  }

  void one(const Expr& expr) {
    if (expr.is_column()) return one(expr.column);
    word(expr.function ? expr.function->name : "");
    word(quote(expr.type.name(), '"'));
    std::string value;
    if (expr.is_constant() && !expr.is_null()) format_value(*expr.value, 0, value += '=');
    word(quote(value, '"'));
    if (expr.kind == ExprKind::Let) one(expr.column);
    all(expr.kind, expr.args);
  }

  void one(const SortKey& key) { all(key.column, key.order.descending, key.order.nulls_first); }
  void one(const RowRange& range) { all(range.offset, range.count); }
  void one(const Assignment& item) { all(item.id, item.value); }
  void one(const PathStep& step) {
    word(quote(step.key, '"'));
    all(step.index, step.any_case);
  }
  void one(const Scan::Item& item) { all(item.id, item.index, item.path); }
  void one(const Union::Item& item) { all(item.id, item.sources); }
  void one(const Reuse::Item& item) { all(item.id, static_cast<uint32_t>(item.source)); }
  void one(const FrameBound::Reach& reach) { all(reach.key, reach.limit); }
  void one(const FrameBound& bound) { all(bound.offset, bound.reach); }
  void one(const AggregateCall& call) {
    word(call.function ? call.function->name : "");
    all(call.args, call.distinct, call.order, call.filter);
  }
  void one(const WindowCall& call) {
    all(static_cast<const AggregateCall&>(call), call.kind, call.frame.unit, call.frame.start, call.frame.end,
        call.frame.exclusion);
  }

  template <class Calls>
  void with_ids(const Calls& calls) {
    one(calls);
    for (const auto& call : calls) one(call.id);
  }

  void one(const Plan& plan) {
    one(plan.kind);
    visit(plan, [&](const auto& node) { fields(node); });
  }
  void fields(const Scan& scan) { one(scan.columns); }
  void fields(const Fetch& fetch) { one(*fetch.replaced); }
  void fields(const Values& values) { all(values.columns, values.rows); }
  void fields(const Filter& filter) { one(filter.conjuncts); }
  void fields(const Project& project) { one(project.items); }
  void fields(const Join& join) {
    all(join.type, join.on, join.test);
    if (join.type == JoinType::AsOf) all(join.nearest.column, join.nearest.is_greatest, join.nearest.takes_last_tie);
  }
  void fields(const Aggregate& aggregate) {
    one(aggregate.keys);
    with_ids(aggregate.calls);
  }
  void fields(const Window& window) {
    all(window.partition, window.order);
    with_ids(window.calls);
  }
  void fields(const Sort& sort) { one(sort.keys); }
  void fields(const Limit& limit) { one(limit.range); }
  void fields(const TopN& top) { all(top.partition, top.order, top.range); }
  void fields(const Union& all_rows) { one(all_rows.columns); }
  void fields(const Recursion& recursion) { all(recursion.id, recursion.columns, recursion.distinct); }
  void fields(const Procedure& procedure) {
    word(procedure.algorithm->traits().name);
    word(quote(procedure.algorithm->settings(), '"'));
    all(procedure.args, procedure.results, procedure.partition);
  }
  void fields(const Paths& paths) { all(paths.finds, paths.edges, paths.results, paths.most_hops); }
  void fields(const Unnest& unnest) { all(unnest.args, unnest.value, unnest.ordinal); }
  void fields(const With& with) { one(with.id); }
  void fields(const Shortcut& shortcut) { one(shortcut.rows); }
  void fields(const Shards& shards) { all(shards.numbers, shards.order); }
  void fields(const Reuse& reuse) { all(reuse.with, reuse.columns); }

  ColumnNamer name_of_;
  std::string text_;
};

}  // namespace

std::string spell(const Expr& expr, ColumnNamer name_of) { return Speller(name_of)(expr); }
std::string spell(const AggregateCall& call, ColumnNamer name_of) { return Speller(name_of)(call); }
std::string spell(const Plan& node, ColumnNamer name_of) { return Speller(name_of)(node); }

}  // namespace weft
