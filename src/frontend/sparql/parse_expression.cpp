#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frontend/sparql/parser.hpp"
#include "frontend/sparql/vocabulary.hpp"
#include "types/composite.hpp"
#include "types/term.hpp"

namespace weft::sparql {
namespace {

using Kind = Expression::Kind;

struct Builtin {
  std::string_view name;
  size_t least = 1;
  size_t most = least;
};

constexpr auto kBuiltins = std::to_array<Builtin>({{"abs"},
                                                   {"bnode", 0, 1},
                                                   {"bound"},
                                                   {"ceil"},
                                                   {"coalesce", 0, SIZE_MAX},
                                                   {"concat", 0, SIZE_MAX},
                                                   {"contains", 2},
                                                   {"datatype"},
                                                   {"day"},
                                                   {"encode_for_uri"},
                                                   {"floor"},
                                                   {"hours"},
                                                   {"if", 3},
                                                   {"iri"},
                                                   {"isblank"},
                                                   {"isiri"},
                                                   {"isliteral"},
                                                   {"isnumeric"},
                                                   {"isuri"},
                                                   {"lang"},
                                                   {"langmatches", 2},
                                                   {"lcase"},
                                                   {"md5"},
                                                   {"minutes"},
                                                   {"month"},
                                                   {"now", 0},
                                                   {"rand", 0},
                                                   {"regex", 2, 3},
                                                   {"replace", 3, 4},
                                                   {"round"},
                                                   {"sameterm", 2},
                                                   {"seconds"},
                                                   {"sha1"},
                                                   {"sha256"},
                                                   {"sha384"},
                                                   {"sha512"},
                                                   {"str"},
                                                   {"strafter", 2},
                                                   {"strbefore", 2},
                                                   {"strdt", 2},
                                                   {"strends", 2},
                                                   {"strlang", 2},
                                                   {"strlen"},
                                                   {"strstarts", 2},
                                                   {"struuid", 0},
                                                   {"substr", 2, 3},
                                                   {"timezone"},
                                                   {"tz"},
                                                   {"ucase"},
                                                   {"uri"},
                                                   {"uuid", 0},
                                                   {"year"}});

/// In the namespace of the composite datatypes.
constexpr auto kOnComposites = std::to_array<Builtin>({{"List", 0, SIZE_MAX},
                                                       {"Map", 0, SIZE_MAX},
                                                       {"concat", 0, SIZE_MAX},
                                                       {"contains", 2},
                                                       {"containsKey", 2},
                                                       {"get", 2},
                                                       {"head"},
                                                       {"keys"},
                                                       {"merge", 2},
                                                       {"put", 2, 3},
                                                       {"remove", 2},
                                                       {"reverse"},
                                                       {"size"},
                                                       {"subseq", 2, 3},
                                                       {"tail"}});

void check_arity(const Expression& call, const Builtin& builtin, std::string_view title) {
  if (call.args.size() >= builtin.least && call.args.size() <= builtin.most) return;
  throw error(ErrorKind::Syntax, "{} takes {}{} argument{}", title, builtin.least,
              builtin.most > builtin.least ? fmt::format(" or {}", builtin.most) : "", builtin.most == 1 ? "" : "s")
      .at(call.span);
}

constexpr auto kAggregates =
    std::to_array<std::string_view>({"avg", "count", "group_concat", "max", "min", "sample", "sum"});

template <class... Args>
Expression call(std::string name, Span span, Args... args) {
  Expression result{Kind::Call, std::move(name), {}, span};
  (result.args.push_back(std::move(args)), ...);
  return result;
}

}  // namespace

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const Builtin& each : kBuiltins) names.emplace_back(each.name);
  return names;
}

std::vector<std::string> aggregate_names() { return {kAggregates.begin(), kAggregates.end()}; }

Expression Parser::expression() {
  const Nesting nesting(*this);
  return chain("||", &Parser::conjunction);
}

Expression Parser::conjunction() { return chain("&&", &Parser::comparison); }

Expression Parser::chain(std::string_view symbol, Expression (Parser::*operand)()) {
  Expression all = call(std::string(symbol), peek().span);
  while (all.args.empty() || take(symbol)) all.args.push_back((this->*operand)());
  return all.args.size() == 1 ? std::move(all.args[0]) : std::move(all);
}

Expression Parser::comparison() {
  Expression left = sum();
  const Span span = peek().span;
  for (const char* symbol : {"=", "<", ">", "<=", ">="}) {
    if (take(symbol)) return call(symbol, span, std::move(left), sum());
  }
  if (take("!=")) return call("!", span, call("=", span, std::move(left), sum()));
  const bool is_negated = take("not");
  if (!is_negated && !sees("in")) return left;
  expect("in");
  Expression test = call("in", span, std::move(left));
  std::ranges::move(arguments(), std::back_inserter(test.args));
  return is_negated ? call("!", span, std::move(test)) : std::move(test);
}

Expression Parser::sum() {
  Nesting nesting(*this);
  Expression left = product(unary());
  for (;; nesting.deepen()) {
    const Span span = peek().span;
    // In `?a -1`, the sign is part of the number.
    const bool is_signed = peek().kind == Token::Kind::Number && (peek().text[0] == '+' || peek().text[0] == '-');
    if (!is_signed && !sees("+") && !sees("-")) return left;
    const std::string symbol = is_signed ? "+" : next().text;
    left = call(symbol, span, std::move(left), product(unary()));
  }
}

Expression Parser::product(Expression first) {
  for (Nesting nesting(*this); sees("*") || sees("/"); nesting.deepen()) {
    const Token& symbol = next();
    first = call(symbol.text, symbol.span, std::move(first), unary());
  }
  return first;
}

Expression Parser::unary() {
  const Span span = peek().span;
  if (take("!")) return call("!", span, primary());
  if (!sees("+") && !sees("-")) return primary();
  const Expression factor{.node = {"", typed_term(next().text == "-" ? "-1" : "1", xsd::kInteger)}};
  return call("*", span, factor, primary());
}

Expression Parser::primary() {
  const Span span = peek().span;
  if (take("(")) {
    Expression inner = expression();
    expect(")");
    return inner;
  }
  if (sees_variable()) return {.span = span, .node = {variable()}};
  if (sees_iri() && sees("(", 1)) return call_by_iri();
  if (std::string term = constant(); !term.empty()) return {.span = span, .node = {"", std::move(term)}};
  if (peek().kind != Token::Kind::Word) throw expected("an expression");
  return keyword_call();
}

Expression Parser::call_by_iri() {
  Token& token = syntax_.tokens[at_];
  Expression function{Kind::Extension, iri(), {}, token.span};
  function.args = arguments();
  std::string_view name = function.name;
  const auto* builtin =
      take_prefix(name, cdt::kNamespace) ? std::ranges::find(kOnComposites, name, &Builtin::name) : kOnComposites.end();
  if (builtin == kOnComposites.end()) {
    token.is_extension |= function.name != xsd::kString && !find_xsd_type(function.name);
    return function;
  }
  token.needs_composites = true;
  function.kind = Kind::Call;
  function.name = fmt::format("cdt:{}", name);
  check_arity(function, *builtin, function.name);
  if (function.name == "cdt:Map" && function.args.size() % 2 != 0)
    throw Error(ErrorKind::Syntax, "cdt:Map takes a value after each key").at(function.span);
  return function;
}

bool Parser::sees_constraint() const {
  if (sees("values") || sees("having") || sees("asc") || sees("desc")) return false;
  return sees("(") || sees("exists") || sees("not") ||
         ((sees_iri() || peek().kind == Token::Kind::Word) && sees("(", 1));
}

Expression Parser::constraint() {
  if (!sees_constraint()) throw expected("an expression in parentheses, or a call");
  return primary();
}

Expression Parser::keyword_call() {
  const Span span = peek().span;
  if (sees("not") || sees("exists")) {
    const bool is_negated = take("not");
    expect("exists");
    Expression test{.kind = Kind::Exists, .span = span, .pattern = std::make_shared<Pattern>(group())};
    return is_negated ? call("!", span, std::move(test)) : std::move(test);
  }
  if (!sees("(", 1)) throw expected("an expression");
  Expression result = call(next().text, span);
  if (std::ranges::count(kAggregates, result.name) > 0) return aggregate(std::move(result));
  const auto* builtin = std::ranges::find(kBuiltins, result.name, &Builtin::name);
  if (builtin == kBuiltins.end()) {
    std::vector<std::string> known = aggregate_names();
    std::ranges::move(function_names(), std::back_inserter(known));
    throw error(ErrorKind::Syntax, "there is no function {}", abbreviate(upper_case(result.name)))
        .at(span)
        .hint(suggest(result.name, known));
  }
  if (sees("distinct", 1)) throw Error(ErrorKind::Syntax, "only an aggregate takes DISTINCT").at(peek(1).span);
  result.args = arguments();
  check_arity(result, *builtin, upper_case(result.name));
  if (result.name == "bound" && !result.args[0].node.is_variable())
    throw Error(ErrorKind::Syntax, "BOUND takes a variable").at(span);
  return result;
}

Expression Parser::aggregate(Expression call) {
  Select* const select = std::exchange(aggregating_, nullptr);
  if (!select)
    throw Error(ErrorKind::Syntax, "an aggregate can stand only in SELECT, HAVING and ORDER BY, and not within another")
        .at(call.span);
  select->has_aggregates = true;
  call.kind = Kind::Aggregate;
  expect("(");
  call.distinct = take("distinct");
  if (call.name != "count" || !take("*")) call.args.push_back(expression());
  if (call.name == "group_concat" && take(";")) {
    expect("separator");
    expect("=");
    if (peek().kind != Token::Kind::String) throw expected("a string");
    call.separator = next().text;
  }
  expect(")");
  aggregating_ = select;
  return call;
}

std::vector<Expression> Parser::arguments() {
  std::vector<Expression> args;
  expect("(");
  if (take(")")) return args;
  take("distinct");  // for an endpoint's own aggregate
  while (args.empty() || take(",")) args.push_back(expression());
  expect(")");
  return args;
}

}  // namespace weft::sparql
