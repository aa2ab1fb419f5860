#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sources/sparql/conditions.hpp"
#include "sources/sparql/endpoint.hpp"

namespace weft::graph {
namespace {

/// An extent costs the server a look at each match. For a query that passes few keys around, that is soon too much.
constexpr size_t kMostForExtentIfAnchored = 5000;

double number_in(const std::string& term) {
  if (term.empty() || !Term(term).is_number()) throw Error(ErrorKind::BadData, "its COUNT is no number");
  return Term(term).approximate();
}

/// Selects `?n`, `?least` and `?most`: the number and the range of the IRIs among the variable's values. A store that
/// sorts by the rules of a language, as QLever does, puts `_` before the digits. Its range proves no prefix.
std::string iri_range(const std::string& variable) {
  return fmt::format(R"((COUNT(*) AS ?n) (MIN(IF("0" < "_", STR({0}), "")) AS ?least) (MAX(STR({0})) AS ?most))",
                     variable);
}

/// From the values of those three, and the number of all values.
Extent extent_of(std::span<const std::string> range, double count) {
  Extent extent = Extent::nothing();
  const double iris = number_in(range[0]);
  extent.has_literals = iris < count;
  for (size_t i = 1; i <= 2 && iris > 0; ++i) extent.add_iri(range[i].empty() ? "" : Term(range[i]).text());
  return extent;
}

size_t most_for_extent(const Question& question) {
  return question.is_anchored ? kMostForExtentIfAnchored : Endpoint::kMostCounted - 1;
}

std::string counted(const QuadPattern& pattern, size_t most) {
  return fmt::format("{{ SELECT (1 AS ?one) WHERE {{ {} }} LIMIT {} }}", pattern.text(), most);
}

/// Empty if it cannot be sent.
std::string condition_text(const Expr& test, const std::string& variable) {
  const auto operand = [&](ColumnId /*only*/) { return std::optional(Operand{variable, true}); };
  return write_condition(test, operand).value_or(Condition()).text;
}

/// One query about many patterns. Each of its branches gives one row, whose `?i` is the branch's number.
class Probe {
 public:
  explicit Probe(std::span<const Question> questions) {
    for (const Question& question : questions) asked_.push_back(ask(question));
  }

  SelectQuery query() const { return SelectQuery::of({"i", "n", "least", "most"}, join(branches_, " UNION ")); }

  void take(std::span<const std::string> row) {
    rows_[static_cast<size_t>(std::max(0.0, number_in(row[0])))].assign(row.begin() + 1, row.end());
  }

  PatternFacts facts(size_t question) const {
    const Asked& asked = asked_[question];
    const std::optional<double> count = count_at(asked.count);
    if (!count) return {};
    PatternFacts facts{*count == 0, count};
    for (const auto& [variable, branch] : asked.extents) {
      if (const auto range = rows_.find(branch); range != rows_.end() && *count <= asked.most_for_extent)
        facts.extents[variable] = extent_of(range->second, *count);
    }
    if (asked.with_predicate) facts.with_predicate = count_at(*asked.with_predicate);
    // The first of more matches are no fair sample: an index gives them in the order of their values.
    if (*count < 1 || *count >= Endpoint::kMostCounted || asked.tests.empty()) return facts;
    std::map<std::string, std::optional<double>> shares;
    for (const auto& [text, branch] : asked.tests) {
      if (const std::optional<double> passing = count_at(branch))
        shares[text] = std::clamp(*passing, 0.5, *count) / *count;
    }
    facts.share_passing = [shares = std::move(shares), object = asked.object](const Expr& test) {
      const auto found = shares.find(condition_text(test, object));
      return found == shares.end() ? std::nullopt : found->second;
    };
    return facts;
  }

 private:
  /// The numbers of the branches for one question.
  struct Asked {
    size_t count;
    double most_for_extent;
    std::map<size_t, size_t> extents;  // by variable
    std::optional<size_t> with_predicate;
    std::string object;
    std::map<std::string, size_t> tests;  // by their text
  };

  static constexpr size_t kMostTests = 4;
  static constexpr std::string_view kCount = "(COUNT(*) AS ?n)";

  Asked ask(const Question& question) {
    const QuadPattern& pattern = question.pattern;
    const size_t most = most_for_extent(question);
    Asked asked{add(kCount, counted(pattern, Endpoint::kMostCounted)), static_cast<double>(most)};
    for (size_t variable = 0; variable < pattern.variable_count(); ++variable) {
      if (!question.extents[variable]) continue;
      const std::string name = numbered_variable(variable);
      asked.extents[variable] =
          add(iri_range(name),
              fmt::format("{{ SELECT (COUNT(*) AS ?all) WHERE {{ {} }} }} FILTER(?all <= {}) {} FILTER(isIRI({}))",
                          counted(pattern, most + 1), most, pattern.text(), name));
    }
    if (pattern.picks_by_value()) {
      QuadPattern wider = pattern;
      wider.slots[QuadPattern::Object] = {.variable = 1};
      asked.with_predicate = add(kCount, counted(wider, Endpoint::kMostCounted));
    }
    if (const std::optional<size_t> object = pattern.slots[QuadPattern::Object].variable)
      asked.object = numbered_variable(*object);
    for (const Expr* test : question.tests) {
      const std::string text = condition_text(*test, asked.object);
      if (text.empty() || asked.tests.contains(text) || asked.tests.size() == kMostTests) continue;
      asked.tests[text] = add(kCount, fmt::format("{{ SELECT {} WHERE {{ {} }} LIMIT {} }} FILTER({})", asked.object,
                                                  pattern.text(), Endpoint::kMostCounted, text));
    }
    return asked;
  }

  size_t add(std::string_view values, std::string_view where) {
    branches_.push_back(fmt::format("{{ SELECT ({} AS ?i) {} WHERE {{ {} }} }}", branches_.size(), values, where));
    return branches_.size() - 1;
  }

  std::optional<double> count_at(size_t branch) const {
    const auto row = rows_.find(branch);
    return row == rows_.end() ? std::nullopt : std::optional(number_in(row->second[0]));
  }

  std::vector<std::string> branches_;
  std::vector<Asked> asked_;
  std::map<size_t, std::vector<std::string>> rows_;  // by branch
};

}  // namespace

std::vector<PatternFacts> Endpoint::probe(std::span<const Question> questions, const Errand& errand) {
  Probe probe(questions);
  const auto take = [&](Solution solution) { probe.take(solution); };
  if (const HttpReply reply = ask(probe.query(), errand, {take}, true).reply; !reply.is_ok())
    throw client().refusal(reply);
  std::vector<PatternFacts> all;
  for (const Question& question : questions) {
    std::optional<double>& count = all.emplace_back(probe.facts(all.size())).count;
    if (count >= kMostCounted)
      count = std::max(*count, published_counts(errand).estimate(question.pattern).value_or(0));
  }
  return all;
}

/// They are in the federation's description, in the service description, or at the host's well-known address.
const Summary& Endpoint::published_counts(const Errand& errand) {
  if (const std::lock_guard lock(published_mutex_); published_) return *published_;
  Summary published = options().published;
  for (const std::string& url : {address().url, Url::parse(address().url).value().origin + "/.well-known/void"}) {
    if (!published.predicates.empty()) break;
    rdf::Description description;
    if (succeeds(errand, [&] { fetch_rdf(url, errand, [&](rdf::Quad quad) { description.add(std::move(quad)); }); }))
      published = Summary::of(description, description.subjects(kVoidPropertyPartition));
  }
  const std::lock_guard lock(published_mutex_);
  return published_ ? *published_ : published_.emplace(std::move(published));
}

std::optional<Summary> Endpoint::summarize(const Errand& errand) {
  enum Part : uint8_t { Triples, Subjects, Objects, Classes };
  const auto branch = [](Part part, std::string_view values, std::string_view where) {
    return fmt::format("{{ SELECT ({} AS ?i) ?p {} WHERE {{ {} }} GROUP BY ?p }}", static_cast<int>(part), values,
                       where);
  };
  const std::array branches = {branch(Triples, "(COUNT(*) AS ?n)", "?s ?p ?o"),
                               branch(Subjects, iri_range("?s"), "?s ?p ?o FILTER(isIRI(?s))"),
                               branch(Objects, iri_range("?o"), "?s ?p ?o FILTER(isIRI(?o))"),
                               branch(Classes, "(COUNT(*) AS ?n)", "?s a ?p FILTER(isIRI(?p))")};
  std::multimap<double, std::vector<std::string>> rows;
  const auto take = [&](Solution solution) {
    if (!solution[1].empty()) rows.emplace(number_in(solution[0]), std::vector(solution.begin() + 1, solution.end()));
  };
  select(SelectQuery::of({"i", "p", "n", "least", "most"}, join(branches, " UNION ")), errand, {take});
  Summary summary{.is_whole = true};
  for (const auto& [part, row] : rows) {
    const std::string iri(Term(row[0]).text());
    if (part == static_cast<double>(Classes)) {
      summary.classes[iri] = number_in(row[1]);
    } else if (Summary::Predicate& predicate = summary.predicates[iri]; part == static_cast<double>(Triples)) {
      predicate = {number_in(row[1]), Extent::nothing(), {false, true}};
    } else {
      (part == static_cast<double>(Subjects) ? predicate.subjects : predicate.objects) =
          extent_of(std::span(row).subspan(1), predicate.count);
    }
  }
  return summary;
}

void Endpoint::read_blank_quads(std::span<const QuadPattern> patterns, const Errand& errand, rdf::QuadSink sink) {
  std::vector<std::string> branches;
  for (const QuadPattern& pattern : patterns) {
    const std::string test = join(SelectQuery::of(pattern).variables, " || ",
                                  [](const std::string& name) { return "isBlank(?" + name + ')'; });
    if (!test.empty())
      branches.push_back(
          fmt::format("{{ {} FILTER({}) BIND({} AS ?i) }}", pattern.text(), test, &pattern - patterns.data()));
  }
  const auto take = [&](Solution solution) {
    const double number = number_in(solution[4]);
    if (number < 0 || number >= static_cast<double>(patterns.size()))
      throw client().failure(ErrorKind::BadData, "it gave a row that was not asked for");
    const auto term = [&](size_t position) {
      const Slot& slot = patterns[static_cast<size_t>(number)].slots[position];
      if (slot.variable && solution[*slot.variable].empty())
        throw client().failure(ErrorKind::BadData, "it left a variable of a triple pattern unbound");
      return slot.variable ? solution[*slot.variable] : slot.term;
    };
    sink({term(0), term(1), term(2), term(3)});
  };
  const auto on_blank = [&](bool is_split) {
    if (is_split)
      throw client().failure(ErrorKind::Source, "its blank nodes do not fit into one reply, so they cannot be matched");
  };
  if (!branches.empty())
    select(SelectQuery::of({"v0", "v1", "v2", "v3", "i"}, join(branches, " UNION ")), errand, {take, on_blank});
}

}  // namespace weft::graph
