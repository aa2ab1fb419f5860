#include "exec/row_limits.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace weft {
namespace {

/// The other operators give no more rows than they take.
bool adds_rows(PlanKind kind) {
  return kind == PlanKind::Fetch || kind == PlanKind::Values || kind == PlanKind::Join || kind == PlanKind::Unnest ||
         kind == PlanKind::Recursion || kind == PlanKind::Procedure;
}

}  // namespace

ExecContext paced(ExecContext context) {
  constexpr uint64_t kLeastBatches = 32;
  if (const std::optional<uint64_t> most = context.limits.processed)
    context.batch_rows = std::clamp<size_t>(*most / kLeastBatches, 1, context.batch_rows);
  return context;
}

Stream ProcessedRows::counted(Stream rows, PlanKind kind, const RowLimits& limits) const {
  if (!limits.processed || !adds_rows(kind)) return rows;
  return std::move(rows).map([count = count_, most = *limits.processed](Batch batch) {
    if ((*count += batch.size) > most)
      throw error(ErrorKind::LimitExceeded, "the query processes more rows than --max-processed-rows {} allows", most);
    return batch;
  });
}

Stream counted_as_held(Stream rows, const RowLimits& limits) {
  if (!limits.materialized) return rows;
  return std::move(rows).map([count = std::make_shared<std::atomic<uint64_t>>(), limits](Batch batch) {
    check_held(*count += batch.size, limits);
    return batch;
  });
}

void check_held(uint64_t rows, const RowLimits& limits) {
  if (!limits.materialized || rows <= *limits.materialized) return;
  throw error(ErrorKind::LimitExceeded, "an operator holds more rows than --max-materialized-rows {} allows",
              *limits.materialized)
      .hint("a sort, a window and the built side of a join hold their rows, and a grouping holds one for each group");
}

void check_rounds(uint64_t rounds, const Recursion& recursion, const RowLimits& limits) {
  if (!limits.rounds || rounds <= *limits.rounds) return;
  throw error(ErrorKind::LimitExceeded, "the recursion \"{}\" takes more rounds than --max-fixpoint-rounds {} allows",
              recursion.name, *limits.rounds);
}

}  // namespace weft
