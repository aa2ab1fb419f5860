#include "exec/executor.hpp"

#include <unordered_map>

#include "catalog/source.hpp"
#include "exec/measure.hpp"
#include "exec/portions.hpp"
#include "exec/progress_meter.hpp"
#include "exec/recursion.hpp"
#include "exec/row_limits.hpp"
#include "logical/evaluate.hpp"
#include "logical/properties.hpp"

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
  Executor(const ExecContext& context, const ExprFactory& columns, Profile* profile, Fetcher::Warn warn)
      : fetcher_(context, columns, profile, std::move(warn)),
        context_{context, columns, [this](const PhysicalNode& node) { return open(node); }, fetcher_},
        profile_(profile) {}

  Stream open_result(const PhysicalNode& root, std::span<const ResultColumn> result) {
    fetcher_.start_early(root);
    std::vector<size_t> positions;
    for (const ResultColumn& column : result) positions.push_back(root.columns.position_of(column.id));
    return open(root).map(rearrange(std::move(positions)));
  }

 private:
  /// Rows that are computed on first use. Those of a recursion's last round are set from outside.
  struct Shared {
    const PhysicalNode* definition;
    std::optional<Stream> rows;
  };

  Stream open(const PhysicalNode& node) {
    if (!node.is_kept) return open_anew(node);
    const auto [kept, is_new] = kept_.try_emplace(&node);
    Stream& rows = kept->second;
    if (is_new) rows = hold(open_anew(node), context_.types_of(node.columns), context_).stream();
    return rows;
  }

  Stream open_anew(const PhysicalNode& node) {
    Stream rows = profile_ ? measured(profile_->of(node), [&] { return open_operator(node); }) : open_operator(node);
    if (context_.meter && !node.is_exchange && node.plan->kind == PlanKind::Fetch)
      rows = context_.meter->watched(node, std::move(rows));
    return node.is_exchange ? std::move(rows) : processed_.counted(std::move(rows), node.plan->kind, context_.limits);
  }

  Stream open_operator(const PhysicalNode& node) {
    context_.cancel.check();
    if (node.is_exchange) return open(node.children[0]);
    switch (node.plan->kind) {
      case PlanKind::Scan:
      case PlanKind::Paths: break;
      case PlanKind::Fetch: return fetcher_.open(node);
      case PlanKind::Values: return open_values(node);
      case PlanKind::Filter: return open_filter(node);
      case PlanKind::Project: return open_project(node);
      case PlanKind::Join: return run_join(node, context_);
      case PlanKind::Aggregate: return run_aggregate(node, context_);
      case PlanKind::Window:
        return node.plan->to<Window>().only_numbers_rows() ? run_numbering(node, context_) : run_window(node, context_);
      case PlanKind::Procedure: return run_procedure(node, context_);
      case PlanKind::Sort: return run_sort(node, context_);
      case PlanKind::Limit: return run_limit(node, context_);
      case PlanKind::TopN: return run_top_n(node, context_);
      case PlanKind::Union: return open_union(node);
      case PlanKind::Recursion: return open_recursion(node);
      case PlanKind::Unnest: return run_unnest(node, context_);
      case PlanKind::With:
        shared_[node.plan->to<With>().id] = {node.children.data()};
        return open(node.children[1]).narrow(node.children[1].columns, node.columns);
      case PlanKind::Reuse: return open_reuse(node);
      case PlanKind::Shortcut: return open_shortcut(node);
      case PlanKind::Shards: return run_shards(node, context_);
    }
    unreachable("plan node");
  }

  Stream open_shortcut(const PhysicalNode& node) {
    const auto input = [&](size_t i) { return open(node.children[i]).narrow(node.children[i].columns, node.columns); };
    const Spool quick = hold(input(0), context_.types_of(node.columns), context_);
    return quick.size() == node.plan->to<Shortcut>().rows ? quick.stream() : input(1);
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
    const PhysicalNode& input = node.children[0];
    const ExprList& all = node.plan->to<Filter>().conjuncts;
    ExprList late = all;
    std::erase_if(late, [&](const Expr* conjunct) { return std::ranges::count(input.early_tests, conjunct) > 0; });
    Stream rows = open(input);
    const std::shared_ptr<const bool> applied = input.early_tests.empty() ? nullptr : fetcher_.applied(input);
    return std::move(rows).map([&node, &layout = input.columns, &all, late, applied](Batch batch) {
      const SelectionPtr passing = passing_rows(applied && *applied ? late : all, batch, layout);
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

  const Shared& computed(uint32_t id) {
    Shared& shared = shared_.at(id);
    if (!shared.rows)
      shared.rows = hold(open(*shared.definition), context_.types_of(shared.definition->columns), context_).stream();
    return shared;
  }

  Stream open_reuse(const PhysicalNode& node) {
    const auto& reuse = node.plan->to<Reuse>();
    const auto& [definition, rows] = computed(reuse.with);
    std::vector<size_t> positions;
    for (const ColumnId id : node.columns)
      positions.push_back(definition->columns.position_of(item_for(reuse.columns, id).source));
    return Stream(*rows).map(rearrange(std::move(positions)));
  }

  /// The rounds have a thread and an executor of their own, so that their rows can be read while they go on.
  Stream open_recursion(const PhysicalNode& node) {
    std::unordered_map<uint32_t, Shared> outside;
    any_node(*node.plan, [&](const Plan& each) {
      if (const Reuse* reuse = each.as<Reuse>(); reuse && shared_.contains(reuse->with))
        outside.emplace(reuse->with, computed(reuse->with));
      return false;
    });
    const auto start = [this, &node, outside](const ReadContext& reading) {
      const auto produce = [this, &node, outside, &stop = reading.stop](const ThreadedSource::Deliver& deliver) {
        Executor rounds({context_.scheduler, stop, context_.batch_rows, context_.limits}, context_.columns, profile_,
                        fetcher_.warn());
        rounds.processed_ = processed_;
        rounds.shared_ = outside;
        const auto set_working = [&](Batch rows) {
          rounds.shared_[node.plan->to<Recursion>().id] = {node.children.data(), Stream::of({std::move(rows)})};
        };
        run_rounds(node, rounds.context_, set_working, deliver);
      };
      return std::make_unique<ThreadedSource>(reading, produce, Stack::ForQueries);
    };
    return Stream::from(start).narrow(node.plan->props.outputs, node.columns);
  }

  Fetcher fetcher_;
  OperatorContext context_;
  Profile* profile_;
  ProcessedRows processed_;
  std::unordered_map<uint32_t, Shared> shared_;
  std::unordered_map<const PhysicalNode*, Stream> kept_;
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

template <class Keep>
auto run_into(const Execution& execution, Keep keep) {
  std::vector<Type> types;
  for (const ResultColumn& column : execution.result) types.push_back(execution.columns.type_of(column.id));
  const ExecContext context = paced(execution.context);
  Executor executor(context, execution.columns, execution.profile, execution.warn);
  return keep(executor.open_result(execution.root, execution.result), std::move(types), context);
}

void run_in_order(const Execution& execution, OrderedQueue::Encode encode,
                  FunctionRef<void(OrderedQueue::Item&)> take) {
  const ExecContext context = paced(execution.context);
  Executor executor(context, execution.columns, execution.profile, execution.warn);
  Doorbell news;
  OrderedQueue queue(
      in_portions(executor.open_result(execution.root, execution.result)), context, [&] { news.ring(); },
      std::move(encode));
  for (OrderedQueue::Item item;;) {
    const Poll poll = queue.poll(item);
    context.cancel.check();
    if (poll == Poll::Done) return;
    poll == Poll::Rows ? take(item) : news.wait();
  }
}

}  // namespace

void execute(const Execution& execution, OrderedQueue::Encode encode, FunctionRef<void(std::string)> emit) {
  run_in_order(execution, std::move(encode), [&](OrderedQueue::Item& item) { emit(std::move(item.encoded)); });
}

void execute(const Execution& execution, FunctionRef<void(const Batch&)> take) {
  run_in_order(execution, nullptr, [&](const OrderedQueue::Item& item) { take(item.batch); });
}

Collected execute_into_memory(const Execution& execution) { return run_into(execution, collect); }

Spool execute_into_spool(const Execution& execution) {
  return run_into(execution, [](Stream rows, std::vector<Type> types, const ExecContext& context) {
    return hold(std::move(rows), std::move(types), context);
  });
}

}  // namespace weft
