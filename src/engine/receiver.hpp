#pragma once

#include "frontend/scope/command.hpp"
#include "weft/engine.hpp"

namespace weft {

inline constexpr std::string_view kResultChanged = "the result no longer has the columns that were described";

/// Where a statement's result goes, for the callers within Weft that want more than the text of the `format` setting.
/// Nothing reaches `write`, `begin_rows`, `take_rows` or `take_plan` while the statement may still start over.
struct Receiver : Output {
  /// Chooses how a result becomes the bytes for `write`, or is null to leave that to the settings. It is called for
  /// each try at the statement, and for a plan too, whose rows are its lines.
  std::function<std::unique_ptr<ResultWriter>(const Command&, const Schema&)> make_writer;

  /// If these are set, they get a result's values, in flat columns, in place of any text.
  std::function<void(const Schema&)> begin_rows;
  std::function<void(const Batch&)> take_rows;

  /// If it is set, a result that it refuses is an error, unless a guessed type is to blame.
  std::function<bool(const Schema&)> expects;

  /// If it is set, each query is measured, and this gets its plan as JSON once it has run.
  std::function<void(const std::string&)> take_plan;

  /// If it is set, nothing is run, and this gets the columns that the result would have. No type is then a guess.
  std::function<void(const Command&, const Schema&)> describe;
};

struct Outcome {
  uint64_t rows = 0;                    // that the receiver got
  uint64_t stored_rows = 0;             // in a table or a file
  std::vector<std::string_view> rules;  // the codes of those that fired
};

}  // namespace weft
