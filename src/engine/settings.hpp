#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string_view>

#include "base/thread.hpp"
#include "base/time_zone.hpp"
#include "catalog/source.hpp"
#include "exec/pipeline.hpp"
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
  size_t threads = available_processors();
  size_t batch_rows = kBatchRows;
  std::optional<size_t> memory_limit;
  std::optional<std::chrono::duration<double>> timeout;
  SourceLimits source_limits;
  RowLimits row_limits;
  TimeZone time_zone;

  void set(std::string_view name, std::string_view value);
  /// The rules for one query.
  Rules rules() const;
};

/// The settings that the engine was given, and over them those that scripts have made with SET.
class SessionSettings {
 public:
  const Settings& current() const { return current_; }

  void set(std::string_view name, std::string_view value);
  /// Without a value, goes back to what the engine was given. Without a name too, does so for every setting.
  void override_with(const std::string& name, const std::optional<std::string>& value);
  /// From now on, an override can only tighten a limit, and cannot touch what reaches beyond the session.
  void confine() { is_confined_ = true; }

 private:
  void combine();

  bool is_confined_ = false;
  Settings given_;
  Settings current_;
  std::map<std::string, std::string, std::less<>> overrides_;
};

}  // namespace weft
