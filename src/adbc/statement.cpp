#include "adbc/statement.hpp"

#include "base/passwords.hpp"
#include "engine/arrow_store.hpp"
#include "engine/setting.hpp"
#include "formats/arrow/stream.hpp"

namespace weft::adbc {
namespace {

constexpr std::string_view kLanguage = "weft.lang";
constexpr std::string_view kTable = "adbc.ingest.target_table";
constexpr std::string_view kMode = "adbc.ingest.mode";

/// In the order of `StoreMode`.
constexpr auto kModes = std::to_array<std::string_view>({"adbc.ingest.mode.create", "adbc.ingest.mode.append",
                                                         "adbc.ingest.mode.replace", "adbc.ingest.mode.create_append"});

}  // namespace

void Statement::set(const std::string& key, const std::string& value) {
  if (key == kLanguage) {
    Settings().set("lang", value);
    language_ = value;
  } else if (key == kTable) {
    table_ = value;
    script_.reset();
  } else if (key == kMode) {
    const auto* found = std::ranges::find(kModes, value);
    if (found == kModes.end()) throw Setting(key, value).invalid(join(kModes, " or ", std::identity()));
    mode_ = static_cast<StoreMode>(found - kModes.begin());
  } else if (key == "adbc.ingest.target_catalog") {
    require_own_place(value, kCatalogName);
  } else if (key == "adbc.ingest.target_db_schema") {
    require_own_place(value, kOwnSchemaName);
  } else if (key == "adbc.ingest.temporary") {
    Setting(key, value).flag();  // every table is
  } else {
    throw unknown_option(key);
  }
}

std::optional<std::string> Statement::get(std::string_view key) const {
  if (key == kLanguage) return language_;
  if (key == kTable) return table_;
  if (key == kMode) return std::string(kModes[static_cast<size_t>(mode_)]);
  if (key != "weft.warnings") return std::nullopt;
  const std::lock_guard lock(warnings_->mutex);
  return join(warnings_->lines, "\n");
}

void Statement::set_script(std::string script) {
  script_ = std::move(script);
  table_.reset();
  arguments_.reset();
}

void Statement::bind(arrow::StreamReader rows) {
  bound_ = std::move(rows);
  arguments_.reset();
}

void Statement::read_arguments(const CancelToken& cancel) {
  std::optional<arrow::StreamReader> rows = std::exchange(bound_, std::nullopt);
  if (!rows) return;
  Arguments arguments{rows->schema()};
  while (std::optional<Batch> batch = rows->next()) {
    cancel.check();
    if (batch->size > 0) arguments.rows.push_back(std::move(*batch));
  }
  arguments_ = std::make_shared<const Arguments>(std::move(arguments));
}

void Statement::submit(FunctionRef<void(Submission&)> action) {
  if (!script_) throw Refusal(Status::InvalidState, "the statement has no query");
  const auto complete = [&](Submission& submission) {
    read_arguments(*submission.cancel);
    submission.script = *script_;
    submission.language = language_;
    submission.arguments = arguments_;
    action(submission);
  };
  connection_->use(complete, &calls_);
}

void Statement::prepare() {
  if (!table_) submit([](const Submission& submission) { check_syntax(submission); });
}

int64_t Statement::execute(ArrowArrayStream* out) {
  warnings_ = std::make_shared<Warnings>();
  if (table_) return ingest(out);
  std::optional<uint64_t> stored;
  submit([&](Submission& submission) {
    arguments_.reset();
    submission.warn = [warnings = warnings_](std::string_view warning) {
      const std::lock_guard lock(warnings->mutex);
      warnings->lines.push_back(without_passwords(warning));
    };
    if (!out) return void(stored = run_for_effect(submission));
    const ArrowResult result = query_as_arrow(std::move(submission));
    *out = result.rows;
    stored = result.stored_rows;
  });
  return stored ? static_cast<int64_t>(*stored) : -1;
}

int64_t Statement::ingest(ArrowArrayStream* out) {
  std::optional<arrow::StreamReader> rows = std::exchange(bound_, std::nullopt);
  if (!rows) throw Refusal(Status::InvalidState, "no rows are bound for the table");
  uint64_t stored = 0;
  connection_->use([&](Submission& on) { stored = store_arrow(*on.session, *table_, *rows, mode_, *on.cancel); },
                   &calls_);
  if (out) *out = arrow::make_stream(arrow::shape_of(Schema()), arrow::Owned<ArrowArray>());
  return static_cast<int64_t>(stored);
}

ArrowSchema Statement::describe(ArrowSchema (*schema_of)(const Submission&)) {
  ArrowSchema schema{};
  submit([&](const Submission& submission) { schema = schema_of(submission); });
  return schema;
}

}  // namespace weft::adbc
