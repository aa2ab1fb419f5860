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

Schema schema_of(std::span<const ResultColumn> columns, const ExprFactory& make) {
  Schema schema;
  for (const ResultColumn& column : columns) schema.push_back({column.name, make.type_of(column.id)});
  return schema;
}

Schema plan_schema(const Command& command) {
  return {{"QUERY PLAN", command.explain->format == ResultFormat::Json ? TypeId::Json : TypeId::Text}};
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
  const Execution* execution;            // null for the lines of a plan
  const std::optional<Batch>& computed;  // if it has been run already
  std::function<void(std::string)> put;

  void slice_computed(FunctionRef<void(Batch)> take) const {
    for (size_t first = 0; first < computed->size; first += kBatchRows)
      take(computed->slice(first, std::min(kBatchRows, computed->size - first)));
  }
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
  result.computed ? result.slice_computed([&](Batch batch) { emit(encode(std::move(batch))); })
                  : execute(*result.execution, encode, emit);
  result.put(writer.finish());
  return rows;
}

uint64_t write_parquet(const Result& result, parquet::Writer writer) {
  uint64_t rows = 0;
  const auto add = [&](const Batch& batch) {
    result.execution->context.cancel.check();
    rows += batch.size;
    writer.add(batch);
  };
  if (result.computed) {
    add(*result.computed);
  } else if (writer.needs_survey()) {
    const Spool spool = execute_into_spool(*result.execution);
    for (size_t chunk = 0; chunk < spool.chunks(); ++chunk) writer.survey(spool.read(chunk));
    for (size_t chunk = 0; chunk < spool.chunks(); ++chunk) add(spool.read(chunk));
  } else {
    execute(*result.execution, add);
  }
  writer.finish(result.execution->warn);
  return rows;
}

class Statement {
 public:
  explicit Statement(const StatementContext& context) : context_(context), settings_(context.settings.current()) {}

  bool has_written() const { return has_written_; }
  const Outcome& outcome() const { return outcome_; }

  /// A sample's types can also be the cause of a fault, as when whole numbers divide to 0 where fractions would not.
  bool may_come_of_a_guess(ErrorKind kind) const { return is_fault(kind) && rests_on_sample_; }

  void attempt(FunctionRef<Command(const Attempt&)> bind, bool follows_wrong_guess) {
    held_.clear();
    held_bytes_ = most_held_ = 0;
    outcome_ = {};
    rests_on_sample_ = false;
    follows_wrong_guess_ = follows_wrong_guess;
    PlanFactory make;
    Command command;
    try {
      command = bind({make, evaluate_, warn_, follows_wrong_guess || receiver_.describe});
    } catch (const Error& failure) {
      throw failure.from_analysis();
    }
    if (settings_.check && command.query && !command.change) return;
    most_held_ = std::max(most_held_, command.held_bytes);
    // The options leave alone what changes the catalog, since the statements after it depend on that.
    if ((settings_.explain || settings_.analyze) && !command.explain && !command.change)
      command.explain = {settings_.analyze};

    if (receiver_.describe) {
      receiver_.describe(command, command.explain                    ? plan_schema(command)
                                  : command.query && !command.change ? schema_of(command.query->columns, make)
                                                                     : Schema());
    } else if (command.query) {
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
      context_.settings.override_with(command.set->name, command.set->value, command.set->is_local);
    } catch (const Error& failure) {
      const bool is_forbidden = failure.kind() == ErrorKind::Forbidden;
      throw Error(is_forbidden ? ErrorKind::Forbidden : ErrorKind::InvalidValue, failure.message())
          .at(command.span)
          .hint(failure.advice());
    }
  }

  /// The query becomes the optimized one.
  PhysicalNode plan_of(Query& query, Rewriter rewriter) {
    query = optimize(query, rewriter);
    inspect_tables(*query.plan);
    return plan_query(
        query, {settings_.threads, settings_.join_method, settings_.batch_rows, SolverCatalog::installed()}, rewriter);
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

  PlanFormat plan_format_for(const Command& command) const {
    return plan_format(command.explain->format.value_or(format_for(command)));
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
    outcome_.rules = rules.fired();

    const bool runs = !command.explain || command.explain->analyze;
    std::optional<Profile> profile;
    if (runs && (command.explain || context_.observed || receiver_.take_plan)) profile.emplace(plan);
    Profile* measures = profile ? &*profile : nullptr;
    const Execution execution{plan, query.columns, make, context_.exec, measures, warn_};
    Collected rows;
    if (runs && command.change) rows = execute_into_memory(execution);
    if (runs && !command.change) write_result(execution, command);

    const auto shown_as = [&](PlanFormat format) {
      return context_.placeholders.hidden(explain({plan, rewriter, planning.count(), measures}, format));
    };
    if (command.explain) write_plan(shown_as(plan_format_for(command)), command);
    if (receiver_.take_plan) deliver(0, [this, json = shown_as(PlanFormat::Json)] { receiver_.take_plan(json); });
    if (profile && context_.observed) profile->record(plan, estimator, *context_.observed);
    if (!runs || !command.change) return;
    change_catalog(command, rows.batch());
    outcome_.stored_rows = rows.batch().size;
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
    if (!warning.empty() && warned_.insert(warning).second && receiver_.warn)
      receiver_.warn(context_.placeholders.hidden(warning));
  }

  void write_result(const Execution& execution, const Command& command) {
    std::optional<OutputFile> file;
    if (command.copy && command.copy->path) file.emplace(*command.copy->path);
    if (command.explain && !file)
      return execute(execution, [](const Batch&) { return std::string(); }, [](const std::string&) {});

    Schema schema = schema_of(execution.result, execution.columns);
    std::optional<Batch> spread;
    if (command.spreads_documents)
      std::tie(schema, spread) = spread_documents(execute_into_memory(execution).batch().columns[0]);
    const Result result{&execution, spread,
                        [&](std::string bytes) { file ? file->write(bytes) : write(std::move(bytes)); }};
    const uint64_t rows = file ? write_formatted(result, command, schema, false) : hand_over(result, command, schema);
    if (file) file->commit();
    (file ? outcome_.stored_rows : outcome_.rows) = rows;
  }

  uint64_t hand_over(const Result& result, const Command& command, const Schema& schema) {
    if (receiver_.expects && !command.copy && !receiver_.expects(schema))
      throw Error(follows_wrong_guess_ ? ErrorKind::Unsupported : ErrorKind::GuessedType, std::string(kResultChanged));
    if (receiver_.take_rows) return give_batches(result, schema);
    if (const auto writer = receiver_.make_writer ? receiver_.make_writer(command, schema) : nullptr)
      return write_text(result, *writer);
    return write_formatted(result, command, schema, context_.follows_output);
  }

  uint64_t write_formatted(const Result& result, const Command& command, const Schema& schema, bool follows_output) {
    const ResultStyle style = command.copy
                                  ? command.copy->style
                                  : ResultStyle{format_for(command), settings_.header, {}, settings_.null_text};
    if (style.format != ResultFormat::Parquet) {
      return write_text(result, command.notation == Notation::Algebra
                                    ? *make_algebra_writer(style, schema)
                                    : *make_result_writer(style, command.shape, schema));
    }
    if (follows_output)
      throw Error(ErrorKind::Usage, "a Parquet file holds one result, and this is another")
          .hint("COPY writes each to a file");
    return write_parquet(result, parquet::Writer(schema, style.compression, context_.exec.scheduler, result.put));
  }

  uint64_t give_batches(const Result& result, const Schema& schema) {
    uint64_t rows = 0;
    const auto give = [&](Batch batch) {
      rows += batch.size;
      size_t bytes = batch.size;
      for (Vector& column : batch.columns) bytes += (column = column.flat()).column().bytes();
      deliver(bytes, [this, batch = std::move(batch)] { receiver_.take_rows(batch); });
    };
    // A result's columns are not told before its first rows are there, or its end, so that a guess can still fail.
    hold(0, [this, schema] { receiver_.begin_rows(schema); });
    result.computed ? result.slice_computed(give) : execute(*result.execution, give);
    return rows;
  }

  /// Whoever takes rows gets a tree as one for each line, and JSON as one.
  void write_plan(std::string text, const Command& command) {
    if (!receiver_.take_rows && !receiver_.make_writer) return write(std::move(text));
    const Schema schema = plan_schema(command);
    Column lines(schema[0].type);
    for (const std::string_view line : split(trim(text), lines.type() == TypeId::Text ? "\n" : ""))
      lines.push(lines.store(line));
    const size_t size = lines.size();
    const std::optional<Batch> rows = Batch{{std::move(lines)}, size};
    const std::unique_ptr<ResultWriter> writer = receiver_.take_rows ? nullptr : receiver_.make_writer(command, schema);
    if (!writer && !receiver_.take_rows) return write(std::move(text));
    const Result result{nullptr, rows, [&](std::string bytes) { write(std::move(bytes)); }};
    outcome_.rows = writer ? write_text(result, *writer) : give_batches(result, schema);
  }

  void write(std::string text) {
    if (const size_t bytes = text.size(); bytes > 0 && receiver_.write)
      deliver(bytes, [this, text = std::move(text)] { receiver_.write(text); });
  }

  void hold(size_t bytes, std::function<void()> delivery) {
    held_.push_back(std::move(delivery));
    held_bytes_ += bytes;
  }

  void deliver(size_t bytes, std::function<void()> delivery) {
    hold(bytes, std::move(delivery));
    if (held_bytes_ <= most_held_) return;
    // What has been written cannot be taken back, so a long result waits for the real types.
    if (rests_on_sample_) throw Error(ErrorKind::GuessedType, "the types of the columns are not yet certain");
    flush();
  }

  void flush() {
    if (held_.empty()) return;
    has_written_ = true;
    held_bytes_ = most_held_ = 0;
    const std::lock_guard lock(output_mutex_);
    for (const std::function<void()>& delivery : std::exchange(held_, {})) delivery();
  }

  const StatementContext& context_;
  const Settings& settings_;
  const Receiver& receiver_ = context_.output;
  std::mutex output_mutex_;  // a source warns from its own thread
  std::set<std::string> warned_;
  std::function<void(const std::string&)> warn_ = [this](const std::string& warning) { warn(warning); };
  std::function<Batch(const Query&, PlanFactory&)> evaluate_ = std::bind_front(&Statement::evaluate, this);
  std::vector<std::function<void()>> held_;  // the calls to the receiver that wait
  size_t held_bytes_ = 0;
  size_t most_held_ = 0;
  Outcome outcome_;
  bool rests_on_sample_ = false;
  bool follows_wrong_guess_ = false;
  bool has_written_ = false;
};

}  // namespace

Outcome run_statement(FunctionRef<Command(const Attempt&)> bind, const StatementContext& context) {
  Statement statement(context);
  // Each time, one more thing about a file, a column or a member stops being guessed at, so this ends.
  for (bool has_guessed_wrong = false;;) {
    try {
      statement.attempt(bind, has_guessed_wrong);
      return statement.outcome();
    } catch (const Error& failure) {
      const bool blames_guess = failure.kind() == ErrorKind::GuessedType ||
                                (!has_guessed_wrong && statement.may_come_of_a_guess(failure.kind()));
      if ((!blames_guess && failure.kind() != ErrorKind::StartOver) || statement.has_written()) throw;
      has_guessed_wrong |= blames_guess;
    }
  }
}

}  // namespace weft
