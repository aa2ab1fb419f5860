#pragma once

#include "optimizer/optimizer.hpp"

// What it costs to get rows out of databases, and how that changes when a join is merged into a request or passes its
// keys to one. Costs are in the unit of `join_cost`.
namespace weft {

/// The costliest request within a plan. It is the one that keys from a later join are taken to shrink.
struct Shipping {
  const Source* source = nullptr;
  bool is_whole = false;  // the request is all of the plan
  double work = 0;        // within the source
  double transfer = 0;
  const ShardedTable* shards = nullptr;  // if the request is made to each of them, or can be to any

  double cost() const { return source ? source->profile().request_cost + work + transfer : 0; }
};

/// It has no source if the plan reads no database, or if nothing is pushed down.
Shipping shipping_of(const Plan& plan, Rewriter rewriter);

struct JoinInput {
  double rows;
  double cost;
  Shipping shipping;
  bool is_indexed;  // on a column that the join's condition reads
};

struct JoinSides {
  JoinType type;
  bool has_condition;
  bool has_key;
  double pairs;  // that match
  double rows;
  bool is_colocated = false;
};

struct Price {
  double cost;
  Shipping shipping;
};

/// With that of its inputs.
Price price_of(const JoinSides& join, const JoinInput& left, const JoinInput& right);

/// Where only the existence of a right row matters, its duplicates need not be sent. Null if it has too few.
const Plan* right_without_duplicates(const Join& join, const ColumnSet& columns, Rewriter rewriter);

/// Whether a join gives so many more rows than it takes that they should not be sent.
bool multiplies_rows(double left, double right, double rows);
/// Why the source would take longer than Weft over a join, if it would.
std::string_view why_slower(const SourceProfile& source, double left, double right, bool has_key, bool has_index);

/// An embedded source is left only so many rows to join, group or sort.
inline constexpr double kMostEmbeddedRows = 20'000;
inline constexpr std::string_view kTooManyForEmbedded = "Weft is faster on this many rows";

}  // namespace weft
