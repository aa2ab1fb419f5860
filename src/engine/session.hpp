#pragma once

#include "engine/algebra_session.hpp"
#include "engine/statement.hpp"
#include "frontend/sparql/context.hpp"
#include "sources/files/file_source.hpp"

namespace weft {

/// Sources, settings and temporary objects, and the running of one statement at a time on them. An `Engine` is one,
/// and a server has one for each client. Only `progress` may be called while a statement runs.
class Session {
 public:
  Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// A session that starts with all that this one has, and can run at the same time. Its memory counts against this
  /// one's limit too. It must be destroyed before this one. Several threads may call this at once.
  std::unique_ptr<Session> fork();
  /// From now on, queries reach only what has been attached and declared so far, and what is `granted`.
  void confine(Permissions granted);

  S3Settings& s3() { return s3_; }
  Catalog& catalog() { return catalog_; }
  sparql::Federation& federation() { return federation_; }
  SessionSettings& settings() { return settings_; }
  Parameters& parameters() { return parameters_; }
  AlgebraSession& algebra() { return algebra_; }
  Placeholders& placeholders() { return *placeholders_; }
  MemoryBudget& budget() { return budget_; }

  /// Runs each statement of a script in the language that is set. The token is of no further use after a failure.
  Outcome run(std::string_view script, const Receiver& receiver, CancelToken& cancel, std::string_view name = "query");
  /// Runs one statement of a script in SQL.
  Outcome run(const sql::Script& script, size_t statement, const Receiver& receiver, CancelToken& cancel);

  struct Description {
    std::optional<Schema> columns;  // empty unless it gives rows
    std::vector<Type> parameters;   // for each without a type, the one that its place asks for, if any
  };
  Description describe(const sql::Script& script, size_t statement, CancelToken& cancel);

  void check_layout(const Receiver& receiver, CancelToken& cancel);
  /// Runs a task that asks the sources about their tables as a statement would: within the settings' limits, and with
  /// no secret in an error.
  void inspect(CancelToken& cancel, FunctionRef<void()> task);
  std::optional<Progress> progress() const;

 private:
  /// What the statements of one call share.
  struct Run {
    const Receiver& receiver;
    CancelToken& cancel;
    algebra::Library library;
    std::optional<Scheduler> scheduler;
    std::optional<ObservedRows> observed;
    Outcome outcome;
    bool has_output = false;
    SessionView* settings = nullptr;  // as the statement that is being tried sees them
  };

  explicit Session(Session& origin);

  Outcome perform(std::string_view script, std::string_view name, const Receiver& receiver, CancelToken& cancel,
                  FunctionRef<void(Run&)> task);
  void apply_limits();
  void prepare(Run& run);
  void run_script(std::string_view text, std::string_view name, Run& run);
  void run_sql(const sql::Script& script, size_t statement, Run& run);
  void run_algebra(std::string_view text, std::string_view name, Run& run);
  Outcome run_one(Run& run, FunctionRef<Command(const Attempt&)> bind);

  int64_t clock() const;
  AlgebraSession::Occasion occasion_of(const Attempt& attempt, Run& run, int64_t now);
  Command bind_sql(const sql::Script& script, size_t statement, PlanFactory& make,
                   const AlgebraSession::Occasion& occasion, Run& run);
  Schema columns_of_view(const std::string& view, CancelToken& cancel);
  sparql::Context sparql_context(const Attempt& attempt, PlanFactory& make, Run& run);

  Session* origin_ = nullptr;
  std::mutex forking_;
  std::atomic<size_t> forks_ = 0;

  MemoryBudget budget_;
  size_t default_memory_ = budget_.limit();
  SessionSettings settings_;
  Parameters parameters_;
  std::shared_ptr<Placeholders> placeholders_;
  S3Settings s3_;  // from catalogs
  files::FileSource files_{"", ""};
  Catalog catalog_{files_};
  sparql::Federation federation_{catalog_};
  graph::Lessons lessons_;
  AlgebraSession algebra_{catalog_, *placeholders_, origin_ ? &origin_->algebra_ : nullptr};
  std::string cluster_address_;
  std::unique_ptr<Cluster> cluster_;
  std::atomic<std::weak_ptr<ProgressMeter>> meter_;
};

/// Each takes its type from where it is used, and an empty one is NULL.
Parameters untyped_parameters(std::span<const std::optional<std::string>> values);

/// Parses on a stack that is deep enough, and shows an error at its place. `text` must outlive the result.
std::unique_ptr<const sql::Script> parse_sql(std::string_view text);

/// The session behind the public interface, for the program's own server and shell.
Session& session_of(Engine& engine);

}  // namespace weft
