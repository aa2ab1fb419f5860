// An error in an expression is NULL, and SQL's logic of three values is then SPARQL's too.

#include "base/error.hpp"
#include "base/text.hpp"
#include "frontend/sparql/binder.hpp"
#include "functions/rdf_kernels.hpp"
#include "types/calendar.hpp"

namespace weft::sparql {
namespace {

using Kind = Expression::Kind;

/// A pattern that cannot be compiled would quietly match nothing.
void check_regex(const Expr& pattern, const Expr& flags, Span span) {
  if (!pattern.is_constant() || !flags.is_constant() || pattern.is_null() || flags.is_null()) return;
  const std::string fault =
      fault_of_xpath_regex(Term(pattern.value->text(0)).text(), Term(flags.value->text(0)).text());
  if (!fault.empty())
    throw error(ErrorKind::InvalidValue, "the regular expression cannot be used: {}", printable(fault)).at(span);
}

}  // namespace

Binding Binder::expression(const Expression& written, Solutions& solutions) {
  switch (written.kind) {
    case Kind::Node:
      if (written.node.is_variable()) return variable(written.node.variable, solutions);
      return {algebra_.term(written.node.term), true, Term(written.node.term).is_iri()};
    case Kind::Aggregate: return {aggregates_.at(&written), written.name == "count"};
    case Kind::Exists: return {exists(*written.pattern, solutions), true};
    case Kind::Extension: return {extension(written, solutions)};
    case Kind::Call: break;
  }
  if (const Expr* special = special_form(written, solutions)) return {special};
  ExprList args;
  for (const Expression& arg : written.args) args.push_back(value(arg, solutions).value);
  return {function(written, std::move(args), solutions), false,
          written.name == "datatype" || written.name == "iri" || written.name == "uri"};
}

Binding Binder::value(const Expression& written, Solutions& solutions) {
  Binding binding = expression(written, solutions);
  if (binding.value->type != TypeId::Term) binding.value = make_.call("$rdf:term", {binding.value});
  return binding;
}

const Expr* Binder::truth(const Expression& written, Solutions& solutions) {
  const Expr* result = expression(written, solutions).value;
  return result->type == TypeId::Term ? make_.call("$rdf:truth", {result}) : result;
}

/// Values can be equal and yet be different terms. A test of their keys lets such a join be hashed.
ExprList Binder::conditions(const Expression& written, Solutions& solutions) {
  ExprList all;
  for (const Expr* conjunct : conjuncts_of(truth(written, solutions))) {
    const ExprList& args = conjunct->args;
    if (conjunct->calls("$rdf:=") && !conjunct->is_volatile && !args[0]->columns.empty() && !args[1]->columns.empty())
      all.push_back(make_.call("=", {make_.call("$rdf:key", {args[0]}), make_.call("$rdf:key", {args[1]})}));
    all.push_back(conjunct);
    survey_.note_test(*conjunct);
  }
  return all;
}

Binding Binder::variable(const std::string& name, const Solutions& solutions) {
  const auto own = solutions.variables.find(name);
  const auto outer = outer_.variables.find(name);
  if (outer == outer_.variables.end())
    return own == solutions.variables.end() ? Binding{algebra_.unbound()} : own->second;
  return own == solutions.variables.end() ? outer->second : algebra_.merged({*own}, {*outer}).at(name);
}

const Expr* Binder::equal(const Binding& a, const Binding& b) {
  // Weft keeps language tags in small letters, and the query may spell one as the data did.
  for (const auto& [tag, text] : {std::pair(a.value, b.value), std::pair(b.value, a.value)}) {
    if (tag->calls("$rdf:lang") && text->is_constant() && !text->is_null() &&
        Term(text->value->text(0)).kind() == TermKind::String)
      return make_.call("$rdf:=", {tag, algebra_.term(string_term(lower_case(Term(text->value->text(0)).text())))});
  }
  return make_.call(a.is_resource || b.is_resource ? "=" : "$rdf:=", {a.value, b.value});
}

const Expr* Binder::exists(const Pattern& group, Solutions& solutions) {
  const Scoped progress(progress_, {});
  const Scoped outer(outer_, {algebra_.merged(solutions.variables, outer_.variables)});
  const Plan* matches = filtered(group, sequence(group, arguments_from(outer_.variables, group), 0)).plan;
  const ColumnId mark = make_.new_column("exists", TypeId::Boolean);
  solutions.plan = make_.add(Join{{{solutions.plan, matches}}, JoinType::Mark, {}, {}, mark});
  return make_.column(mark);
}

const Expr* Binder::extension(const Expression& call, Solutions& solutions) {
  if (call.name != xsd::kString && !find_xsd_type(call.name)) {
    context_.warn(fmt::format("Weft has no function <{}>, so its value is unbound", abbreviate(call.name, 200)));
    return algebra_.unbound();
  }
  if (call.args.size() != 1) return algebra_.unbound();
  return make_.call("$rdf:cast", {value(call.args[0], solutions).value, algebra_.term(iri_term(call.name))});
}

const Expr* Binder::special_form(const Expression& call, Solutions& solutions) {
  const std::string& name = call.name;
  ExprList parts;
  if (name == "&&" || name == "||" || name == "!") {
    for (const Expression& arg : call.args) parts.push_back(truth(arg, solutions));
    if (name == "!") return make_.negation(parts[0]);
    return name == "&&" ? make_.all_of(parts) : make_.any_of(parts);
  }
  if (name == "=" || name == "in") {
    const Binding probe = value(call.args[0], solutions);
    const auto tests = [&](const Expr* once) {
      for (const Expression& arg : std::span(call.args).subspan(1))
        parts.push_back(equal({once, probe.is_certain, probe.is_resource}, value(arg, solutions)));
      return make_.any_of(parts);
    };
    return call.args.size() > 2 && probe.value->is_volatile ? make_.let(probe.value, tests) : tests(probe.value);
  }
  if (name != "if") return nullptr;
  const Expr* test = truth(call.args[0], solutions);
  const Expr* if_true = value(call.args[1], solutions).value;
  const Expr* if_false = value(call.args[2], solutions).value;
  return make_.let(test, [&](const Expr* once) {
    return make_.form(ExprKind::Case, {once, if_true, make_.negation(once), if_false, algebra_.unbound()});
  });
}

const Expr* Binder::function(const Expression& call, ExprList args, Solutions& solutions) {
  const std::string& name = call.name;
  const Expr* empty_text = algebra_.term(string_term(""));
  if (name.starts_with("cdt:")) {
    if (!args.empty()) return make_.call('$' + name, std::move(args));
    return algebra_.term(Composite{.is_map = name == "cdt:Map"}.term());
  }
  if (name == "bound") return make_.is_not_null(args[0]);
  if (name == "sameterm") return make_.call("=", args);
  if (name == "coalesce") return args.empty() ? algebra_.unbound() : make_.form(ExprKind::Coalesce, args);
  if (name == "rand") return make_.call("random", {});
  if (name == "struuid" || name == "uuid") {
    const Expr* text = make_.call("$rdf:term", {make_.call("gen_random_uuid", {})});
    if (name == "struuid") return text;
    return make_.call("$rdf:iri",
                      {make_.call("$rdf:concat", {algebra_.term(string_term("urn:uuid:")), text}), empty_text});
  }
  if (name == "isuri") return make_.call("$rdf:isiri", args);
  if (name == "iri" || name == "uri") return make_.call("$rdf:iri", {args[0], algebra_.term(iri_term(syntax_.base))});
  if (name == "now") {
    if (!now_) now_ = make_.constant(single_value(TypeId::TimestampTz, current_timestamp()));
    return now_;
  }
  if (name == "concat") {
    if (args.empty()) return empty_text;
    // Alone, a string still keeps its language, and any other term is an error.
    if (args.size() == 1)
      return make_.call("$rdf:substr", {args[0], algebra_.term(number_term(XsdNumber::integer(1)))});
    for (size_t width = 1; width < args.size(); width *= 2) {
      for (size_t i = 0; i + width < args.size(); i += 2 * width)
        args[i] = make_.call("$rdf:concat", {args[i], args[i + width]});
    }
    return args[0];
  }
  if (name == "bnode" && !args.empty()) {
    const std::string solution = fmt::format("{}#solution{}", kHidden, progress_.size());
    if (!solutions.variables.contains(solution)) algebra_.assign(solutions, solution, {make_.call("$rdf:bnode", {})});
    args.push_back(solutions.variables.at(solution).value);
  }
  if (name == "regex" || name == "replace") {
    args.resize(name == "regex" ? 3 : 4, empty_text);
    check_regex(*args[1], *args.back(), call.span);
  }
  return make_.call("$rdf:" + name, std::move(args));
}

}  // namespace weft::sparql
