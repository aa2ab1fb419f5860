#include <algorithm>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "frontend/sparql/binder.hpp"
#include "frontend/sparql/block.hpp"
#include "io/url.hpp"

namespace weft::sparql {
namespace {

using Kind = Pattern::Kind;
using Topic = graph::Lessons::Topic;

/// Such as `wikibase:label`: a name for something that an endpoint does itself, and no address.
bool is_built_in_service(const Node& name, const Federation& federation) {
  if (name.is_variable() || federation.find_service(Term(name.term).text())) return false;
  const std::optional<Url> url = Url::parse(Term(name.term).text());
  return !url || !url->fragment.empty();
}

bool has_service(const Pattern& group, FunctionRef<bool(const Node& name)> test) {
  bool found = false;
  for_each_pattern(group, [&](const Pattern& each) { found |= each.kind == Kind::Service && test(each.name); });
  return found;
}

void mark(std::vector<bool>& flags, TokenRange tokens) {
  for (size_t i = tokens.first; i < tokens.end; ++i) flags[i] = true;
}

}  // namespace

Solutions Binder::service(const Pattern& service, const Solutions& left) {
  if (!service.name.is_variable()) return service_at(std::string(Term(service.name.term).text()), service, left);
  std::vector<Solutions> branches;
  for (const std::string& name : service_names(service)) {
    Solutions& branch = branches.emplace_back(service_at(std::string(Term(name).text()), service, left));
    algebra_.constrain(branch, service.name.variable, {algebra_.term(name), true, true});
  }
  if (!branches.empty()) return algebra_.unite(std::move(branches));
  mark(is_sent_, service.parts[0].tokens);
  return algebra_.none(variables_in_scope(service));
}

/// The values that the patterns before it give the variable, or else those that VALUES lists anywhere.
std::vector<std::string> Binder::service_names(const Pattern& service) {
  const std::string& name = service.name.variable;
  std::set<std::string> names;
  const auto add = [&](std::string_view term) {
    if (!term.empty() && Term(term).is_iri()) names.emplace(term);
  };
  const auto source = std::find_if(progress_.rbegin(), progress_.rend(), [&](const Progress& each) {
    return each.solutions->variables.contains(name) && each.solutions->plan->props.outer.empty();
  });
  bool is_bound = source != progress_.rend();
  if (is_bound && !context_.federation.is_offline()) {
    // So that no endpoint is contacted which the query rules out.
    const Solutions before = with_decided_filters(*source->group, *source->solutions);
    if (survey_.has_questions()) return {};
    const ColumnId id = before.variables.at(name).value->column;
    const Batch rows = context_.evaluate({make_.distinct(before.plan, {id}), {{name, id}}}, make_);
    for (size_t row = 0; row < rows.size; ++row) add(rows.columns[0].column().text(rows.columns[0].row(row)));
    return {names.begin(), names.end()};
  }
  const auto add_listed = [&](const Pattern& values) {
    const auto found = std::ranges::find(values.variables, name);
    if (found == values.variables.end()) return;
    is_bound = true;
    for (const std::vector<std::string>& row : values.rows)
      add(row[static_cast<size_t>(found - values.variables.begin())]);
  };
  for_each_pattern(syntax_.select.where, add_listed);
  if (syntax_.select.values) add_listed(*syntax_.select.values);
  if (!is_bound) {
    throw error(ErrorKind::InvalidQuery, "nothing before this SERVICE binds ?{}", printable(name))
        .at(service.span)
        .hint("list the services with VALUES");
  }
  return {names.begin(), names.end()};
}

Solutions Binder::service_at(const std::string& name, const Pattern& service, const Solutions& left) {
  const Pattern& body = service.parts[0];
  const std::string clause = fmt::format("{} {} {}", hash_bytes(syntax_.text), service.span.offset, name);
  std::optional<std::string> failure = context_.lessons.recall(Topic::ServiceFails, clause);
  graph::Member* member = nullptr;
  try {
    member = &context_.federation.service(name);
  } catch (const Error& unknown) {
    if (!service.is_silent || unknown.kind() == ErrorKind::Forbidden) throw unknown.at(service.span);
    failure = unknown.message();
  }
  if (failure) {
    context_.warn("SERVICE SILENT goes on without " + *failure);
    mark(is_sent_, body.tokens);
    return algebra_.unit();
  }
  const bool fails_whole = service.is_silent && service.arguments.empty();
  const Scoped dataset(
      dataset_,
      {.members = {member}, .holders = {{member}}, .silent_service = fails_whole ? clause : dataset_.silent_service});
  const Scoped outer(outer_, {});
  if (!service.arguments.empty() || member->needs_arguments()) return call(*member, service);
  return sends_whole(*member, body) ? block(*member, body, left) : group(body);
}

bool Binder::is_private_service(const Node& name) const {
  // A member is not made to go where the query itself may not.
  if (!context_.federation.access().allows(Permission::Urls)) return true;
  if (name.is_variable() || context_.federation.find_service(Term(name.term).text())) return true;
  const std::optional<Url> url = Url::parse(Term(name.term).text());
  return url && !(url->user + url->password).empty();
}

/// Within a block, Weft itself goes to the members that only it knows, and wherever the endpoint will not. It also
/// works on lists and maps itself, unless the block leans on the endpoint's extensions.
bool Binder::sends_whole(const graph::Member& member, const Pattern& group) const {
  const bool refuses = context_.lessons.recall(Topic::RefusesPlans, member.name()).has_value();
  const auto tokens = std::span(syntax_.tokens).first(group.tokens.end).subspan(group.tokens.first);
  if (std::ranges::any_of(tokens, &Token::needs_composites) && std::ranges::none_of(tokens, &Token::is_extension))
    return false;
  return member.takes_blocks() && !has_service(group, [&](const Node& name) {
           return is_private_service(name) || (refuses && !is_built_in_service(name, context_.federation));
         });
}

graph::Block Binder::text_for(const graph::Member& member, TokenRange tokens, graph::Block::Shape shape) {
  mark(is_sent_, tokens);
  Prefixes prefixes(member.options().prefixes.begin(), member.options().prefixes.end());
  prefixes.merge(context_.federation.prefixes());
  return block_of(syntax_, tokens, shape, prefixes);
}

Solutions Binder::block(graph::Member& member, const Pattern& group, const Solutions& left) {
  graph::Block text = text_for(member, group.tokens, shape_of(group));
  if (&group == &syntax_.select.where && !syntax_.from.empty()) {
    text.text = fmt::format("GRAPH {} {{ {} }}", spelled(syntax_.from[0].term), text.text);
    text.shape = graph::Block::Shape::Group;
  }
  std::vector<std::string> names = variables_in_scope(group);
  Variables certain = certain_variables(group);
  const Variables resources = resource_variables(group);
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  const std::vector<std::string> own = names;
  const std::vector<std::string> bound_anywhere =
      text.is_sealed ? variables_in_scope(syntax_.select.where) : std::vector<std::string>();
  for (size_t i = 0; i < syntax_.tokens.size() && (text.is_sealed || member.options().needs_bindings); ++i) {
    const Token& token = syntax_.tokens[i];
    if (token.kind != Token::Kind::Variable) continue;
    const bool is_within = i >= group.tokens.first && i < group.tokens.end;
    if (is_within && member.options().needs_bindings && variable(token.text, left).is_certain) {
      add(token.text);
      certain.insert(token.text);
    }
    // An extension may bind variables that no pattern mentions, as a label service does ?itemLabel for ?item.
    if (text.is_sealed && std::ranges::count(bound_anywhere, token.text) == 0 && syntax_.tokens[i - 1].text != "as" &&
        std::ranges::any_of(own, [&](const std::string& stem) { return token.text.starts_with(stem); }))
      add(token.text);
  }
  text.is_sealed |= member.options().needs_bindings;
  graph::RdfTable::Content content{.block = std::move(text)};
  content.guessed_rows = member.options().needs_bindings ? graph::kRowsIfBindingsAreNeeded : guess_rows(group) / parts_;
  const Select* select = group.parts.empty() ? nullptr : group.parts[0].select.get();
  content.has_one_row =
      select && (select->range.count <= 1 || (select->has_aggregates && select->group_by.empty() && !select->values));
  for_each_pattern(
      group, [&](const Pattern& each) { content.has_loop |= std::ranges::any_of(each.triples, &Triple::has_loop); });
  content.has_alternative =
      has_service(group, [&](const Node& name) { return !is_built_in_service(name, context_.federation); });
  for (const std::string& name : names)
    content.variables.push_back({name, certain.contains(name), resources.contains(name)});
  return scan(member, std::move(content));
}

graph::Member* Binder::endpoint_for_extensions() const {
  const std::vector<graph::Member*>& members = dataset_.members;
  // A whole SELECT keeps its FROM. Of the other forms only the pattern is sent, within GRAPH.
  const bool has_other_graphs =
      syntax_.form != Syntax::Form::Select && (syntax_.from.size() > 1 || !syntax_.from_named.empty());
  if (members.size() != 1 || !members[0]->takes_blocks() || has_other_graphs ||
      has_service(syntax_.select.where, [&](const Node& name) { return is_private_service(name); }))
    return nullptr;
  std::vector<bool> is_elsewhere(syntax_.tokens.size());
  bool is_needed = false;
  for_each_pattern(syntax_.select.where, [&](const Pattern& each) {
    if (each.kind != Kind::Service) return;
    const TokenRange tokens = each.parts[0].tokens;
    is_needed |= is_built_in_service(each.name, context_.federation) && !is_elsewhere[tokens.first - 1];
    mark(is_elsewhere, tokens);
  });
  for (size_t i = 0; i < syntax_.tokens.size(); ++i) is_needed |= syntax_.tokens[i].is_extension && !is_elsewhere[i];
  return is_needed ? members[0] : nullptr;
}

Solutions Binder::whole_query(graph::Member& endpoint) {
  graph::RdfTable::Content content{
      .block =
          text_for(endpoint, {syntax_.first_after_prologue, syntax_.tokens.size() - 1}, graph::Block::Shape::Query)};
  content.guessed_rows = std::min(guess_rows(syntax_.select.where), static_cast<double>(syntax_.select.range.count));
  for (const Select::Item& item : syntax_.select.items) content.variables.push_back({item.variable, false});
  return scan(endpoint, std::move(content));
}

void Binder::check_prefixes() const {
  for (size_t i = 0; i < syntax_.tokens.size(); ++i) {
    const Token& token = syntax_.tokens[i];
    if (!token.is_undeclared || is_sent_[i]) continue;
    throw error(ErrorKind::Syntax, "the prefix {}: is not declared", abbreviate(token.prefix()))
        .at(token.span)
        .hint(fmt::format("start the query with PREFIX {}: <...>", abbreviate(token.prefix())));
  }
}

}  // namespace weft::sparql
