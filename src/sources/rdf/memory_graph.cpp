#include "sources/rdf/memory_graph.hpp"

#include <algorithm>
#include <utility>

namespace weft::graph {

void MemoryGraph::add_file(std::string path, std::string graph) {
  if (!graph.empty()) graphs_.push_back(iri_term(graph));
  unread_.push_back({std::move(path), std::move(graph)});
}

Row MemoryGraph::number(std::string_view term) {
  const auto [entry, is_new] = numbers_.try_emplace(std::string(term), static_cast<Row>(terms_.size()));
  if (is_new) terms_.push(terms_.store(term));
  return entry->second;
}

void MemoryGraph::add(const rdf::Quad& quad) {
  quads_.push_back({number(quad.predicate), number(quad.subject), number(quad.object), number(quad.graph)});
  if (!quad.graph.empty() && (graphs_.empty() || graphs_.back() != quad.graph)) graphs_.push_back(quad.graph);
  is_sorted_ = false;
}

void MemoryGraph::load(const Errand& errand) {
  const std::lock_guard lock(mutex_);
  const MemoryBudget::Common common;
  for (; !unread_.empty(); unread_.erase(unread_.begin())) {
    const File& file = unread_.front();
    const auto take = [&](rdf::Quad quad) {
      errand.cancel.check();
      if (quad.graph.empty() && !file.graph.empty()) quad.graph = iri_term(file.graph);
      add(quad);
    };
    const size_t before = quads_.size();
    try {
      rdf::read_file(file.path, take);
    } catch (...) {
      quads_.resize(before);
      throw;
    }
    is_sorted_ = false;
  }
  if (std::exchange(is_sorted_, true)) return;
  std::sort(quads_.begin(), quads_.end());
  quads_.resize(static_cast<size_t>(std::unique(quads_.begin(), quads_.end()) - quads_.begin()));
  std::ranges::sort(graphs_);
  graphs_.erase(std::ranges::unique(graphs_).begin(), graphs_.end());
}

std::optional<std::vector<std::string>> MemoryGraph::graph_names(const Errand& errand) {
  load(errand);
  return graphs_;
}

std::vector<PatternFacts> MemoryGraph::probe(std::span<const Question> questions, const Errand& errand) {
  std::vector<PatternFacts> all;
  for (const Question& question : questions) {
    PatternFacts& facts = all.emplace_back();
    facts.extents.fill(Extent::nothing());
    double count = 0;
    read(question.pattern, {}, nullptr, errand, [&](std::span<const std::string_view> row) {
      ++count;
      for (size_t i = 0; i < row.size(); ++i) facts.extents[i].add(Term(row[i]));
    });
    facts.count = count;
    facts.is_empty = count == 0;
  }
  return all;
}

void MemoryGraph::read(const QuadPattern& pattern, const PatternFacts& /*facts*/, const Bindings* /*keys*/,
                       const Errand& errand, RowSink sink) {
  load(errand);
  std::span<const Quad> quads(quads_.data(), quads_.size());
  for (const auto& [slot, part] : {std::pair(&pattern.slots[QuadPattern::Predicate], &Quad::predicate),
                                   std::pair(&pattern.slots[QuadPattern::Subject], &Quad::subject)}) {
    if (slot->variable) break;
    const auto found = numbers_.find(slot->term);
    if (found == numbers_.end()) return;
    quads = std::ranges::equal_range(quads, found->second, {}, part);
  }
  std::vector<std::string_view> row(pattern.variable_count());
  for (const Quad& quad : quads) {
    if (pattern.match(
            {terms_.text(quad.subject), terms_.text(quad.predicate), terms_.text(quad.object), terms_.text(quad.graph)},
            row))
      sink(row);
  }
}

}  // namespace weft::graph
