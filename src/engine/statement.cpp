#include "engine/statement.hpp"

#include <set>

#include "catalog/source.hpp"
#include "exec/executor.hpp"
#include "optimizer/optimizer.hpp"
#include "planner/explain.hpp"
#include "planner/planner.hpp"

namespace weft {
namespace {

/// How much of a result waits while a guessed type could still start the statement over.
constexpr size_t kHeldBytes = 4 << 20;

class Statement {
 public:
  Statement(const Settings& settings, const ExecContext& context, const Output& output)
      : settings_(settings), context_(context), output_(output) {}

  bool has_written() const { return has_written_; }

  void attempt(FunctionRef<Query(PlanFactory&)> bind) {
    held_.clear();
    is_holding_ = false;
    PlanFactory make;
    Rules rules = settings_.rules();
    Estimator estimator;
    const Rewriter rewriter{make, rules, estimator};
    const Query query = optimize(bind(make), rewriter);
    const PhysicalNode plan = plan_query(query, {settings_.threads}, rewriter);
    inspect_tables(*query.plan);
    if (settings_.explain) {
      write(explain({plan, rewriter}, settings_.format == ResultFormat::Json ? PlanFormat::Json : PlanFormat::Tree));
    } else {
      write_result(plan, query, make);
    }
    flush();
  }

 private:
  void inspect_tables(const Plan& plan) {
    for (const Plan* input : plan.inputs) inspect_tables(*input);
    if (const Fetch* fetch = plan.as<Fetch>()) inspect_tables(*fetch->replaced);
    const Scan* scan = plan.as<Scan>();
    if (!scan) return;
    is_holding_ |= scan->table->has_guessed_types();
    for (const std::string& warning : scan->table->warnings()) warn(warning);
    for (const Scan::Item& item : scan->columns) warn(scan->table->columns()[item.index].warning);
  }

  void warn(const std::string& warning) {
    if (!warning.empty() && warned_.insert(warning).second && output_.warn) output_.warn(warning);
  }

  void write_result(const PhysicalNode& plan, const Query& query, const ExprFactory& columns) {
    Schema schema;
    for (const ResultColumn& column : query.columns) schema.push_back({column.name, columns.type_of(column.id)});
    const std::unique_ptr<ResultWriter> writer = make_result_writer(settings_.format, std::move(schema));
    execute(
        {plan, query.columns, columns, context_}, [&](const Batch& batch) { return writer->encode(batch); },
        [&](std::string encoded) { write(writer->append(std::move(encoded))); });
    write(writer->finish());
  }

  void write(std::string text) {
    held_ = held_.empty() ? std::move(text) : std::move(held_) + text;
    if (!is_holding_ || held_.size() > kHeldBytes) flush();
  }

  void flush() {
    if (held_.empty()) return;
    has_written_ = true;
    is_holding_ = false;
    if (output_.write) output_.write(held_);
    held_.clear();
  }

  const Settings& settings_;
  const ExecContext& context_;
  const Output& output_;
  std::set<std::string> warned_;
  std::string held_;
  bool is_holding_ = false;
  bool has_written_ = false;
};

}  // namespace

void run_statement(FunctionRef<Query(PlanFactory&)> bind, const Settings& settings, const ExecContext& context,
                   const Output& output) {
  Statement statement(settings, context, output);
  // Each time, one more file or column stops being guessed at, so this ends.
  for (;;) {
    try {
      return statement.attempt(bind);
    } catch (const Error& failure) {
      if (failure.kind() != ErrorKind::GuessedType || statement.has_written()) throw;
    }
  }
}

}  // namespace weft
