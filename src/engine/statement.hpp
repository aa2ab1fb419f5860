#pragma once

#include "base/placeholders.hpp"
#include "catalog/cluster.hpp"
#include "catalog/observed_rows.hpp"
#include "engine/receiver.hpp"
#include "engine/settings.hpp"
#include "exec/pipeline.hpp"
#include "frontend/scope/command.hpp"
#include "logical/plan_factory.hpp"

namespace weft {

/// What a statement runs with.
struct StatementContext {
  SessionSettings& settings;
  ExecContext exec;
  const Receiver& output;
  ObservedRows* observed;  // null without a stats file
  const Placeholders& placeholders;
  bool follows_output;  // an earlier statement of the script has written some
  Cluster* cluster;     // null unless one is set
};

/// What one try at a statement gives its binder.
struct Attempt {
  PlanFactory& make;
  /// Runs a query to its end, for a choice that depends on the data.
  std::function<Batch(const Query&, PlanFactory&)> evaluate;
  std::function<void(const std::string&)> warn;
  bool follows_wrong_guess;
};

/// Takes one statement from its binding to the last byte of its result. If a guessed type or a belief about a source
/// turns out wrong before any of the result has been written, it binds the statement again and starts over.
Outcome run_statement(FunctionRef<Command(const Attempt&)> bind, const StatementContext& context);

}  // namespace weft
