#include "engine/setting.hpp"

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "types/scalar_text.hpp"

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

double quantity(const Setting& setting, std::span<const Unit> units, double most, std::string_view example) {
  const std::string_view text = setting.text();
  const std::string_view digits(text.begin(), std::ranges::find_if(text, is_letter));
  const auto unit = std::ranges::find(units, lower_case(text.substr(digits.size())), &Unit::name);
  double number = 0;
  if (unit == units.end() || parse_float(digits, number) != Fault::None || number <= 0) throw setting.invalid(example);
  return std::min(number * unit->size, most);
}

}  // namespace

bool Setting::flag() const {
  bool flag = false;
  if (parse_boolean(value_, flag) != Fault::None) throw invalid("true or false");
  return flag;
}

size_t Setting::count(int64_t most) const {
  int64_t count = 0;
  if (parse_integer(value_, count) != Fault::None || count < 1 || count > most)
    throw invalid(fmt::format("a number from 1 to {}", most));
  return static_cast<size_t>(count);
}

size_t Setting::bytes() const {
  return static_cast<size_t>(quantity(*this, kByteUnits, 1e18, "a size such as 500MB or 2GiB"));
}

std::chrono::duration<double> Setting::duration() const {
  return std::chrono::duration<double>(quantity(*this, kTimeUnits, 1e9, "a time such as 30s or 5min"));
}

std::optional<std::chrono::duration<double>> Setting::duration_or_off() const {
  return value_ == "off" ? std::nullopt : std::optional(duration());
}

Error Setting::invalid(std::string_view expected) const {
  return error(ErrorKind::Usage, "{} takes {}, not \"{}\"", name_, expected, abbreviate(value_));
}

}  // namespace weft
