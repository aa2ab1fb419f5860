#pragma once

#include <bitset>

#include "catalog/threaded_source.hpp"
#include "sources/graph/keys.hpp"
#include "sources/graph/summary.hpp"
#include "sources/graph/table.hpp"
#include "sources/web/errand.hpp"

namespace weft::graph {

/// What a user can say about a member.
struct MemberOptions {
  std::string service;     // the IRI by which SERVICE names it
  bool is_static = false;  // its data does not change, so that a stored summary stays true
  bool needs_bindings = false;
  std::optional<size_t> most_rows;  // in one reply
  std::map<std::string, std::string> prefixes;
  Summary published;
};

/// A pattern to probe for, and the variables whose extents would be of use.
struct Question {
  QuadPattern pattern;
  std::bitset<4> extents;
  bool is_anchored = false;  // the query has a selective pattern, so a large extent is not worth its price
  ExprList tests;            // that the query has on the object, whose matches are worth counting
};

/// Takes a term for each variable. It is called by one thread at a time.
using RowSink = FunctionRef<void(std::span<const std::string_view>)>;

/// A source of RDF. Unless it translates more, it is asked for one pattern at a time.
class Member : public NearbySource {
 public:
  Member(std::string name, const SourceProfile& profile, MemberOptions options)
      : NearbySource(std::move(name), profile), options_(std::move(options)) {}

  const MemberOptions& options() const { return options_; }
  bool is_remote() const { return profile().counts_requests; }
  /// Whether it runs SPARQL as the query has it.
  virtual bool takes_blocks() const { return false; }
  /// Whether it has triples only for a SERVICE with PARAMS.
  virtual bool needs_arguments() const { return false; }
  /// Tells it from any other, in a later run too.
  virtual std::string identity() const { return name(); }
  /// Empty if it cannot list them.
  virtual std::optional<std::vector<std::string>> graph_names(const Errand& /*errand*/) { return std::nullopt; }

  /// Throws if it cannot tell.
  virtual std::vector<PatternFacts> probe(std::span<const Question> questions, const Errand& errand) = 0;
  /// Empty if that would take too long.
  virtual std::optional<Summary> summarize(const Errand& errand);
  /// Gives each solution once, and waits for the last. It need not heed the keys.
  virtual void read(const QuadPattern& pattern, const PatternFacts& facts, const Bindings* keys, const Errand& errand,
                    RowSink sink) = 0;

  std::vector<std::string> table_names(CancelToken& /*cancel*/) final { return {}; }
  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make) override;
  std::string describe(const Request& request, std::span<const KeyFilter> keys) const override;
  std::unique_ptr<RowSource> open(const Request& request, const ReadContext& context) override;

 protected:
  using Produce = std::function<void(const Errand&, const ThreadedSource::Deliver&)>;

  /// Runs a request for these scans on a thread of its own. Under SILENT, a failure starts the statement over.
  static std::unique_ptr<RowSource> start(const ReadContext& context, std::vector<const Scan*> scans, Produce produce);
  /// The labels of the blank nodes that stay the same from one reply to the next start so.
  const std::string& blank_scope() const { return blank_scope_; }

 private:
  TablePtr look_up(TablePath /*path*/, CancelToken& /*cancel*/) final { return nullptr; }

  MemberOptions options_;
  std::string blank_scope_ = rdf::new_blank_scope();
};

/// Gathers rows into batches, and delivers each when it is full.
class RowBatcher {
 public:
  RowBatcher(std::vector<Type> types, size_t batch_rows, const ThreadedSource::Deliver& deliver)
      : types_(std::move(types)), batch_rows_(batch_rows), deliver_(deliver) {}

  Column& column(size_t index) { return columns_[index]; }
  /// An empty term is NULL.
  void push(size_t index, std::string_view term) {
    term.empty() ? column(index).push_null() : column(index).push(column(index).store(term));
  }
  void end_row() {
    if (++size_ == std::min(next_size_, batch_rows_)) flush();
  }
  void flush();

 private:
  std::vector<Type> types_;
  size_t batch_rows_;
  const ThreadedSource::Deliver& deliver_;
  std::vector<Column> columns_ = empty_columns(types_);
  size_t size_ = 0;
  size_t next_size_ = 64;  // small at first, so that a LIMIT stops the requests early
};

}  // namespace weft::graph
