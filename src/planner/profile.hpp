#pragma once

#include <atomic>
#include <chrono>
#include <unordered_map>

#include "optimizer/estimator.hpp"
#include "planner/physical_plan.hpp"

namespace weft {

/// What a run measured at one operator. In a recursion, the rounds are added up.
struct Measure {
  std::atomic<uint64_t> runs = 0;
  std::atomic<uint64_t> unfinished = 0;  // parts of its stream that were not read to their end
  std::atomic<uint64_t> rows = 0;
  std::atomic<uint64_t> requests = 0;
  std::atomic<uint64_t> cached = 0;  // replies that took no request
  std::atomic<uint64_t> bytes = 0;
  std::atomic<uint64_t> keys = 0;        // that were sent
  std::atomic<int64_t> nanoseconds = 0;  // from its start to its last row

  // These are readings of `now`, or 0.
  std::atomic<int64_t> started = 0;   // when its request was first made
  std::atomic<int64_t> answered = 0;  // when a server last had something for it
  std::atomic<int64_t> ended = 0;     // when it last gave a row, or its end

  std::atomic<bool> is_filtered = false;  // a scan has left out rows for the filter above it

  bool is_whole() const { return runs == 1 && unfinished == 0 && !is_filtered; }

  /// In nanoseconds.
  static int64_t now() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }
};

/// A measure for each node of a plan.
class Profile {
 public:
  explicit Profile(const PhysicalNode& root) { add(root); }

  Measure& of(const PhysicalNode& node) { return measures_.at(&node); }
  const Measure& of(const PhysicalNode& node) const { return measures_.at(&node); }

  /// The time from the start of the run to a reading of `Measure::now`.
  double milliseconds_until(int64_t reading) const { return static_cast<double>(reading - start_) / 1e6; }

  /// Records the counts that are sure to be whole, at and below this node.
  void record(const PhysicalNode& node, Estimator& estimator, ObservedRows& observed) const;

 private:
  void add(const PhysicalNode& node);

  std::unordered_map<const PhysicalNode*, Measure> measures_;
  int64_t start_ = Measure::now();
};

}  // namespace weft
