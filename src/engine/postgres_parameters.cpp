#include "engine/postgres_parameters.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "types/scalar_text.hpp"
#include "types/sql_name.hpp"

namespace weft {
namespace {

using enum PostgresParameter::Kind;

std::string date_style(Setting value) {
  constexpr auto kSame = std::to_array<std::string_view>({"iso", "mdy", "us", "noneuro", "noneuropean", "default"});
  const auto is_same = [&](std::string_view part) { return std::ranges::count(kSame, lower_case(trim(part))) > 0; };
  return std::string(std::ranges::all_of(split(value.text(), ","), is_same) ? "ISO, MDY" : value.text());
}

/// SQL_ASCII asks for no conversion, so it gets UTF-8 too.
std::string encoding(Setting value) {
  std::string name = upper_case(value.text());
  std::erase_if(name, [](char c) { return !is_letter(c) && !is_digit(c); });
  if (name == "UTF8" || name == "UNICODE") return "UTF8";
  return std::string(name == "SQLASCII" ? "SQL_ASCII" : value.text());
}

std::string names(Setting value) {
  if (!parse_names(value.text(), ',')) throw value.invalid("names with commas between them");
  return std::string(value.text());
}

std::string label(Setting value) {
  constexpr size_t kMostCharacters = 63;
  return printable(value.text().substr(0, character_offset(value.text(), kMostCharacters)));
}

constexpr std::string_view kIdle = "Has no effect in Weft.";
constexpr std::string_view kOfServer = "Describes the server.";
constexpr std::string_view kIsolations = "serializable|repeatable read|read committed|read uncommitted";
constexpr std::string_view kLevels = "debug5|debug4|debug3|debug2|debug1|debug|log|info|notice|warning|error";

constexpr auto kParameters = std::to_array<PostgresParameter>({
    {"application_name", Text, "", "What the client calls itself.", "", label},
    {"array_nulls", Flag, "on", "NULL in the text of an array is a null.", "on"},
    {"backslash_quote", Choice, "safe_encoding", kIdle, "safe_encoding|on|off"},
    {"block_size", Fixed, "8192", kOfServer},
    {"bytea_output", Text, "hex", "How bytes are printed.", "hex"},
    {"check_function_bodies", Flag, "on", kIdle},
    {"client_encoding", Text, "UTF8", "The encoding of text to and from the client.", "UTF8|SQL_ASCII", encoding},
    {"client_min_messages", Choice, "notice", "The least severe messages that the client wants.", kLevels},
    {"cursor_tuple_fraction", Number, "0.1", kIdle},
    {"DateStyle", Text, "ISO, MDY", "How dates are printed and read.", "ISO, MDY", date_style},
    {"default_statistics_target", Number, "100", kIdle},
    {"default_table_access_method", Text, "heap", kIdle},
    {"default_tablespace", Text, "", kIdle},
    {"default_text_search_config", Text, "pg_catalog.simple", kIdle},
    {"default_transaction_deferrable", Flag, "off", kIdle},
    {"default_transaction_isolation", Choice, "read committed", kIdle, kIsolations},
    {"default_transaction_read_only", Flag, "on", "Sources are only read, whatever this says."},
    {"default_with_oids", Flag, "off", kIdle, "off"},
    {"effective_cache_size", Kilobytes, "4194304", kIdle},
    {"enable_bitmapscan", Flag, "on", kIdle},
    {"enable_hashagg", Flag, "on", kIdle},
    {"enable_hashjoin", Flag, "on", kIdle},
    {"enable_indexonlyscan", Flag, "on", kIdle},
    {"enable_indexscan", Flag, "on", kIdle},
    {"enable_material", Flag, "on", kIdle},
    {"enable_mergejoin", Flag, "on", kIdle},
    {"enable_nestloop", Flag, "on", kIdle},
    {"enable_seqscan", Flag, "on", kIdle},
    {"enable_sort", Flag, "on", kIdle},
    {"escape_string_warning", Flag, "on", kIdle},
    {"extra_float_digits", Number, "1", "Floats are printed exactly, whatever this says."},
    {"from_collapse_limit", Number, "8", kIdle},
    {"geqo", Flag, "on", kIdle},
    {"idle_in_transaction_session_timeout", Milliseconds, "0", kIdle},
    {"idle_session_timeout", Milliseconds, "0", kIdle},
    {"in_hot_standby", Fixed, "off", kOfServer},
    {"integer_datetimes", Fixed, "on", kOfServer},
    {"IntervalStyle", Text, "postgres", "How intervals are printed.", "postgres"},
    {"is_superuser", Fixed, "off", kOfServer},
    {"jit", Flag, "off", kIdle},
    {"join_collapse_limit", Number, "8", kIdle},
    {"lc_collate", Fixed, "C", "Text is compared by code point."},
    {"lc_ctype", Fixed, "C.UTF-8", "Letters and their cases are Unicode's."},
    {"lc_messages", Text, "C", kIdle},
    {"lc_monetary", Text, "C", "The locale of to_char.", "C|POSIX|C.UTF-8"},
    {"lc_numeric", Text, "C", "The locale of to_char.", "C|POSIX|C.UTF-8"},
    {"lc_time", Text, "C", "The locale of to_char.", "C|POSIX|C.UTF-8"},
    {"lock_timeout", Milliseconds, "0", kIdle},
    {"maintenance_work_mem", Kilobytes, "65536", kIdle},
    {"max_function_args", Fixed, "100", kOfServer},
    {"max_identifier_length", Fixed, "63", "Longer names work too, and are not cut."},
    {"max_index_keys", Fixed, "32", kOfServer},
    {"max_parallel_workers_per_gather", Number, "2", kIdle},
    {"password_encryption", Choice, "scram-sha-256", kIdle, "md5|scram-sha-256"},
    {"plan_cache_mode", Choice, "auto", kIdle, "auto|force_generic_plan|force_custom_plan"},
    {"quote_all_identifiers", Flag, "off", kIdle},
    {"random_page_cost", Number, "4", kIdle},
    {"role", Text, "none", "A session has only the role of its user."},
    {"row_security", Flag, "on", kIdle},
    {"search_path", Text, "\"$user\", public", "The schemas that are searched first for a bare name.", "", names},
    {"server_encoding", Fixed, "UTF8", kOfServer},
    {"server_version", Fixed, "15.0", "The release of PostgreSQL whose SQL Weft speaks."},
    {"server_version_num", Fixed, "150000", "The release of PostgreSQL whose SQL Weft speaks."},
    {"session_authorization", Text, "", "The session's user."},
    {"standard_conforming_strings", Flag, "on", "A backslash in a plain string is itself.", "on"},
    {"statement_timeout", Milliseconds, "0", "The longest that a statement may take. The same as timeout."},
    {"synchronize_seqscans", Flag, "on", kIdle},
    {"synchronous_commit", Choice, "on", kIdle, "local|remote_write|remote_apply|on|off"},
    {"tcp_keepalives_count", Number, "0", kIdle},
    {"tcp_keepalives_idle", Number, "0", kIdle},
    {"tcp_keepalives_interval", Number, "0", kIdle},
    {"temp_buffers", Kilobytes, "8192", kIdle},
    {"TimeZone", Text, "UTC", "The zone in which a timestamptz is printed and read."},
    {"transaction_deferrable", Flag, "off", kIdle},
    {"transaction_isolation", Choice, "read committed", kIdle, kIsolations},
    {"transaction_read_only", Flag, "on", "Sources are only read, whatever this says."},
    {"transform_null_equals", Flag, "off", "A comparison with NULL is NULL.", "off"},
    {"work_mem", Kilobytes, "4096", kIdle},
    {"xmloption", Choice, "content", kIdle, "content|document"},
});

struct Unit {
  std::string_view name;
  int64_t size;
};

/// From the one that is counted in, to the largest.
std::span<const Unit> units_of(PostgresParameter::Kind kind) {
  static constexpr auto kTimes =
      std::to_array<Unit>({{"ms", 1}, {"s", 1000}, {"min", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}});
  static constexpr auto kSizes = std::to_array<Unit>({{"kB", 1}, {"MB", 1 << 10}, {"GB", 1 << 20}, {"TB", 1 << 30}});
  if (kind == Milliseconds) return kTimes;
  return kind == Kilobytes ? std::span<const Unit>(kSizes) : std::span<const Unit>();
}

std::string count_of(Setting value, std::span<const Unit> units) {
  const std::string_view text = trim(value.text());
  const std::string_view digits(text.begin(), std::ranges::find_if(text, is_letter));
  const auto unit = digits == text ? units.begin() : std::ranges::find(units, text.substr(digits.size()), &Unit::name);
  double number = -1;
  if (unit != units.end() && parse_float(trim(digits), number) == Fault::None)
    number = std::ceil(number * static_cast<double>(unit->size));
  if (number < 0 || number > INT32_MAX)
    throw value.invalid(fmt::format("a number of {}, or one with a unit such as {}", units[0].name, units[1].name));
  return std::to_string(static_cast<int64_t>(number));
}

}  // namespace

std::string PostgresParameter::accept(std::string_view value) const {
  const Setting given(name, value);
  if (kind == Fixed) throw error(ErrorKind::Usage, "{} cannot be changed", name);
  if (!units_of(kind).empty()) return count_of(given, units_of(kind));
  if (double number = 0; kind == Number && parse_float(value, number) != Fault::None) throw given.invalid("a number");

  std::string kept = respell ? respell(given) : std::string(value);
  if (kind == Flag) kept = given.flag() ? "on" : "off";
  if (allowed.empty()) return kept;
  const std::vector<std::string_view> choices = split(allowed, "|");
  for (const std::string_view choice : choices) {
    if (equal_ignoring_case(choice, kept)) return std::string(choice);
  }
  throw given.invalid((kind == Choice ? "" : "only ") + join(choices, " or ", std::identity()));
}

ShownSetting PostgresParameter::show(std::string kept) const {
  ShownSetting shown{std::string(name), kept, kept, "", "string", description, kind == Fixed};
  int64_t count = 0;
  const bool is_whole = parse_integer(kept, count) == Fault::None;
  if (kind == Choice) shown.type = "enum";
  if (kind == Flag || (kind == Fixed && (kept == "on" || kept == "off"))) shown.type = "bool";
  if (kind == Number || (kind != Text && is_whole)) shown.type = is_whole ? "integer" : "real";
  for (const Unit& unit : units_of(kind)) {
    if (unit.size == 1) shown.unit = unit.name;
    if (count > 0 && count % unit.size == 0) shown.text = fmt::format("{}{}", count / unit.size, unit.name);
  }
  return shown;
}

std::span<const PostgresParameter> postgres_parameters() { return kParameters; }

const PostgresParameter* find_postgres_parameter(std::string_view name) {
  const auto* found = std::ranges::find_if(kParameters, [&](const PostgresParameter& each) {
    return each.name.size() == name.size() && equal_ignoring_case(each.name, name);
  });
  return found == kParameters.end() ? nullptr : found;
}

}  // namespace weft
