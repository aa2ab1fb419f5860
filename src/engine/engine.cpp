#include "weft/engine.hpp"

#include <condition_variable>
#include <filesystem>

#include "engine/algebra_session.hpp"
#include "engine/catalog_file.hpp"
#include "engine/federation_file.hpp"
#include "engine/layout_check.hpp"
#include "engine/sources.hpp"
#include "engine/statement.hpp"
#include "exec/progress_meter.hpp"
#include "frontend/sparql/query.hpp"
#include "frontend/sql/script.hpp"
#include "sources/files/file_source.hpp"
#include "sources/trino/catalog_files.hpp"
#include "sources/trino/cluster.hpp"
#include "types/iri.hpp"

namespace weft {
namespace {

void check_parameter(std::string_view name, std::string_view value) {
  if (std::min(find_invalid_utf8(value), value.find('\0')) != std::string::npos)
    throw error(ErrorKind::Usage, "the value of ${} is not text in the UTF-8 encoding", printable(name));
}

/// Cancels a token once the time is up, unless it is destroyed first.
class Deadline {
 public:
  Deadline(std::chrono::duration<double> limit, std::function<std::vector<Source*>()> sources, CancelToken& cancel)
      : thread_(Stack::ForWaiting, [this, limit, sources = std::move(sources), &cancel] {
          std::unique_lock lock(mutex_);
          if (changed_.wait_for(lock, limit, [&] { return is_met_; })) return;
          std::vector<std::string> busy;
          for (const Source* source : sources()) {
            if (source->is_busy()) busy.push_back(fmt::format("source \"{}\"", source->name()));
          }
          cancel.cancel(std::make_exception_ptr(
              error(ErrorKind::Timeout, "the statement reached its timeout of {:g} s{}{}", limit.count(),
                    busy.empty() ? "" : ", with a request under way to ", join(busy, " and "))));
        }) {}
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline() {
    const std::lock_guard lock(mutex_);
    is_met_ = true;
    changed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_met_ = false;
  Thread thread_;
};

}  // namespace

class Engine::Impl {
 public:
  S3Settings& s3() { return s3_; }
  Catalog& catalog() { return catalog_; }
  sparql::Federation& federation() { return federation_; }
  SessionSettings& settings() { return settings_; }
  Parameters& parameters() { return parameters_; }
  AlgebraSession& algebra() { return algebra_; }
  Placeholders& placeholders() { return placeholders_; }

  void run(std::string_view script, const Output& output, std::string_view name) {
    perform(script, name,
            [&](algebra::Library& library, CancelToken& cancel) { run_script(script, name, library, output, cancel); });
  }

  void check_layout(const Output& output) {
    perform("", "", [&](algebra::Library& /*library*/, CancelToken& cancel) {
      run_one(output, cancel,
              [&](const Attempt& attempt) { return Command{.query = find_layout_faults(catalog_, attempt, cancel)}; });
      if (printed_rows_ > 0) throw Error(ErrorKind::Assertion, "the shards are not laid out as the catalog says");
    });
  }

  void cancel() {
    if (const std::shared_ptr<CancelToken> token = running_.load().lock()) {
      token->cancel(std::make_exception_ptr(Error(ErrorKind::Cancelled, "the query was cancelled")));
    }
  }

  std::optional<Progress> progress() const {
    const std::shared_ptr<ProgressMeter> meter = meter_.load().lock();
    return meter ? std::optional(meter->read()) : std::nullopt;
  }

 private:
  /// Runs a task so that it can be cancelled. An error is shown at its place in the script.
  void perform(std::string_view script, std::string_view name,
               FunctionRef<void(algebra::Library&, CancelToken&)> task) {
    const auto token = std::make_shared<CancelToken>();
    running_ = token;
    std::optional<Error> failure;
    algebra::Library library = algebra_.library();
    on_large_stack([&] {
      const std::shared_ptr<void> at_end(nullptr, [&](void*) {
        if (observed_) observed_->save();
        observed_.reset();
      });
      try {
        MemoryBudget::install(&budget_);
        TimeZone::install(&settings_.current().time_zone);
        printed_rows_ = 0;
        has_output_ = false;
        task(library, *token);
      } catch (const Error& error) {
        failure = library.locate(
            locate(error.reworded(std::bind_front(&Placeholders::hidden, &placeholders_)), name, script));
      } catch (const std::bad_alloc&) {
        failure = Error(ErrorKind::OutOfMemory, "the machine has no more memory");
      }
    });
    if (failure) throw Error(*failure);
  }

  /// Before each statement, since the last may have been a SET.
  void apply(const Settings& settings, const Output& output) {
    budget_.set_limit(settings.memory_limit.value_or(default_memory_));
    SourceLimits limits = settings.source_limits;
    limits.threads = settings.threads;
    limits.s3 = s3_;
    for (Source* source : catalog_.sources()) source->set_limits(limits);
    files_.set_limits(limits);
    federation_.set_limits(limits);
    algebra_.connections().set_limits(limits);
    if (std::exchange(cluster_address_, settings.cluster) != settings.cluster)
      cluster_ = settings.cluster.empty() ? nullptr : trino::make_cluster(settings.cluster);
    if (cluster_) cluster_->set_limits(limits);
    if (!scheduler_ || scheduler_->threads() != settings.threads) scheduler_.emplace(settings.threads);
    if (observed_ && observed_->path() != settings.stats) {
      observed_->save();
      observed_.reset();
    }
    if (!observed_ && !settings.stats.empty()) observed_.emplace(settings.stats, output.warn);
  }

  void run_script(std::string_view text, std::string_view name, algebra::Library& library, const Output& output,
                  CancelToken& cancel) {
    const Settings& settings = settings_.current();
    switch (settings.language) {
      case Language::Sql: run_sql(text, output, cancel); break;
      case Language::Sparql:
        run_one(output, cancel, [&](const Attempt& attempt) {
          return sparql::bind_query(text, sparql_context(attempt, attempt.make, cancel));
        });
        break;
      case Language::Algebra: run_algebra(text, name, library, output, cancel); break;
    }
    if (settings.check || settings.explain || settings.analyze) return;
    if (settings.fail_empty && printed_rows_ == 0)
      throw Error(ErrorKind::Assertion, "there are no rows, which --fail-empty refuses");
    if (settings.fail_rows && printed_rows_ > 0)
      throw error(ErrorKind::Assertion, "there {}, which --fail-rows refuses",
                  printed_rows_ == 1 ? "is 1 row" : fmt::format("are {} rows", printed_rows_));
  }

  void run_sql(std::string_view text, const Output& output, CancelToken& cancel) {
    const sql::Script script(text);
    for (size_t i = 0; i < script.size(); ++i) {
      const int64_t now = clock();
      run_one(output, cancel, [&](const Attempt& attempt) {
        return bind_sql(script, i, attempt.make, occasion_of(attempt, cancel, now));
      });
    }
  }

  void run_algebra(std::string_view text, std::string_view name, algebra::Library& library, const Output& output,
                   CancelToken& cancel) {
    const Settings& settings = settings_.current();
    if (settings.tags_queries && settings.format != ResultFormat::Ndjson)
      throw Error(ErrorKind::Usage, "--all needs --format ndjson");
    static const TimeZone kUtc;
    TimeZone::install(&kUtc);
    const int64_t now = clock();
    const algebra::File* script = nullptr;
    apply(settings, output);
    try {
      script = &library.add_script(std::string(name), std::string(text));
      PlanFactory make;
      const Attempt analysis{
          make, {}, [&](const std::string& warning) { output.warn ? output.warn(warning) : void(); }};
      algebra::analyze(*script, algebra_.context(library, occasion_of(analysis, cancel, now), make));
    } catch (const Error& failure) {
      throw failure.from_analysis();
    }
    for (const algebra::NamedQuery& query : algebra::chosen_queries(*script, settings.query)) {
      run_one(output, cancel, [&](const Attempt& attempt) {
        const AlgebraSession::Occasion occasion = occasion_of(attempt, cancel, now);
        algebra::Context context = algebra_.context(library, occasion, attempt.make);
        if (settings.check) context.reach = algebra::Reach::Undeclared;
        return algebra::bind_query(*script, query, settings.tags_queries, context);
      });
    }
  }

  int64_t clock() const { return settings_.current().now.value_or(current_timestamp()); }

  AlgebraSession::Occasion occasion_of(const Attempt& attempt, CancelToken& cancel, int64_t now) {
    return {attempt, cancel, now, [this, &attempt, &cancel, now](const std::string& query, PlanFactory& make) {
              return bind_sql(sql::Script(query), 0, make, occasion_of(attempt, cancel, now)).query.value();
            }};
  }

  Command bind_sql(const sql::Script& script, size_t statement, PlanFactory& make,
                   const AlgebraSession::Occasion& occasion) {
    const Attempt& attempt = occasion.attempt;
    const auto bind_sparql = [&](std::string_view query, const Schema& declared, PlanFactory& factory) {
      return sparql::bind_as_table(query, declared, sparql_context(attempt, factory, occasion.cancel));
    };
    return script.bind(statement,
                       {catalog_, parameters_, make, occasion.cancel, bind_sparql, algebra_.catalog_for_sql(occasion),
                        attempt.warn, !attempt.follows_wrong_guess, occasion.now});
  }

  sparql::Context sparql_context(const Attempt& attempt, PlanFactory& make, CancelToken& cancel) {
    const Settings& settings = settings_.current();
    return {federation_,
            lessons_,
            make,
            cancel,
            observed(),
            settings.base,
            settings.rules().enabled(Rule::MergeRequests),
            !attempt.follows_wrong_guess,
            attempt.evaluate,
            attempt.warn};
  }

  ObservedRows* observed() { return observed_ ? &*observed_ : nullptr; }

  void run_one(const Output& output, CancelToken& cancel, FunctionRef<Command(const Attempt&)> bind) {
    const Settings& settings = settings_.current();
    apply(settings, output);
    const auto start = std::chrono::steady_clock::now();
    std::optional<Deadline> deadline;
    const auto sources = [this, attached = catalog_.sources()] {
      std::vector<Source*> all = federation_.guests();
      all.insert(all.begin(), attached.begin(), attached.end());
      std::ranges::copy(algebra_.connections().sources(), std::back_inserter(all));
      if (cluster_) all.push_back(cluster_.get());
      return all;
    };
    if (settings.timeout) deadline.emplace(*settings.timeout, sources, cancel);
    lessons_.forget();
    const auto meter = std::make_shared<ProgressMeter>();
    meter_ = meter;
    const ExecContext exec{scheduler_.value(), cancel, settings.batch_rows, settings.row_limits, meter.get()};
    Output watched = output;
    watched.write = [&](std::string_view bytes) {
      has_output_ = true;
      if (output.write) output.write(bytes);
    };
    printed_rows_ +=
        run_statement(bind, {settings_, exec, watched, observed(), placeholders_, has_output_, cluster_.get()});
    if (output.statement_done)
      output.statement_done(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }

  MemoryBudget budget_;
  size_t default_memory_ = budget_.limit();
  SessionSettings settings_;
  Parameters parameters_;
  Placeholders placeholders_;
  std::optional<ObservedRows> observed_;
  S3Settings s3_;  // from catalogs
  files::FileSource files_{"", ""};
  Catalog catalog_{files_};
  sparql::Federation federation_{catalog_};
  graph::Lessons lessons_;
  AlgebraSession algebra_{catalog_, placeholders_};
  std::string cluster_address_;
  std::unique_ptr<Cluster> cluster_;
  uint64_t printed_rows_ = 0;
  bool has_output_ = false;
  std::optional<Scheduler> scheduler_;
  std::atomic<std::weak_ptr<CancelToken>> running_;
  std::atomic<std::weak_ptr<ProgressMeter>> meter_;
};

Engine::Engine() : impl_(std::make_unique<Impl>()) {}

Engine::~Engine() = default;

void Engine::attach(std::string_view name, std::string_view address) {
  impl_->catalog().attach(make_source(std::string(name), std::string(address)));
}

void Engine::load_catalog(std::string_view path) {
  if (std::error_code ignored; !lower_case(path).ends_with(".relix") && !std::filesystem::is_directory(path, ignored))
    return load_catalog_file(std::string(path), impl_->catalog(), impl_->s3(), impl_->placeholders());
  impl_->algebra().change_library([&](algebra::Library& library) { library.add_catalog(std::string(path)); });
}

void Engine::bind_input(std::string_view name, std::string_view location, std::string_view format,
                        std::string_view heading) {
  if (format != "csv" && format != "tsv" && format != "json" && format != "ndjson")
    throw error(ErrorKind::Usage, "an input is csv, tsv, json or ndjson, not \"{}\"", abbreviate(format));
  impl_->algebra().change_library([&](algebra::Library& library) {
    library.add_input(std::string(name), std::string(location), std::string(format), std::string(heading));
  });
}

void Engine::define(std::string_view name, std::string_view value) {
  impl_->placeholders().define(std::string(name), std::string(value));
}

void Engine::set_parameter(std::string_view name, std::string_view value) {
  check_parameter(name, value);
  impl_->algebra().set_parameter(std::string(name), std::string(value));
}

void Engine::load_federation(const std::vector<std::string>& paths) { load_federation_files(paths, impl_->catalog()); }

void Engine::add_rdf(std::string_view path, std::string_view graph) {
  if (!graph.empty() && !is_absolute_iri(graph))
    throw error(ErrorKind::Usage, "the name of a graph is an absolute IRI, not \"{}\"", abbreviate(graph));
  impl_->federation().add_file(std::string(path), std::string(graph));
}

void Engine::set(std::string_view setting, std::string_view value) { impl_->settings().set(setting, value); }

void Engine::set_parameters(std::vector<std::optional<std::string>> values) {
  for (const std::optional<std::string>& value : values) {
    if (value) check_parameter(std::to_string(&value - values.data() + 1), *value);
  }
  impl_->parameters() = std::move(values);
}

void Engine::run(std::string_view script, const Output& output, std::string_view name) {
  impl_->run(script, output, name);
}

void Engine::check_layout(const Output& output) { impl_->check_layout(output); }

void Engine::write_trino_catalogs(std::string_view folder, const Output& output) {
  trino::write_catalog_files(impl_->catalog().sources(), impl_->placeholders(), std::string(folder), output.write,
                             output.warn);
}

void Engine::cancel() { impl_->cancel(); }

std::optional<Progress> Engine::progress() const { return impl_->progress(); }

}  // namespace weft
