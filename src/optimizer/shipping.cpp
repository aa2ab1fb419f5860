#include "optimizer/shipping.hpp"

#include "logical/properties.hpp"

namespace weft {
namespace {

constexpr double kLookupCost = 300;      // to find a key in an index
constexpr double kScatteredRows = 10;    // how much more a row costs through an index than in a scan
constexpr double kKeyCost = 30;          // to send one
constexpr double kRemoteJoinFactor = 5;  // how much slower a database joins than Weft

double through_index(double scan_work, double keys, double fraction) {
  return std::min(scan_work, (keys * kLookupCost) + (scan_work * fraction * kScatteredRows));
}

/// That of reading the tables. A filter on an indexed column spares the source the other rows.
double work_of(const Plan& plan, const SourceProfile& source, Estimator& estimator) {
  if (plan.kind == PlanKind::Scan) return estimator.rows_or_guess(plan) * source.scan_cost;
  double work = 0;
  for (const Plan* input : plan.inputs) work += work_of(*input, source, estimator);
  const Filter* filter = plan.as<Filter>();
  if (!filter || plan.input()->kind != PlanKind::Scan) return work;
  ExprList indexed;
  std::ranges::copy_if(filter->conjuncts, std::back_inserter(indexed), [&](const Expr* test) {
    return test->columns.size() == 1 && estimator.selectivity().is_indexed(*test->columns.begin());
  });
  return indexed.empty() ? work : through_index(work, 1, estimator.selectivity().of(indexed));
}

const Shipping& costlier(const Shipping& a, const Shipping& b) { return b.cost() > a.cost() ? b : a; }

/// The side in whose place the join can be done, or null.
const Shipping* host_of(const JoinSides& join, const Shipping& left, const Shipping& right) {
  const auto is_split = [](const Shipping& side) { return side.shards && !side.shards->is_broadcast(); };
  const auto follows = [&](const Shipping& side, const Shipping& host) {
    return side.shards ? side.shards->shard_in(*host.source).has_value()
                       : side.source == host.source && !is_split(host);
  };
  if (!left.is_whole || !right.is_whole) return nullptr;
  if (is_split(left) && is_split(right)) return join.is_colocated && follows(right, left) ? &left : nullptr;
  if (is_split(right)) return join.type == JoinType::Inner && follows(left, right) ? &right : nullptr;
  if (left.shards && !is_split(left) && follows(left, right)) return &right;
  return follows(right, left) ? &left : nullptr;
}

std::optional<Price> price_if_merged(const JoinSides& join, const JoinInput& left, const JoinInput& right) {
  const Shipping* host = host_of(join, left.shipping, right.shipping);
  if (!host) return std::nullopt;
  const Source* source = host->source;
  const SourceProfile& profile = source->profile();
  const bool is_product = !join.has_condition && std::min(left.rows, right.rows) > 1;
  if (!profile.joins || is_product || multiplies_rows(left.rows, right.rows, join.rows) ||
      !why_slower(profile, left.rows, right.rows, join.has_key, left.is_indexed || right.is_indexed).empty())
    return std::nullopt;

  double work =
      left.shipping.work + right.shipping.work + (kRemoteJoinFactor * join_cost(left.rows, right.rows, join.has_key));
  const auto try_lookups = [&](const JoinInput& outer, const JoinInput& inner) {
    if (inner.is_indexed)
      work = std::min(work, outer.shipping.work + (outer.rows * kLookupCost) +
                                (inner.shipping.work * join.pairs / inner.rows * kScatteredRows));
  };
  try_lookups(left, right);
  if (needs_partner(join.type)) try_lookups(right, left);
  const Shipping merged{source, true, work, join.rows * profile.row_cost, host->shards};
  return Price{merged.cost(), merged};
}

}  // namespace

Shipping shipping_of(const Plan& plan, Rewriter rewriter) {
  if (!rewriter.rules.enabled(Rule::MergeRequests)) return {};
  Estimator& estimator = rewriter.estimator;
  if (const Source* database = estimator.spread(plan).database()) {
    return {database, true, work_of(plan, database->profile(), estimator),
            estimator.rows_or_guess(plan) * database->profile().row_cost, estimator.spread(plan).table};
  }
  Source* site = estimator.site(plan);
  if (site && !has_node(plan, PlanKind::Reuse)) {
    const Translation translation = site->translate(plan, plan.props.outputs, rewriter.make);
    if (translation.request) {
      return {site, translation.recheck.empty(), work_of(plan, site->profile(), estimator),
              estimator.rows_or_guess(plan) * site->profile().row_cost};
    }
    if (translation.obstacle != &plan && translation.obstacle->kind != PlanKind::Scan) {
      Shipping part = shipping_of(*translation.obstacle, rewriter);
      part.is_whole = false;
      return part;
    }
  }
  Shipping largest;
  for (const Plan* input : plan.inputs) largest = costlier(largest, shipping_of(*input, rewriter));
  largest.is_whole = false;
  return largest;
}

Price price_of(const JoinSides& join, const JoinInput& left, const JoinInput& right) {
  if (const std::optional<Price> merged = price_if_merged(join, left, right)) return *merged;
  const bool left_drives = left.rows < right.rows;
  const JoinInput& driver = left_drives ? left : right;
  const JoinInput& driven = left_drives ? right : left;
  Shipping narrowed = driven.shipping;
  double driven_rows = driven.rows;
  const bool may_pass = join.has_key && (left_drives || needs_partner(join.type));
  if (may_pass && narrowed.source && driver.rows <= static_cast<double>(narrowed.source->profile().most_keys)) {
    const double fraction = std::min(1.0, join.pairs / driven.rows);
    if (driven.is_indexed) narrowed.work = through_index(narrowed.work, driver.rows, fraction);
    narrowed.transfer = std::min(narrowed.transfer, (narrowed.transfer * fraction) + (driver.rows * kKeyCost));
    driven_rows *= fraction;
  }
  Price price{left.cost + right.cost + join_cost(driver.rows, driven_rows, join.has_key) -
                  (driven.shipping.cost() - narrowed.cost()),
              costlier(narrowed, driver.shipping)};
  price.shipping.is_whole = false;
  return price;
}

const Plan* right_without_duplicates(const Join& join, const ColumnSet& columns, Rewriter rewriter) {
  constexpr double kLeastReduction = 2;
  if (join.outputs_right() || std::ranges::any_of(join.on + join.test, &Expr::is_volatile) ||
      std::ranges::any_of(columns, [&](ColumnId id) { return has_spellings(rewriter.make.type_of(id)); }))
    return nullptr;
  const Plan* distinct = rewriter.make.distinct(join.right(), columns);
  Estimator& estimator = rewriter.estimator;
  return kLeastReduction * estimator.rows_or_guess(*distinct) > estimator.rows_or_guess(*join.right()) ? nullptr
                                                                                                       : distinct;
}

bool multiplies_rows(double left, double right, double rows) {
  constexpr double kFewRows = 1000;
  constexpr double kFarMore = 4;
  return rows > kFewRows && rows > kFarMore * (left + right);
}

std::string_view why_slower(const SourceProfile& source, double left, double right, bool has_key, bool has_index) {
  constexpr double kMostPairs = 2e6;
  if (source.is_embedded && std::max(left, right) > kMostEmbeddedRows) return kTooManyForEmbedded;
  const bool compares_all = !has_index && !(has_key && source.hashes_joins);
  return compares_all && left * right > kMostPairs ? "the source would compare each row with each" : "";
}

}  // namespace weft
