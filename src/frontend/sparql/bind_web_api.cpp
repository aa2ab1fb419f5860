// SERVICE with PARAMS. The solutions before it are computed once. Their distinct arguments are joined with a table of
// the triples of all replies, and that join's keys are the requests. The clause's pattern then reads those triples as
// a subquery that is correlated with one reply, and the optimizer makes it run for all replies together.
#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "frontend/sparql/binder.hpp"
#include "sources/web_api/web_api.hpp"

namespace weft::sparql {
namespace {

using Call = graph::RdfTable::Call;

/// The columns of the replies after those of the arguments, as hidden variables.
enum ReplyColumn : uint8_t { Reply, Subject, Predicate, Object };
const std::array<std::string, 4> kColumns = {"_:reply", "_:subject", "_:predicate", "_:object"};

void check_arguments(const graph::WebApi& api, const Pattern& service) {
  std::vector<std::string> known;
  for (const graph::WebApi::Parameter& parameter : api.parameters()) known.push_back(parameter.name);
  for (const Pattern::Argument& argument : service.arguments) {
    if (std::ranges::count(known, argument.parameter) > 0) continue;
    throw error(ErrorKind::InvalidQuery, "the service <{}> has no parameter \"{}\"", printable(api.name()),
                abbreviate(argument.parameter))
        .at(argument.span)
        .hint(suggest(argument.parameter, known));
  }
  for (const graph::WebApi::Parameter& parameter : api.parameters()) {
    if (!parameter.is_required || std::ranges::count(service.arguments, parameter.name, &Pattern::Argument::parameter))
      continue;
    throw error(ErrorKind::InvalidQuery, "the service <{}> needs a value for its parameter \"{}\"",
                printable(api.name()), printable(parameter.name))
        .at(service.span)
        .hint(
            fmt::format("bind a variable before it, and write PARAMS(?variable AS \"{}\")", printable(parameter.name)));
  }
}

}  // namespace

Solutions Binder::join_with_call(Solutions left, const Pattern& service) {
  for (const Pattern::Argument& argument : service.arguments) {
    const auto found = left.variables.find(argument.variable);
    if (found == left.variables.end()) {
      throw error(ErrorKind::InvalidQuery, "nothing before this SERVICE in its group binds ?{}",
                  printable(argument.variable))
          .at(argument.span);
    }
    if (!std::exchange(found->second.is_certain, true))
      left.plan = make_.filter(left.plan, {make_.is_not_null(found->second.value)});
  }
  left = with_decided_filters(*progress_.back().group, std::move(left));
  const Algebra::Shared shared = algebra_.share(left, "arguments");
  const Scoped caller(caller_, &shared);
  return algebra_.within(shared, algebra_.join(algebra_.in_place(shared), this->service(service, left)));
}

Solutions Binder::arguments_from(const Bindings& outside, const Pattern& group) {
  Solutions start = algebra_.unit();
  Variables bound;
  for (const Pattern& part : group.parts) {
    for (const Pattern::Argument& argument : part.arguments) {
      const auto given = outside.find(argument.variable);
      if (given != outside.end() && bound.insert(argument.variable).second)
        algebra_.assign(start, argument.variable, given->second);
    }
    for (std::string& name : variables_in_scope(part)) bound.insert(std::move(name));
  }
  return start;
}

/// The solutions have the arguments' variables too.
Solutions Binder::call(graph::Member& member, const Pattern& service) {
  auto* api = dynamic_cast<graph::WebApi*>(&member);
  if (!api) {
    throw error(ErrorKind::InvalidQuery, "PARAMS is for a Web API, and the service <{}> is none",
                printable(member.name()))
        .at(service.span);
  }
  check_arguments(*api, service);
  std::vector<std::string> names;
  Call call{.is_silent = service.is_silent};
  for (const Pattern::Argument& argument : service.arguments) {
    const auto number = static_cast<size_t>(std::ranges::find(names, argument.variable) - names.begin());
    if (number == names.size()) names.push_back(argument.variable);
    call.arguments.emplace(argument.parameter, number);
  }
  call.variables = names.size();
  graph::RdfTable::Content content{.call = std::move(call), .guessed_rows = graph::kRowsIfBindingsAreNeeded};
  for (const std::string& name : names) content.variables.push_back({name});
  for (const std::string& name : kColumns) content.variables.push_back({name, false});
  const Solutions arguments = arguments_of(member, service, names);
  Solutions replies = scan(member, std::move(content));
  ExprList keys;
  for (const auto& [name, argument] : arguments.variables)
    keys.push_back(make_.call("=", {make_.call("$input", {argument.value}), replies.variables.at(name).value}));
  replies.plan = make_.join(JoinType::Inner, arguments.plan, replies.plan, std::move(keys));
  return match_each(algebra_.share(replies, "replies"), service, names);
}

Solutions Binder::match_each(const Algebra::Shared& replies, const Pattern& service,
                             const std::vector<std::string>& names) {
  // One row of each reply has no triple. If the request has failed, it has no reply either.
  const auto heads = [&](bool have_failed) {
    std::vector<std::string> wanted = names;
    wanted.insert(wanted.end(), {kColumns[Reply], kColumns[Subject]});
    Solutions rows = algebra_.copy(replies, wanted);
    const Expr* reply = rows.variables.extract(kColumns[Reply]).mapped().value;
    const Expr* subject = rows.variables.extract(kColumns[Subject]).mapped().value;
    const Expr* has_failed = make_.is_null(reply);
    rows.plan =
        make_.filter(rows.plan, {make_.is_null(subject), have_failed ? has_failed : make_.negation(has_failed)});
    return std::pair(rows, reply);
  };
  const auto [answered, reply] = heads(false);
  const Scoped dataset(dataset_, {.members = dataset_.members,
                                  .graph_variable = hidden_variable().variable,
                                  .graph = reply,
                                  .silent_service = dataset_.silent_service,
                                  .replies = &replies});
  const Scoped progress(progress_, {});
  std::vector<Solutions> branches = {algebra_.join(answered, group(service.parts[0]))};
  if (service.is_silent) branches.push_back(heads(true).first);
  return algebra_.within(replies, algebra_.unite(std::move(branches)));
}

/// Under `SERVICE ?v`, only of the solutions that name this member.
Solutions Binder::arguments_of(const graph::Member& member, const Pattern& service, std::vector<std::string> names) {
  const std::string& chooser = service.name.variable;
  if (!caller_->solutions.variables.contains(chooser) || std::ranges::count(names, chooser) > 0)
    return algebra_.distinct(algebra_.copy(*caller_, names));
  names.push_back(chooser);
  Solutions rows = algebra_.copy(*caller_, names);
  algebra_.constrain(rows, chooser, {algebra_.term(iri_term(member.options().service)), true, true});
  rows.variables.erase(chooser);
  return algebra_.distinct(rows);
}

Solutions Binder::match_in_replies(std::span<const Triple> triples) {
  std::vector<Solutions> parts;
  for (const Triple& triple : triples) {
    const Solutions rows = algebra_.copy(*dataset_.replies, kColumns);
    Solutions& matches = parts.emplace_back(
        Solutions{rows.plan, {{dataset_.graph_variable, {rows.variables.at(kColumns[Reply]).value, true}}}});
    for (size_t i = Subject; const Node* node : {&triple.subject, &triple.path.link, &triple.object}) {
      const Expr* value = rows.variables.at(kColumns[i++]).value;
      if (node->is_variable()) {
        algebra_.constrain(matches, node->variable, {value, true, node != &triple.object});
      } else {
        matches.plan = make_.filter(matches.plan, {make_.call("=", {value, algebra_.term(node->term)})});
      }
    }
    // A constant predicate already rules out the row that has no triple.
    const Expr* predicate = rows.variables.at(kColumns[Predicate]).value;
    if (triple.path.link.is_variable()) matches.plan = make_.filter(matches.plan, {make_.is_not_null(predicate)});
  }
  return algebra_.join_all(std::move(parts));
}

}  // namespace weft::sparql
