// Statements, but for the declarations of sources.

#include <algorithm>

#include "frontend/algebra/inline_table.hpp"
#include "frontend/algebra/parser.hpp"

namespace weft::algebra {

using Kind = Definition::Kind;

template <class Parse>
auto Parser::in_braces(Parse parse) {
  expect("{");
  tokens_.resume(tokens_.position(), Layer::Expression);
  const auto* body = (this->*parse)();
  if (peek().is(";") && peek(1).is("}"))
    file_.warnings.push_back(Error(ErrorKind::Syntax, "the ; belongs after the }").at(take().span));
  expect("}");
  tokens_.resume(tokens_.position(), Layer::Statement);
  return body;
}

const Expression* Parser::without_braces() {
  tokens_.resume(tokens_.position(), Layer::Expression);
  const Expression* body = relation();
  tokens_.resume(tokens_.position(), Layer::Statement);
  return body;
}

void Parser::add_query(const Expression* body) {
  file_.queries.push_back({fmt::format("<expression {}>", file_.queries.size() + 1), body});
}

void Parser::script() {
  if (const size_t bad = find_non_text(file_.text); bad != std::string::npos) {
    throw Error(ErrorKind::Syntax, "the script is not text in the UTF-8 encoding")
        .at({file_.start + static_cast<uint32_t>(bad), 1});
  }
  if (!peek(1).is(":=") && accept("namespace")) {
    file_.name_space = plain_name().text;
    expect(";");
  }
  if (!peek(1).is(":=") && accept("env")) {
    if (accept("from")) string();
    if (accept("using")) string();
    expect(";");
  }
  while (peek().kind != Token::Kind::End) {
    if (!accept(";")) statement();
  }
}

void Parser::statement() {
  const Span start = peek().span;
  const size_t before = file_.definitions.size();
  const bool is_private = peek(1).kind == Token::Kind::Word && accept("private");
  const auto starts = [&](std::string_view word) {
    return peek(1).kind != Token::Kind::Symbol && peek(1).kind != Token::Kind::End && accept(word);
  };
  if (peek(1).is(":=")) {
    assignment();
  } else if (accept("import")) {
    import_statement();
  } else if (accept("query")) {
    query_statement();
  } else if (starts("source")) {
    source();
  } else if (starts("connection")) {
    connection();
  } else if (starts("def")) {
    function();
  } else if (starts("relate")) {
    relate();
  } else if (peek().is_any({"namespace", "env"})) {
    throw error(ErrorKind::Syntax, "{} belongs at the start of the script", lower_case(peek().text)).at(start);
  } else {
    // A bare expression is a query, and the last one needs no semicolon.
    add_query(without_braces());
    if (peek().kind == Token::Kind::End) return;
  }
  expect(";");
  if (file_.definitions.size() == before) return;
  file_.definitions.back().is_private = is_private;
  file_.definitions.back().span = since(start);
}

Identifier Parser::plain_name() {
  if (peek().kind == Token::Kind::QuotedName)
    throw Error(ErrorKind::Syntax, "a declared name is a plain word, without backticks").at(peek().span);
  return name();
}

Definition& Parser::define(Kind kind, Identifier name) {
  return file_.definitions.emplace_back(Definition{kind, std::move(name), &file_});
}

void Parser::import_statement() {
  Import import;
  if (accept("{")) {
    import.names.emplace();
    do import.names->push_back(plain_name());
    while (accept(",") && !peek().is("}"));
    expect("}");
  } else if (peek().kind != Token::Kind::String) {
    if (peek().is_any({"source", "relation", "function"}) && peek(2).is("from")) take();
    import.names = {plain_name()};
  }
  if (import.names) expect("from");
  import.span = peek().span;
  import.path = string();
  if (trim(import.path).empty()) throw Error(ErrorKind::Syntax, "an import needs the path of a file").at(import.span);
  file_.imports.push_back(std::move(import));
}

void Parser::query_statement() {
  if (peek().is("{")) return add_query(in_braces(&Parser::relation));
  const Identifier view = plain_name();
  if (!peek().is(";")) throw expected("\";\"").hint("anything but one plain name goes in braces: query { ... };");
  file_.queries.push_back(
      {view.text, add(Expression{.kind = Expression::Kind::Name, .span = view.span, .name = {view}})});
}

void Parser::assignment() {
  Definition& definition = define(Kind::View, plain_name());
  expect(":=");
  if (peek().is("{")) {
    definition.relation = in_braces(&Parser::relation);
    return;
  }
  const bool is_csv = accept("csv", "[");
  if (!is_csv && !accept("[")) {
    file_.warnings.push_back(Error(ErrorKind::Syntax, "the expression of a view belongs in braces").at(peek().span));
    definition.relation = without_braces();
    return;
  }
  const RawTable raw = (is_csv ? cut_csv_table : cut_markdown_table)(tokens_.rest(), tokens_.position());
  tokens_.resume(raw.end, Layer::Statement);
  definition.kind = Kind::Table;
  definition.table = typed_table(raw, accept("schema") ? heading() : Heading());
  if (accept("references")) references(definition.name);
}

void Parser::function() {
  Definition& definition = define(Kind::Function, plain_name());
  expect("(");
  while (!accept(")")) {
    if (!definition.parameters.empty()) expect(",");
    Parameter parameter{plain_name()};
    if (parameter.name.find(definition.parameters, [](const Parameter& each) { return each.name.text; }))
      throw error(ErrorKind::InvalidQuery, "the parameter \"{}\" is named twice", parameter.name.text)
          .at(parameter.name.span);
    expect(":");
    if (accept("RELATION")) {
      parameter.heading = parameter_heading();
    } else {
      parameter.type = scalar_type();
    }
    definition.parameters.push_back(std::move(parameter));
  }
  expect(":");
  if (accept("RELATION")) {
    definition.kind = Kind::TableFunction;
    expect(":=");
    definition.relation = in_braces(&Parser::relation);
    return;
  }
  for (const Parameter& parameter : definition.parameters) {
    if (parameter.heading)
      throw Error(ErrorKind::Syntax, "only a function that gives a RELATION can take one").at(parameter.name.span);
  }
  definition.result = scalar_type();
  expect(":=");
  definition.value = in_braces(&Parser::disjunction);
}

void Parser::relate() {
  const auto label = [&] {
    const Span span = peek().span;
    if (trim(string()).empty()) throw Error(ErrorKind::Syntax, "the name of a relationship cannot be blank").at(span);
  };
  const auto bounded_endpoint = [&] {
    Endpoint end = endpoint();
    if (const Span span = peek().span; accept("[")) {
      const uint64_t least = count();
      expect("..");
      if (!accept("*") && count() < least)
        throw Error(ErrorKind::InvalidQuery, "the upper bound is less than the lower one").at(since(span));
      expect("]");
    }
    return end;
  };
  const Span start = peek().span;
  const bool is_symmetric = accept("symmetric");
  label();
  const bool has_inverse = accept("/");
  if (has_inverse) label();
  const Endpoint from = bounded_endpoint();
  expect("->");
  const Endpoint to = bounded_endpoint();
  if (is_symmetric && (has_inverse || !equal_ignoring_case(from.relation.back().text, to.relation.back().text))) {
    throw Error(ErrorKind::InvalidQuery, "a symmetric relationship links a relation to itself, and has no inverse name")
        .at(start);
  }
  file_.relationships.emplace_back(from, to);
}

Endpoint Parser::endpoint() {
  Endpoint end{dotted_name("a relation")};
  if (peek().is("(")) {
    end.columns = names_in_brackets();
  } else if (end.relation.size() == 1) {
    throw expected("a column, as in Orders.id");
  } else {
    end.columns = {end.relation.back()};
    end.relation.pop_back();
  }
  return end;
}

void Parser::references(const Identifier& owner) {
  expect("{");
  for (; !accept("}"); accept(",")) {
    const Endpoint from{{owner}, peek().is("(") ? names_in_brackets() : std::vector{name("a column")}};
    expect("->");
    file_.relationships.emplace_back(from, endpoint());
  }
}

}  // namespace weft::algebra
