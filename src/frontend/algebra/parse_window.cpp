// ROLLING and WINDOW.

#include "frontend/algebra/parser.hpp"

namespace weft::algebra {

using Unit = WindowFrame::Unit;

void Parser::window(Expression& node) {
  const bool is_rolling = node.kind == Expression::Kind::Rolling;
  clause::Window window{name(is_rolling ? "an aggregate" : "a window function")};
  window.function.text = lower_case(window.function.text);
  expect("(");
  if (peek().is("*")) throw expected("a value").hint("COUNT(1) counts the rows of a frame");
  if (peek().is("DISTINCT") && !peek(1).is(")"))
    throw Error(ErrorKind::Syntax, "a window takes no DISTINCT").at(peek().span);
  window.args = list_until(")");

  const bool takes_frame = is_rolling || window.function.text.ends_with("_value");
  if (!takes_frame && peek().is("OVER"))
    throw expected("SORT").hint("only ROLLING, FIRST_VALUE, LAST_VALUE and NTH_VALUE take a frame");
  const bool needs_order = (is_rolling || peek().is("OVER") ? frame(window) : true) || !is_rolling;
  if (accept("SORT")) {
    node.order = sort_keys();
  } else if (needs_order) {
    throw expected("SORT");
  }
  per(node);
  result_name(node);
  node.details = std::move(window);
}

bool Parser::frame(clause::Window& window) {
  expect("OVER");
  const Span span = peek().span;
  WindowFrame& frame = window.frame;
  if (accept("PARTITION")) {
    frame.end.offset = FrameBound::kUnbounded;
    return false;
  }
  frame.unit = peek().is("RANGE") ? Unit::Range : Unit::Rows;
  if (accept("ALL", "ROWS")) return true;
  if (peek().kind == Token::Kind::Number) {
    frame.start.offset = 1 - static_cast<int64_t>(std::min<uint64_t>(count(), FrameBound::kUnbounded));
    expect("ROWS");
    if (frame.start.offset > 0) throw Error(ErrorKind::Syntax, "a frame has at least 1 row").at(since(span));
    return true;
  }
  if (!accept("ROWS") && !accept("RANGE")) throw expected("a frame, such as 3 ROWS, ALL ROWS or PARTITION");
  const bool has_end = accept("BETWEEN");
  frame.start = frame_bound(frame.unit, window.distances[0]);
  if (has_end) {
    expect("AND");
    frame.end = frame_bound(frame.unit, window.distances[1]);
  }
  if (frame.start.offset > frame.end.offset || frame.start.offset == FrameBound::kUnbounded ||
      frame.end.offset == -FrameBound::kUnbounded)
    throw Error(ErrorKind::Syntax, "the frame ends before it starts").at(since(span));
  return true;
}

FrameBound Parser::frame_bound(Unit unit, const Operand*& distance) {
  if (accept("CURRENT", "ROW")) return {};
  int64_t offset = 1;
  if (accept("UNBOUNDED")) {
    offset = FrameBound::kUnbounded;
  } else if (unit == Unit::Rows) {
    offset = static_cast<int64_t>(std::min<uint64_t>(count(), FrameBound::kUnbounded - 1));
  } else {
    distance = factor();
  }
  if (!peek().is_any({"PRECEDING", "FOLLOWING"})) throw expected("PRECEDING or FOLLOWING");
  return {take().is("PRECEDING") ? -offset : offset};
}

}  // namespace weft::algebra
