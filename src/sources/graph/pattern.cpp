#include "sources/graph/pattern.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft::graph {
namespace {

size_t shared_length(std::string_view prefix, std::string_view iri) {
  return static_cast<size_t>(std::ranges::mismatch(prefix, iri, {}, {}, to_lower).in1 - prefix.begin());
}

}  // namespace

size_t QuadPattern::variable_count() const {
  size_t count = 0;
  for (const Slot& slot : slots) count = std::max(count, slot.variable ? *slot.variable + 1 : 0);
  return count;
}

bool QuadPattern::is_resource(size_t variable) const {
  return slots[Subject].variable == variable || slots[Predicate].variable == variable ||
         slots[Graph].variable == variable;
}

bool QuadPattern::can_match() const {
  const auto is_literal = [&](Position position) {
    return !slots[position].term.empty() && Term(slots[position].term).is_literal();
  };
  return !is_literal(Subject) && !is_literal(Predicate) && !is_literal(Graph);
}

bool QuadPattern::match(const std::array<std::string_view, 4>& quad, std::span<std::string_view> row) const {
  size_t seen = 0;
  for (size_t i = 0; i < slots.size(); ++i) {
    const std::optional<size_t>& variable = slots[i].variable;
    if (variable == seen) row[seen++] = quad[i];
    if (variable ? quad[i].empty() || row[*variable] != quad[i] : slots[i].term != quad[i]) return false;
  }
  return true;
}

std::string QuadPattern::text(FunctionRef<std::string(size_t)> name) const {
  const auto word = [&](Position position) {
    const Slot& slot = slots[position];
    return slot.variable ? name(*slot.variable) : spelled(slot.term);
  };
  const std::string triple = fmt::format("{} {} {} .", word(Subject), word(Predicate), word(Object));
  return slots[Graph].is_set() ? fmt::format("GRAPH {} {{ {} }}", word(Graph), triple) : triple;
}

std::string QuadPattern::text() const {
  return text([](size_t variable) { return numbered_variable(variable); });
}

bool QuadPattern::picks_by_value() const {
  return slots[Subject].variable && variable_count() == 1 && !slots[Object].variable && !slots[Predicate].variable &&
         slots[Predicate].term != iri_term(rdf::kType);
}

double QuadPattern::guessed_count() const {
  if (!slots[Subject].variable) return slots[Predicate].variable ? 30 : 3;
  if (slots[Object].variable) return slots[Predicate].variable ? 1e6 : 1e5;
  if (slots[Predicate].term == iri_term(rdf::kType)) return 2e4;
  const Term object(slots[Object].term);
  if (object.is_string()) return 10;
  return object.is_iri() ? 1000 : 10'000;
}

std::string numbered_variable(size_t number) { return fmt::format("?v{}", number); }

void Extent::add(Term term) {
  has_literals |= term.is_literal();
  if (term.is_iri()) add_iri(term.text());
}

void Extent::add_iri(std::string_view iri) {
  if (!std::exchange(has_iris, true)) {
    // Servers agree on the order of ASCII only.
    prefix.assign(iri.begin(), std::ranges::find_if(iri, [](char c) { return static_cast<unsigned char>(c) >= 0x80; }));
    std::ranges::transform(prefix, prefix.begin(), to_lower);
  }
  prefix.resize(shared_length(prefix, iri));
}

bool Extent::may_hold(Term term) const {
  if (term.is_literal()) return has_literals;
  return term.is_blank() || (has_iris && shared_length(prefix, term.text()) == prefix.size());
}

bool Extent::overlaps(const Extent& other) const {
  return (has_literals && other.has_literals) ||
         (has_iris && other.has_iris && (prefix.starts_with(other.prefix) || other.prefix.starts_with(prefix)));
}

}  // namespace weft::graph
