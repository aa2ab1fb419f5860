#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/results/result_writer.hpp"
#include "logical/plan.hpp"

namespace weft {

/// The values for `$1`, `$2` and so on. One of unknown type takes its type from where it is used, as a literal does.
using Parameters = std::vector<ColumnPtr>;

/// How much of a result waits while a wrong guess could still start the statement over.
inline constexpr size_t kHeldForGuesses = 4 << 20;

/// Whose way of printing values a result has.
enum class Notation : uint8_t { Postgres, Algebra };

/// What one statement of any language asks the engine to do.
struct Command {
  struct Explain {
    bool analyze = false;
    std::optional<ResultFormat> format;
  };

  struct Copy {
    std::optional<std::string> path;  // else the usual output
    ResultStyle style;
  };

  /// Without a value, it undoes earlier ones. Without a name too, those of every setting.
  struct Set {
    std::string name;
    std::optional<std::string> value;
    bool is_local = false;  // to the transaction
  };

  Span span;
  std::optional<Query> query;
  ResultShape shape = ResultShape::Rows;
  Notation notation = Notation::Postgres;
  /// The query's one column holds documents, and the result has a column for each of their keys.
  bool spreads_documents = false;
  /// How many bytes of the result must wait, because the statement may have to start over.
  size_t held_bytes = 0;
  /// Changes the catalog. It is given the query's rows, which are then not shown.
  std::function<void(const Batch&)> change;
  std::optional<Explain> explain;
  std::optional<Copy> copy;
  std::optional<Set> set;
};

}  // namespace weft
