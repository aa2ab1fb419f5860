#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string_view>

#include "base/thread.hpp"
#include "base/time_zone.hpp"
#include "catalog/session_view.hpp"
#include "catalog/source.hpp"
#include "exec/pipeline.hpp"
#include "formats/arrow/numeric_form.hpp"
#include "formats/results/result_writer.hpp"
#include "optimizer/rules.hpp"
#include "planner/physical_plan.hpp"

namespace weft {

enum class Language : uint8_t { Sql, Sparql, Algebra };

struct Settings {
  Language language = Language::Sql;
  std::string base;
  std::optional<ResultFormat> format;  // by default Turtle for a graph, and otherwise CSV
  bool header = true;
  std::optional<std::string> null_text;
  std::string query;  // the one to run, by its name or number
  bool tags_queries = false;
  std::optional<int64_t> now;
  bool check = false;
  bool fail_empty = false;
  bool fail_rows = false;
  bool explain = false;
  bool analyze = false;
  bool pushdown = true;
  bool optimize = true;
  Rules disabled;
  std::optional<JoinAlgorithm> join_method;
  std::string stats;
  std::string cluster;  // its address, or empty
  size_t threads = default_threads();
  size_t batch_rows = kBatchRows;
  std::optional<size_t> memory_limit;
  std::optional<std::chrono::duration<double>> timeout;
  SourceLimits source_limits;
  RowLimits row_limits;
  TimeZone time_zone;
  arrow::NumericForm arrow_numeric = arrow::NumericForm::Decimal;

  static std::span<const std::string_view> names();
  static bool has(std::string_view name);
  /// The text of a setting that nothing has set.
  static std::string initial(std::string_view name);

  void set(std::string_view name, std::string_view value);
  /// The rules for one query.
  Rules rules() const;
};

/// The settings that the engine was given, over them those that a client started with, and over those what SET has
/// made. All but the first layer have PostgreSQL's run-time parameters too. A copy saves all of it.
class SessionSettings {
 public:
  const Settings& current() const { return current_; }
  const Identity& identity() const { return identity_; }
  const std::vector<std::string>& search_path() const { return search_path_; }

  void set(std::string_view name, std::string_view value);
  void identify(std::string user, std::string database, int32_t process_id);
  /// It is checked as an override is.
  void start_with(const std::string& name, const std::string& value);
  /// Without a value, goes back to what the session started with. Without a name too, does so for every setting.
  void override_with(const std::string& name, const std::optional<std::string>& value, bool is_local = false);
  /// Drops the local overrides.
  void end_transaction();
  /// From now on, an override can only tighten a limit, and cannot touch what reaches beyond the session.
  void confine() { is_confined_ = true; }

  ShownSetting show(std::string_view name) const;
  std::vector<ShownSetting> show_all() const;
  /// The names and values that PostgreSQL tells its clients without being asked.
  std::vector<std::pair<std::string, std::string>> reported() const;

 private:
  using Layer = std::map<std::string, std::optional<std::string>>;

  std::string accepted(std::string_view name, const std::string& key, const std::string& value) const;
  /// Null if it is as the engine was given it.
  const std::string* value_of(const std::string& key) const;
  void combine();

  bool is_confined_ = false;
  Identity identity_;
  Settings given_;
  Layer given_texts_;
  Layer started_;
  Layer overrides_;
  Layer locals_;

  Settings current_;
  std::vector<std::string> search_path_ = {identity_.user, "public"};
};

}  // namespace weft
