// Window functions, over an input that is sorted by partition and then by the window's order.
// It is cut between partitions, and each thread computes every function for its share.
#include <algorithm>
#include <ranges>

#include "exec/collect.hpp"
#include "exec/long_partition.hpp"
#include "exec/operators.hpp"
#include "exec/spill_file.hpp"
#include "exec/window_functions.hpp"
#include "vector/compare.hpp"

namespace weft {
namespace {

/// What the numbering, the frames, a segment tree and the results take.
size_t bytes_per_row(const PhysicalNode& node) { return 96 + (32 * node.plan->to<Window>().calls.size()); }

/// The rows of the partition that has this row.
Stretch partition_around(const PhysicalNode& node, const Collected& input, Row row) {
  const auto is_partner = [&](Row other) {
    return std::ranges::all_of(node.plan->to<Window>().partition, [&](ColumnId id) {
      const Column& keys = *input.columns[node.children[0].columns.position_of(id)];
      return compare_rows(keys, other, keys, row) == 0;
    });
  };
  const auto count_partners = [&](auto rows) {
    return static_cast<Row>(std::ranges::partition_point(rows, is_partner) - rows.begin());
  };
  return {row - count_partners(std::views::iota(Row{0}, row) | std::views::reverse),
          row + count_partners(std::views::iota(row, static_cast<Row>(input.size)))};
}

/// Is fed the bounds of some whole partitions, and gives their rows with the results. So those are never all held.
class ShareStage final : public Stage {
 public:
  ShareStage(const PhysicalNode& node, Collected input, const ExecContext& context)
      : node_(node), input_(std::move(input)), cancel_(context.cancel), batch_rows_(context.batch_rows) {}

  static Batch bounds_of(Stretch share) {
    const auto bound = [](int64_t row) { return Vector(single_value(TypeId::BigInt, row)); };
    return {.columns = {bound(share.begin), bound(share.end)}, .size = 1};
  }

  Batch compute(const Batch& bounds) const {
    const auto bound = [&](size_t i) { return static_cast<Row>(bounds.columns[i].flat()->at<int64_t>(0)); };
    return WindowFunctions(node_, cancel_)
        .compute({node_.plan->to<Window>(), input_, node_.children[0].columns, {bound(0), bound(1)}});
  }

  void feed(Batch bounds) override {
    rows_ = compute(bounds);
    given_ = 0;
  }

  std::optional<Batch> next() override {
    if (given_ == rows_.size) return std::nullopt;
    Batch some = rows_.slice(given_, std::min(batch_rows_, rows_.size - given_));
    given_ += some.size;
    return some;
  }

 private:
  const PhysicalNode& node_;
  Collected input_;
  const CancelToken& cancel_;
  size_t batch_rows_;
  Batch rows_;
  size_t given_ = 0;
};

Stream compute_partitions(const PhysicalNode& node, const Collected& input, Stretch rows, const ExecContext& context) {
  const size_t share_rows = 8 * context.batch_rows;
  std::vector<Batch> shares;
  bool has_long_share = false;
  for (Stretch share{rows.begin, rows.begin}; share.end < rows.end;) {
    const auto last = static_cast<Row>(std::min<size_t>(share.end + share_rows, rows.end) - 1);
    share = {share.end, partition_around(node, input, last).end};
    has_long_share |= share.size() > 4 * share_rows;
    shares.push_back(ShareStage::bounds_of(share));
  }
  if (!has_long_share)
    return Stream::of(std::move(shares)).then([&node, input, context] {
      return std::make_unique<ShareStage>(node, input, context);
    });
  // The rows of a long one would all go on through one thread.
  context.scheduler.for_each(shares.size(),
                             [&](size_t i) { shares[i] = ShareStage(node, input, context).compute(shares[i]); });
  return Stream::of(std::move(shares));
}

/// Takes from disk as many whole partitions as fit in memory. If not even one does, it goes through that page by page.
class SpilledWindow {
 public:
  SpilledWindow(const PhysicalNode& node, Spool rows, const ExecContext& context)
      : node_(node), rows_(std::move(rows)), context_(context) {}

  std::optional<Stream> next() {
    if (long_) return next_page();
    if (done_ == rows_.size()) return std::nullopt;
    const size_t chunk = rows_.chunk_of(done_);
    const size_t start = rows_.start_of(chunk);
    const Collected input = rows_.part(chunk, memory_allowance(), bytes_per_row(node_)).gather(context_.scheduler);
    const auto size = static_cast<Row>(input.size);
    const Stretch whole{static_cast<Row>(done_ - start),
                        start + size == rows_.size() ? size : partition_around(node_, input, size - 1).begin};
    done_ += whole.size();
    if (whole.size() > 0) return compute_partitions(node_, input, whole, context_);
    long_.emplace(LongPartition(node_.plan->to<Window>(), rows_, node_.children[0].columns, done_, context_.cancel),
                  WindowFunctions(node_, context_.cancel));
    done_ += long_->partition.size();
    return Stream();
  }

 private:
  struct Paging {
    Paging(LongPartition rows, WindowFunctions calls) : partition(std::move(rows)), functions(std::move(calls)) {}

    LongPartition partition;
    WindowFunctions functions;
    Row page = 0;
  };

  Stream next_page() {
    Batch batch = long_->functions.compute(*long_->partition.page(long_->page));
    if (++long_->page == long_->partition.pages()) long_.reset();
    return Stream::of({std::move(batch)});
  }

  const PhysicalNode& node_;
  Spool rows_;
  ExecContext context_;
  size_t done_ = 0;
  std::optional<Paging> long_;
};

}  // namespace

Stream run_window(const PhysicalNode& node, const OperatorContext& context) {
  const PhysicalNode& child = node.children[0];
  Spool rows = hold(context.open(child), context.types_of(child.columns), context, bytes_per_row(node));
  if (rows.is_spilled())
    return Stream::in_pieces(
        [rest = std::make_shared<SpilledWindow>(node, std::move(rows), context)] { return rest->next(); });
  const Collected input = std::move(rows).gather(context.scheduler);
  return compute_partitions(node, input, {0, static_cast<Row>(input.size)}, context);
}

}  // namespace weft
