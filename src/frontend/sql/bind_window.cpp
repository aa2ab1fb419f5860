// Calls with OVER.

#include <algorithm>
#include <utility>

#include "frontend/sql/binder.hpp"
#include "functions/registry.hpp"
#include "logical/evaluate.hpp"
#include "vector/compare.hpp"

namespace weft::sql {
namespace {

/// The bits of `frame_options`. That for a frame's end is the next above that for its start.
constexpr uint32_t kIsWritten = 0x1;
constexpr uint32_t kRows = 0x4;
constexpr uint32_t kGroups = 0x8;
constexpr uint32_t kUnboundedPreceding = 0x20;
constexpr uint32_t kUnboundedFollowing = 0x80;
constexpr uint32_t kOffsetPreceding = 0x800;
constexpr uint32_t kExcludeCurrentRow = 0x8000;
constexpr uint32_t kExcludeGroup = 0x10000;
constexpr uint32_t kExcludeTies = 0x20000;

bool has(const PgQuery__WindowDef& window, uint32_t option) {
  return (static_cast<uint32_t>(window.frame_options) & option) != 0;
}

/// A window, with what it takes from the one that it names.
struct WindowParts {
  Nodes partition;
  Nodes order;
  const PgQuery__WindowDef* frame;
};

WindowParts resolve(const PgQuery__WindowDef& window, bool is_named_use, Nodes defined, const Syntax& syntax) {
  WindowParts own{
      {window.partition_clause, window.n_partition_clause}, {window.order_clause, window.n_order_clause}, &window};
  const std::string name = syntax.name(is_named_use ? window.name : window.refname);
  if (name.empty()) return own;

  const auto invalid = [&](std::string_view fault) {
    return error(ErrorKind::InvalidQuery, "the window \"{}\" {}", printable(name), fault)
        .at(syntax.span(window.location));
  };
  const auto is_it = [&](const Node* each) { return syntax.name(each->window_def->name) == name; };
  const auto found = std::ranges::find_if(defined, is_it);
  if (found == defined.end()) throw invalid("is not defined");
  if (std::ranges::count_if(defined, is_it) > 1) throw invalid("is defined twice");
  const WindowParts base = resolve(*(*found)->window_def, false, {defined.begin(), found}, syntax);
  if (is_named_use) return base;
  if (!own.partition.empty()) throw invalid("cannot be given another PARTITION BY");
  if (!own.order.empty() && !base.order.empty()) throw invalid("has an ORDER BY already");
  if (has(*base.frame, kIsWritten)) throw invalid("has a frame, and so can be used only as it is, without brackets");
  return {base.partition, own.order.empty() ? base.order : own.order, &window};
}

bool is_negative(const Column& value) {
  Column zero(value.type(), 1);
  zero.set_null(0);  // which leaves a zero in its slot
  return visit_physical(value.type().physical(), [&]<class T>() {
    if constexpr (kIsNested<T>) {
      return false;
    } else {
      return value_less(value.at<T>(0), zero.at<T>(0));
    }
  });
}

}  // namespace

const Expr* Binder::bind_window_call(const PgQuery__FuncCall& call, const std::string& name, Span span,
                                     QueryBlock& block) {
  if (!block.allowed.windows) {
    throw error(ErrorKind::InvalidQuery, "a window function is not allowed here")
        .at(span)
        .hint("it can stand in the select list and in ORDER BY; to filter or aggregate it, compute it in a subquery");
  }
  if (call.agg_distinct) throw unsupported("DISTINCT in a window function", span);
  if (call.n_agg_order > 0) throw unsupported("ORDER BY among the arguments of a window function", span);
  const QueryBlock::Allowed allowed = std::exchange(block.allowed, {});

  QueryBlock::WindowUse use;
  if (const AggregateFunction* function = FunctionRegistry::builtin().find_aggregate(name)) {
    QueryBlock::AggregateUse aggregate = bind_aggregate(call, *function, span, block);
    use = {{std::move(aggregate.call), WindowKind::Aggregate}, std::move(aggregate.inputs)};
  } else {
    if (call.agg_filter)
      throw error(ErrorKind::InvalidQuery, "{} is not an aggregate, and takes no FILTER", printable(name)).at(span);
    use = window_function(name, bind({call.args, call.n_args}, block), span);
  }

  const WindowParts window = resolve(*call.over, *call.over->name != '\0', named_windows_[&block], syntax_);
  use.partition = bind(window.partition, block);
  for (const Node* item : window.order) {
    use.order.push_back(bind(*item->sort_by->node, block));
    use.directions.push_back(sort_order(*item->sort_by, span));
  }
  bind_frame(*window.frame, use, block);
  block.allowed = allowed;
  return block.add_window(std::move(use));
}

QueryBlock::WindowUse Binder::window_function(const std::string& name, ExprList args, Span span) {
  const auto* found = std::ranges::find(kWindowFunctions, name);
  if (found == kWindowFunctions.end()) {
    throw error(ErrorKind::UnknownFunction, "there is no window function or aggregate \"{}\"", printable(name))
        .at(span)
        .hint(suggest(name, kWindowFunctions, std::identity()));
  }
  const auto kind = static_cast<WindowKind>(found - kWindowFunctions.begin());
  const auto expect = [&](size_t least, size_t most, size_t whole_number) {
    const auto is_whole = [](const Type& type) { return type.is_integer() || type == TypeId::Unknown; };
    if (args.size() < least || args.size() > most ||
        (whole_number < args.size() && !is_whole(args[whole_number]->type)))
      throw wrong_arguments(name, args, span);
    if (whole_number < args.size()) args[whole_number] = make_.cast(args[whole_number], TypeId::BigInt, span);
  };
  Type result = kind == WindowKind::PercentRank || kind == WindowKind::CumeDist ? TypeId::Double : TypeId::BigInt;
  switch (kind) {
    case WindowKind::Ntile:
      expect(1, 1, 0);
      result = TypeId::Integer;
      break;
    case WindowKind::Lag:
    case WindowKind::Lead: expect(1, 3, 1); break;
    case WindowKind::FirstValue:
    case WindowKind::LastValue: expect(1, 1, 1); break;
    case WindowKind::NthValue: expect(2, 2, 1); break;
    default: expect(0, 0, 0);
  }
  if (kind >= WindowKind::Lag) {
    const ExprList values = unified(args.size() == 3 ? ExprList{args[0], args[2]} : ExprList{args[0]}, name);
    if (args.size() == 3) args[2] = values[1];
    args[0] = values[0];
    result = args[0]->type;
  }
  return {window_call(kind, result, args.size(), span), std::move(args)};
}

WindowCall Binder::window_call(WindowKind kind, const Type& result, size_t args, Span span) {
  return {{.id = make_.new_column(std::string(kWindowFunctions[static_cast<size_t>(kind)]), result),
           .signature = {.result = result},
           .args = std::vector<ColumnId>(args),
           .span = make_.view_span.value_or(span)},
          kind};
}

void Binder::bind_frame(const PgQuery__WindowDef& window, QueryBlock::WindowUse& use, QueryBlock& block) {
  using enum WindowFrame::Exclusion;
  WindowFrame& frame = use.call.frame;
  if (has(window, kRows)) frame.unit = WindowFrame::Unit::Rows;
  if (has(window, kGroups)) frame.unit = WindowFrame::Unit::Groups;
  if (has(window, kExcludeCurrentRow)) frame.exclusion = CurrentRow;
  if (has(window, kExcludeGroup)) frame.exclusion = Group;
  if (has(window, kExcludeTies)) frame.exclusion = Ties;
  if (has(window, kGroups) && use.order.empty())
    throw error(ErrorKind::InvalidQuery, "a frame of GROUPS needs an ORDER BY").at(syntax_.span(window.location));

  for (const uint32_t is_end : {0U, 1U}) {
    FrameBound& bound = is_end ? frame.end : frame.start;
    const bool precedes = has(window, (kUnboundedPreceding | kOffsetPreceding) << is_end);
    const Node* offset = is_end ? window.end_offset : window.start_offset;
    bound.offset = has(window, (kUnboundedPreceding | kUnboundedFollowing) << is_end) ? FrameBound::kUnbounded : 0;
    if (offset && frame.unit == WindowFrame::Unit::Range) {
      use.inputs = use.inputs + bind_reach(*offset, precedes, use, block);
      bound.reach.emplace();
    } else if (offset) {
      bound.offset =
          std::min(frame_offset(*offset, TypeId::BigInt, block)->value->at<int64_t>(0), FrameBound::kUnbounded);
    }
    if (precedes) bound.offset = -bound.offset;
  }
}

/// A constant. It is cast to `type`, unless that is unknown.
const Expr* Binder::frame_offset(const Node& node, const Type& type, QueryBlock& block) {
  const Span span = syntax_.span(node);
  const Expr* offset = bind(node, block);
  if (!offset->columns.empty()) throw unsupported("a frame's offset that is no constant", span);
  const ColumnPtr value = evaluate_constant(type == TypeId::Unknown ? *offset : *make_.cast(offset, type, span));
  if (value->is_null(0) || is_negative(*value))
    throw error(ErrorKind::InvalidValue, "a frame's offset cannot be NULL or negative").at(span);
  return make_.constant(value, span);
}

/// The sort key, and how far it may go. Both have a type in which the offset neither overflows nor wraps around.
ExprList Binder::bind_reach(const Node& node, bool precedes, const QueryBlock::WindowUse& use, QueryBlock& block) {
  const Span span = syntax_.span(node);
  if (use.order.size() != 1)
    throw error(ErrorKind::InvalidQuery, "RANGE with an offset needs an ORDER BY of just one column").at(span);
  const Expr* key = use.order[0];
  if (key->type == TypeId::Time) key = make_.call("-", {key, make_.constant(single_value(TypeId::Time, int64_t{0}))});
  if (key->type.is_integer()) key = make_.cast(key, Type::decimal(key->type.precision(), 0));
  const bool is_time = key->type.is_instant() || key->type == TypeId::Interval;
  if (!is_time && !key->type.is_number())
    throw error(ErrorKind::TypeMismatch, "RANGE with an offset cannot order by {}", key->type.name()).at(span);

  const Expr* offset = frame_offset(node, is_time ? TypeId::Interval : TypeId::Unknown, block);
  if (offset->type == TypeId::Unknown) offset = frame_offset(node, TypeId::Numeric, block);
  const Expr* limit = apply_operator(precedes == use.directions[0].descending ? "+" : "-", {key, offset}, span);
  return {make_.cast(key, limit->type, span), limit};
}

}  // namespace weft::sql
