// A join holds one side, tells the scans and requests of the other which keys it has, and then has that one probe.
#include "exec/collect.hpp"
#include "exec/join_pieces.hpp"
#include "exec/join_probe.hpp"
#include "logical/evaluate.hpp"
#include "optimizer/inputs.hpp"
#include "planner/key_passing.hpp"

namespace weft {
namespace {

/// Keys that are the inputs of requests cannot be done without, and so stay in memory.
Spool hold_side(Stream rows, std::vector<Type> types, const JoinShape& shape) {
  return supplying_side(shape.join) ? hold_in_memory(std::move(rows), std::move(types), shape.context)
                                    : hold(std::move(rows), std::move(types), shape.context, JoinTable::kBytesPerRow);
}

const PhysicalNode& probing_side(const PhysicalNode& node) {
  return node.children[node.join.build == Side::Left ? 1 : 0];
}

Spool hold_driver(const PhysicalNode& node, const JoinShape& shape) {
  return hold_side(shape.context.open(probing_side(node)), shape.context.types_of(shape.probe_layout), shape);
}

/// Those of probing rows.
void pass_keys_of(Batch& rows, const JoinShape& shape) {
  PassedKeys keys{&shape.method, {}, rows.size};
  for (const Equality& key : shape.keys)
    keys.values.push_back(is_passable(*key.right) ? evaluate(*key.right, rows, shape.probe_layout).flat() : nullptr);
  shape.context.fetcher.pass_keys(shape.join, std::move(keys));
}

void pass_sieves(const JoinShape& shape, const Spool& build) {
  for (const size_t key : shape.method.sieves) {
    const size_t position = shape.key_positions[key];
    const auto columns = [&](FunctionRef<void(const Column&, size_t)> take) {
      for (size_t chunk = 0; chunk < build.chunks(); ++chunk) {
        shape.context.cancel.check();
        const Batch rows = build.read(chunk);
        take(rows.columns[position].column(), rows.size);
      }
    };
    shape.context.fetcher.pass_sieve(
        shape.join, key, Sieve::of(build.types()[position], build.size(), shape.keys[key].nulls_match, columns));
  }
}

/// Builds the table unless it is there. It stays null if the rows do not fit in memory.
Stream join_with(JoinTablePtr& table, const PhysicalNode& node, const JoinShapePtr& shape,
                 FunctionRef<Stream()> open_probe) {
  const OperatorContext& context = shape->context;
  const bool passes_built_keys = node.join.driver == node.join.build;
  if (!table) {
    Stream rows = context.open(node.children[shape->builds_left() ? 0 : 1]).map([shape](Batch batch) {
      return shape->with_build_keys(std::move(batch));
    });
    Spool build = hold_side(std::move(rows), shape->build_types, *shape);
    pass_sieves(*shape, build);
    if (build.is_spilled()) {
      if (passes_built_keys) context.fetcher.pass_keys(*node.plan, std::nullopt);
      return join_in_pieces(shape, std::move(build), open_probe());
    }
    table = std::make_shared<const JoinTable>(shape, std::move(build), node.join.algorithm);
  }
  if (table->size() == 0 && !shape->outputs_lone_probe_rows()) return {};
  if (passes_built_keys) context.fetcher.pass_keys(*node.plan, PassedKeys{&node.join, table->keys(), table->size()});
  return probe_table(table, open_probe());
}

/// The probing side runs first, for its keys.
Stream join_driven(const PhysicalNode& node, const JoinShapePtr& shape) {
  Spool held = hold_driver(node, *shape);
  JoinTablePtr table;
  if (held.is_spilled()) {
    shape->context.fetcher.pass_keys(*node.plan, std::nullopt);
    return join_with(table, node, shape, [&] { return held.stream(); });
  }
  Batch rows = std::move(held).gather(shape->context.scheduler).batch();
  pass_keys_of(rows, *shape);
  return rows.size == 0 ? Stream() : join_with(table, node, shape, [&] { return Stream::of({rows}); });
}

/// That every request below the node takes from the join at once.
size_t most_keys_from(const Plan& join, const PhysicalNode& node) {
  size_t most = SIZE_MAX;
  for (const KeyRoute& route : node.routes) most = route.join == &join ? std::min(most, route.most_keys) : most;
  for (const PhysicalNode& child : node.children) most = std::min(most, most_keys_from(join, child));
  return most;
}

/// One round of a recursion asks only for the partners of its own rows. Once the rounds have cost as much as all the
/// built rows would, those are fetched and kept. So a search that goes very far takes at most about twice as long.
Stream join_frontier(const PhysicalNode& node, const JoinShapePtr& shape) {
  constexpr double kRowsForRequest = 100;
  constexpr double kLeastSpent = 50 * kRowsForRequest;
  const OperatorContext& context = shape->context;
  double& spent = context.spent_on_rounds[&node];
  const auto is_spent = [&] { return spent > std::max(node.join.whole_rows.value(), kLeastSpent); };
  Spool held = hold_driver(node, *shape);
  if (held.is_spilled() || is_spent()) {
    context.fetcher.pass_keys(*node.plan, std::nullopt);
    spent = std::numeric_limits<double>::infinity();
    return join_with(context.kept_tables[&node], node, shape, [&] { return held.stream(); });
  }
  const Batch all = std::move(held).gather(context.scheduler).batch();
  const size_t at_once = most_keys_from(*node.plan, node);
  Stream joined;
  for (size_t first = 0; first < all.size; first += at_once) {
    Batch rows = all.slice(first, std::min(at_once, all.size - first));
    pass_keys_of(rows, *shape);
    JoinTablePtr table;
    joined = std::move(joined).followed_by(join_with(table, node, shape, [&] { return Stream::of({rows}); }));
    spent += kRowsForRequest + (table ? table->size() : node.join.whole_rows.value());
  }
  return joined;
}

}  // namespace

Stream run_join(const PhysicalNode& node, const OperatorContext& context) {
  const auto shape = std::make_shared<const JoinShape>(node, context);
  JoinTablePtr unkept;
  JoinTablePtr& table = node.join.keeps_table ? context.kept_tables[&node] : unkept;
  if (node.join.whole_rows && !table) return join_frontier(node, shape);
  if (!node.join.whole_rows && node.join.driver && node.join.driver != node.join.build) return join_driven(node, shape);
  return join_with(table, node, shape, [&] { return context.open(probing_side(node)); });
}

}  // namespace weft
