#include <algorithm>

#include "base/error.hpp"
#include "frontend/sparql/binder.hpp"
#include "frontend/sparql/placement.hpp"

namespace weft::sparql {
namespace {

/// Also lists the variables, by their numbers.
graph::QuadPattern quad_pattern(const Triple& triple, const std::string& graph_variable,
                                std::vector<std::string>& variables) {
  const Node graph{graph_variable};
  graph::QuadPattern pattern;
  for (size_t i = 0; const Node* node : {&triple.subject, &triple.path.link, &triple.object, &graph}) {
    graph::Slot& slot = pattern.slots[i++] = {node->term};
    if (!node->is_variable()) continue;
    slot.variable = std::ranges::find(variables, node->variable) - variables.begin();
    if (slot.variable == variables.size()) variables.push_back(node->variable);
  }
  return pattern;
}

}  // namespace

/// The triples have no paths.
Solutions Binder::match(std::span<const Triple> triples) {
  constexpr size_t kMostTriples = 1000;
  if (triples.size() > kMostTriples)
    throw error(ErrorKind::LimitExceeded, "a basic graph pattern has more than {} triples", kMostTriples);
  Solutions solutions = dataset_.replies ? match_in_replies(triples) : match_at_holders(triples);
  if (const auto graph = dataset_.graph ? solutions.variables.extract(dataset_.graph_variable) : Bindings::node_type())
    solutions.plan = make_.filter(solutions.plan, {make_.call("=", {graph.mapped().value, dataset_.graph})});
  return solutions;
}

Solutions Binder::match_at_holders(std::span<const Triple> triples) {
  if (dataset_.members.empty())
    context_.warn("the query has no RDF to match; give it some with --data, --attach or --federation");
  std::vector<Holder> holders = dataset_.holders;
  for (const Holder& holder : dataset_.holders) {
    if (graph::Member* blanks = survey_.blank_part(*holder.member)) holders.push_back({blanks, holder.graph});
  }

  std::vector<Spread> spreads(triples.size());
  std::vector<graph::QuadPattern> patterns;
  std::map<std::string, size_t> uses;
  for (const Triple& triple : triples) {
    std::vector<std::string>& variables = spreads[patterns.size()].variables;
    patterns.push_back(quad_pattern(triple, dataset_.graph_variable, variables));
    for (const std::string& name : variables) ++uses[name];
  }
  const auto at_holder = [&](size_t i, size_t holder) {
    graph::QuadPattern pattern = patterns[i];
    pattern.slots[graph::QuadPattern::Graph].term = holders[holder].graph;
    return pattern;
  };
  for (size_t i = 0; i < triples.size(); ++i) {
    // That of the subject tells whether two members may have the same triple.
    std::bitset<4> extents(triples[i].subject.is_variable() ? 1 : 0);
    for (size_t variable = 0; variable < spreads[i].variables.size(); ++variable) {
      if (uses[spreads[i].variables[variable]] > 1) extents.set(variable);
    }
    for (size_t holder = 0; holder < holders.size() && patterns[i].can_match(); ++holder) {
      const graph::PatternFacts* facts = survey_.facts(*holders[holder].member, {at_holder(i, holder), extents},
                                                       dataset_.members.size() == 1, triples[i].object.variable);
      if (facts && !facts->is_empty) spreads[i].shares[holder] = {holders[holder].member, facts};
    }
  }

  const auto scan_at = [&](size_t i, size_t holder) {
    graph::Member& member = *holders[holder].member;
    graph::RdfTable::Content content{.pattern = at_holder(i, holder), .facts = *spreads[i].shares.at(holder).facts};
    for (const std::string& name : spreads[i].variables)
      content.variables.push_back({name, true, patterns[i].is_resource(content.variables.size())});
    content.guessed_rows = member.options().needs_bindings
                               ? graph::kRowsIfBindingsAreNeeded / static_cast<double>(2 * holders.size())
                               : patterns[i].guessed_count();
    content.has_loop = triples[i].has_loop();
    content.skips_blanks = survey_.blank_part(member) != nullptr;
    content.patterns_at_member = count_pattern_at(member);
    return scan(member, std::move(content));
  };
  const std::vector<Placement> placements = place(spreads);
  std::vector<Solutions> parts;
  if (std::ranges::any_of(placements, [](const Placement& placement) { return placement.holders.empty(); })) {
    std::vector<std::string> names;
    for (const auto& [name, count] : uses) names.push_back(name);
    parts.push_back(algebra_.none(names));
  }
  for (const Placement& placement : parts.empty() ? std::span(placements) : std::span<const Placement>()) {
    std::vector<Solutions> branches;
    for (const size_t holder : placement.holders) {
      std::vector<Solutions> scans;
      for (const size_t i : placement.patterns) scans.push_back(scan_at(i, holder));
      branches.push_back(algebra_.join_all(std::move(scans)));
    }
    const Solutions all = algebra_.unite(std::move(branches));
    parts.push_back(placement.may_repeat ? algebra_.distinct(all) : all);
  }
  return algebra_.join_all(std::move(parts));
}

std::shared_ptr<const size_t> Binder::count_pattern_at(const graph::Member& member) {
  std::shared_ptr<size_t>& count = pattern_counts_[&member];
  if (!count) count = std::make_shared<size_t>(0);
  ++*count;
  return count;
}

Solutions Binder::scan(graph::Member& member, graph::RdfTable::Content content) {
  if (member.is_remote())
    held_bytes_ = std::max(held_bytes_, dataset_.silent_service.empty() ? kHeldForGuesses : kHeldForLateNews);
  content.lessons = &context_.lessons;
  content.silent_service = dataset_.silent_service;
  Solutions solutions{};
  Scan scan;
  for (const graph::RdfTable::Variable& variable : content.variables) {
    const Binding& binding = solutions.variables[variable.name] =
        algebra_.new_variable(variable.name, variable.is_certain, variable.is_resource);
    scan.columns.push_back({binding.value->column, scan.columns.size(), variable.is_certain});
  }
  if (content.has_one_row) scan.keys.emplace_back();
  scan.table = make_.arena().own(graph::RdfTable(member, std::move(content)));
  solutions.plan = make_.add(std::move(scan));
  return solutions;
}

}  // namespace weft::sparql
