#include "engine/settings.hpp"

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "types/scalar_text.hpp"
#include "types/zoned_time.hpp"

namespace weft {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

constexpr auto kByteUnits = std::to_array<Unit>({{"", 1},
                                                 {"b", 1},
                                                 {"kb", 1e3},
                                                 {"mb", 1e6},
                                                 {"gb", 1e9},
                                                 {"tb", 1e12},
                                                 {"k", 0x1p10},
                                                 {"m", 0x1p20},
                                                 {"g", 0x1p30},
                                                 {"kib", 0x1p10},
                                                 {"mib", 0x1p20},
                                                 {"gib", 0x1p30},
                                                 {"tib", 0x1p40}});
constexpr auto kTimeUnits = std::to_array<Unit>({{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}});

class Setting {
 public:
  Setting(std::string_view name, std::string_view value) : name_(name), value_(value) {}

  bool flag() const {
    bool flag = false;
    if (parse_boolean(value_, flag) != Fault::None) throw invalid("true or false");
    return flag;
  }

  size_t count(int64_t most) const {
    int64_t count = 0;
    if (parse_integer(value_, count) != Fault::None || count < 1 || count > most)
      throw invalid(fmt::format("a number from 1 to {}", most));
    return static_cast<size_t>(count);
  }

  double quantity(std::span<const Unit> units, double most, std::string_view example) const {
    const std::string_view digits(value_.begin(), std::ranges::find_if(value_, is_letter));
    const auto unit = std::ranges::find(units, lower_case(value_.substr(digits.size())), &Unit::name);
    double number = 0;
    if (unit == units.end() || parse_float(digits, number) != Fault::None || number <= 0) throw invalid(example);
    return std::min(number * unit->size, most);
  }

  TimeZone zone() const {
    if (const std::optional<TimeZone> zone = parse_time_zone_setting(value_)) return *zone;
    throw invalid("a zone such as Europe/Oslo, or hours east of UTC");
  }

  Error invalid(std::string_view expected) const {
    return error(ErrorKind::Usage, "{} takes {}, not \"{}\"", name_, expected, abbreviate(value_));
  }

 private:
  std::string_view name_;
  std::string_view value_;
};

}  // namespace

void Settings::set(std::string_view name, std::string_view value) {
  const Setting setting(name, value);
  if (name == "format") {
    format = parse_result_format(value);
  } else if (name == "explain") {
    explain = setting.flag();
  } else if (name == "pushdown") {
    pushdown = setting.flag();
  } else if (name == "optimize") {
    optimize = setting.flag();
  } else if (name == "disable-rule") {
    disabled.disable(value);
  } else if (name == "threads") {
    threads = setting.count(256);
  } else if (name == "batch-rows") {
    batch_rows = setting.count(1 << 16);
  } else if (name == "memory-limit") {
    memory_limit = static_cast<size_t>(setting.quantity(kByteUnits, 1e18, "a size such as 500MB or 2GiB"));
  } else if (name == "timeout") {
    timeout.emplace(setting.quantity(kTimeUnits, 1e9, "a time such as 30s or 5min"));
  } else if (name == "timezone") {
    time_zone = setting.zone();
  } else if (name == "lang") {
    if (lower_case(value) != "sql")
      throw error(ErrorKind::Unsupported, "the language \"{}\" is not supported", abbreviate(value))
          .hint("Weft runs SQL");
  } else {
    throw error(ErrorKind::Usage, "there is no setting \"{}\"", abbreviate(name));
  }
}

Rules Settings::rules() const {
  Rules rules = disabled;
  if (!pushdown) rules.disable(Rule::MergeRequests);
  if (!optimize) rules.disable_all();
  return rules;
}

}  // namespace weft
