#include <algorithm>
#include <charconv>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frontend/sparql/parser.hpp"
#include "types/term.hpp"

namespace weft::sparql {
namespace {

void select_all(Select& select) {
  Pattern both;
  both.parts.push_back(std::move(select.where));
  if (select.values) both.parts.push_back({.kind = Pattern::Kind::Values, .variables = select.values->variables});
  for (std::string& name : variables_in_scope(both)) select.items.push_back({std::move(name)});
  select.where = std::move(both.parts[0]);
}

}  // namespace

void Parser::parse_query() {
  prologue();
  syntax_.first_after_prologue = at_;
  for (const std::string_view update :
       {"insert", "delete", "load", "clear", "drop", "create", "add", "move", "copy", "with"}) {
    if (sees(update)) {
      throw error(ErrorKind::Unsupported, "{} starts a SPARQL update, and Weft only reads", upper_case(update))
          .at(peek().span)
          .hint("Weft runs SELECT, ASK, CONSTRUCT and DESCRIBE");
    }
  }
  if (sees("select")) {
    syntax_.select = select(true);
  } else if (take("ask")) {
    syntax_.form = Syntax::Form::Ask;
    dataset();
    where_and_modifiers(syntax_.select);
  } else if (take("construct")) {
    construct();
  } else if (take("describe")) {
    describe();
  } else {
    throw expected("SELECT, ASK, CONSTRUCT or DESCRIBE");
  }
  if (peek().kind != Token::Kind::End) throw expected("the end of the query");
}

void Parser::prologue() {
  const auto full_iri = [&] {
    if (peek().kind != Token::Kind::Iri) throw expected("an IRI between < and >");
    return iri();
  };
  for (;;) {
    if (take("base")) {
      syntax_.base = full_iri();
      syntax_.declares_base = true;
    } else if (take("prefix")) {
      if (peek().kind != Token::Kind::PrefixedName || peek().prefix().size() + 1 != peek().text.size())
        throw expected("a prefix that ends in a colon");
      const std::string name(next().prefix());
      prefixes_[name] = full_iri();
    } else {
      return;
    }
  }
}

Select Parser::select(bool is_outermost) {
  Select select;
  Select* const outer = std::exchange(aggregating_, &select);
  expect("select");
  select.distinct = take("distinct") || take("reduced");
  const Span star = peek().span;
  const bool has_star = take("*");
  while (!has_star && (sees_variable() || sees("("))) {
    const Span span = peek().span;
    select.items.push_back(sees_variable() ? Select::Item{variable(), {}, span} : assignment(true));
  }
  if (!has_star && select.items.empty()) throw expected("a variable or *");
  if (is_outermost) dataset();
  where_and_modifiers(select);
  if (has_star && select.is_grouped())
    throw Error(ErrorKind::Syntax, "a query that groups must list what it selects").at(star);
  if (has_star) select_all(select);
  check_projection(select);
  Variables seen;
  std::erase_if(select.items, [&](const Select::Item& item) { return !seen.insert(item.variable).second; });
  aggregating_ = outer;
  return select;
}

void Parser::check_projection(const Select& select) {
  Variables bound;
  if (select.is_grouped()) {
    for (const Select::Item& key : select.group_by) bound.insert(key.variable);
    if (select.values) bound.insert(select.values->variables.begin(), select.values->variables.end());
  } else {
    for (std::string& name : variables_in_scope(select.where)) bound.insert(std::move(name));
  }
  const auto check_grouped = [&](const std::string& name, Span span) {
    if (select.is_grouped() && !name.empty() && !bound.contains(name)) {
      throw error(ErrorKind::Syntax, "?{} is neither grouped by nor within an aggregate", printable(name))
          .at(span)
          .hint("add it to GROUP BY, or use SAMPLE");
    }
  };
  for (const Select::Item& item : select.items) {
    if (item.value) {
      for_each_outside_aggregates(*item.value,
                                  [&](const Expression& part) { check_grouped(part.node.variable, part.span); });
    } else {
      check_grouped(item.variable, item.span);
    }
    if (!bound.insert(item.variable).second && item.value)
      throw error(ErrorKind::Syntax, "?{} is already in use", printable(item.variable)).at(item.span);
  }
}

void Parser::construct() {
  syntax_.form = Syntax::Form::Construct;
  if (sees("{")) {
    syntax_.construct = triples_template();
    dataset();
    where_and_modifiers(syntax_.select);
  } else {
    dataset();
    expect("where");
    const size_t first = at_ + 1;
    syntax_.construct = triples_template();
    syntax_.select.where = {.parts = {{.kind = Pattern::Kind::Triples, .triples = syntax_.construct}},
                            .tokens = {first, at_ - 1}};
    modifiers(syntax_.select);
  }
  select_all(syntax_.select);
  // An endpoint's extension may bind one that no pattern mentions.
  for (std::string& name : variables_in_scope({.triples = syntax_.construct}))
    syntax_.select.items.push_back({std::move(name)});
}

void Parser::describe() {
  syntax_.form = Syntax::Form::Describe;
  const bool has_star = take("*");
  while (!has_star && (syntax_.described.empty() || sees_variable() || sees_iri()))
    syntax_.described.push_back(variable_or_iri());
  dataset();
  sees("where") || sees("{") ? where_and_modifiers(syntax_.select) : modifiers(syntax_.select);
  select_all(syntax_.select);
  if (!has_star) return;
  for (const Select::Item& item : syntax_.select.items) syntax_.described.push_back({item.variable});
}

void Parser::dataset() {
  const size_t first = at_;
  while (take("from")) {
    std::vector<Node>& graphs = take("named") ? syntax_.from_named : syntax_.from;
    const std::string name = iri_term(iri());
    if (std::ranges::count(graphs, name, &Node::term) == 0) graphs.push_back({"", name});
  }
  syntax_.dataset_tokens = {first, at_};
}

void Parser::where_and_modifiers(Select& select) {
  take("where");
  select.where = group();
  modifiers(select);
}

void Parser::modifiers(Select& select) {
  aggregating_ = nullptr;
  if (take("group")) {
    expect("by");
    while (select.group_by.empty() || sees_variable() || sees_constraint()) {
      Select::Item key = sees("(") ? assignment(false) : Select::Item{"", sees_variable() ? primary() : constraint()};
      if (key.variable.empty()) key.variable = key.value->node.variable;
      select.group_by.push_back(std::move(key));
    }
  }
  aggregating_ = &select;
  if (take("having")) {
    while (select.having.empty() || sees_constraint()) select.having.push_back(constraint());
  }
  if (take("order")) {
    expect("by");
    while (select.order.empty() || sees_variable() || sees("asc") || sees("desc") || sees_constraint()) {
      const bool descending = take("desc");
      if ((descending || take("asc")) && !sees("(")) throw expected("\"(\"");
      select.order.push_back({sees_variable() ? primary() : constraint(), descending});
    }
  }
  const bool offset_is_first = take("offset");
  if (offset_is_first) select.range.offset = row_count();
  if (take("limit")) select.range.count = row_count();
  if (!offset_is_first && take("offset")) select.range.offset = row_count();
  if (take("values")) select.values = values();
}

Select::Item Parser::assignment(bool needs_name) {
  expect("(");
  Select::Item item{"", expression()};
  if (needs_name || sees("as")) {
    expect("as");
    item.span = peek().span;
    item.variable = variable();
  }
  expect(")");
  return item;
}

uint64_t Parser::row_count() {
  if (peek().kind != Token::Kind::Number || !std::ranges::all_of(peek().text, is_digit))
    throw expected("a number of rows");
  const std::string_view digits = next().text;
  uint64_t count = RowRange::kAll;
  std::from_chars(digits.begin(), digits.end(), count);
  return std::min(count, RowRange::kAll);
}

Syntax parse(std::string_view query, std::string base, const Prefixes& predeclared, std::string_view dataset) {
  constexpr size_t kLongest = 64 << 20;
  if (query.size() > kLongest) throw Error(ErrorKind::LimitExceeded, "the query is longer than 64 MiB");
  Syntax syntax{.text = std::string(query), .tokens = tokenize(query), .base = base};
  Parser(syntax, predeclared).parse_query();
  if (dataset.empty()) return syntax;

  // An endpoint may get the tokens. The new ones have their text after the query's, so that no place in that moves.
  const auto [first, end] = syntax.dataset_tokens;
  Syntax changed{.text = syntax.text + '\n' + std::string(dataset), .tokens = tokenize(query), .base = std::move(base)};
  std::vector<Token> clauses = tokenize(dataset);
  clauses.pop_back();
  for (Token& token : clauses) token.span.offset += static_cast<uint32_t>(query.size() + 1);
  const auto at = [&](size_t index) { return changed.tokens.begin() + static_cast<std::ptrdiff_t>(index); };
  changed.tokens.insert(changed.tokens.erase(at(first), at(end)), clauses.begin(), clauses.end());
  Parser(changed, predeclared).parse_query();
  return changed;
}

}  // namespace weft::sparql
