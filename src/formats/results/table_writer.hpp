#pragma once

#include <chrono>
#include <optional>
#include <stdexcept>

#include "formats/results/result_writer.hpp"

namespace weft {

/// The room that a table has. A note below it tells of whatever was left out.
struct TableFit {
  /// When each row is written as a record, with a line for each column and nothing cut.
  enum class Records : uint8_t { Never, Always, IfTooWide };

  std::optional<size_t> width;
  std::optional<size_t> rows;
  /// For how long the rows after those are counted, before the writer throws `TableIsFull`. By default to their end.
  std::optional<std::chrono::milliseconds> patience;
  Records records = Records::Never;
  std::string_view unit = "row";  // of the count below it
  /// For the notes: what shows all rows, and all of each row.
  std::string_view for_all_rows;
  std::string_view for_whole_rows;
};

/// Ends a query whose further rows nobody would see. Nothing has been written, and `what` is the whole table.
struct TableIsFull : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::unique_ptr<ResultWriter> make_table_writer(Schema schema, const TableFit& fit);

}  // namespace weft
