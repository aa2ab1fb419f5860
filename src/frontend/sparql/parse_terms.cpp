#include "base/error.hpp"
#include "base/text.hpp"
#include "frontend/sparql/parser.hpp"
#include "types/iri.hpp"
#include "types/term.hpp"

namespace weft::sparql {

using Kind = Token::Kind;

void Parser::Nesting::deepen() { check_nesting(++parser_.depth_, parser_.peek().span); }

bool Parser::sees(std::string_view text, size_t ahead) const {
  const Token& token = peek(ahead);
  return (token.kind == Kind::Word || token.kind == Kind::Symbol) && token.text == text;
}

bool Parser::take(std::string_view text) {
  const bool found = sees(text);
  at_ += found ? 1 : 0;
  return found;
}

void Parser::expect(std::string_view text) {
  if (!take(text)) throw expected(is_letter(text[0]) ? upper_case(text) : quote(text, '"'));
}

Error Parser::expected(std::string_view what) const {
  const Span span = peek().span;
  if (peek().kind == Kind::End)
    return error(ErrorKind::Syntax, "the query ends where {} is expected", what)
        .at(at_ == 0 ? span : syntax_.tokens[at_ - 1].span);
  return error(ErrorKind::Syntax, "{} is expected, not \"{}\"", what,
               abbreviate(syntax_.text.substr(span.offset, span.length)))
      .at(span);
}

std::string Parser::iri() {
  if (!sees_iri()) throw expected("an IRI");
  Token& token = next();
  if (token.kind == Kind::Iri) return token.text = resolve_iri(token.text, syntax_.base);
  const std::string local = token.text.substr(token.prefix().size() + 1);
  if (const auto found = prefixes_.find(token.prefix()); found != prefixes_.end())
    return (token.prefix_iri = found->second) + local;
  if (const auto found = predeclared_.find(token.prefix()); found != predeclared_.end()) return found->second + local;
  token.is_extension = token.is_undeclared = true;
  return token.text;
}

std::string Parser::variable() {
  if (!sees_variable()) throw expected("a variable");
  return next().text;
}

Node Parser::variable_or_iri() {
  if (!sees_variable() && !sees_iri()) throw expected("a variable or an IRI");
  return sees_variable() ? Node{variable()} : Node{"", iri_term(iri())};
}

std::string Parser::constant() {
  if (sees_iri()) return iri_term(iri());
  if (sees("true") || sees("false")) return boolean_term(next().text == "true");
  if (peek().kind == Kind::Number) {
    const std::string& digits = next().text;
    if (digits.find_first_of("eE") != std::string::npos) return typed_term(digits, xsd::kDouble);
    return typed_term(digits, digits.find('.') == std::string::npos ? xsd::kInteger : xsd::kDecimal);
  }
  if (peek().kind != Kind::String) return "";
  const std::string& text = next().text;
  if (peek().kind == Kind::Language) return string_term(text, next().text);
  return take("^^") ? typed_term(text, iri()) : string_term(text);
}

}  // namespace weft::sparql
