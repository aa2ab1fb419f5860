#include "exec/join_probe.hpp"

#include "logical/evaluate.hpp"
#include "vector/selection.hpp"

// Probing. Candidate pairs are gathered a batch at a time, and then tested column by column.
namespace weft {
namespace {

/// The built rows that each row of a probing batch may match, as a chain from one to the next.
class Candidates {
 public:
  /// By their keys in `index`, or by the table's search if that is null.
  Candidates(const JoinTable& table, const JoinIndex* index, Batch& probe, std::span<const ColumnPtr> keys)
      : index_(index),
        search_(index ? nullptr : table.search_index()->search(probe, keys)),
        keys_(keys),
        size_(probe.size) {}

  /// The rows that have any, each with its first.
  Pairs first() {
    if (index_) return index_->start_chains(keys_, size_);
    Pairs chains = Pairs::with_room(size_);
    size_t count = 0;
    for (Row row = 0; row < size_; ++row) {
      chains.set(count, row, search_->next(row));
      count += chains.build[count] == Search::kEnd ? 0U : 1U;
    }
    chains.resize(count);
    return chains;
  }
  Row next(Row probing, Row last) { return index_ ? index_->next(last) : search_->next(probing); }
  bool has_only_first() const { return index_ && index_->is_unique(); }
  void keep_equal(Pairs& pairs) const {
    if (index_) index_->keep_equal(keys_, pairs);
  }

 private:
  static_assert(Search::kEnd == JoinIndex::kEnd);

  const JoinIndex* index_;
  std::unique_ptr<Search> search_;
  std::span<const ColumnPtr> keys_;
  size_t size_;
};

/// Inner and outer joins: every matching pair, in the order of the probing rows.
class PairStage final : public Stage {
 public:
  explicit PairStage(JoinTablePtr table) : table_(std::move(table)), shape_(table_->shape()) {}

  void feed(Batch batch) override {
    probe_ = std::move(batch);
    keys_ = shape_.probe_keys(probe_, shape_.keys.size());
    chains_ = candidates_.emplace(*table_, table_->index(), probe_, keys_).first();
    warmed_ = table_->index() ? 0 : chains_.size();
    chain_ = 0;
    accounted_ = 0;
    has_more_ = true;
  }

  std::optional<Batch> next() override {
    if (!has_more_) return std::nullopt;
    Pairs pairs = next_candidates();
    has_more_ = chain_ < chains_.size();
    candidates_->keep_equal(pairs);
    table_->filter(probe_, shape_.method.residual, pairs);
    if (shape_.pads_build_rows()) {
      for (const Row row : pairs.build) table_->mark_matched(row);
    }
    if (shape_.pads_probe_rows()) pairs = with_lone_rows(pairs);
    return table_->combine(probe_, std::move(pairs), shape_.outputs);
  }

 private:
  Pairs next_candidates() {
    Candidates& candidates = *candidates_;
    if (candidates.has_only_first()) return std::exchange(chains_, {});
    const size_t most = shape_.context.batch_rows;
    Pairs pairs = Pairs::with_room(most);
    size_t count = 0;
    for (; count < most && chain_ < chains_.size(); ++count) {
      if (chain_ == warmed_) warmed_ += table_->index()->warm_chains(Rows(chains_.build).subspan(chain_));
      Row& link = chains_.build[chain_];
      pairs.set(count, chains_.probe[chain_], link);
      link = candidates.next(chains_.probe[chain_], link);
      chain_ += link == JoinIndex::kEnd ? 1 : 0;
    }
    pairs.resize(count);
    return pairs;
  }

  /// Pairs each row that has run out of candidates without a match with the row of NULLs, in its place.
  Pairs with_lone_rows(const Pairs& matches) {
    const Findings& findings = table_->findings();
    for (size_t i = 0; findings.of_row && i < matches.size(); ++i)
      findings.at(probe_, matches.probe[i]) = Findings::Match;
    Pairs all;
    const auto pad_up_to = [&](size_t end) {
      for (; accounted_ < end; ++accounted_) {
        const auto row = static_cast<Row>(accounted_);
        if (!findings.of_row || (findings.is_final && findings.at(probe_, row) == Findings::None))
          all.add(row, table_->size());
      }
    };
    for (size_t i = 0; i < matches.size(); ++i) {
      pad_up_to(matches.probe[i]);
      all.add(matches.probe[i], matches.build[i]);
      accounted_ = matches.probe[i] + 1;
    }
    pad_up_to(has_more_ ? chains_.probe[chain_] : probe_.size);
    return all;
  }

  JoinTablePtr table_;
  const JoinShape& shape_;
  Batch probe_;
  std::vector<ColumnPtr> keys_;
  std::optional<Candidates> candidates_;
  Pairs chains_;
  size_t chain_ = 0;
  size_t warmed_ = 0;
  size_t accounted_ = 0;  // the probing rows before this one have been output
  bool has_more_ = false;
};

/// Semi, anti, mark and as-of joins, for one batch. All chains are walked side by side, and a row's is left once it is
/// settled.
class ExistenceProbe {
 public:
  ExistenceProbe(const JoinTable& table, Batch probe)
      : table_(table),
        shape_(table.shape()),
        probe_(std::move(probe)),
        keys_(shape_.probe_keys(probe_, shape_.keys.size())),
        settled_(probe_.size, false) {}

  /// The right side probes: the left rows that match are only flagged, and are output at the end.
  void flag_build_rows() {
    const ExprList& residual = shape_.method.residual;
    walk(table_.index(), nullptr, [&](Pairs& pairs) {
      table_.filter(probe_, residual, pairs);
      // With keys alone, whoever flagged the first equal row goes on to flag all the others.
      for (size_t i = 0; i < pairs.size(); ++i) {
        if (!settled_[pairs.probe[i]])
          settled_[pairs.probe[i]] = table_.mark_matched(pairs.build[i]) && residual.empty() && table_.index();
      }
    });
  }

  Batch filter(bool keep_matched) {
    find_matches();
    Selection rows = rows_where(settled_, keep_matched);
    const Batch kept = pick_columns(probe_, shape_.probe_layout, shape_.outputs);
    return rows.size() == kept.size ? kept : kept.select(share(std::move(rows)));
  }

  Batch mark() {
    find_matches();
    Column marks(TypeId::Boolean, probe_.size);
    std::ranges::copy(settled_, marks.values<bool>());
    if (!shape_.join.test.empty()) find_unknowns(marks);
    const ColumnId id = shape_.join.mark;
    Batch batch = pick_columns(probe_, shape_.probe_layout, shape_.outputs - ColumnSet{id});
    if (shape_.outputs.contains(id)) {
      batch.columns.emplace(batch.columns.begin() + static_cast<ptrdiff_t>(shape_.outputs.position_of(id)),
                            std::move(marks));
    }
    return batch;
  }

  /// Each row with the first candidate that matches, or else with the row of NULLs.
  Batch nearest() {
    Pairs best{consecutive_rows(0, probe_.size), Selection(probe_.size, table_.size())};
    walk(nullptr, nullptr, [&](Pairs& pairs) {
      table_.filter(probe_, shape_.method.residual, pairs);
      for (size_t i = 0; i < pairs.size(); ++i) {
        if (!std::exchange(settled_[pairs.probe[i]], true)) best.build[pairs.probe[i]] = pairs.build[i];
      }
    });
    return table_.combine(probe_, std::move(best), shape_.outputs);
  }

 private:
  /// Shows `visit` the pairs with equal keys, until each row that is `wanted` is settled or has no more. Null wants
  /// all.
  void walk(const JoinIndex* index, const bool* wanted, FunctionRef<void(Pairs&)> visit) {
    Candidates candidates(table_, index, probe_, keys_);
    Pairs chains = candidates.first();
    if (wanted) chains.keep_if([&](size_t i) { return wanted[chains.probe[i]]; });
    const bool is_first_enough = shape_.join.type == JoinType::AsOf && shape_.method.residual.empty();
    if (candidates.has_only_first() || is_first_enough) return candidates.keep_equal(chains), visit(chains);
    // Most rows settle at once. The steps lengthen for those that do not, to keep the batches full.
    for (size_t steps = 1; chains.size() > 0; steps = std::min(2 * steps, (kBatchRows / chains.size()) + 1)) {
      shape_.context.cancel.check();
      Pairs pairs = Pairs::with_room(steps * chains.size());
      size_t count = 0;
      for (size_t i = 0; i < chains.size(); ++i) {
        Row& link = chains.build[i];
        for (size_t step = 0; step < steps && link != JoinIndex::kEnd;
             ++step, link = candidates.next(chains.probe[i], link))
          pairs.set(count++, chains.probe[i], link);
      }
      pairs.resize(count);
      candidates.keep_equal(pairs);
      visit(pairs);
      chains.keep_if([&](size_t i) { return chains.build[i] != JoinIndex::kEnd && !settled_[chains.probe[i]]; });
      if (chains.size() == 0) return;
    }
  }

  void find_matches() {
    const ExprList conjuncts = shape_.method.residual + shape_.method.test_residual;
    walk(table_.index(), nullptr, [&](Pairs& pairs) {
      table_.filter(probe_, conjuncts, pairs);
      for (const Row row : pairs.probe) settled_[row] = true;
    });
    for (Row row = 0; table_.findings().of_row && row < probe_.size; ++row) {
      Findings::Finding& finding = table_.findings().at(probe_, row);
      if (settled_[row]) finding = Findings::Match;
      settled_[row] = finding == Findings::Match;
    }
  }

  /// An unmatched row's mark is NULL if the test is NULL for some pair. Where the test is all keys and the row has
  /// no NULL in them, only the build rows that do have one can make it so.
  void find_unknowns(Column& marks) {
    const auto test_keys = std::span(keys_).subspan(shape_.method.keys.size());
    Array<bool> against_all(probe_.size, false);
    Array<bool> against_nulls(probe_.size, false);
    for (Row row = 0; row < probe_.size; ++row) {
      const bool has_null = std::ranges::any_of(test_keys, [&](const ColumnPtr& key) { return key->is_null(row); });
      (has_null || !shape_.method.test_residual.empty() ? against_all : against_nulls)[row] = !settled_[row];
    }
    const auto look = [&](Pairs& pairs) {
      table_.filter(probe_, shape_.method.residual, pairs);
      for (const Expr* conjunct : shape_.join.test) keep_unless_false(*conjunct, pairs);
      for (const Row row : pairs.probe) {
        settled_[row] = true;
        marks.set_null(row);
      }
    };
    walk(&table_.all_candidates(), against_all.data(), look);
    walk(&table_.null_candidates(), against_nulls.data(), look);
    for (Row row = 0; table_.findings().of_row && row < probe_.size; ++row) {
      Findings::Finding& finding = table_.findings().at(probe_, row);
      if (marks.is_null(row)) finding = Findings::Unknown;
      if (finding == Findings::Unknown) marks.set_null(row);
    }
  }

  void keep_unless_false(const Expr& conjunct, Pairs& pairs) const {
    Batch batch = table_.combine(probe_, pairs.copy(), conjunct.columns);
    const Vector truth = evaluate(conjunct, batch, conjunct.columns);
    pairs.keep_if([&](size_t i) { return truth.is_null(i) || truth.column().at<bool>(truth.row(i)); });
  }

  const JoinTable& table_;
  const JoinShape& shape_;
  Batch probe_;
  std::vector<ColumnPtr> keys_;
  Array<bool> settled_;
};

/// A segment that starts only once the probing before it has ended.
Stream build_rows(const JoinTablePtr& table, bool matched) {
  return Stream::from([table, matched](const ReadContext& context) {
    return Stream::of({table->build_rows(matched)}).segments[0].open(context);
  });
}

}  // namespace

Stream probe_table(const JoinTablePtr& table, Stream probe) {
  const JoinShape& shape = table->shape();
  const JoinType type = shape.join.type;
  if (type == JoinType::AsOf)
    return std::move(probe).map([table](Batch batch) { return ExistenceProbe(*table, std::move(batch)).nearest(); });
  if (shape.join.outputs_right()) {
    Stream pairs = std::move(probe).then([table] { return std::make_unique<PairStage>(table); });
    return std::move(pairs).followed_by(shape.pads_build_rows() ? build_rows(table, false) : Stream());
  }
  if (shape.builds_left()) {
    Stream nothing = std::move(probe).map([table](Batch batch) {
      ExistenceProbe(*table, std::move(batch)).flag_build_rows();
      return Batch();
    });
    return std::move(nothing).followed_by(build_rows(table, type == JoinType::Semi));
  }
  return std::move(probe).map([table, type](Batch batch) {
    ExistenceProbe existence(*table, std::move(batch));
    Batch rows = type == JoinType::Mark ? existence.mark() : existence.filter(type == JoinType::Semi);
    return table->findings().is_final ? rows : Batch();
  });
}

}  // namespace weft
