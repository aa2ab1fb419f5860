#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "frontend/sparql/binder.hpp"
#include "types/iri.hpp"

namespace weft::sparql {
namespace {

constexpr std::array<const char*, 3> kPositions = {"subject", "predicate", "object"};

}  // namespace

/// The first time through only gathers the questions for the members. A SERVICE whose names come from the data may
/// take one more.
Command Binder::bind() {
  choose_dataset();
  for (;; survey_.ask()) {
    pattern_counts_.clear();
    closures_ = 0;
    Command command = bind_form();
    check_prefixes();
    if (survey_.has_questions()) continue;
    command.held_bytes = held_bytes_;
    return command;
  }
}

void Binder::choose_dataset() {
  std::vector<graph::Member*>& members = dataset_.members = context_.federation.members();
  std::erase_if(members, std::mem_fn(&graph::Member::needs_arguments));
  if (syntax_.from.empty() && syntax_.from_named.empty()) {
    for (graph::Member* member : members) dataset_.holders.push_back({member});
    return;
  }
  std::set<std::string> known;
  for (graph::Member* member : members) {
    for (std::string& name : member->graph_names({context_.cancel}).value_or(std::vector<std::string>()))
      known.insert(std::move(name));
  }
  const bool has_remote = std::ranges::any_of(members, &graph::Member::is_remote);
  graph::MemoryGraph* files = nullptr;
  for (const std::vector<Node>* graphs : {&syntax_.from, &syntax_.from_named}) {
    for (const Node& name : *graphs) {
      if (!known.insert(name.term).second) continue;
      const std::string iri(Term(name.term).text());
      const std::optional<std::string> path = path_of_file_iri(iri);
      if (!path && !has_remote && !context_.federation.is_offline())
        throw error(ErrorKind::UnknownTable, "there is no graph <{}>", iri)
            .hint("--graph IRI=FILE names one, and a file: IRI loads one");
      if (path) context_.federation.access().require(Permission::Files);
      if (!path || (context_.federation.is_offline() && !std::filesystem::exists(*path))) continue;
      if (!files) files = make_.arena().own(std::make_unique<graph::MemoryGraph>("files"))->get();
      files->add_file(*path, iri);
    }
  }
  if (files) members.push_back(files);
  for (const Node& name : syntax_.from) {
    // The path of a file is nothing for a server to see.
    const bool is_file = path_of_file_iri(std::string(Term(name.term).text())).has_value();
    for (graph::Member* member : members) {
      if (!is_file || !member->is_remote()) dataset_.holders.push_back({member, name.term});
    }
  }
  dataset_.named.emplace();
  for (const Node& name : syntax_.from_named) dataset_.named->push_back(name.term);
}

Command Binder::bind_form() {
  const Select& top = syntax_.select;
  graph::Member* endpoint = endpoint_for_extensions();
  if (endpoint && syntax_.form == Syntax::Form::Select)
    return {.query = result_of(whole_query(*endpoint), top), .shape = ResultShape::Solutions};
  const Solutions solutions = select(top, endpoint ? block(*endpoint, top.where, algebra_.unit()) : group(top.where));
  switch (syntax_.form) {
    case Syntax::Form::Select: return {.query = result_of(solutions, top), .shape = ResultShape::Solutions};
    case Syntax::Form::Construct: return {.query = construct(solutions), .shape = ResultShape::Graph};
    case Syntax::Form::Describe: return {.query = describe(solutions), .shape = ResultShape::Graph};
    case Syntax::Form::Ask: break;
  }
  const ColumnId answer = make_.new_column("boolean", TypeId::Boolean);
  const Plan* marked =
      make_.add(Join{{{make_.unit(), make_.distinct(solutions.plan, {})}}, JoinType::Mark, {}, {}, answer});
  return {.query = Query{marked, {{"boolean", answer}}}, .shape = ResultShape::Boolean};
}

Query Binder::result_of(const Solutions& solutions, const Select& select) {
  Query query{solutions.plan};
  for (const Select::Item& item : select.items)
    query.columns.push_back({item.variable, algebra_.column_for(query.plan, variable(item.variable, solutions).value,
                                                                '?' + item.variable)});
  query.plan = make_.project(query.plan, query.outputs(), {});
  return query;
}

Query Binder::construct(Solutions solutions) {
  for (const Triple& triple : syntax_.construct) {
    for (const Node* node : {&triple.subject, &triple.object}) {
      if (is_hidden(node->variable) && !solutions.variables.contains(node->variable))
        algebra_.assign(solutions, node->variable, {make_.call("$rdf:bnode", {}), true, true});
    }
  }
  const Algebra::Shared shared = algebra_.share(solutions, "solutions");
  std::vector<Solutions> triples;
  for (const Triple& triple : syntax_.construct) {
    std::vector<std::string> names;
    for (const Node* node : {&triple.subject, &triple.path.link, &triple.object}) {
      if (solutions.variables.contains(node->variable) && std::ranges::count(names, node->variable) == 0)
        names.push_back(node->variable);
    }
    Solutions row = algebra_.copy(shared, names);
    Solutions& made = triples.emplace_back(Solutions{row.plan});
    for (size_t i = 0; const Node* node : {&triple.subject, &triple.path.link, &triple.object})
      algebra_.assign(made, kPositions[i++], value({.node = *node}, row));
    // A triple that RDF does not allow is left out.
    const auto part = [&](size_t i) { return made.variables.at(kPositions[i]).value; };
    made.plan = make_.filter(made.plan, {make_.negation(make_.call("$rdf:isliteral", {part(0)})),
                                         make_.call("$rdf:isiri", {part(1)}), make_.is_not_null(part(2))});
  }
  Query query = as_graph(std::move(triples));
  if (!syntax_.construct.empty()) query.plan = algebra_.within(shared, {query.plan}).plan;
  return query;
}

/// A resource is described by the triples whose subject it is.
Query Binder::describe(const Solutions& solutions) {
  const Node subject{kPositions[0]};
  const Path predicate{.link = {kPositions[1]}};
  const Node object{kPositions[2]};
  std::vector<Solutions> triples;
  std::set<std::string> names;
  for (const Node& node : syntax_.described) {
    if (node.is_variable()) {
      if (solutions.variables.contains(node.variable)) names.insert(node.variable);
      continue;
    }
    algebra_.assign(triples.emplace_back(match(std::array{Triple{node, predicate, object}})), subject.variable,
                    {algebra_.term(node.term), true, true});
  }
  for (const std::string& name : names) {
    Solutions resources = &name == &*names.begin() ? solutions : select(syntax_.select, group(syntax_.select.where));
    const Expr* resource = resources.variables.at(name).value;
    resources = {make_.filter(resources.plan, {make_.negation(make_.call("$rdf:isliteral", {resource}))}),
                 {{subject.variable, {resource, true, true}}}};
    triples.push_back(
        algebra_.join(algebra_.distinct(resources), match(std::array{Triple{subject, predicate, object}})));
  }
  return as_graph(std::move(triples));
}

Query Binder::as_graph(std::vector<Solutions> triples) {
  if (triples.empty()) triples.push_back(algebra_.none(std::vector<std::string>(kPositions.begin(), kPositions.end())));
  const Solutions all = algebra_.distinct(algebra_.unite(std::move(triples)));
  Query query{all.plan};
  for (const char* name : kPositions) query.columns.push_back({name, all.variables.at(name).value->column});
  return query;
}

}  // namespace weft::sparql
