#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cctz {
class time_zone;  // NOLINT(readability-identifier-naming)
}

namespace weft {

/// A zone of the IANA database, or a fixed offset. Times are seconds from 1970, and offsets seconds east of UTC.
class TimeZone {
 public:
  /// UTC.
  TimeZone() = default;
  TimeZone(int64_t offset, std::string abbreviation) : name_(std::move(abbreviation)), offset_(offset) {}
  /// Finds a name such as Europe/Oslo, in any letter case.
  static std::optional<TimeZone> load(std::string_view name);

  /// The zone in which the calling thread reads, writes and takes apart a `timestamptz`.
  static const TimeZone& current();
  /// Makes `zone` current for this thread and those it starts. It must outlive them, and change only while they idle.
  static void install(const TimeZone* zone);

  const std::string& name() const { return name_; }
  bool is_fixed() const { return !rules_; }
  bool is_utc() const { return is_fixed() && offset_ == 0; }

  int64_t offset_at(int64_t time) const;
  /// A reading that the clocks skipped, or showed twice, is taken for the later of its two instants.
  int64_t offset_when_clocks_show(int64_t reading) const;
  std::string_view abbreviation_at(int64_t time) const;

 private:
  std::string name_ = "UTC";
  int64_t offset_ = 0;
  const cctz::time_zone* rules_ = nullptr;
};

}  // namespace weft
