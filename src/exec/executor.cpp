#include "exec/executor.hpp"

#include <unordered_map>

#include "catalog/source.hpp"
#include "exec/collect.hpp"
#include "exec/operators.hpp"
#include "logical/evaluate.hpp"

namespace weft {
namespace {

/// Makes a batch of the columns at these positions.
std::function<Batch(Batch)> rearrange(std::vector<size_t> positions) {
  return [positions = std::move(positions)](const Batch& batch) {
    Batch result{.size = batch.size};
    result.columns.reserve(positions.size());
    for (const size_t position : positions) result.columns.push_back(batch.columns[position]);
    return result;
  };
}

/// The item that makes a column, in a list that is sorted by id.
template <class Item>
const Item& item_for(const std::vector<Item>& items, ColumnId id) {
  return *std::ranges::lower_bound(items, id, {}, &Item::id);
}

/// Turns plan nodes into streams.
class Executor {
 public:
  Executor(const ExecContext& context, const ExprFactory& columns)
      : context_{context, columns, [this](const PhysicalNode& node) { return open(node); }} {}

  Stream open(const PhysicalNode& node) {
    context_.cancel.check();
    switch (node.plan->kind) {
      case PlanKind::Scan: break;
      case PlanKind::Fetch: return open_fetch(node);
      case PlanKind::Values: return open_values(node);
      case PlanKind::Filter: return open_filter(node);
      case PlanKind::Project: return open_project(node);
      case PlanKind::Join: return run_join(node, context_);
      case PlanKind::Aggregate: return run_aggregate(node, context_);
      case PlanKind::Sort: return run_sort(node, context_);
      case PlanKind::Limit: return run_limit(node, context_);
      case PlanKind::TopN: return run_top_n(node, context_);
      case PlanKind::Union: return open_union(node);
      case PlanKind::Unnest: return run_unnest(node, context_);
      case PlanKind::With: shared_[node.plan->to<With>().id] = {node.children.data()}; return open(node.children[1]);
      case PlanKind::Reuse: return open_reuse(node);
    }
    unreachable("plan node");
  }

 private:
  struct Shared {
    const PhysicalNode* definition;
    std::optional<Collected> rows;
  };

  static Stream open_fetch(const PhysicalNode& node) {
    const auto& fetch = node.plan->to<Fetch>();
    const auto start = [request = fetch.request](const ReadContext& context) {
      return request->source->open(*request, context);
    };
    return Stream::from(start).narrow(fetch.columns, node.columns);
  }

  Stream open_values(const PhysicalNode& node) const {
    const auto& values = node.plan->to<Values>();
    std::vector<Column> columns;
    for (const ColumnId id : node.columns) {
      Column& column = columns.emplace_back(context_.columns.type_of(id));
      const size_t position = values.columns.position_of(id);
      for (const ExprList& row : values.rows) column.append(*evaluate_constant(*row[position]), 0);
    }
    return Stream::of({Batch::of(std::move(columns), values.rows.size())});
  }

  Stream open_filter(const PhysicalNode& node) {
    const ColumnSet& layout = node.children[0].columns;
    return open(node.children[0]).map([&node, &layout](Batch batch) {
      const SelectionPtr passing = passing_rows(node.plan->to<Filter>().conjuncts, batch, layout);
      batch = pick_columns(batch, layout, node.columns);
      return passing ? batch.select(passing) : batch;
    });
  }

  Stream open_project(const PhysicalNode& node) {
    ExprList values;
    for (const ColumnId id : node.columns) values.push_back(item_for(node.plan->to<Project>().items, id).value);
    return open(node.children[0]).map([values, &layout = node.children[0].columns](Batch batch) {
      Batch result{.size = batch.size};
      result.columns.reserve(values.size());
      for (const Expr* value : values) {
        result.columns.push_back(value->is_column() ? batch.columns[layout.position_of(value->column)]
                                                    : evaluate(*value, batch, layout));
      }
      return result;
    });
  }

  Stream open_union(const PhysicalNode& node) {
    Stream all;
    for (size_t i = 0; i < node.children.size(); ++i) {
      std::vector<size_t> positions;
      for (const ColumnId id : node.columns) {
        positions.push_back(
            node.children[i].columns.position_of(item_for(node.plan->to<Union>().columns, id).sources[i]));
      }
      all = std::move(all).followed_by(open(node.children[i]).map(rearrange(std::move(positions))));
    }
    return all;
  }

  Stream open_reuse(const PhysicalNode& node) {
    const auto& reuse = node.plan->to<Reuse>();
    auto& [definition, rows] = shared_.at(reuse.with);
    if (!rows) rows = collect(open(*definition), context_.types_of(definition->columns), context_);
    std::vector<size_t> positions;
    for (const ColumnId id : node.columns)
      positions.push_back(definition->columns.position_of(item_for(reuse.columns, id).source));
    return Stream::of({rearrange(std::move(positions))(rows->batch())});
  }

  OperatorContext context_;
  std::unordered_map<uint32_t, Shared> shared_;
};

/// Lets one thread sleep until another has news, without losing news that came first.
class Doorbell {
 public:
  void ring() {
    const std::lock_guard lock(mutex_);
    rung_ = true;
    changed_.notify_one();
  }
  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return std::exchange(rung_, false); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool rung_ = false;
};

}  // namespace

void execute(const PhysicalNode& root, std::span<const ResultColumn> result, const ExprFactory& columns,
             const ExecContext& context, OrderedQueue::Encode encode, FunctionRef<void(std::string)> emit) {
  std::vector<size_t> positions;
  for (const ResultColumn& column : result) positions.push_back(root.columns.position_of(column.id));
  Executor executor(context, columns);
  Doorbell news;
  OrderedQueue queue(
      executor.open(root).map(rearrange(std::move(positions))), context, [&] { news.ring(); }, std::move(encode));
  for (OrderedQueue::Item item;;) {
    const Poll poll = queue.poll(item);
    context.cancel.check();
    if (poll == Poll::Done) return;
    poll == Poll::Rows ? emit(std::move(item.encoded)) : news.wait();
  }
}

}  // namespace weft
