// The operators of the extended algebra, but for windows.

#include "frontend/algebra/parser.hpp"
#include "types/iso_text.hpp"
#include "types/scalar_text.hpp"

namespace weft::algebra {
namespace {

using Kind = Expression::Kind;

/// As in `5m`, or in ISO 8601.
std::optional<int64_t> micros_of_width(std::string_view text) {
  constexpr std::string_view kUnits = "smhdw";
  constexpr auto kMicros =
      std::to_array({kMicrosPerSecond, kMicrosPerMinute, kMicrosPerHour, kMicrosPerDay, 7 * kMicrosPerDay});
  Int128 micros = 0;
  if (const std::optional<Interval> iso = parse_iso_duration(text)) {
    micros = iso->months == 0 ? iso->length() : 0;
  } else if (const size_t unit = text.empty() ? kUnits.size() : kUnits.find(to_lower(text.back()));
             unit < kUnits.size()) {
    int64_t count = 0;
    if (parse_integer(text.substr(0, text.size() - 1), count) == Fault::None) micros = Int128{count} * kMicros[unit];
  }
  return micros > 0 && micros <= INT64_MAX / 2 ? std::optional(static_cast<int64_t>(micros)) : std::nullopt;
}

}  // namespace

const Expression* Parser::extended_join(const Expression* left) {
  Expression node{Kind::Lateral, peek().span, {left}};
  if (accept("ASOF")) {
    node.kind = Kind::AsOfJoin;
    clause::AsOf as_of{!peek(1).is(".") && accept("INNER")};
    node.condition = condition();
    if (accept("WITHIN")) as_of.tolerance = operand();
    if (peek(2).is_any({"FIRST", "LAST"}) && accept("TIES", "(")) {
      as_of.takes_last_tie = take().is("LAST");
      expect(")");
    }
    node.details = as_of;
  } else if (accept("IJOIN")) {
    node.kind = Kind::IntervalJoin;
    clause::Intervals intervals{name("a relation between intervals, such as INTERSECTS")};
    for (const std::string_view before : {"(", ",", ",", ","}) {
      expect(before);
      intervals.ends.push_back(operand());
    }
    expect(")");
    node.details = std::move(intervals);
  } else if (accept("OUTER", "LATERAL")) {
    node.kind = Kind::OuterLateral;
  } else if (!accept("LATERAL")) {
    return nullptr;
  }
  node.inputs.push_back(postfix_relation());
  return add(std::move(node));
}

const Expression* Parser::recursion(Expression node) {
  take();
  node.name = {name("a name for the rows so far")};
  node.parameters = node.name[0].span;
  for (const std::string_view before : {"(", ","}) {
    expect(before);
    node.inputs.push_back(relation());
  }
  expect(")");
  if (node.kind == Kind::Fix) return add(std::move(node));

  clause::Rounds rounds{.converges = !accept("ROUNDS")};
  if (rounds.converges) {
    if (!accept("UNTIL")) throw expected("ROUNDS or UNTIL");
    if (peek(1).is_any({",", "WITHIN"}) || !accept("STABLE")) {
      node.columns = names();
      expect("WITHIN");
      rounds.tolerance = number();
      expect("PER");
      node.per = names();
    }
    if (!accept("MAX")) throw expected("MAX").hint("UNTIL needs a cap, as in MAX 100 ROUNDS");
    if (peek().text == "0") throw expected("at least 1");
  }
  rounds.count = count();
  if (rounds.converges) expect("ROUNDS");
  node.details = rounds;
  return add(std::move(node));
}

void Parser::extended_parameters(Expression& node) {
  switch (node.kind) {
    case Kind::Rolling:
    case Kind::Window: return window(node);
    case Kind::Top:
      node.range.count = count();
      if (accept(",")) node.range = {node.range.count, count()};
      node.with_ties = accept("WITH", "TIES");
      node.order = sort_keys();
      return per(node);
    case Kind::ForAll:
      if (!peek().is(":")) node.per = names();
      expect(":");
      node.condition = condition();
      return;
    case Kind::Sessionize:
      node.columns = {name("a column")};
      expect("GAP");
      node.gap = operand();
      per(node);
      return result_name(node);
    case Kind::Downsample: return downsample(node);
    case Kind::Pivot:
    case Kind::Tree:
      node.columns = {name("a column")};
      expect("BY");
      node.columns.push_back(name("a column"));
      if (node.kind == Kind::Pivot) return per(node);
      if (accept("ORDER", "BY") || accept("ORDER")) node.order = sort_keys();
      return result_name(node);
    case Kind::Unpivot:
      node.columns = names_in_brackets();
      expect("AS");
      for (const std::string_view before : {"(", ","}) {
        expect(before);
        node.name.push_back(name());
      }
      return expect(")");
    case Kind::Closure:
    case Kind::ReflexiveClosure:
    case Kind::Cluster:
    case Kind::Path:
    case Kind::Trace: return edges(node);
    case Kind::Sample:
    case Kind::Shuffle:
    case Kind::Roll: return draw(node);
    case Kind::Solve: return equations(node);
    case Kind::Optimize: return program(node);
    case Kind::Cover: {
      const bool is_exact = accept("EXACT");
      if (peek().kind != Token::Kind::Number) throw expected("the number of columns whose values are combined");
      node.details = clause::Cover{count(), is_exact};
      return;
    }
    default: return;
  }
}

void Parser::per(Expression& node) {
  if (accept("PER")) node.per = names();
}

void Parser::result_name(Expression& node) {
  expect("AS");
  node.name = {name("a name for the new column")};
}

bool Parser::maximizes() {
  if (!peek().is_any({"MINIMIZE", "MAXIMIZE"})) throw expected("MINIMIZE or MAXIMIZE");
  return take().is("MAXIMIZE");
}

void Parser::edges(Expression& node) {
  node.columns = {name("a column")};
  clause::Edges edges{accept("<->")};
  if (!edges.is_undirected) expect(",");
  node.columns.push_back(name("a column"));
  if (node.kind == Kind::Path) {
    const Span span = peek().span;
    expect("HOPS");
    edges.most_hops = count();
    if (accept("TO")) edges.least_hops = std::exchange(edges.most_hops, count());
    if (edges.least_hops < 1 || edges.least_hops > edges.most_hops)
      throw Error(ErrorKind::Syntax, "HOPS m TO n needs 1 ≤ m ≤ n").at(since(span));
  } else if (node.kind == Kind::Trace) {
    expect("VIA");
    node.columns.push_back(name("a column of weights"));
    edges.maximizes = maximizes();
  }
  node.details = edges;
  if (node.kind >= Kind::Cluster) result_name(node);
}

void Parser::downsample(Expression& node) {
  node.columns = {name("a column")};
  expect("BY");
  const Span span = peek().span;
  const std::string width = string();
  const std::optional<int64_t> micros = micros_of_width(trim(width));
  if (!micros) {
    throw error(ErrorKind::Syntax, "'{}' is no width of a bucket", abbreviate(width))
        .at(span)
        .hint("write an interval above zero and without months, such as '30s', '5m', '1h', '1d', '1w' or 'PT90S'");
  }
  expect("USING");
  if (!peek().is_any({"AVG", "SUM", "MIN", "MAX", "COUNT"})) throw expected("AVG, SUM, MIN, MAX or COUNT");
  node.details = clause::Buckets{*micros, lower_case(take().text)};
  per(node);
  if (!accept("FOR")) return;
  if (peek().text == "0") throw expected("at least 1");
  node.range.count = count();
  expect("ROWS");
}

void Parser::draw(Expression& node) {
  clause::Draw draw;
  if (node.kind == Kind::Sample && peek(1).is("ROWS")) {
    node.range.count = count();
    take();
  } else if (node.kind == Kind::Sample) {
    const Span span = peek().span;
    draw.probability = to_double(number());
    if (draw.probability > 1)
      throw Error(ErrorKind::Syntax, "a probability lies between 0 and 1")
          .at(span)
          .hint("a number of rows is followed by ROWS");
  }
  if (node.kind == Kind::Roll && accept("BY")) draw.weight = operand();
  if (accept("SEED")) draw.seed = (accept("-") ? -1 : 1) * static_cast<int64_t>(count());
  node.details = draw;
}

void Parser::equations(Expression& node) {
  clause::Equations equations;
  const bool is_system = accept("{");
  do {
    const Operand* left = operand();
    expect("=");
    equations.sides.emplace_back(left, operand());
  } while (is_system && accept(","));
  if (is_system) expect("}");
  per(node);
  if (accept("WITHIN")) equations.tolerance = number();
  if (accept("MAX")) {
    equations.most_rounds = count();
    expect("ROUNDS");
  }
  for (bool has_more = accept("START"); has_more; has_more = accept(",")) {
    const Identifier column = name("a column");
    expect("=");
    node.items.push_back({operand(), column});
  }
  node.details = std::move(equations);
}

void Parser::program(Expression& node) {
  const auto summand = [&] {
    for (const std::string_view next : {"SUM", "("}) expect(next);
    const Operand* value = operand();
    expect(")");
    return value;
  };
  clause::Program program;
  if (accept("ALLOCATE")) {
    for (const std::string_view before : {"(", ","}) {
      expect(before);
      program.shares.push_back(operand());
    }
    expect(")");
  }
  program.maximizes = maximizes();
  program.objective = summand();
  if (!accept("SUBJECT", "TO")) throw expected("SUBJECT TO").hint("OPTIMIZE needs at least one constraint");
  do {
    const Operand* value = summand();
    if (!peek().is_any({"<=", ">=", "="})) throw expected("<=, >= or =");
    program.constraints.push_back({value, take().text, operand()});
  } while (accept("AND"));
  if (!program.shares.empty()) {
    expect("->");
    node.name = {name("a name for the shares")};
  }
  per(node);
  node.details = std::move(program);
}

}  // namespace weft::algebra
