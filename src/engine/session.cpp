#include "engine/session.hpp"

#include "base/scoped.hpp"
#include "engine/deadline.hpp"
#include "engine/layout_check.hpp"
#include "engine/settings_draft.hpp"
#include "exec/progress_meter.hpp"
#include "frontend/sparql/query.hpp"
#include "sources/trino/cluster.hpp"

namespace weft {

Session::Session() : placeholders_(std::make_shared<Placeholders>()) {}

Session::Session(Session& origin)
    : origin_(&origin),
      budget_(&origin.budget_),
      settings_(origin.settings_),
      parameters_(origin.parameters_),
      placeholders_(origin.placeholders_),
      s3_(origin.s3_) {
  catalog_.inherit(origin.catalog_);
  federation_.inherit(origin.federation_);
  ++origin.forks_;
}

Session::~Session() {
  if (origin_) --origin_->forks_;
}

std::unique_ptr<Session> Session::fork() {
  const std::lock_guard lock(forking_);
  if (forks_ == 0) apply_limits();
  return std::unique_ptr<Session>(new Session(*this));
}

void Session::confine(Permissions granted) {
  catalog_.local().trust_views();
  catalog_.access().granted = granted;
  settings_.confine();
}

Outcome Session::run(std::string_view script, const Receiver& receiver, CancelToken& cancel, std::string_view name) {
  const AtEnd at_end([&] { settings_.end_transaction(); });
  return perform(script, name, receiver, cancel, [&](Run& run) { run_script(script, name, run); });
}

Outcome Session::run(const sql::Script& script, size_t statement, const Receiver& receiver, CancelToken& cancel) {
  return perform(script.text(), "query", receiver, cancel, [&](Run& run) { run_sql(script, statement, run); });
}

Session::Description Session::describe(const sql::Script& script, size_t statement, CancelToken& cancel) {
  Description description;
  Receiver receiver;
  receiver.describe = [&](const Command& command, const Schema& columns) {
    if (command.explain || (command.query && !command.change && !command.copy)) description.columns = columns;
  };
  perform(script.text(), "query", receiver, cancel, [&](Run& run) {
    run_one(run, [&](const Attempt& attempt) {
      auto& types = attempt.make.literal_types;
      for (const ColumnPtr& value : parameters_) types.emplace(value.get(), value->type());
      Command command = bind_sql(script, statement, attempt.make, occasion_of(attempt, run, clock()), run);
      description.parameters.clear();
      for (const ColumnPtr& value : parameters_) description.parameters.push_back(types.at(value.get()));
      return command;
    });
  });
  return description;
}

void Session::check_layout(const Receiver& receiver, CancelToken& cancel) {
  perform("", "", receiver, cancel, [&](Run& run) {
    run_one(run,
            [&](const Attempt& attempt) { return Command{.query = find_layout_faults(catalog_, attempt, cancel)}; });
    if (run.outcome.rows > 0) throw Error(ErrorKind::Assertion, "the shards are not laid out as the catalog says");
  });
}

void Session::inspect(CancelToken& cancel, FunctionRef<void()> task) {
  perform("", "", {}, cancel, [&](Run& /*run*/) {
    apply_limits();
    task();
  });
}

std::optional<Progress> Session::progress() const {
  const std::shared_ptr<ProgressMeter> meter = meter_.load().lock();
  return meter ? std::optional(meter->read()) : std::nullopt;
}

/// An error is shown at its place in the script. No thread outlasts the call, so an idle session has none.
Outcome Session::perform(std::string_view script, std::string_view name, const Receiver& receiver, CancelToken& cancel,
                         FunctionRef<void(Run&)> task) {
  Run run{receiver, cancel, algebra_.library()};
  on_large_stack([&] {
    const AtEnd at_end([&] {
      if (run.observed) run.observed->save();
    });
    SettingsDraft outside_statements(settings_);
    run.settings = &outside_statements;
    try {
      MemoryBudget::install(&budget_);
      TimeZone::install(&settings_.current().time_zone);
      task(run);
    } catch (const Error& error) {
      throw run.library.locate(
          locate(error.reworded(std::bind_front(&Placeholders::hidden, placeholders_)), name, script));
    } catch (const std::bad_alloc&) {
      throw no_more_memory();
    }
  });
  return run.outcome;
}

void Session::apply_limits() {
  const Settings& settings = settings_.current();
  budget_.set_limit(settings.memory_limit.value_or(default_memory_));
  SourceLimits limits = settings.source_limits;
  limits.threads = settings.threads;
  limits.s3 = s3_;
  const bool is_alone = forks_ == 0;
  catalog_.set_limits(limits, is_alone);
  algebra_.connections().set_limits(limits, is_alone);
  files_.set_limits(limits);
  federation_.set_limits(limits);
  if (std::exchange(cluster_address_, settings.cluster) != settings.cluster)
    cluster_ = settings.cluster.empty() ? nullptr : trino::make_cluster(settings.cluster);
  if (cluster_) cluster_->set_limits(limits);
}

/// Before each statement, since the last may have been a SET.
void Session::prepare(Run& run) {
  const Settings& settings = settings_.current();
  apply_limits();
  if (!run.scheduler || run.scheduler->threads() != settings.threads) run.scheduler.emplace(settings.threads);
  if (run.observed && run.observed->path() != settings.stats) {
    run.observed->save();
    run.observed.reset();
  }
  if (!run.observed && !settings.stats.empty()) run.observed.emplace(settings.stats, run.receiver.warn);
}

void Session::run_script(std::string_view text, std::string_view name, Run& run) {
  const Settings& settings = settings_.current();
  switch (settings.language) {
    case Language::Sql: {
      const sql::Script script(text);
      for (size_t i = 0; i < script.size(); ++i) run_sql(script, i, run);
      break;
    }
    case Language::Sparql:
      run_one(run, [&](const Attempt& attempt) {
        return sparql::bind_query(text, sparql_context(attempt, attempt.make, run));
      });
      break;
    case Language::Algebra: run_algebra(text, name, run); break;
  }
  if (settings.check || settings.explain || settings.analyze) return;
  const uint64_t rows = run.outcome.rows;
  if (settings.fail_empty && rows == 0)
    throw Error(ErrorKind::Assertion, "there are no rows, which --fail-empty refuses");
  if (settings.fail_rows && rows > 0)
    throw error(ErrorKind::Assertion, "there {}, which --fail-rows refuses",
                rows == 1 ? "is 1 row" : fmt::format("are {} rows", rows));
}

void Session::run_sql(const sql::Script& script, size_t statement, Run& run) {
  const int64_t now = clock();
  run_one(run, [&](const Attempt& attempt) {
    return bind_sql(script, statement, attempt.make, occasion_of(attempt, run, now), run);
  });
}

void Session::run_algebra(std::string_view text, std::string_view name, Run& run) {
  const Settings& settings = settings_.current();
  if (settings.tags_queries && settings.format != ResultFormat::Ndjson)
    throw Error(ErrorKind::Usage, "--all needs --format ndjson");
  static const TimeZone kUtc;
  TimeZone::install(&kUtc);
  const int64_t now = clock();
  const algebra::File* script = nullptr;
  prepare(run);
  try {
    script = &run.library.add_script(std::string(name), text, catalog_.access());
    PlanFactory make;
    const Attempt analysis{
        make, {}, [&](const std::string& warning) { run.receiver.warn ? run.receiver.warn(warning) : void(); }};
    algebra::analyze(*script, algebra_.context(run.library, occasion_of(analysis, run, now), make));
  } catch (const Error& failure) {
    throw failure.from_analysis();
  }
  std::vector<algebra::Event> events;
  for (const algebra::NamedQuery& query : algebra::chosen_queries(*script, settings.query)) {
    const int64_t start = current_timestamp();
    const Outcome outcome = run_one(run, [&](const Attempt& attempt) {
      const AlgebraSession::Occasion occasion = occasion_of(attempt, run, now);
      algebra::Context context = algebra_.context(run.library, occasion, attempt.make);
      if (settings.check) context.reach = algebra::Reach::Undeclared;
      return algebra::bind_query(*script, query, settings.tags_queries, context);
    });
    for (const std::string_view code : outcome.rules)
      events.push_back({"OPTIMIZE", code, "the rule fired", query.name});
    events.push_back(
        {"EXECUTE", "ROWS", "the rows of the result", query.name, outcome.rows, current_timestamp() - start});
  }
  if (!events.empty()) algebra_.set_events(std::move(events));
}

Outcome Session::run_one(Run& run, FunctionRef<Command(const Attempt&)> bind) {
  const Settings& settings = settings_.current();
  prepare(run);
  const auto start = std::chrono::steady_clock::now();
  std::optional<Deadline> deadline;
  const auto sources = [this, attached = catalog_.sources()] {
    std::vector<Source*> all = federation_.guests();
    all.insert(all.begin(), attached.begin(), attached.end());
    std::ranges::copy(algebra_.connections().sources(), std::back_inserter(all));
    if (cluster_) all.push_back(cluster_.get());
    return all;
  };
  if (settings.timeout) deadline.emplace(*settings.timeout, sources, run.cancel);
  lessons_.forget();
  const auto meter = std::make_shared<ProgressMeter>();
  meter_ = meter;
  const ExecContext exec{run.scheduler.value(), run.cancel, settings.batch_rows, settings.row_limits, meter.get()};
  Receiver watched = run.receiver;
  watched.write = [&](std::string_view bytes) {
    run.has_output = true;
    if (run.receiver.write) run.receiver.write(bytes);
  };
  SettingsDraft draft(settings_);
  const Scoped<SessionView*> seen(run.settings, &draft);
  Outcome outcome = run_statement(bind, {settings_, exec, watched, run.observed ? &*run.observed : nullptr,
                                         *placeholders_, run.has_output, cluster_.get()});
  draft.commit();
  run.outcome.rows += outcome.rows;
  run.outcome.stored_rows += outcome.stored_rows;
  if (run.receiver.statement_done)
    run.receiver.statement_done(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return outcome;
}

int64_t Session::clock() const { return settings_.current().now.value_or(current_timestamp()); }

AlgebraSession::Occasion Session::occasion_of(const Attempt& attempt, Run& run, int64_t now) {
  return {attempt, run.cancel, now, [this, &attempt, &run, now](const std::string& query, PlanFactory& make) {
            return bind_sql(sql::Script(query), 0, make, occasion_of(attempt, run, now), run).query.value();
          }};
}

Command Session::bind_sql(const sql::Script& script, size_t statement, PlanFactory& make,
                          const AlgebraSession::Occasion& occasion, Run& run) {
  const Attempt& attempt = occasion.attempt;
  const auto bind_sparql = [&](std::string_view query, const Schema& declared, PlanFactory& factory) {
    return sparql::bind_as_table(query, declared, sparql_context(attempt, factory, run));
  };
  return script.bind(
      statement, {catalog_, parameters_, make, run.cancel, bind_sparql, algebra_.catalog_for_sql(run.library, occasion),
                  attempt.warn, !attempt.follows_wrong_guess, occasion.now, *run.settings,
                  [this, &run](const std::string& view) { return columns_of_view(view, run.cancel); }});
}

/// On a fork, since a statement is running on this session. Its failure must not end that statement.
Schema Session::columns_of_view(const std::string& view, CancelToken& cancel) {
  CancelToken own;
  const CancelToken::Subscription link(cancel, [&] { own.cancel(cancel.reason()); });
  const std::string query = "TABLE public." + quote(view, '"');
  return Session(*this).describe(*parse_sql(query), 0, own).columns.value_or(Schema());
}

sparql::Context Session::sparql_context(const Attempt& attempt, PlanFactory& make, Run& run) {
  const Settings& settings = settings_.current();
  return {federation_,
          lessons_,
          make,
          run.cancel,
          run.observed ? &*run.observed : nullptr,
          settings.base,
          settings.rules().enabled(Rule::MergeRequests),
          !attempt.follows_wrong_guess,
          attempt.evaluate,
          attempt.warn};
}

Parameters untyped_parameters(std::span<const std::optional<std::string>> values) {
  Parameters parameters;
  for (const std::optional<std::string>& value : values)
    parameters.push_back(value ? single_value(TypeId::Unknown, *value) : single_null(TypeId::Unknown));
  return parameters;
}

std::unique_ptr<const sql::Script> parse_sql(std::string_view text) {
  std::unique_ptr<const sql::Script> script;
  try {
    on_large_stack([&] { script = std::make_unique<sql::Script>(text); });
  } catch (const Error& failure) {
    throw locate(failure, "query", text);
  }
  return script;
}

}  // namespace weft
