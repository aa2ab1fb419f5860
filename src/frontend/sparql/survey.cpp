#include "frontend/sparql/survey.hpp"

#include <utility>

#include "base/hash.hpp"
#include "sources/sparql/endpoint.hpp"

namespace weft::sparql {
namespace {

using enum graph::QuadPattern::Position;

constexpr std::chrono::seconds kPatience(5);
constexpr size_t kMostAtOnce = 256;

/// Whether it asks for all the triples of one predicate.
bool is_whole_predicate(const graph::QuadPattern& pattern) {
  return pattern.slots[Subject].variable == 0U && pattern.slots[Object].variable == 1U &&
         !pattern.slots[Predicate].variable && !pattern.slots[Graph].is_set();
}

}  // namespace

const graph::PatternFacts* Survey::facts(graph::Member& member, const graph::Question& question, bool is_alone,
                                         const std::string& object) {
  constexpr double kSelective = 10'000;
  is_anchored_ |= question.pattern.guessed_count() <= kSelective;
  Entry& entry = visits_[&member].entries.try_emplace(question.pattern.text(), Entry{question}).first->second;
  entry.question.extents |= question.extents;
  entry.is_alone &= is_alone;
  if (!object.empty()) entry.objects.insert('?' + object);
  has_questions_ |= !entry.facts;
  return entry.facts ? &*entry.facts : nullptr;
}

void Survey::note_test(const Expr& test) {
  if (test.columns.size() == 1) tests_[std::string(context_.make.name_of(*test.columns.begin()))].push_back(&test);
}

graph::Member* Survey::blank_part(graph::Member& member) {
  if (!member.takes_blocks() || !context_.lessons.recall(graph::Lessons::Topic::HasBlankNodes, member.name()))
    return nullptr;
  graph::MemoryGraph*& part = visits_[&member].blank_part;
  if (!part) part = context_.make.arena().own(std::make_unique<graph::MemoryGraph>(member.name()))->get();
  return part;
}

void Survey::ask() {
  std::vector<graph::Member*> remote;
  for (auto& [member, visit] : visits_) {
    if (!member->is_remote()) continue;
    remote.push_back(member);
    if (context_.observed)
      visit.summary = graph::Summary::from_json(context_.observed->find_summary(hash_bytes(member->identity())));
  }
  const Errand errand{context_.cancel};
  in_parallel(remote.size(), kMostAtOnce, errand,
              [&](size_t i, const Errand& own) { ask(*remote[i], visits_.at(remote[i]), own); });
  // Last, since some of these were filled by the others.
  for (auto& [member, visit] : visits_) {
    if (!member->is_remote()) ask(*member, visit, errand);
    if (std::exchange(visit.has_news, false) && context_.observed)
      context_.observed->record_summary(hash_bytes(member->identity()), visit.summary.json());
  }
  has_questions_ = false;
}

void Survey::ask(graph::Member& member, Visit& visit, const Errand& errand) const {
  const bool may_contact =
      !member.is_remote() || (!context_.federation.is_offline() && !member.options().needs_bindings);
  std::vector<graph::QuadPattern> patterns;
  std::vector<Entry*> open;
  for (auto& [text, entry] : visit.entries) {
    if (entry.facts) continue;
    const graph::QuadPattern& pattern = patterns.emplace_back(entry.question.pattern);
    const bool is_worth_asking = may_contact && !(entry.is_alone && member.takes_blocks());
    const bool is_trusted = member.options().is_static && member.is_remote() && !pattern.slots[Graph].is_set();
    if (is_trusted && is_worth_asking && context_.observed && !visit.summary.is_whole &&
        !std::exchange(visit.has_news, true))
      succeeds(errand, [&] { visit.summary = member.summarize(errand).value_or(visit.summary); });
    if (is_trusted && visit.summary.is_whole) {
      entry.facts = visit.summary.prove(pattern);
      continue;
    }
    const std::optional<double> stored = visit.summary.estimate(pattern);
    entry.facts = {.count = stored ? stored : member.options().published.estimate(pattern)};
    if (is_worth_asking) open.push_back(&entry);
  }
  if (!open.empty()) probe(member, visit, open, errand);
  if (visit.blank_part && !patterns.empty())
    static_cast<graph::Endpoint&>(member).read_blank_quads(patterns, errand,
                                                           [&](const rdf::Quad& quad) { visit.blank_part->add(quad); });
}

/// A probe that fails leaves the facts unknown. If the member is down, its request will say so.
void Survey::probe(graph::Member& member, Visit& visit, std::span<Entry* const> entries, const Errand& errand) const {
  std::vector<graph::Question> questions;
  for (const Entry* entry : entries) {
    graph::Question& question = questions.emplace_back(entry->question);
    question.is_anchored = is_anchored_;
    for (const std::string& name : entry->objects) {
      if (const auto found = tests_.find(name); found != tests_.end()) question.tests = question.tests + found->second;
    }
  }
  std::vector<graph::PatternFacts> answers;
  const auto ask_all = [&] { answers = member.probe(questions, {errand.cancel, nullptr, kPatience}); };
  member.is_remote() ? void(succeeds(errand, ask_all)) : ask_all();
  for (size_t i = 0; i < answers.size(); ++i) {
    const graph::QuadPattern& pattern = questions[i].pattern;
    if (member.is_remote() && !visit.summary.is_whole && answers[i].count > 0 && is_whole_predicate(pattern)) {
      visit.summary.predicates[std::string(Term(pattern.slots[Predicate].term).text())].count =
          answers[i].count.value_or(0);
      visit.has_news = true;
    }
    entries[i]->facts = std::move(answers[i]);
  }
}

}  // namespace weft::sparql
