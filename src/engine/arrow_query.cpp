#include "engine/arrow_query.hpp"

#include "base/scoped.hpp"
#include "engine/cursor.hpp"
#include "formats/arrow/export.hpp"
#include "formats/arrow/stream.hpp"
#include "vector/value_text.hpp"

namespace weft {
namespace {

constexpr size_t kMostParameters = 65'535;

/// A text takes its type from where it is used, as a quoted literal does.
Type parameter_type(const Type& type) { return type == TypeId::Text ? TypeId::Unknown : type; }

ColumnPtr parameter_at(const Vector& values, Row row) {
  if (values.is_null(row)) return single_null(parameter_type(values.type()));
  if (values.type() != TypeId::Text) return values.select(share(Selection(1, row))).flat();
  const std::string_view text = values.column().text(values.row(row));
  if (text.find('\0') != std::string_view::npos) throw Error(ErrorKind::InvalidValue, "a parameter holds a NUL");
  return single_value(TypeId::Unknown, text);
}

/// A submission, parsed if it is in SQL. It may be used on the session or on a fork of it.
class Job {
 public:
  explicit Job(Submission submission) : submission_(std::move(submission)) {
    Settings settings = session().settings().current();
    if (submission_.language) settings.set("lang", *submission_.language);
    language_ = settings.language;
    if (language_ == Language::Sql) script_ = parse_sql(submission_.script);
    if (language_ == Language::Sparql && submission_.arguments && !submission_.arguments->columns.empty())
      throw Error(ErrorKind::Unsupported, "a SPARQL query has no parameters");
  }

  const Submission& submission() const { return submission_; }
  Session& session() const { return *submission_.session; }
  /// A script in another language counts as one.
  size_t size() const { return script_ ? script_->size() : 1; }
  bool is_query(size_t statement) const { return !script_ || script_->is_query(statement); }
  /// Whether it leaves the session as it is, and so can run on a fork.
  bool can_run_apart(size_t statement) const {
    return is_query(statement) && !(script_ && script_->control(statement).calls_set_config);
  }
  /// While the result lives, what `SET LOCAL` has set holds.
  std::shared_ptr<void> transaction() const {
    return {nullptr, [own = submission_.session](void*) { own->settings().end_transaction(); }};
  }

  /// Runs it for each row of arguments, as one result. Returns the rows that it stored.
  uint64_t run(Session& on, size_t statement, const Receiver& receiver, CancelToken& cancel) const {
    if (!submission_.arguments) return run_once(on, statement, receiver, cancel).stored_rows;
    std::optional<Schema> columns;
    Receiver joined = receiver;
    joined.begin_rows = [&](const Schema& schema) {
      if (!columns) return receiver.begin_rows(columns.emplace(schema));
      if (schema != *columns) throw Error(ErrorKind::Usage, "a stream holds one result, and this has other columns");
    };
    uint64_t stored = 0;
    for (const Batch& batch : submission_.arguments->rows) {
      for (Row row = 0; row < batch.size; ++row) {
        cancel.check();
        Parameters values;
        for (const Vector& column : batch.columns) values.push_back(parameter_at(column, row));
        const Scoped bound(on.parameters(), std::move(values));
        stored += run_once(on, statement, joined, cancel).stored_rows;
      }
    }
    if (!columns && script_ && is_query(statement))
      receiver.begin_rows(describe(on, statement, cancel).columns.value_or(Schema()));
    return stored;
  }

  /// Runs the statements before `end`, and drops their results.
  std::optional<uint64_t> run_up_to(size_t end) const {
    Receiver receiver{{.warn = submission_.warn}};
    receiver.begin_rows = [](const Schema&) {};
    receiver.take_rows = [](const Batch&) {};
    std::optional<uint64_t> stored;
    for (size_t i = 0; i < end; ++i) {
      stored = script_ ? run(session(), i, receiver, *submission_.cancel)
                       : run(*session().fork(), i, receiver, *submission_.cancel);
      if (is_query(i)) stored.reset();
    }
    return stored;
  }

  Session::Description describe(Session& on, size_t statement, CancelToken& cancel) const {
    Parameters values = submission_.arguments ? first_arguments() : on.parameters();
    const size_t named = script_ ? std::min(script_->control(statement).parameters, kMostParameters) : 0;
    while (values.size() < named) values.push_back(single_null(TypeId::Unknown));
    const Scoped bound(on.parameters(), std::move(values));
    if (script_) return on.describe(*script_, statement, cancel);
    Session::Description description;
    Receiver receiver;
    receiver.describe = [&](const Command& command, const Schema& columns) {
      if (command.spreads_documents)
        throw Error(ErrorKind::Unsupported, "the columns of this query are known only once it has run");
      description.columns = columns;
    };
    run_once(on, statement, receiver, cancel);
    return description;
  }

 private:
  Parameters first_arguments() const {
    const auto& [columns, rows] = *submission_.arguments;
    Parameters values;
    for (size_t i = 0; i < columns.size(); ++i) {
      values.push_back(rows.empty() ? single_null(parameter_type(columns[i].type))
                                    : parameter_at(rows[0].columns[i], 0));
    }
    return values;
  }

  /// For another language than SQL, this changes the session, which must be a fork.
  Outcome run_once(Session& on, size_t statement, const Receiver& receiver, CancelToken& cancel) const {
    if (script_) return on.run(*script_, statement, receiver, cancel);
    if (submission_.language) on.settings().set("lang", *submission_.language);
    for (size_t i = 0; submission_.arguments && i < submission_.arguments->columns.size(); ++i) {
      const std::string& name = submission_.arguments->columns[i].name;
      const Column& value = *on.parameters()[i];
      if (value.is_null(0)) throw error(ErrorKind::InvalidValue, "${} cannot be NULL in the algebra", printable(name));
      std::string text = value.type() == TypeId::Boolean ? describe_value(value) : "";
      if (text.empty()) format_value(value, 0, text);
      on.algebra().set_parameter(name, std::move(text));
    }
    return on.run(submission_.script, receiver, cancel);
  }

  Submission submission_;
  Language language_;
  std::unique_ptr<const sql::Script> script_;
};

/// The last statement of a job, running on a fork.
class RunningQuery {
 public:
  explicit RunningQuery(std::unique_ptr<const Job> job)
      : job_(std::move(job)),
        cursor_(job_->session(), std::bind_front(&RunningQuery::produce, job_.get()), job_->submission().warn),
        on_cancel_(cancel_, [this] { cursor_.cancel().cancel(cancel_.reason()); }),
        schema_(cursor_.schema()) {}

  const Schema& schema() const { return schema_; }

  arrow::Owned<ArrowArray> next(arrow::NumericForm numeric) {
    while (const std::optional<Batch> batch = cursor_.next()) {
      cancel_.check();
      if (batch->size > 0) return arrow::export_batch(schema_, *batch, numeric);
    }
    return {};
  }

 private:
  static void produce(const Job* job, Session& fork, const Receiver& receiver, CancelToken& cancel) {
    job->run(fork, job->size() - 1, receiver, cancel);
  }

  std::unique_ptr<const Job> job_;
  CancelToken& cancel_ = *job_->submission().cancel;
  Cursor cursor_;
  CancelToken::Subscription on_cancel_;
  Schema schema_;
};

/// A statement that may change the session runs on the session itself, so any rows that it gives are held.
ArrowResult run_and_hold(const Job& job, arrow::NumericForm numeric) {
  Schema columns;
  const auto arrays = std::make_shared<std::deque<arrow::Owned<ArrowArray>>>();
  Receiver receiver{{.warn = job.submission().warn}};
  receiver.begin_rows = [&](const Schema& schema) { columns = schema; };
  receiver.take_rows = [&](const Batch& batch) { arrays->push_back(arrow::export_batch(columns, batch, numeric)); };
  std::optional<uint64_t> stored;
  if (job.size() > 0) stored = job.run(job.session(), job.size() - 1, receiver, *job.submission().cancel);
  if (!columns.empty()) stored.reset();
  const auto next = [arrays, position = size_t{0}]() mutable {
    return position < arrays->size() ? std::move((*arrays)[position++]) : arrow::Owned<ArrowArray>();
  };
  return {arrow::make_stream(arrow::shape_of(columns, numeric), next), stored};
}

Session::Description describe(const Submission& submission) {
  const Job job(submission);
  if (job.size() != 1) throw Error(ErrorKind::Usage, "only a single statement can be described");
  return job.describe(*job.session().fork(), 0, *submission.cancel);
}

}  // namespace

ArrowResult query_as_arrow(Submission submission) {
  auto job = std::make_unique<const Job>(std::move(submission));
  const std::shared_ptr<void> transaction = job->transaction();
  if (job->size() > 0) job->run_up_to(job->size() - 1);
  const arrow::NumericForm numeric = job->session().settings().current().arrow_numeric;
  if (job->size() == 0 || !job->can_run_apart(job->size() - 1)) return run_and_hold(*job, numeric);
  const auto query = std::make_shared<RunningQuery>(std::move(job));
  return {arrow::make_stream(arrow::shape_of(query->schema(), numeric), [=] { return query->next(numeric); })};
}

std::optional<uint64_t> run_for_effect(const Submission& submission) {
  const Job job(submission);
  const std::shared_ptr<void> transaction = job.transaction();
  return job.run_up_to(job.size());
}

void check_syntax(const Submission& submission) { const Job job(submission); }

ArrowSchema result_schema(const Submission& submission) {
  const arrow::NumericForm numeric = submission.session->settings().current().arrow_numeric;
  return arrow::export_shape(arrow::shape_of(describe(submission).columns.value_or(Schema()), numeric)).give();
}

ArrowSchema parameter_schema(const Submission& submission) {
  arrow::Shape shape = arrow::shape_of(Schema());
  for (const Type& type : describe(submission).parameters) {
    shape.children.push_back(arrow::shape_of(Field{fmt::format("${}", shape.children.size() + 1), type}));
    if (type == TypeId::Unknown) shape.children.back().format = 'n';
  }
  return arrow::export_shape(shape).give();
}

}  // namespace weft
