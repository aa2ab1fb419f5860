#include "server/core/metrics.hpp"

#include <fmt/core.h>

namespace weft::server {

std::string metric_header(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
}

void Metrics::add_query(std::string_view protocol, std::string_view status, uint64_t rows, double seconds) {
  const std::lock_guard lock(mutex_);
  ++queries_[fmt::format(R"(protocol="{}",status="{}")", protocol, status)];
  for (size_t i = 0; i < kBounds.size(); ++i) within_[i] += seconds <= kBounds[i] ? 1U : 0U;
  ++count_;
  rows_ += rows;
  seconds_ += seconds;
}

std::string Metrics::text() const {
  const std::lock_guard lock(mutex_);
  std::string text = metric_header("weft_queries_total", "counter", "Queries that have ended.");
  for (const auto& [labels, count] : queries_) text += fmt::format("weft_queries_total{{{}}} {}\n", labels, count);
  text += metric_header("weft_rows_total", "counter", "Rows in whole results.");
  text += fmt::format("weft_rows_total {}\n", rows_);
  text += metric_header("weft_query_duration_seconds", "histogram", "From a query's arrival to its end.");
  for (size_t i = 0; i < kBounds.size(); ++i)
    text += fmt::format("weft_query_duration_seconds_bucket{{le=\"{}\"}} {}\n", kBounds[i], within_[i]);
  return text + fmt::format("{0}_bucket{{le=\"+Inf\"}} {1}\n{0}_sum {2}\n{0}_count {1}\n",
                            "weft_query_duration_seconds", count_, seconds_);
}

}  // namespace weft::server
