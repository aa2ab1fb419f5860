#pragma once

#include "engine/session.hpp"

namespace weft {

/// Rows of values for a script's parameters. Each statement runs once for each row.
struct Arguments {
  Schema columns;
  std::vector<Batch> rows;
};

/// A script from a program that takes results as Arrow's.
struct Submission {
  std::shared_ptr<Session> session;
  std::string script;
  std::shared_ptr<CancelToken> cancel;
  std::function<void(std::string_view)> warn;
  std::optional<std::string> language;         // in place of the session's
  std::shared_ptr<const Arguments> arguments;  // the same
};

struct ArrowResult {
  ArrowArrayStream rows;                // of the last statement. It keeps the session alive
  std::optional<uint64_t> stored_rows;  // unless that is a query
};

ArrowResult query_as_arrow(Submission submission);
/// Drops all results, and gives the `stored_rows`.
std::optional<uint64_t> run_for_effect(const Submission& submission);

/// Only SQL is parsed before it runs.
void check_syntax(const Submission& submission);

// These are for a single statement, and run nothing.

ArrowSchema result_schema(const Submission& submission);
/// A parameter whose place asks for no type has Arrow's null type.
ArrowSchema parameter_schema(const Submission& submission);

}  // namespace weft
