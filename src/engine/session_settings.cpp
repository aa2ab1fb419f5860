#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/passwords.hpp"
#include "base/text.hpp"
#include "engine/postgres_parameters.hpp"
#include "engine/settings.hpp"
#include "types/sql_name.hpp"

namespace weft {
namespace {

/// Those that a confined session may change. No other is harmless to the server and to other sessions.
constexpr std::string_view kOwnSettings =
    "all analyze base check disable-rule explain format header join-method lang max-fixpoint-rounds "
    "max-materialized-rows max-processed-rows memory-limit now null optimize pushdown query spill-limit timeout "
    "timezone";
/// Those that it may not see either.
constexpr std::string_view kPrivateSettings = "cluster stats user-agent";

bool is_among(std::string_view names, std::string_view name) { return std::ranges::count(split(names, " "), name) > 0; }

bool keeps_limits(const Settings& wanted, const Settings& given) {
  const auto keeps = [](const auto& own, const auto& most) { return !most || (own && *own <= *most); };
  const RowLimits& rows = wanted.row_limits;
  return keeps(wanted.timeout, given.timeout) && keeps(wanted.memory_limit, given.memory_limit) &&
         keeps(rows.processed, given.row_limits.processed) && keeps(rows.rounds, given.row_limits.rounds) &&
         keeps(rows.materialized, given.row_limits.materialized) &&
         keeps(rows.spilled_bytes, given.row_limits.spilled_bytes);
}

/// One that a client makes up, for its own use.
bool is_custom(std::string_view name) { return name.find('.') != std::string_view::npos; }

/// The name under which a value is kept. Two of PostgreSQL's parameters are settings of Weft's.
std::string key_of(std::string_view name) {
  const std::string lower = lower_case(name);
  if (lower == "statement_timeout") return "timeout";
  if (is_custom(lower) || find_postgres_parameter(lower)) return lower;
  const std::string own = replaced(lower, "_", "-");
  if (Settings::has(own)) return own;
  std::vector<std::string> known;
  for (const std::string_view each : Settings::names()) known.push_back(replaced(each, "-", "_"));
  for (const PostgresParameter& each : postgres_parameters()) known.emplace_back(each.name);
  throw error(ErrorKind::InvalidValue, "there is no setting \"{}\"", abbreviate(name)).hint(suggest(lower, known));
}

}  // namespace

void SessionSettings::set(std::string_view name, std::string_view value) {
  given_.set(name, value);
  const std::string key(name);
  for (Layer* layer : {&started_, &overrides_, &locals_}) layer->erase(key);
  given_texts_[key] = value;
  combine();
}

void SessionSettings::identify(std::string user, std::string database, int32_t process_id) {
  identity_ = {std::move(user), std::move(database), process_id, true};
  combine();
}

void SessionSettings::start_with(const std::string& name, const std::string& value) {
  const std::string key = key_of(name);
  started_.insert_or_assign(key, accepted(name, key, value));
  combine();
}

void SessionSettings::override_with(const std::string& name, const std::optional<std::string>& value, bool is_local) {
  if (name.empty() && !value) {
    overrides_.clear();
    locals_.clear();
    return combine();
  }
  const std::string key = key_of(name);
  const std::optional<std::string> kept = value ? std::optional(accepted(name, key, *value)) : std::nullopt;
  if (is_custom(key)) {
    constexpr size_t kMostSettings = 1000;
    if (started_.size() >= kMostSettings && !started_.contains(key))
      throw error(ErrorKind::LimitExceeded, "a session can make up at most {} settings", kMostSettings);
    started_.emplace(key, "");
  }
  locals_.erase(key);
  if (is_local || kept) {
    (is_local ? locals_ : overrides_).insert_or_assign(key, kept);
  } else {
    overrides_.erase(key);
  }
  combine();
}

void SessionSettings::end_transaction() {
  if (!std::exchange(locals_, {}).empty()) combine();
}

std::string SessionSettings::accepted(std::string_view name, const std::string& key, const std::string& value) const {
  constexpr size_t kMostBytes = 16 << 10;
  if (key.size() + value.size() > kMostBytes)
    throw error(ErrorKind::LimitExceeded, "a setting holds at most {} KiB", kMostBytes >> 10U);
  const PostgresParameter* parameter = find_postgres_parameter(name);
  if (parameter && key == "timeout") {
    const double wanted = std::stod(parameter->accept(value)) / 1000;
    if (wanted > 0 && (!given_.timeout || wanted < given_.timeout->count())) return fmt::format("{}s", wanted);
    return given_.timeout ? given_texts_.at(key).value_or("") : "off";
  }
  if (Settings::has(key)) {
    if (is_confined_ && !is_among(kOwnSettings, key))
      throw error(ErrorKind::Forbidden, "only the server's operator can set {}", key);
    Settings wanted = given_;
    wanted.set(key, value);
    if (is_confined_ && !keeps_limits(wanted, given_))
      throw error(ErrorKind::Forbidden, "a client can lower the server's {}, but not raise it", key);
    return value;
  }
  if (((key == "role" && value != "none") || key == "session_authorization") && value != identity_.user)
    throw error(ErrorKind::Forbidden, "a session has only the role of its user, and not \"{}\"", abbreviate(value));
  return parameter ? parameter->accept(value) : value;
}

/// A local entry without a value is a local RESET.
const std::string* SessionSettings::value_of(const std::string& key) const {
  for (const Layer* layer : {locals_.contains(key) ? &locals_ : &overrides_, &started_}) {
    const auto found = layer->find(key);
    if (const std::optional<std::string>* entry = found == layer->end() ? nullptr : &found->second; entry && *entry)
      return &**entry;
  }
  return nullptr;
}

void SessionSettings::combine() {
  current_ = given_;
  for (const std::string_view name : Settings::names()) {
    if (const std::string* value = value_of(std::string(name))) current_.set(name, *value);
  }
  search_path_.clear();
  for (const WrittenName& name : parse_names(show("search_path").text, ',').value_or(std::vector<WrittenName>()))
    search_path_.push_back(name.text == "$user" ? identity_.user : name.text);
}

ShownSetting SessionSettings::show(std::string_view name) const {
  const std::string key = key_of(name);
  const std::string* value = value_of(key);
  if (const PostgresParameter* parameter = find_postgres_parameter(name)) {
    if (key == "transaction_isolation" && !value) return parameter->show(show("default_" + key).text);
    if (key == "timezone") return parameter->show(current_.time_zone.name());
    if (key == "session_authorization") return parameter->show(identity_.user);
    if (key != "timeout") return parameter->show(value ? *value : std::string(parameter->initial));
    return parameter->show(std::to_string(current_.timeout ? std::llround(current_.timeout->count() * 1000) : 0));
  }
  if (is_custom(key) && !value) throw error(ErrorKind::InvalidValue, "there is no setting \"{}\"", abbreviate(name));
  if (is_custom(key)) return {key, *value, *value};
  if (is_confined_ && is_among(kPrivateSettings, key))
    throw error(ErrorKind::Forbidden, "only the server's operator can see {}", key);
  const auto given = given_texts_.find(key);
  const std::string text = without_passwords(value                         ? *value
                                             : given != given_texts_.end() ? given->second.value_or("")
                                                                           : Settings::initial(key));
  return {replaced(key, "-", "_"), text, text, "", "string", "One of Weft's own settings."};
}

std::vector<ShownSetting> SessionSettings::show_all() const {
  std::vector<ShownSetting> all;
  for (const PostgresParameter& parameter : postgres_parameters()) all.push_back(show(parameter.name));
  for (const std::string_view name : Settings::names()) {
    if (!find_postgres_parameter(name) && !(is_confined_ && is_among(kPrivateSettings, name)))
      all.push_back(show(name));
  }
  std::ranges::sort(all, {}, [](const ShownSetting& each) { return lower_case(each.name); });
  return all;
}

std::vector<std::pair<std::string, std::string>> SessionSettings::reported() const {
  std::vector<std::pair<std::string, std::string>> all;
  for (const char* name : {"application_name", "client_encoding", "DateStyle", "default_transaction_read_only",
                           "in_hot_standby", "integer_datetimes", "IntervalStyle", "is_superuser", "server_encoding",
                           "server_version", "session_authorization", "standard_conforming_strings", "TimeZone"})
    all.emplace_back(name, show(name).text);
  return all;
}

}  // namespace weft
