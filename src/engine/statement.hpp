#pragma once

#include "catalog/observed_rows.hpp"
#include "engine/settings.hpp"
#include "exec/pipeline.hpp"
#include "frontend/scope/command.hpp"
#include "logical/plan_factory.hpp"
#include "weft/engine.hpp"

namespace weft {

/// What a statement runs with.
struct StatementContext {
  SessionSettings& settings;
  ExecContext exec;
  const Output& output;
  ObservedRows* observed;  // null without a stats file
};

/// Takes one statement from its binding to the last byte of its result. If a guessed type turns out wrong before
/// any of the result has been written, it binds the statement again and starts over.
void run_statement(FunctionRef<Command(PlanFactory&)> bind, const StatementContext& context);

}  // namespace weft
