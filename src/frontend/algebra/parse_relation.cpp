// Relations, but for γ.

#include <algorithm>
#include <array>

#include "frontend/algebra/parser.hpp"

namespace weft::algebra {
namespace {

using Kind = Expression::Kind;
using Operator = std::pair<std::string_view, Kind>;

constexpr auto kUnary = std::to_array<Operator>({{"SELECT", Kind::Select},
                                                 {"PROJECT", Kind::Project},
                                                 {"RENAME", Kind::Rename},
                                                 {"DISTINCT", Kind::Distinct},
                                                 {"SORT", Kind::Sort},
                                                 {"ORDER", Kind::Sort},
                                                 {"LIMIT", Kind::Limit},
                                                 {"GROUP", Kind::Group},
                                                 {"UNNEST", Kind::Unnest},
                                                 {"FIX", Kind::Fix},
                                                 {"ITERATE", Kind::Iterate},
                                                 {"ROLLING", Kind::Rolling},
                                                 {"WINDOW", Kind::Window},
                                                 {"TOP", Kind::Top},
                                                 {"FORALL", Kind::ForAll},
                                                 {"SESSIONIZE", Kind::Sessionize},
                                                 {"DOWNSAMPLE", Kind::Downsample},
                                                 {"PIVOT", Kind::Pivot},
                                                 {"UNPIVOT", Kind::Unpivot},
                                                 {"TREE", Kind::Tree},
                                                 {"CLOSURE", Kind::Closure},
                                                 {"RCLOSURE", Kind::ReflexiveClosure},
                                                 {"CLUSTER", Kind::Cluster},
                                                 {"PATH", Kind::Path},
                                                 {"TRACE", Kind::Trace},
                                                 {"SAMPLE", Kind::Sample},
                                                 {"SHUFFLE", Kind::Shuffle},
                                                 {"ROLL", Kind::Roll},
                                                 {"WHY", Kind::Why},
                                                 {"SOLVE", Kind::Solve},
                                                 {"OPTIMIZE", Kind::Optimize},
                                                 {"COVER", Kind::Cover}});
constexpr auto kJoins = std::to_array<Operator>({{"JOIN", Kind::NaturalJoin},
                                                 {"><", Kind::InnerJoin},
                                                 {"LJOIN", Kind::LeftJoin},
                                                 {"RJOIN", Kind::RightJoin},
                                                 {"FJOIN", Kind::FullJoin},
                                                 {"SEMI", Kind::SemiJoin},
                                                 {"ANTI", Kind::AntiJoin},
                                                 {"USEMI", Kind::UniversalJoin},
                                                 {"CROSS", Kind::Product},
                                                 {"DIV", Kind::Divide},
                                                 {"COMPOSE", Kind::Compose}});
constexpr auto kIntersections = std::to_array<Operator>({{"INTERSECT", Kind::Intersect}, {"INTER", Kind::Intersect}});
constexpr auto kUnions = std::to_array<Operator>({{"UNION", Kind::Union},
                                                  {"UALL", Kind::UnionAll},
                                                  {"OUNION", Kind::OuterUnion},
                                                  {"EXCEPT", Kind::Difference},
                                                  {"DIFF", Kind::Difference},
                                                  {"MINUS", Kind::Difference},
                                                  {"SYMDIFF", Kind::SymmetricDifference}});

std::optional<Kind> operator_of(const Token& token, std::span<const Operator> operators) {
  const auto found = std::ranges::find_if(operators, [&](const Operator& each) { return token.is(each.first); });
  return found == operators.end() ? std::nullopt : std::optional(found->second);
}

bool is_binary(const Token& token) {
  return operator_of(token, kJoins) || operator_of(token, kIntersections) || operator_of(token, kUnions) ||
         token.is_any({"ASOF", "IJOIN", "LATERAL"});
}

}  // namespace

const Expression* Parser::relation() {
  const Nested nested(*this);
  const Expression* left = intersections();
  for (size_t length = 1; std::optional<Kind> kind = operator_of(peek(), kUnions); check_chain(length++)) {
    const Span span = take().span;
    if (kind == Kind::Union && says_all() && accept("ALL")) kind = Kind::UnionAll;
    if (kind == Kind::Difference && says_all())
      throw Error(ErrorKind::Unsupported, "EXCEPT ALL is not supported: a difference is a set").at(peek().span);
    left = add(Expression{*kind, span, {left, intersections()}});
  }
  return left;
}

bool Parser::says_all() {
  return peek().is("ALL") && !is_binary(peek(1)) && (peek(1).is_name() || peek(1).is("(") || starts_unary(1));
}

const Expression* Parser::intersections() {
  const Expression* left = joins();
  for (size_t length = 1; operator_of(peek(), kIntersections); check_chain(length++)) {
    const Span span = take().span;
    if (says_all())
      throw Error(ErrorKind::Unsupported, "INTERSECT ALL is not supported: an intersection is a set").at(peek().span);
    left = add(Expression{Kind::Intersect, span, {left, joins()}});
  }
  return left;
}

const Expression* Parser::joins() {
  const Expression* left = postfix_relation();
  for (size_t length = 1;; check_chain(length++)) {
    const std::optional<Kind> kind = operator_of(peek(), kJoins);
    const Expression* joined = kind ? join_with(left, *kind) : extended_join(left);
    if (!joined) return left;
    left = joined;
  }
}

const Expression* Parser::join_with(const Expression* left, Kind kind) {
  Expression node{kind, take().span, {left}};
  const bool is_outer = kind >= Kind::LeftJoin && kind <= Kind::FullJoin;
  const bool may_use = is_outer || kind == Kind::NaturalJoin;
  if (may_use && peek(1).is("(") && accept("USING")) {
    node.columns = names_in_brackets();
  } else if (kind >= Kind::InnerJoin && kind <= Kind::UniversalJoin &&
             !(is_outer && (starts_unary(0) || peek(past_primary(0)).is("USING")))) {
    node.condition = condition();
  }
  node.inputs.push_back(postfix_relation());
  if (may_use && !node.condition && node.columns.empty() && (is_outer || peek().is("USING"))) {
    expect("USING");
    node.columns = names_in_brackets();
  }
  return add(std::move(node));
}

const Expression* Parser::postfix_relation() {
  const Expression* input = primary_relation();
  if (!peek().is("⁺") && (!peek().is("*") || !peek(1).is("OVER"))) return input;
  const Token sign = take();
  Expression node{sign.is("*") ? Kind::ReflexiveClosure : Kind::Closure, sign.span, {input}};
  for (const std::string_view next : {"OVER", "("}) expect(next);
  const Span first = peek().span;
  edges(node);
  node.parameters = since(first);
  expect(")");
  return add(std::move(node));
}

const Expression* Parser::primary_relation() {
  Expression node{Kind::Name, peek().span};
  if (accept("(")) {
    const Expression* inner = relation();
    expect(")");
    return inner;
  }
  if (peek().is_any({"UNIT", "DEE", "EMPTY", "DUM"})) {
    node.kind = take().is_any({"UNIT", "DEE"}) ? Kind::Unit : Kind::Empty;
    return add(std::move(node));
  }
  // A relation may have the name of an extended operator.
  if (const std::optional<Kind> kind = operator_of(peek(), kUnary);
      (kind && *kind <= Kind::Unnest) || starts_unary(0)) {
    node.kind = kind.value_or(Kind::Limit);
    return node.kind == Kind::Fix || node.kind == Kind::Iterate ? recursion(std::move(node)) : unary(std::move(node));
  }
  node.name = dotted_name("a relation");
  node.span = span_of(node.name);
  if (accept("(")) {
    node.kind = Kind::Call;
    for (const Operand* argument : list_until(")")) node.items.push_back({argument});
  }
  return add(std::move(node));
}

const Expression* Parser::unary(Expression node) {
  const Token word = peek();
  if (!word.is_any({"OFFSET", "FETCH"})) take();
  if (word.kind == Token::Kind::Word && peek().is_any({")", "}", ";"}))
    throw error(ErrorKind::Syntax, "\"{0}\" is an operator", word.text)
        .at(word.span)
        .hint(fmt::format("a relation of this name is written `{}`", word.text));
  if ((node.kind == Kind::Sort || node.kind == Kind::Group) && !peek(1).is_any({",", "->", "ASC", "DESC"}))
    accept("BY");
  const Span first = peek().span;
  switch (node.kind) {
    case Kind::Select: node.condition = condition(); break;
    case Kind::Project:
      do node.items.push_back(item());
      while (accept(","));
      break;
    case Kind::Rename: rename(node); break;
    case Kind::Sort: node.order = sort_keys(); break;
    case Kind::Limit: limit(node); break;
    case Kind::Group: group(node); break;
    case Kind::Unnest:
      node.columns = {name("a column")};
      if (peek().is(".")) throw expected("\"(\"").hint("μ takes a column, not a path: make one of it with π first");
      if (accept("WITH", "ORDINALITY")) node.columns.push_back(name());
      break;
    default: extended_parameters(node);
  }
  if (tokens_.position() > first.offset) node.parameters = since(first);
  if (!accept("(")) throw expected(fmt::format("the input of {} in brackets", upper_case(word.text)));
  node.inputs = {relation()};
  expect(")");
  if (node.kind == Kind::Limit && node.with_ties && node.inputs[0]->kind != Kind::Sort)
    throw Error(ErrorKind::Syntax, "WITH TIES needs a τ as its input, since the sort keys decide what ties")
        .at(node.span);
  return add(std::move(node));
}

void Parser::rename(Expression& node) {
  if (!peek().is("(")) node.name = {name()};
  if (!node.name.empty() && !peek(past_brackets(0)).is("(")) return;
  expect("(");
  do {
    const Identifier column = name("a column");
    if (accept("->")) {
      node.items.push_back({add(Operand{.kind = Operand::Kind::Name, .span = column.span, .path = {column}}), name()});
    } else {
      node.columns.push_back(column);
    }
    if (!node.items.empty() && !node.columns.empty())
      throw Error(ErrorKind::Syntax, "ρ either lists all the new names, or has only pairs old → new").at(column.span);
  } while (accept(","));
  expect(")");
}

void Parser::limit(Expression& node) {
  const auto rows = [&] { return accept("ROWS") || accept("ROW"); };
  if (!peek().is_any({"OFFSET", "FETCH"})) {
    node.range.count = count();
    if (accept(",")) {
      node.range = {node.range.count, count()};
    } else if (accept("OFFSET")) {
      node.range.offset = count();
      rows();
    }
    node.with_ties = accept("WITH", "TIES");
    return;
  }
  if (accept("OFFSET")) {
    node.range.offset = count();
    rows();
  }
  if (!accept("FETCH")) return;
  if (!accept("NEXT")) expect("FIRST");
  node.range.count = peek().kind == Token::Kind::Number ? count() : 1;
  if (!rows()) throw expected("ROWS");
  node.with_ties = accept("WITH", "TIES");
  if (!node.with_ties) expect("ONLY");
}

Item Parser::item() {
  if (peek().is("*")) throw expected("a column").hint("there is no *: list the columns, or leave the π out");
  Item item{operand()};
  if (peek().is("AS")) throw expected("→").hint("a column is named with → or ->");
  if (accept("->")) item.alias = name();
  return item;
}

std::vector<OrderItem> Parser::sort_keys() {
  std::vector<OrderItem> keys;
  do {
    OrderItem& key = keys.emplace_back(OrderItem{operand()});
    key.order.descending = !accept("ASC") && accept("DESC");
    key.order.nulls_first = accept("NULLS", "FIRST") || (!accept("NULLS", "LAST") && key.order.descending);
  } while (accept(","));
  return keys;
}

bool Parser::starts_unary(size_t ahead) {
  const Token& word = peek(ahead);
  const Token& next = peek(ahead + 1);
  if (word.is("OFFSET")) return next.kind == Token::Kind::Number;
  if (word.is("FETCH")) return next.is_any({"FIRST", "NEXT"});
  if (!operator_of(word, kUnary)) return false;
  if (word.kind == Token::Kind::Symbol) return true;
  if (next.is_any({"-", "NOT"})) return word.is_any({"SELECT", "PROJECT", "SOLVE"});
  if (next.is(":")) return word.is("FORALL");
  if (next.is("OUTER")) return !peek(ahead + 2).is("LATERAL");
  if (next.is("AT")) return !peek(ahead + 2).is("TIME");
  if (next.kind == Token::Kind::Symbol)
    return next.is_any({"{", "[", "NULL"}) || (next.is("(") && !(word.is("FIX") && opens_call(ahead + 1)));
  return next.kind != Token::Kind::End && !is_binary(next) &&
         !next.is_any({"IS", "IN", "LIKE", "ILIKE", "BETWEEN", "MATCHES", "AND", "OR", "COLLATE"});
}

size_t Parser::past_primary(size_t ahead) {
  if (peek(ahead).is_name()) ++ahead;
  while (peek(ahead).is(".")) ahead += 2;
  return peek(ahead).is("(") ? past_brackets(ahead) : ahead;
}

bool Parser::starts_subquery(size_t ahead) {
  if (starts_unary(ahead + 1)) return true;
  const size_t end = past_primary(ahead + 1);
  const Token& next = peek(end);
  const bool goes_on = is_binary(next) || next.is_any({"OUTER", "⁺"}) || (next.is("*") && peek(end + 1).is("OVER"));
  return end > ahead + 1 && !peek(ahead + 1).is_any({"NOT", "CASE"}) && goes_on;
}

}  // namespace weft::algebra
