#include "engine/statement.hpp"

#include <chrono>
#include <set>

#include "catalog/source.hpp"
#include "exec/executor.hpp"
#include "exec/progress_meter.hpp"
#include "formats/parquet/writer.hpp"
#include "formats/results/notation.hpp"
#include "io/file.hpp"
#include "optimizer/optimizer.hpp"
#include "planner/explain.hpp"
#include "planner/planner.hpp"

namespace weft {
namespace {

PlanFormat plan_format(ResultFormat format) {
  if (format == ResultFormat::Json || format == ResultFormat::Ndjson) return PlanFormat::Json;
  return format == ResultFormat::Dot ? PlanFormat::Dot : PlanFormat::Tree;
}

void change_catalog(const Command& command, const Batch& rows) {
  try {
    command.change(rows);
  } catch (const Error& failure) {
    throw failure.at(command.span);
  }
}

/// Rows to be written, and where their bytes go.
struct Result {
  const Execution& execution;
  const std::optional<Batch>& computed;  // if it has been run already
  std::function<void(std::string)> put;
};

// These return the number of rows.

uint64_t write_text(const Result& result, ResultWriter& writer) {
  std::atomic<uint64_t> rows = 0;
  const auto encode = [&](Batch batch) {
    rows += batch.size;
    // After a sort or a join the values lie far apart. Fetched a column at a time, their cache misses overlap.
    for (Vector& column : batch.columns) column = column.decoded();
    return writer.encode(batch);
  };
  const auto emit = [&](std::string encoded) { result.put(writer.append(std::move(encoded))); };
  if (!result.computed) execute(result.execution, encode, emit);
  for (size_t first = 0; result.computed && first < result.computed->size; first += kBatchRows)
    emit(encode(result.computed->slice(first, std::min(kBatchRows, result.computed->size - first))));
  result.put(writer.finish());
  return rows;
}

uint64_t write_parquet(const Result& result, parquet::Writer writer) {
  uint64_t rows = 0;
  const auto add = [&](const Batch& batch) {
    result.execution.context.cancel.check();
    rows += batch.size;
    writer.add(batch);
  };
  if (result.computed) {
    add(*result.computed);
  } else if (writer.needs_survey()) {
    const Spool spool = execute_into_spool(result.execution);
    for (size_t chunk = 0; chunk < spool.chunks(); ++chunk) writer.survey(spool.read(chunk));
    for (size_t chunk = 0; chunk < spool.chunks(); ++chunk) add(spool.read(chunk));
  } else {
    execute(result.execution, add);
  }
  writer.finish(result.execution.warn);
  return rows;
}

class Statement {
 public:
  explicit Statement(const StatementContext& context) : context_(context), settings_(context.settings.current()) {}

  bool has_written() const { return has_written_; }
  uint64_t printed_rows() const { return printed_rows_; }

  /// A sample's types can also be the cause of a fault, as when whole numbers divide to 0 where fractions would not.
  bool may_come_of_a_guess(ErrorKind kind) const { return is_fault(kind) && rests_on_sample_; }

  void attempt(FunctionRef<Command(const Attempt&)> bind, bool follows_wrong_guess) {
    held_.clear();
    most_held_ = printed_rows_ = 0;
    rests_on_sample_ = false;
    PlanFactory make;
    Command command;
    try {
      command = bind({make, evaluate_, warn_, follows_wrong_guess});
    } catch (const Error& failure) {
      throw failure.from_analysis();
    }
    if (settings_.check && command.query && !command.change) return;
    most_held_ = std::max(most_held_, command.held_bytes);
    // The options leave alone what changes the catalog, since the statements after it depend on that.
    if ((settings_.explain || settings_.analyze) && !command.explain && !command.change)
      command.explain = {settings_.analyze};

    if (command.query) {
      run_query(command, make);
    } else if (command.change) {
      change_catalog(command, {});
    } else if (command.set) {
      change_setting(command);
    }
    flush();
  }

 private:
  void change_setting(const Command& command) const {
    try {
      context_.settings.override_with(command.set->name, command.set->value);
    } catch (const Error& failure) {
      throw Error(ErrorKind::InvalidValue, failure.message()).at(command.span);
    }
  }

  /// The query becomes the optimized one.
  PhysicalNode plan_of(Query& query, Rewriter rewriter) {
    query = optimize(query, rewriter);
    inspect_tables(*query.plan);
    return plan_query(query, {settings_.threads, settings_.join_method, settings_.batch_rows}, rewriter);
  }

  Batch evaluate(Query query, PlanFactory& make) {
    Rules rules = settings_.rules();
    Estimator estimator(context_.observed);
    const PhysicalNode plan = plan_of(query, {make, rules, estimator});
    return execute_into_memory({plan, query.columns, make, context_.exec, nullptr, warn_}).batch();
  }

  ResultFormat format_for(const Command& command) const {
    return settings_.format.value_or(command.shape == ResultShape::Graph ? ResultFormat::Turtle : ResultFormat::Csv);
  }

  void run_query(const Command& command, PlanFactory& make) {
    const auto start = std::chrono::steady_clock::now();
    Rules rules = settings_.rules();
    Estimator estimator(context_.observed);
    const Rewriter rewriter{make, rules, estimator, &evaluate_, context_.cluster, &context_.exec.cancel};
    Query query = *command.query;
    const PhysicalNode plan = plan_of(query, rewriter);
    const std::chrono::duration<double, std::milli> planning = std::chrono::steady_clock::now() - start;
    context_.exec.meter->expect(plan);

    const bool runs = !command.explain || command.explain->analyze;
    std::optional<Profile> profile;
    if (runs && (command.explain || context_.observed)) profile.emplace(plan);
    Profile* measures = profile ? &*profile : nullptr;
    const Execution execution{plan, query.columns, make, context_.exec, measures, warn_};
    Collected rows;
    if (runs && command.change) rows = execute_into_memory(execution);
    if (runs && !command.change) write_result(execution, command);

    if (command.explain)
      write(context_.placeholders.hidden(explain({plan, rewriter, planning.count(), measures},
                                                 plan_format(command.explain->format.value_or(format_for(command))))));
    if (profile && context_.observed) profile->record(plan, estimator, *context_.observed);
    if (runs && command.change) change_catalog(command, rows.batch());
  }

  void inspect_tables(const Plan& plan) {
    for (const Plan* input : plan.inputs) inspect_tables(*input);
    if (const Fetch* fetch = plan.as<Fetch>()) inspect_tables(*fetch->replaced);
    const Scan* scan = plan.as<Scan>();
    if (!scan) return;
    rests_on_sample_ |= scan->table->has_guessed_types() && !scan->table->lists_all_columns();
    if (scan->table->has_guessed_types()) most_held_ = std::max(most_held_, kHeldForGuesses);
    for (const std::string& warning : scan->table->warnings()) warn(warning);
    for (const Scan::Item& item : scan->columns) warn(scan->table->columns()[item.index].warning);
  }

  void warn(const std::string& warning) {
    const std::lock_guard lock(output_mutex_);
    if (!warning.empty() && warned_.insert(warning).second && context_.output.warn)
      context_.output.warn(context_.placeholders.hidden(warning));
  }

  void write_result(const Execution& execution, const Command& command) {
    std::optional<OutputFile> file;
    if (command.copy && command.copy->path) file.emplace(*command.copy->path);
    if (command.explain && !file)
      return execute(execution, [](const Batch&) { return std::string(); }, [](const std::string&) {});

    Schema schema;
    for (const ResultColumn& column : execution.result)
      schema.push_back({column.name, execution.columns.type_of(column.id)});
    std::optional<Batch> spread;
    if (command.spreads_documents)
      std::tie(schema, spread) = spread_documents(execute_into_memory(execution).batch().columns[0]);
    const ResultStyle style = command.copy
                                  ? command.copy->style
                                  : ResultStyle{format_for(command), settings_.header, {}, settings_.null_text};
    const Result result{execution, spread,
                        [&](std::string bytes) { file ? file->write(bytes) : write(std::move(bytes)); }};
    uint64_t rows = 0;
    if (style.format == ResultFormat::Parquet) {
      if (!file && context_.follows_output)
        throw Error(ErrorKind::Usage, "a Parquet file holds one result, and this is another")
            .hint("COPY writes each to a file");
      rows = write_parquet(result, parquet::Writer(schema, style.compression, context_.exec.scheduler, result.put));
    } else {
      rows = write_text(result, command.notation == Notation::Algebra
                                    ? *make_algebra_writer(style, std::move(schema))
                                    : *make_result_writer(style, command.shape, std::move(schema)));
    }
    file ? file->commit() : void(printed_rows_ = rows);
  }

  void write(std::string text) {
    held_ = held_.empty() ? std::move(text) : std::move(held_) + text;
    if (held_.size() <= most_held_) return;
    // What has been written cannot be taken back, so a long result waits for the real types.
    if (rests_on_sample_) throw Error(ErrorKind::GuessedType, "the types of the columns are not yet certain");
    flush();
  }

  void flush() {
    if (held_.empty()) return;
    has_written_ = true;
    most_held_ = 0;
    const std::lock_guard lock(output_mutex_);
    if (context_.output.write) context_.output.write(held_);
    held_.clear();
  }

  const StatementContext& context_;
  const Settings& settings_;
  std::mutex output_mutex_;  // a source warns from its own thread
  std::set<std::string> warned_;
  std::function<void(const std::string&)> warn_ = [this](const std::string& warning) { warn(warning); };
  std::function<Batch(const Query&, PlanFactory&)> evaluate_ = std::bind_front(&Statement::evaluate, this);
  std::string held_;
  size_t most_held_ = 0;
  uint64_t printed_rows_ = 0;
  bool rests_on_sample_ = false;
  bool has_written_ = false;
};

}  // namespace

uint64_t run_statement(FunctionRef<Command(const Attempt&)> bind, const StatementContext& context) {
  Statement statement(context);
  // Each time, one more thing about a file, a column or a member stops being guessed at, so this ends.
  for (bool has_guessed_wrong = false;;) {
    try {
      statement.attempt(bind, has_guessed_wrong);
      return statement.printed_rows();
    } catch (const Error& failure) {
      const bool blames_guess = failure.kind() == ErrorKind::GuessedType ||
                                (!has_guessed_wrong && statement.may_come_of_a_guess(failure.kind()));
      if ((!blames_guess && failure.kind() != ErrorKind::StartOver) || statement.has_written()) throw;
      has_guessed_wrong |= blames_guess;
    }
  }
}

}  // namespace weft
