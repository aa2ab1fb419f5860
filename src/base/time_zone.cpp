#include "base/time_zone.hpp"

#include <cctz/time_zone.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>

#include "base/library_data.hpp"
#include "base/text.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

thread_local const TimeZone* installed_zone = nullptr;

cctz::time_point<cctz::seconds> time_point(int64_t time) {
  return cctz::time_point<cctz::seconds>(cctz::seconds(time));
}

/// The system's is likely to be newer than one that came with Weft.
fs::path database_folder() {
  constexpr const char* kSystem = "/usr/share/zoneinfo";
  std::error_code ignored;
  if (const char* configured = std::getenv("TZDIR")) return fs::absolute(configured, ignored);
  if (fs::is_directory(kSystem, ignored)) return kSystem;
  return folder_beside(reinterpret_cast<const void*>(&cctz::load_time_zone), "zoneinfo").value_or(kSystem);
}

/// The name as the database spells it. Only what its folders list is found, so no name leads out of them.
std::optional<std::string> find_spelling(const fs::path& root, std::string_view name) {
  fs::path found;
  for (const fs::path& part : fs::path(name)) {
    std::error_code ignored;
    const fs::directory_iterator entries(root / found, ignored);
    const auto entry = std::find_if(begin(entries), end(entries), [&](const fs::directory_entry& each) {
      return equal_ignoring_case(each.path().filename().native(), part.native());
    });
    if (entry == end(entries)) return std::nullopt;
    found /= entry->path().filename();
  }
  return found.empty() ? std::nullopt : std::optional(found.native());
}

}  // namespace

std::optional<TimeZone> TimeZone::load(std::string_view name) {
  struct Loaded {
    std::string name;
    cctz::time_zone rules;
  };
  static std::mutex mutex;
  static std::map<std::string, Loaded> known;

  if (equal_ignoring_case(name, "UTC")) return TimeZone();
  const std::lock_guard lock(mutex);
  auto entry = known.find(lower_case(name));
  if (entry == known.end()) {
    const fs::path root = database_folder();
    const std::optional<std::string> spelling = find_spelling(root, name);
    cctz::time_zone rules;
    if (!spelling || !cctz::load_time_zone(root / *spelling, &rules)) return std::nullopt;
    entry = known.emplace(lower_case(name), Loaded{*spelling, rules}).first;
  }
  TimeZone zone(0, entry->second.name);
  zone.rules_ = &entry->second.rules;
  return zone;
}

const TimeZone& TimeZone::current() {
  static const TimeZone kUtc;
  return installed_zone ? *installed_zone : kUtc;
}

void TimeZone::install(const TimeZone* zone) { installed_zone = zone; }

int64_t TimeZone::offset_at(int64_t time) const { return rules_ ? rules_->lookup(time_point(time)).offset : offset_; }

int64_t TimeZone::offset_when_clocks_show(int64_t reading) const {
  if (!rules_) return offset_;
  const cctz::time_zone::civil_lookup instants = rules_->lookup(cctz::civil_second(1970) + reading);
  return reading - std::max(instants.pre, instants.post).time_since_epoch().count();
}

std::string_view TimeZone::abbreviation_at(int64_t time) const {
  return rules_ ? rules_->lookup(time_point(time)).abbr : name_.c_str();
}

}  // namespace weft
