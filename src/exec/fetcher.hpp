#pragma once

#include <map>
#include <unordered_map>

#include "exec/passed_keys.hpp"
#include "exec/pipeline.hpp"
#include "exec/sieve.hpp"
#include "planner/profile.hpp"

namespace weft {

/// Makes the requests of a plan: each as soon as it can be made, and with the keys that joins have found for it.
class Fetcher {
 public:
  using Warn = std::function<void(const std::string&)>;

  Fetcher(const ExecContext& context, const ExprFactory& columns, Profile* profile, Warn warn)
      : context_(context), columns_(columns), profile_(profile), warn_(std::move(warn)) {}
  Fetcher(const Fetcher&) = delete;
  Fetcher& operator=(const Fetcher&) = delete;
  ~Fetcher();

  const Warn& warn() const { return warn_; }

  /// Starts the requests that wait for no keys, so that their sources work at the same time.
  void start_early(const PhysicalNode& root);
  /// The inputs of `Shards` that the passed keys leave. It starts all their requests that can be made by now.
  std::vector<const PhysicalNode*> start_shards(const PhysicalNode& node);
  /// These two are to be called before the other side of the join is opened, if only to pass nothing.
  void pass_keys(const Plan& join, std::optional<PassedKeys> keys);
  void pass_sieve(const Plan& join, size_t key, std::shared_ptr<const Sieve> sieve);
  /// A scan applies its `early_tests` only if that saves it work. Once it has started, `applied` tells.
  Stream open(const PhysicalNode& node);
  std::shared_ptr<const bool> applied(const PhysicalNode& scan) { return applied_.at(&scan); }

 private:
  class EarlyRequest;

  std::vector<KeyFilter> filters_for(const PhysicalNode& node) const;
  Stream open_filtered(const PhysicalNode& node);
  std::unique_ptr<RowSource> start(const PhysicalNode& node, ReadContext context) const;

  void start_ready();
  bool has_keys_for(const PhysicalNode& request) const;

  ExecContext context_;
  const ExprFactory& columns_;
  Profile* profile_;
  Warn warn_;
  std::unordered_map<const Plan*, std::optional<PassedKeys>> keys_;
  std::map<std::pair<const Plan*, size_t>, std::shared_ptr<const Sieve>> sieves_;
  std::unordered_map<const PhysicalNode*, std::shared_ptr<bool>> applied_;
  std::list<const PhysicalNode*> waiting_;  // requests to members of a federation, for their keys or for room
  std::unordered_map<const PhysicalNode*, std::shared_ptr<EarlyRequest>> early_;
};

}  // namespace weft
