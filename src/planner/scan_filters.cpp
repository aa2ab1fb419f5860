#include "planner/scan_filters.hpp"

#include "optimizer/key_trace.hpp"

namespace weft {
namespace {

const Scan* own_scan(const PhysicalNode& node) {
  const Fetch* fetch = node.is_exchange ? nullptr : node.plan->as<Fetch>();
  return fetch && !fetch->request->is_remote ? fetch->replaced->as<Scan>() : nullptr;
}

/// Whether a key that was traced to a column of this type has the same bits there.
bool is_held_alike(const Type& key, const Type& column) {
  return (key == column && key != TypeId::Any && key != TypeId::Term) || (key.is_integer() && column.is_integer());
}

bool drops_lone_probe_rows(JoinType type, Side build) {
  return needs_partner(type) || (type != JoinType::Full && build == Side::Left);
}

class FilterRouter {
 public:
  FilterRouter(const PlannerOptions& options, Rewriter rewriter) : options_(options), rewriter_(rewriter) {}

  void visit(PhysicalNode& node, bool in_recursion) {
    in_recursion |= node.plan->kind == PlanKind::Recursion;
    for (PhysicalNode& child : node.children) visit(child, in_recursion);
    if (node.is_exchange) return;
    if (const Filter* filter = node.plan->as<Filter>()) hand_down(*filter, node.children[0]);
    // Within a recursion, a scan is kept from one round to the next, while the keys change.
    if (node.plan->kind == PlanKind::Join && !in_recursion && rewriter_.rules.enabled(Rule::PassKeys)) sieve(node);
  }

 private:
  void hand_down(const Filter& filter, PhysicalNode& input) const {
    if (!own_scan(input) || input.is_kept || !rewriter_.rules.enabled(Rule::MergeRequests)) return;
    for (const Expr* conjunct : filter.conjuncts) {
      if (conjunct->is_volatile || conjunct->columns.empty() || conjunct->kind == ExprKind::Recheck) continue;
      input.early_tests.push_back(conjunct->can_fail ? rewriter_.make.form(ExprKind::Prefilter, {conjunct}) : conjunct);
    }
  }

  void sieve(PhysicalNode& node) const {
    JoinMethod& method = node.join;
    if (!drops_lone_probe_rows(node.plan->to<Join>().type, method.build)) return;
    if (method.driver.value_or(method.build) != method.build) return;
    const bool probes_left = method.build == Side::Right;
    for (size_t key = 0; key < method.keys.size(); ++key) {
      const Expr& probed = probes_left ? *method.keys[key].left : *method.keys[key].right;
      const std::optional<ColumnId> column = as_bare_column(probed);
      if (column && route(node.children[probes_left ? 0 : 1], {node.plan, key, *column}, probed.type))
        method.sieves.push_back(key);
    }
  }

  /// Whether any scan takes it. A table of a few batches is not worth it.
  bool route(PhysicalNode& node, const SieveRoute& sieve, const Type& key) const {
    const Scan* scan = own_scan(node);
    bool is_taken =
        scan && is_held_alike(key, rewriter_.make.type_of(sieve.column)) &&
        scan->table->row_count().value_or(scan->table->guessed_rows()) > 4.0 * static_cast<double>(options_.batch_rows);
    if (is_taken) node.sieves.push_back(sieve);
    for (size_t i = 0; i < node.children.size(); ++i) {
      const std::optional<ColumnId> below = node.is_exchange ? sieve.column : key_below(*node.plan, i, sieve.column);
      if (below) is_taken |= route(node.children[i], {sieve.join, sieve.key, *below}, key);
    }
    node.is_narrowed |= is_taken;
    return is_taken;
  }

  const PlannerOptions& options_;
  Rewriter rewriter_;
};

}  // namespace

void route_filters(PhysicalNode& root, const PlannerOptions& options, Rewriter rewriter) {
  FilterRouter(options, rewriter).visit(root, false);
}

}  // namespace weft
