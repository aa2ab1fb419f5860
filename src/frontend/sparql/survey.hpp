#pragma once

#include <set>

#include "frontend/sparql/context.hpp"

namespace weft::sparql {

/// What the members hold for a query's patterns. It gathers the questions first, so as to ask each member once.
class Survey {
 public:
  explicit Survey(const Context& context) : context_(context) {}

  /// Null until `ask` has been called. An endpoint that `is_alone` is not asked: all goes to it anyway.
  /// `object` is the name of the pattern's object, if that is a variable.
  const graph::PatternFacts* facts(graph::Member& member, const graph::Question& question, bool is_alone,
                                   const std::string& object = "");
  /// A filter on one variable is counted with the patterns that have it as their object.
  void note_test(const Expr& test);
  bool has_questions() const { return has_questions_; }
  void ask();

  /// The triples with blank nodes of an endpoint whose labels change from reply to reply. Null for any other member.
  graph::Member* blank_part(graph::Member& member);

 private:
  struct Entry {
    graph::Question question;
    bool is_alone = true;
    std::set<std::string> objects;  // the names that the query has for it
    std::optional<graph::PatternFacts> facts;
  };

  struct Visit {
    std::map<std::string, Entry> entries;  // by the pattern's text
    graph::Summary summary;
    bool has_news = false;  // for the stats file
    graph::MemoryGraph* blank_part = nullptr;
  };

  void ask(graph::Member& member, Visit& visit, const Errand& errand) const;
  void probe(graph::Member& member, Visit& visit, std::span<Entry* const> entries, const Errand& errand) const;

  const Context& context_;
  std::map<graph::Member*, Visit> visits_;
  std::map<std::string, ExprList> tests_;  // by the name of their variable's column
  bool has_questions_ = false;
  bool is_anchored_ = false;
};

}  // namespace weft::sparql
