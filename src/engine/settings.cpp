#include "engine/settings.hpp"

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sources/trino/cluster.hpp"
#include "types/calendar_text.hpp"
#include "types/iri.hpp"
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

  std::chrono::duration<double> duration() const {
    return std::chrono::duration<double>(quantity(kTimeUnits, 1e9, "a time such as 30s or 5min"));
  }

  size_t bytes() const { return static_cast<size_t>(quantity(kByteUnits, 1e18, "a size such as 500MB or 2GiB")); }

  TimeZone zone() const {
    if (const std::optional<TimeZone> zone = parse_time_zone_setting(value_)) return *zone;
    throw invalid("a zone such as Europe/Oslo, or hours east of UTC");
  }

  std::string_view text() const { return value_; }

  std::optional<JoinAlgorithm> join_method() const {
    if (value_ == "hash") return JoinAlgorithm::Hash;
    if (value_ == "merge") return JoinAlgorithm::Merge;
    if (value_ == "nested-loop") return JoinAlgorithm::NestedLoop;
    if (value_ != "auto") throw invalid("auto, hash, merge or nested-loop");
    return std::nullopt;
  }

  Error invalid(std::string_view expected) const {
    return error(ErrorKind::Usage, "{} takes {}, not \"{}\"", name_, expected, abbreviate(value_));
  }

 private:
  std::string_view name_;
  std::string_view value_;
};

void disable_rules(Settings& settings, Setting codes) {
  for (std::string_view rest = codes.text(); !rest.empty();) {
    const std::string_view code = rest.substr(0, rest.find(','));
    settings.disabled.disable(trim(code));
    rest.remove_prefix(std::min(code.size() + 1, rest.size()));
  }
}

void set_language(Settings& settings, Setting value) {
  const std::string name = lower_case(value.text());
  constexpr auto kNames = std::to_array<std::string_view>({"sql", "sparql", "algebra"});
  const auto* found = std::ranges::find(kNames, name == "relix" ? "algebra" : name);
  if (found == kNames.end()) {
    throw error(ErrorKind::Unsupported, "the language \"{}\" is not supported", abbreviate(value.text()))
        .hint("there are sql, sparql and algebra");
  }
  settings.language = static_cast<Language>(found - kNames.begin());
}

void set_now(Settings& settings, Setting value) {
  WrittenInstant written;
  if (parse_instant(value.text(), DateOrder::MonthFirst, written) != Fault::None ||
      written.to_timestamp(true, settings.now.emplace()) != Fault::None)
    throw value.invalid("an instant such as 2031-05-09T07:15:00Z");
}

void set_base(Settings& settings, Setting value) {
  if (!is_absolute_iri(value.text())) throw value.invalid("an absolute IRI");
  settings.base = value.text();
}

void set_user_agent(Settings& settings, Setting value) {
  if (printable(value.text()) != value.text()) throw value.invalid("one line of text");
  settings.source_limits.user_agent = value.text();
}

void set_cluster(Settings& settings, Setting value) {
  settings.cluster = value.text() == "off" ? "" : value.text();
  if (!settings.cluster.empty()) trino::make_cluster(settings.cluster);  // which checks the address
}

struct Setter {
  std::string_view name;
  void (*set)(Settings&, Setting);
};

constexpr auto kSetters = std::to_array<Setter>({
    {"all", [](Settings& to, Setting value) { to.tags_queries = value.flag(); }},
    {"analyze", [](Settings& to, Setting value) { to.analyze = value.flag(); }},
    {"base", set_base},
    {"batch-rows", [](Settings& to, Setting value) { to.batch_rows = value.count(1 << 16); }},
    {"cache",
     [](Settings& to, Setting value) {
       to.source_limits.cache_time = value.text() == "off" ? std::nullopt : std::optional(value.duration());
     }},
    {"check", [](Settings& to, Setting value) { to.check = value.flag(); }},
    {"cluster", set_cluster},
    {"disable-rule", disable_rules},
    {"explain", [](Settings& to, Setting value) { to.explain = value.flag(); }},
    {"fail-empty", [](Settings& to, Setting value) { to.fail_empty = value.flag(); }},
    {"fail-rows", [](Settings& to, Setting value) { to.fail_rows = value.flag(); }},
    {"format", [](Settings& to, Setting value) { to.format = parse_result_format(value.text()); }},
    {"header", [](Settings& to, Setting value) { to.header = value.flag(); }},
    {"join-method", [](Settings& to, Setting value) { to.join_method = value.join_method(); }},
    {"lang", set_language},
    {"max-connections", [](Settings& to, Setting value) { to.source_limits.connections = value.count(1000); }},
    {"max-fixpoint-rounds", [](Settings& to, Setting value) { to.row_limits.rounds = value.count(INT64_MAX); }},
    {"max-materialized-rows", [](Settings& to, Setting value) { to.row_limits.materialized = value.count(INT64_MAX); }},
    {"max-processed-rows", [](Settings& to, Setting value) { to.row_limits.processed = value.count(INT64_MAX); }},
    {"max-reply", [](Settings& to, Setting value) { to.source_limits.reply_bytes = value.bytes(); }},
    {"max-requests", [](Settings& to, Setting value) { to.source_limits.requests_per_host = value.count(256); }},
    {"memory-limit", [](Settings& to, Setting value) { to.memory_limit = value.bytes(); }},
    {"now", set_now},
    {"null", [](Settings& to, Setting value) { to.null_text = value.text(); }},
    {"offline", [](Settings& to, Setting value) { to.source_limits.is_offline = value.flag(); }},
    {"optimize", [](Settings& to, Setting value) { to.optimize = value.flag(); }},
    {"pushdown", [](Settings& to, Setting value) { to.pushdown = value.flag(); }},
    {"query", [](Settings& to, Setting value) { to.query = value.text(); }},
    {"source-timeout", [](Settings& to, Setting value) { to.source_limits.silence = value.duration(); }},
    {"spill-limit", [](Settings& to, Setting value) { to.row_limits.spilled_bytes = value.bytes(); }},
    {"stats", [](Settings& to, Setting value) { to.stats = value.text(); }},
    {"threads", [](Settings& to, Setting value) { to.threads = value.count(256); }},
    {"timeout", [](Settings& to, Setting value) { to.timeout = value.duration(); }},
    {"timezone", [](Settings& to, Setting value) { to.time_zone = value.zone(); }},
    {"user-agent", set_user_agent},
});

const Setter& setter_for(std::string_view name) {
  if (const auto* found = std::ranges::find(kSetters, name, &Setter::name); found != kSetters.end()) return *found;
  throw error(ErrorKind::Usage, "there is no setting \"{}\"; there are {}", abbreviate(name),
              join(kSetters, ", ", [](const Setter& each) { return each.name; }));
}

}  // namespace

void Settings::set(std::string_view name, std::string_view value) { setter_for(name).set(*this, {name, value}); }

void SessionSettings::set(std::string_view name, std::string_view value) {
  given_.set(name, value);
  overrides_.erase(std::string(name));
  combine();
}

void SessionSettings::override_with(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    Settings().set(name, *value);
    overrides_[name] = *value;
  } else if (name.empty()) {
    overrides_.clear();
  } else {
    overrides_.erase(std::string(setter_for(name).name));
  }
  combine();
}

void SessionSettings::combine() {
  current_ = given_;
  for (const auto& [name, value] : overrides_) current_.set(name, value);
}

Rules Settings::rules() const {
  Rules rules = disabled;
  if (!pushdown) rules.disable(Rule::MergeRequests);
  if (!optimize) rules.disable_all();
  return rules;
}

}  // namespace weft
