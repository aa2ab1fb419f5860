#pragma once

#include <array>
#include <bitset>
#include <string_view>
#include <vector>

namespace weft {

/// Every optional rewrite. `docs/plans.md` says what each does.
enum class Rule : uint8_t {
  InlineView,
  FoldConstants,
  JoinTexts,
  DropZeroTerm,
  DropUnitFactor,
  MultiplyByZero,
  CancelMinus,
  GatherConstants,
  DropRepeatedCall,
  UnwrapCast,
  SimplifyConnective,
  CancelNegation,
  ColumnOnLeft,
  Contradiction,
  DropLooseBound,
  DropRepeatedTerm,
  FactorOr,
  ImplyFromOr,
  MergeFilters,
  FilterUnderProject,
  FilterIntoJoinInput,
  FilterIntoUnion,
  FilterUnderAggregate,
  FilterUnderSort,
  FilterIntoSetOperation,
  MergeSelections,
  Prefilter,
  CancelUnnest,
  FilterUnderUnnest,
  FilterUnderWindow,
  FilterUnderTopN,
  CarryPredicate,
  ProductToJoin,
  FilterIntoProductInput,
  OuterToInner,
  DropJoin,
  LeftToAnti,
  DropUnit,
  SetWithItself,
  SetWithSubset,
  LiftProjections,
  FactorProduct,
  FalseToEmpty,
  SpreadEmptiness,
  DropEmptyInput,
  BoundSeries,
  ExistsToSemi,
  NotExistsToAnti,
  InToSemi,
  NotInToAnti,
  GroupCorrelatedAggregate,
  LiftCorrelation,
  FuseProjects,
  PruneColumns,
  ReadPaths,
  DropDistinct,
  DropInnerDistinct,
  DropRegrouping,
  DropGroupKey,
  PushAggregate,
  CountRows,
  ShareSubplan,
  FilterShared,
  DropSort,
  LimitUnderProject,
  TopN,
  LimitIntoUnion,
  LimitIntoJoin,
  TryFirstRows,
  OrderJoins,
  MergeRequests,
  PassKeys,
  PlanCost,
  PickShards,
  RunOnShards,
  GroupInTwoPhases,
  MergeShards,
  SendSmallSide,
  FilterUnderSessions,
  FilterUnderBuckets,
  FilterUnderProcedure,
  SeedClosure,
  SeedHops,
  SeedRoutes,
  FilterIntoSeed,
  JoinIntoSeed,
  LateralToAsOf,
};

/// In the order of `Rule`. Users write these in scripts, so a code is never changed or reused.
inline constexpr auto kRuleCodes = std::to_array<std::string_view>(
    {"INLINE-001", "EXPR-001",    "EXPR-002",       "EXPR-003",     "EXPR-004",    "EXPR-005",  "EXPR-006",
     "EXPR-007",   "EXPR-008",    "EXPR-009",       "PRED-001",     "PRED-002",    "PRED-003",  "PRED-004",
     "PRED-005",   "PRED-006",    "PRED-007",       "PRED-008",     "SEL-002",     "SEL-003",   "SEL-005",
     "SEL-006",    "SEL-007",     "SEL-008",        "SEL-009",      "SEL-010",     "SEL-011",   "NEST-001",
     "NEST-002",   "WINDOW-001",  "TOPK-001",       "EQ-001",       "JOIN-001",    "JOIN-002",  "JOIN-004",
     "JOIN-005",   "JOIN-006",    "PROD-001",       "SET-001",      "SET-002",     "SET-004",   "SET-005",
     "EMPTY-001",  "EMPTY-002",   "EMPTY-003",      "GEN-001",      "SUBQ-001",    "SUBQ-002",  "SUBQ-003",
     "SUBQ-004",   "SUBQ-005",    "SUBQ-006",       "PROJ-002",     "PROJ-004",    "PROJ-005",  "DIST-001",
     "DIST-002",   "AGG-001",     "AGG-002",        "AGG-003",      "AGG-004",     "SHARE-001", "SHARE-002",
     "SORT-001",   "LIM-001",     "LIM-003",        "LIM-004",      "LIM-005",     "LIM-006",   "JOIN-ORDER",
     "MERGE-REQ",  "PASS-KEYS",   "PLAN-COST",      "SHARD-001",    "SHARD-002",   "SHARD-003", "SHARD-004",
     "SHARD-005",  "SESSION-001", "DOWNSAMPLE-001", "OPTIMIZE-001", "CLOSURE-001", "PATH-001",  "TRACE-001",
     "FIX-001",    "FIX-002",     "SUBQ-007"});
static_assert(kRuleCodes.size() == static_cast<size_t>(Rule::LateralToAsOf) + 1);

/// Which rules may fire in a query, and which did.
class Rules {
 public:
  void disable(Rule rule) { disabled_.set(static_cast<size_t>(rule)); }
  void disable(std::string_view code);
  void disable_all() { disabled_.set(); }

  bool enabled(Rule rule) const { return !disabled_[static_cast<size_t>(rule)]; }
  /// For a rule that applies: says whether to go ahead, and if so notes that it fired.
  bool fire(Rule rule);
  /// In the order of their first firing.
  const std::vector<std::string_view>& fired() const { return fired_; }

 private:
  std::bitset<kRuleCodes.size()> disabled_;
  std::vector<std::string_view> fired_;
};

}  // namespace weft
