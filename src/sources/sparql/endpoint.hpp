#pragma once

#include "sources/graph/web_member.hpp"
#include "sources/sparql/translate.hpp"

namespace weft::graph {

/// A member that speaks the SPARQL protocol. Each `endpoint*.cpp` holds one group of its methods.
class Endpoint final : public WebMember {
 public:
  /// A probe stops counting here.
  static constexpr size_t kMostCounted = 100'000;

  Endpoint(std::string name, WebAddress address, MemberOptions options);

  bool takes_blocks() const override { return true; }

  // endpoint.cpp: the plan's requests, and bind joins.
  void read(const QuadPattern& pattern, const PatternFacts& facts, const Bindings* keys, const Errand& errand,
            RowSink sink) override;
  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) override;
  std::string describe(const Request& request, std::span<const KeyFilter> keys) const override;
  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override;

  // endpoint_probe.cpp: questions about the data.
  std::vector<PatternFacts> probe(std::span<const Question> questions, const Errand& errand) override;
  std::optional<Summary> summarize(const Errand& errand) override;
  /// The matching quads that have a blank node, from one reply, so that their labels agree.
  void read_blank_quads(std::span<const QuadPattern> patterns, const Errand& errand, rdf::QuadSink sink);

 private:
  /// A term for each of a query's variables, and an empty one where it is unbound.
  using Solution = std::span<const std::string>;
  using OnSolution = FunctionRef<void(Solution)>;

  /// Where the rows of a query go. Several threads may call it at once.
  struct Receiver {
    OnSolution on_solution;
    /// Told of each blank node whose label holds only within its reply, and whether the query takes several.
    std::function<void(bool is_split)> on_blank;
    bool is_split = false;
    /// Told before the server's refusal of the query is thrown.
    std::function<void(const HttpReply&)> on_refusal;
  };

  struct Outcome {
    HttpReply reply;
    size_t rows = 0;
  };

  /// Keys in the form in which they are sent.
  struct Narrowing {
    Bindings keys;
    std::vector<std::string> names;
    bool as_values = true;
  };

  // endpoint.cpp
  void produce(const EndpointRequest& request, const Errand& errand, const ThreadedSource::Deliver& deliver);
  std::optional<Narrowing> narrowing_for(Bindings keys, std::span<const std::string> names) const;
  void run(SelectQuery query, std::vector<Narrowing> narrowings, std::optional<double> matches, const Errand& errand,
           const Receiver& receiver);
  size_t batch_size(const Narrowing& narrowing) const;
  void run_batches(const SelectQuery& query, const Narrowing& narrowing, std::span<const std::vector<std::string>> rows,
                   const Errand& errand, Receiver receiver);
  void run_batch(const SelectQuery& query, const Narrowing& narrowing, std::span<const std::vector<std::string>> rows,
                 const Errand& errand, const Receiver& receiver);

  // endpoint_protocol.cpp: one whole answer, whatever the server's caps.
  class ReplyReader;
  /// One request. A reply whose header says that it was cut is not read, unless `is_page`.
  Outcome ask(const SelectQuery& query, const Errand& errand, const Receiver& receiver, bool is_page);
  /// If the server refuses the query, that is the reply, and there were no rows.
  HttpReply try_select(const SelectQuery& query, const Errand& errand, const Receiver& receiver);
  void select(const SelectQuery& query, const Errand& errand, const Receiver& receiver);
  [[noreturn]] void refuse(const HttpReply& reply, const Receiver& receiver) const;
  void select_in_pages(const SelectQuery& query, size_t total, const Errand& errand, Receiver receiver);
  size_t count(const SelectQuery& counting, const Errand& errand);

  // endpoint_probe.cpp
  const Summary& published_counts(const Errand& errand);

  std::atomic<size_t> most_rows_;  // in one reply, as far as is known
  std::atomic<size_t> most_keys_;  // in one request
  std::atomic<bool> sorts_in_subquery_ = false;
  std::atomic<bool> prefers_json_ = false;
  std::mutex published_mutex_;
  std::optional<Summary> published_;
};

}  // namespace weft::graph
