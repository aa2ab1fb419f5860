#pragma once

#include "engine/settings.hpp"
#include "exec/pipeline.hpp"
#include "logical/plan_factory.hpp"
#include "weft/engine.hpp"

namespace weft {

/// Takes one statement from its binding to the last byte of its result. If a guessed type turns out wrong before
/// any of the result has been written, it binds the statement again and starts over.
void run_statement(FunctionRef<Query(PlanFactory&)> bind, const Settings& settings, const ExecContext& context,
                   const Output& output);

}  // namespace weft
