// What every part of the grammar needs.

#include "frontend/algebra/parser.hpp"

#include <algorithm>

#include "types/scalar_text.hpp"

namespace weft::algebra {

void parse_script(File& file) { Parser(file).script(); }

Heading parse_heading(File& file) { return Parser(file).lone_heading(); }

Parser::Nested::Nested(Parser& parser) : depth_(parser.depth_) {
  if (++depth_ > kMaxNesting + 2)  // a query's own braces, and the operand within them
    throw error(ErrorKind::LimitExceeded, "this is nested more than {} levels deep", kMaxNesting)
        .at(parser.peek().span);
}

void Parser::check_chain(size_t length) {
  if (length > kMaxChain)
    throw error(ErrorKind::LimitExceeded, "a chain of operators is longer than {}", kMaxChain).at(peek().span);
}

void Parser::expect(std::string_view spelling) {
  if (!accept(spelling)) throw expected(is_letter(spelling[0]) ? std::string(spelling) : quote(spelling, '"'));
}

Error Parser::expected(std::string_view what) {
  const Token token = take();
  std::string found = quote(abbreviate(file_.text.substr(token.span.offset - file_.start, token.span.length)), '"');
  if (token.kind == Token::Kind::End) found = "the end of the script";
  if (token.kind == Token::Kind::String) found = "a string";
  return error(ErrorKind::Syntax, "expected {}, but found {}", what, found).at(token.span);
}

bool Parser::opens_call(size_t ahead) {
  return peek(ahead).is("(") && peek(ahead).span.offset == peek(ahead - 1).end();
}

size_t Parser::past_brackets(size_t ahead) {
  for (size_t depth = 0; peek(ahead).kind != Token::Kind::End && peek(ahead).kind != Token::Kind::Invalid;) {
    const Token& token = peek(ahead++);
    if ((token.is("(") && ++depth > kMaxNesting) || (token.is(")") && --depth == 0) || token.is(";")) break;
  }
  return ahead;
}

Identifier Parser::name(std::string_view what) {
  if (!peek().is_name()) throw expected(what);
  Token token = take();
  return {std::move(token.text), false, token.span};
}

Path Parser::dotted_name(std::string_view what) {
  Path path = {name(what)};
  while (accept(".")) {
    path.push_back(name());
    check_chain(path.size());
  }
  return path;
}

std::vector<Identifier> Parser::names_in_brackets() {
  expect("(");
  std::vector<Identifier> columns = names();
  expect(")");
  return columns;
}

std::vector<Identifier> Parser::names() {
  std::vector<Identifier> columns;
  do columns.push_back(name("a column"));
  while (accept(","));
  return columns;
}

std::string Parser::string() {
  if (peek().kind != Token::Kind::String) throw expected("a string");
  return take().text;
}

uint64_t Parser::count() {
  int64_t value = 0;
  if (peek().kind != Token::Kind::Number || parse_integer(peek().text, value) != Fault::None)
    throw expected("a whole number of at most 64 bits");
  take();
  return std::min(static_cast<uint64_t>(value), RowRange::kAll);
}

Numeric Parser::number() {
  Numeric value;
  if (peek().kind != Token::Kind::Number || parse_numeric(peek().text, value) != Fault::None)
    throw expected("a number");
  take();
  return value;
}

}  // namespace weft::algebra
