#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "weft/arrow.hpp"

namespace weft {

/// A source of tables that a program implements. Weft asks it for whole columns, and does the rest of the query.
///
/// The calls come on Weft's threads, several at once, and may block. Each should return soon after `stop` is requested,
/// since a query that is cancelled waits for it. An exception ends the query with an error that names the source.
class Provider {
 public:
  virtual ~Provider() = default;

  /// It is asked anew for each statement, so tables may come and go.
  virtual std::vector<std::string> tables(const std::stop_token& stop) = 0;
  /// A struct, with a field for each column. Weft releases it.
  virtual ArrowSchema schema(const std::string& table, const std::stop_token& stop) = 0;
  /// An estimate for the optimizer. No answer depends on it.
  virtual std::optional<uint64_t> row_count(const std::string& /*table*/, const std::stop_token& /*stop*/) {
    return std::nullopt;
  }
  /// All rows, with at least these columns in any order. There are none where only the rows are counted. Weft reads
  /// and releases the stream on the thread that asked for it.
  virtual ArrowArrayStream scan(const std::string& table, const std::vector<std::string>& columns,
                                const std::stop_token& stop) = 0;
};

}  // namespace weft
