#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "base/thread.hpp"
#include "base/time_zone.hpp"
#include "formats/results/result_writer.hpp"
#include "optimizer/rules.hpp"

namespace weft {

struct Settings {
  ResultFormat format = ResultFormat::Csv;
  bool explain = false;
  bool pushdown = true;
  bool optimize = true;
  Rules disabled;
  size_t threads = available_processors();
  size_t batch_rows = kBatchRows;
  std::optional<size_t> memory_limit;
  std::optional<std::chrono::duration<double>> timeout;
  TimeZone time_zone;

  void set(std::string_view name, std::string_view value);
  /// The rules for one query.
  Rules rules() const;
};

}  // namespace weft
