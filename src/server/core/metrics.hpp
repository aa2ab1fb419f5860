#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace weft::server {

/// What the server has done since it started. Any thread may use it.
class Metrics {
 public:
  /// `status` is `ok` or the code of an error.
  void add_query(std::string_view protocol, std::string_view status, uint64_t rows, double seconds);
  /// In the text format of Prometheus.
  std::string text() const;

 private:
  static constexpr auto kBounds = std::to_array<double>({0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300});

  mutable std::mutex mutex_;
  std::map<std::string, uint64_t> queries_;  // by their labels
  std::array<uint64_t, kBounds.size()> within_{};
  uint64_t count_ = 0;
  uint64_t rows_ = 0;
  double seconds_ = 0;
};

/// The two lines that stand before a metric's samples.
std::string metric_header(std::string_view name, std::string_view type, std::string_view help);

}  // namespace weft::server
