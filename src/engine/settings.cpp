#include "engine/settings.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "engine/setting.hpp"
#include "engine/setting_values.hpp"
#include "sources/trino/cluster.hpp"
#include "types/calendar_text.hpp"
#include "types/iri.hpp"
#include "types/zoned_time.hpp"

namespace weft {
namespace {

void set_time_zone(Settings& settings, Setting value) {
  const std::optional<TimeZone> zone = parse_time_zone_setting(value.text());
  if (!zone) throw value.invalid("a zone such as Europe/Oslo, or hours east of UTC");
  settings.time_zone = *zone;
}

void set_join_method(Settings& settings, Setting value) {
  constexpr auto kMethods = std::to_array<std::optional<JoinAlgorithm>>(
      {std::nullopt, JoinAlgorithm::Hash, JoinAlgorithm::Merge, JoinAlgorithm::NestedLoop, JoinAlgorithm::Sweep});
  const auto* found = std::ranges::find(kJoinMethodNames, value.text());
  if (found == kJoinMethodNames.end()) throw value.invalid("auto, hash, merge, nested-loop or sweep");
  settings.join_method = kMethods[static_cast<size_t>(found - kJoinMethodNames.begin())];
}

void disable_rules(Settings& settings, Setting codes) {
  for (std::string_view rest = codes.text(); !rest.empty();) {
    const std::string_view code = rest.substr(0, rest.find(','));
    settings.disabled.disable(trim(code));
    rest.remove_prefix(std::min(code.size() + 1, rest.size()));
  }
}

void set_language(Settings& settings, Setting value) {
  const std::string name = lower_case(value.text());
  const auto* found = std::ranges::find(kLanguageNames, name == "relix" ? "algebra" : name);
  if (found == kLanguageNames.end()) {
    throw error(ErrorKind::Unsupported, "the language \"{}\" is not supported", abbreviate(value.text()))
        .hint("there are sql, sparql and algebra");
  }
  settings.language = static_cast<Language>(found - kLanguageNames.begin());
}

void set_now(Settings& settings, Setting value) {
  WrittenInstant written;
  if (parse_instant(value.text(), DateOrder::MonthFirst, written) != Fault::None ||
      written.to_timestamp(true, settings.now.emplace()) != Fault::None)
    throw value.invalid("an instant such as 2031-05-09T07:15:00Z");
}

void set_arrow_numeric(Settings& settings, Setting value) {
  constexpr auto kNames = std::to_array<std::string_view>({"decimal", "double", "text"});
  const auto* found = std::ranges::find(kNames, value.text());
  if (found == kNames.end()) throw value.invalid("decimal, double or text");
  settings.arrow_numeric = static_cast<arrow::NumericForm>(found - kNames.begin());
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
  std::string_view initial;
};

/// In the order of their names.
constexpr auto kSetters = std::to_array<Setter>({
    {"all", [](Settings& to, Setting value) { to.tags_queries = value.flag(); }, "off"},
    {"analyze", [](Settings& to, Setting value) { to.analyze = value.flag(); }, "off"},
    {"arrow-numeric", set_arrow_numeric, "decimal"},
    {"base", set_base},
    {"batch-rows", [](Settings& to, Setting value) { to.batch_rows = value.count(1 << 16); }},
    {"cache", [](Settings& to, Setting value) { to.source_limits.cache_time = value.duration_or_off(); }, "off"},
    {"check", [](Settings& to, Setting value) { to.check = value.flag(); }, "off"},
    {"cluster", set_cluster, "off"},
    {"disable-rule", disable_rules},
    {"explain", [](Settings& to, Setting value) { to.explain = value.flag(); }, "off"},
    {"fail-empty", [](Settings& to, Setting value) { to.fail_empty = value.flag(); }, "off"},
    {"fail-rows", [](Settings& to, Setting value) { to.fail_rows = value.flag(); }, "off"},
    {"format", [](Settings& to, Setting value) { to.format = parse_result_format(value.text()); }},
    {"header", [](Settings& to, Setting value) { to.header = value.flag(); }, "on"},
    {"join-method", set_join_method, "auto"},
    {"lang", set_language, "sql"},
    {"max-connections", [](Settings& to, Setting value) { to.source_limits.connections = value.count(1000); }},
    {"max-fixpoint-rounds", [](Settings& to, Setting value) { to.row_limits.rounds = value.count(INT64_MAX); }},
    {"max-materialized-rows", [](Settings& to, Setting value) { to.row_limits.materialized = value.count(INT64_MAX); }},
    {"max-processed-rows", [](Settings& to, Setting value) { to.row_limits.processed = value.count(INT64_MAX); }},
    {"max-reply", [](Settings& to, Setting value) { to.source_limits.reply_bytes = value.bytes(); }},
    {"max-requests", [](Settings& to, Setting value) { to.source_limits.requests_per_host = value.count(256); }},
    {"memory-limit", [](Settings& to, Setting value) { to.memory_limit = value.bytes(); }},
    {"now", set_now},
    {"null", [](Settings& to, Setting value) { to.null_text = value.text(); }},
    {"offline", [](Settings& to, Setting value) { to.source_limits.is_offline = value.flag(); }, "off"},
    {"optimize", [](Settings& to, Setting value) { to.optimize = value.flag(); }, "on"},
    {"pushdown", [](Settings& to, Setting value) { to.pushdown = value.flag(); }, "on"},
    {"query", [](Settings& to, Setting value) { to.query = value.text(); }},
    {"source-timeout", [](Settings& to, Setting value) { to.source_limits.silence = value.duration(); }},
    {"spill-limit", [](Settings& to, Setting value) { to.row_limits.spilled_bytes = value.bytes(); }},
    {"stats", [](Settings& to, Setting value) { to.stats = value.text(); }},
    {"threads", [](Settings& to, Setting value) { to.threads = value.count(256); }},
    {"timeout", [](Settings& to, Setting value) { to.timeout = value.duration_or_off(); }, "off"},
    {"timezone", set_time_zone},
    {"user-agent", set_user_agent},
});

const Setter& setter_for(std::string_view name) {
  if (const auto* found = std::ranges::find(kSetters, name, &Setter::name); found != kSetters.end()) return *found;
  throw error(ErrorKind::Usage, "there is no setting \"{}\"; there are {}", abbreviate(name),
              join(kSetters, ", ", [](const Setter& each) { return each.name; }));
}

}  // namespace

void Settings::set(std::string_view name, std::string_view value) { setter_for(name).set(*this, {name, value}); }

std::span<const std::string_view> Settings::names() {
  static constexpr auto kNames = [] {
    std::array<std::string_view, kSetters.size()> names;
    std::ranges::transform(kSetters, names.begin(), &Setter::name);
    return names;
  }();
  return kNames;
}

bool Settings::has(std::string_view name) { return std::ranges::binary_search(names(), name); }

std::string Settings::initial(std::string_view name) {
  const Settings fresh;
  const SourceLimits& sources = fresh.source_limits;
  const std::map<std::string_view, std::string> computed = {
      {"batch-rows", std::to_string(fresh.batch_rows)},
      {"max-connections", std::to_string(sources.connections)},
      {"max-reply", std::to_string(sources.reply_bytes)},
      {"max-requests", std::to_string(sources.requests_per_host)},
      {"source-timeout", fmt::format("{}s", sources.silence.count())},
      {"threads", std::to_string(fresh.threads)},
      {"user-agent", sources.user_agent}};
  return computed.contains(name) ? computed.at(name) : std::string(setter_for(name).initial);
}

Rules Settings::rules() const {
  Rules rules = disabled;
  if (!pushdown) rules.disable(Rule::MergeRequests);
  if (!optimize) rules.disable_all();
  return rules;
}

}  // namespace weft
