#include "sources/sql/calls.hpp"

namespace weft {
namespace {

std::string bound_of(int64_t offset) {
  if (offset == 0) return "CURRENT ROW";
  const std::string distance =
      std::abs(offset) >= FrameBound::kUnbounded ? "UNBOUNDED" : std::to_string(std::abs(offset));
  return distance + (offset < 0 ? " PRECEDING" : " FOLLOWING");
}

SqlTerm result_of(const AggregateCall& call, std::string sql, const Select& rows) {
  SqlTerm term{.sql = std::move(sql), .type = call.signature.result, .is_computed = true};
  for (const ColumnId id : call.args) {
    term.is_long |= term.type.physical() == Physical::String && rows.terms.at(id).is_long;
    term.can_fail |= rows.terms.at(id).can_fail;
  }
  return term;
}

}  // namespace

std::optional<SqlTerm> CallWriter::aggregate(const AggregateCall& call, const Select& rows, bool in_window) {
  const AggregateFunction& function = *call.function;
  const auto unlisted = [&] {
    return expressions_.refuse(fmt::format("{} is not known to be exact in the source", function.name));
  };
  if (function.depends_on_order || call.args.size() > 1) return unlisted();

  Sql argument = call.filter ? "1" : "*";
  if (!call.args.empty() && function.ignores_duplicates) {
    argument = expressions_.column(call.args[0], Use::Order, rows.terms);
  } else if (!call.args.empty()) {
    argument = call.distinct ? writer_.key(call.args[0], Use::Equality, rows)
                             : expressions_.column(call.args[0], Use::Value, rows.terms);
  }
  if (!argument && function.name == "count") argument = writer_.rank(call.args[0], Use::Equality, rows);
  if (!argument) return extreme_by_rank(call, rows);
  if (call.filter) {
    const Sql test = expressions_.column(*call.filter, Use::Value, rows.terms);
    if (!test) return std::nullopt;
    argument = fmt::format("CASE WHEN {} THEN {} END", *test, *argument);
  }
  const bool is_distinct = call.distinct && !function.ignores_duplicates;
  const Sql sql = dialect_.aggregate(call, (is_distinct ? "DISTINCT " : "") + *argument, in_window);
  return sql ? std::optional(result_of(call, *sql, rows)) : unlisted();
}

std::optional<SqlTerm> CallWriter::extreme_by_rank(const AggregateCall& call, const Select& rows) {
  const std::string_view name = call.function->name;
  const Sql rank =
      (name == "min" || name == "max") && !call.filter ? writer_.rank(call.args[0], Use::Order, rows) : std::nullopt;
  if (!rank) return std::nullopt;
  const std::string value = expressions_.column(call.args[0], Use::Value, rows.terms).value();
  return result_of(call, fmt::format("{}_by({}, {})", name, value, *rank), rows);
}

std::optional<SqlTerm> CallWriter::window(const WindowCall& call, const ColumnSet& partition,
                                          std::span<const SortKey> order, const Select& rows) {
  if (call.distinct) return expressions_.refuse("the source has no DISTINCT in a window");
  const Sql sort_keys = writer_.sort_keys(order, rows);
  if (!sort_keys) return std::nullopt;
  std::optional<SqlTerm> term =
      call.function ? aggregate(call, rows, true) : window_function(call, !sort_keys->empty(), rows);
  if (!term) return std::nullopt;
  std::vector<std::string> keys;
  for (const ColumnId id : partition) {
    const Sql key = writer_.key_or_rank(id, Use::Equality, rows);
    if (!key) return std::nullopt;
    if (!rows.terms.at(id).constant) keys.push_back(*key);
  }
  const Sql extent = frame(call, !sort_keys->empty());
  if (!extent) return std::nullopt;

  std::vector<std::string> clauses;
  if (!keys.empty()) clauses.push_back("PARTITION BY " + join(keys, ", "));
  if (!sort_keys->empty()) clauses.push_back("ORDER BY " + *sort_keys);
  if (!extent->empty()) clauses.push_back(*extent);
  term->sql += fmt::format(" OVER ({})", join(clauses, " "));
  return term;
}

std::optional<SqlTerm> CallWriter::window_function(const WindowCall& call, bool is_ordered, const Select& rows) {
  const std::string_view name = kWindowFunctions[static_cast<size_t>(call.kind)];
  if (!dialect_.has_window_function(call, is_ordered))
    return expressions_.refuse(fmt::format("{} is not known to be exact in the source", name));
  std::vector<std::string> args;
  for (const ColumnId id : call.args) {
    const SqlTerm& term = rows.terms.at(id);
    // Databases differ on a count that is not a positive constant.
    if (args.size() == (call.kind == WindowKind::Ntile ? 0 : 1)) {
      const int64_t count = term.constant ? term.constant->at<int64_t>(0) : 0;
      if (count < 1 || !fits(count, TypeId::Integer))
        return expressions_.refuse("only a positive constant is sent as a count");
      args.push_back(std::to_string(count));
      continue;
    }
    const Sql value = expressions_.column(id, term.type == TypeId::Text ? Use::Order : Use::Value, rows.terms);
    if (!value) return std::nullopt;
    args.push_back(*value);
  }
  return result_of(call, fmt::format("{}({})", name, join(args, ", ")), rows);
}

/// Empty for the frame that SQL assumes.
Sql CallWriter::frame(const WindowCall& call, bool is_ordered) {
  const WindowFrame& frame = call.frame;
  if (call.kind < WindowKind::FirstValue || frame == WindowFrame()) return "";
  if (frame.unit == WindowFrame::Unit::Groups || frame.exclusion != WindowFrame::Exclusion::None || frame.start.reach ||
      frame.end.reach || frame.start.offset > frame.end.offset || frame.start.offset >= FrameBound::kUnbounded ||
      frame.end.offset <= -FrameBound::kUnbounded)
    return expressions_.refuse("its frame is not known to be exact in the source");
  const bool is_range = frame.unit == WindowFrame::Unit::Range;
  if (is_range && !is_ordered) return "";  // all rows are peers
  return fmt::format("{} BETWEEN {} AND {}", is_range ? "RANGE" : "ROWS", bound_of(frame.start.offset),
                     bound_of(frame.end.offset));
}

}  // namespace weft
