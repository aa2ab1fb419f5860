#include "sources/graph/table.hpp"

#include "base/text.hpp"
#include "sources/graph/member.hpp"

namespace weft::graph {

std::string Block::with_names(std::string_view text, FunctionRef<std::string(std::string_view)> name) {
  std::string out;
  for (size_t open = 0; (open = text.find(kOpen)) != std::string_view::npos;) {
    const size_t close = text.find(kClose, open);
    (out += text.substr(0, open)) += name(text.substr(open + 1, close - open - 1));
    text.remove_prefix(close + 1);
  }
  return out += text;
}

RdfTable::RdfTable(Source& member, Content content) : Table(member, member.name()), content_(std::move(content)) {
  for (const Variable& variable : content_.variables)
    add_column({.name = variable.name,
                .type = TypeId::Term,
                .not_null = variable.is_certain,
                .is_indexed = member.profile().counts_requests});
}

std::string RdfTable::identity() const {
  if (content_.call) return source().name() + ' ' + join(content_.variables, " ", std::mem_fn(&Variable::name));
  if (!content_.block) return source().name() + ' ' + content_.pattern.text();
  return source().name() + ' ' + content_.block->text +
         join(content_.block->prefixes, " ", [](const auto& prefix) { return prefix.second; });
}

/// Nobody counts these. As a rule, a subject has one value for a predicate, and several subjects share a value.
ColumnStatistics RdfTable::statistics(size_t column) const {
  constexpr double kSubjectsPerObject = 10;
  const double rows = row_count().value_or(guessed_rows());
  if (content_.call) {
    constexpr double kTriplesPerReply = 100;
    constexpr double kPredicates = 10;
    const size_t reply = content_.call->variables;
    if (column < reply) return {.distinct = rows / kTriplesPerReply};
    // A reply may be large, so two patterns that share nothing else must seem a product.
    if (column == reply) return {.distinct = 1};
    return {.distinct = column == reply + 2 ? kPredicates : rows};
  }
  // No filter may make it seem small enough to go first.
  if (static_cast<const Member&>(source()).options().needs_bindings) return {.distinct = 1};
  // Its subjects are a few of all that have the predicate, and a join with other such few leaves fewer still.
  if (content_.facts.with_predicate) return {.distinct = std::max(rows, *content_.facts.with_predicate)};
  const bool is_unique = content_.variables[column].is_resource || columns().size() == 1;
  ColumnStatistics known{.distinct = is_unique ? rows : rows / kSubjectsPerObject};
  if (content_.pattern.slots[QuadPattern::Object].variable == column)
    known.share_passing = content_.facts.share_passing;
  return known;
}

}  // namespace weft::graph
