#include "sources/graph/summary.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "types/json.hpp"
#include "types/scalar_text.hpp"

namespace weft::graph {
namespace {

using enum QuadPattern::Position;

/// `[prefix or null, has literals]`
std::string json_of(const Extent& extent) {
  return fmt::format("[{},{}]", extent.has_iris ? json_string(extent.prefix) : "null", extent.has_literals);
}

std::vector<const JsonNode*> items_of(const JsonNode& array) {
  std::vector<const JsonNode*> items;
  for (const JsonNode& item : array) items.push_back(&item);
  return items;
}

Extent extent_of(const JsonNode& json) {
  const std::vector<const JsonNode*> items = items_of(json);
  if (items.size() != 2) return {};
  const bool has_iris = items[0]->kind != JsonNode::Kind::Null;
  return {has_iris, items[1]->text != "false", has_iris ? std::string(items[0]->text) : ""};
}

double count_of(const JsonNode& json) {
  double count = 0;
  return parse_float(json.text, count) == Fault::None && count >= 1 ? count : 1;
}

std::string iri_in(const Slot& slot) {
  return slot.variable || !Term(slot.term).is_iri() ? "" : std::string(Term(slot.term).text());
}

/// The class whose instances the pattern asks for, or nothing.
std::string class_in(const QuadPattern& pattern) {
  return iri_in(pattern.slots[Predicate]) == rdf::kType ? iri_in(pattern.slots[Object]) : "";
}

}  // namespace

Summary Summary::of(const rdf::Description& description, const std::vector<std::string>& datasets) {
  const auto in_void = [](std::string_view name) { return fmt::format("http://rdfs.org/ns/void#{}", name); };
  Summary summary;
  for (const std::string& dataset : datasets) {
    for (const std::string& part : description.objects(dataset, kVoidPropertyPartition)) {
      if (const std::optional<double> count = description.number(part, kVoidTriples)) {
        double& known = summary.predicates[description.text(part, in_void("property"))].count;
        known = std::max(known, *count);
      }
    }
    for (const std::string& part : description.objects(dataset, in_void("classPartition"))) {
      if (const std::optional<double> count = description.number(part, in_void("entities")))
        summary.classes[description.text(part, in_void("class"))] = *count;
    }
  }
  return summary;
}

Summary Summary::from_json(std::string_view json) {
  Summary summary;
  const JsonNode* root = json.empty() ? nullptr : JsonParser::local().parse(json);
  if (!root) return summary;
  for (const JsonNode& section : *root) {
    if (section.key == "whole") summary.is_whole = section.text == "true";
    for (const JsonNode& entry : section) {
      if (section.key == "classes") summary.classes[std::string(entry.key)] = count_of(entry);
      if (section.key != "predicates") continue;
      const std::vector<const JsonNode*> items = items_of(entry);
      if (items.size() < 3) return {};
      summary.predicates[std::string(entry.key)] = {count_of(*items[0]), extent_of(*items[1]), extent_of(*items[2])};
    }
  }
  return summary;
}

std::string Summary::json() const {
  return fmt::format(R"({{"whole":{},"predicates":{{{}}},"classes":{{{}}}}})", is_whole,
                     join(predicates, ",",
                          [](const auto& entry) {
                            const auto& [count, subjects, objects] = entry.second;
                            return fmt::format("{}:[{:.0f},{},{}]", json_string(entry.first), count, json_of(subjects),
                                               json_of(objects));
                          }),
                     join(classes, ",", [](const auto& entry) {
                       return fmt::format("{}:{:.0f}", json_string(entry.first), entry.second);
                     }));
}

void Summary::add(Term subject, Term predicate, Term object) {
  auto& part = predicates.try_emplace(std::string(predicate.text()), Predicate{0, Extent::nothing(), Extent::nothing()})
                   .first->second;
  ++part.count;
  part.subjects.add(subject);
  part.objects.add(object);
  if (predicate.text() == rdf::kType && object.is_iri()) ++classes[std::string(object.text())];
}

std::optional<double> Summary::estimate(const QuadPattern& pattern) const {
  constexpr double kObjects = 50;
  const auto part = predicates.find(iri_in(pattern.slots[QuadPattern::Predicate]));
  if (pattern.slots[Graph].is_set() || !pattern.slots[Subject].variable) return std::nullopt;
  if (const auto instances = classes.find(class_in(pattern)); instances != classes.end()) return instances->second;
  if (part == predicates.end()) return std::nullopt;
  if (pattern.slots[Object].variable) return part->second.count;
  return std::min(pattern.guessed_count(), part->second.count / kObjects);
}

PatternFacts Summary::prove(const QuadPattern& pattern) const {
  if (pattern.slots[QuadPattern::Predicate].variable) return {.is_empty = predicates.empty()};
  const auto part = predicates.find(iri_in(pattern.slots[QuadPattern::Predicate]));
  if (part == predicates.end() || (!class_in(pattern).empty() && !classes.contains(class_in(pattern))))
    return {.is_empty = true};
  PatternFacts facts{.count = estimate(pattern)};
  if (pattern.picks_by_value()) facts.with_predicate = part->second.count;
  for (const auto& [slot, extent] : {std::pair(&pattern.slots[Object], &part->second.objects),
                                     std::pair(&pattern.slots[Subject], &part->second.subjects)}) {
    if (slot->variable) {
      facts.extents[*slot->variable] = *extent;
    } else {
      facts.is_empty |= !extent->may_hold(Term(slot->term));
    }
  }
  return facts;
}

}  // namespace weft::graph
