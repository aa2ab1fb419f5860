#include "sources/system/system_source.hpp"

#include "catalog/threaded_source.hpp"
#include "functions/vectorize.hpp"
#include "sources/system/fields.hpp"
#include "sources/system/rows.hpp"

namespace weft::system {
namespace {

constexpr SourceProfile kProfile{.request_cost = 1000, .scan_cost = 1, .row_cost = 100, .most_keys = 100'000};

/// Its estimates are not counts, but say what is dear: the optimizer then starts from schemas and names, and brings
/// their keys to the tables that need look-ups.
class SystemTable final : public Table {
 public:
  SystemTable(Source& source, const Declaration& declared)
      : Table(source, std::string(declared.name)), declared_(declared) {
    for (const DeclaredColumn& column : declared.columns) add_column({std::string(column.name), column.type});
  }

  const Declaration& declared() const { return declared_; }
  std::string identity() const override { return fmt::format("{}.{}", declared_.schema, declared_.name); }

  std::optional<double> row_count() const override {
    if (!declared_.lists_relations()) return declared_.has("schemas") || declared_.has("listed") ? kSchemas : 100;
    const bool needs_look_up = declared_.has("columns") || (declared_.has("keys") && !declared_.has("tables"));
    return needs_look_up ? 100 * kRelations : kRelations;
  }

  ColumnStatistics statistics(size_t column) const override {
    const Field* field = declared_.columns[column].field;
    if (field && field->stage == Stage::Schema) return {.distinct = kSchemas};
    const bool is_name = field && (field->is_relation_oid() || field->name == "name" || field->name == "table");
    return is_name ? ColumnStatistics{.distinct = kRelations} : ColumnStatistics();
  }

 private:
  static constexpr double kSchemas = 5;
  static constexpr double kRelations = 20'000;

  const Declaration& declared_;
};

struct SystemRequest : Request {
  const Scan* scan;
  ExprList conjuncts;
};

}  // namespace

SystemSource::SystemSource(Origin origin)
    : Source(std::string(kPostgresSchema), kProfile), snapshot_(std::move(origin)) {}

Query SystemSource::read(const Declaration& table, const std::string& alias, PlanFactory& make) {
  const auto literal = [&](std::string_view text) { return make.constant(single_value(TypeId::Unknown, text)); };
  Query query;
  Scan scan{{}, make.arena().own(SystemTable(*this, table))};
  std::vector<Assignment> constants;
  for (const DeclaredColumn& column : table.columns) {
    const ColumnId id = make.new_column(fmt::format("{}.{}", alias, column.name), column.type);
    if (column.field || column.constants.size() > 1) {
      scan.columns.push_back({id, query.columns.size()});
    } else {
      constants.push_back({id, column.constants.empty() ? make.null(column.type)
                                                        : make.cast(literal(column.constants[0]), column.type)});
    }
    query.columns.push_back({std::string(column.name), id});
  }
  ExprList facts;
  for (const Declaration::Fact& fact : table.facts) {
    const ColumnId id = std::ranges::find(query.columns, fact.column, &ResultColumn::name)->id;
    facts.push_back(make.call(fact.comparison, {make.column(id), literal(fact.value)}));
  }
  query.plan = table.words.empty() ? make.no_rows(query.outputs())
                                   : make.extend(make.filter(make.add(std::move(scan)), facts), std::move(constants));
  return query;
}

const Expr* SystemSource::call(const CatalogFunction& function, ExprList args, Span span, ExprFactory& make) {
  const auto compute = [this, &function](Invocation& invocation) {
    return for_each_row(invocation, [&](size_t row) {
      Call call{snapshot_};
      for (const Vector& arg : invocation.args.subspan(HostedFunction::kOwnArguments))
        call.args.push_back(Cell::at(arg.column(), arg.row(row)));
      function(call).store(invocation.out, row);
      return Fault::None;
    });
  };
  const HostedFunction& hosted = functions_.try_emplace(function.name, compute, function.can_fail).first->second;
  // Once a statement changes settings, what it reads of them depends on when it does.
  const bool is_volatile =
      function.is_volatile || (function.name == "current_setting" && functions_.contains("set_config"));
  args.insert(args.begin(), {make.integer(hosted.number()), make.text(function.name)});
  return make.call_as(function.result_type(), is_volatile ? "$hosted_volatile" : "$hosted", std::move(args), span);
}

Translation SystemSource::translate(const Plan& fragment, const ColumnSet& /*needed*/, ExprFactory& make) {
  const Filter* filter = fragment.as<Filter>();
  const Scan* scan = (filter ? *filter->input() : fragment).as<Scan>();
  if (!scan) return {.obstacle = &fragment};
  const ExprList conjuncts = filter ? filter->conjuncts : ExprList();
  SystemRequest request{{this, scan->table->identity()}, scan, conjuncts};
  const Declaration& table = static_cast<const SystemTable&>(*scan->table).declared();
  for (const Scan::Item& item : scan->columns) {
    const Field* field = table.columns[item.index].field;
    if (field && field->stage <= Stage::Listing) request.key_columns.insert(item.id);
  }
  return {make.arena().own(std::move(request)), scan->props.outputs, conjuncts};
}

std::unique_ptr<RowSource> SystemSource::open(const Request& request, const ReadContext& context) {
  const auto& asked = static_cast<const SystemRequest&>(request);
  const Wanted wanted{static_cast<const SystemTable&>(*asked.scan->table).declared(), asked.scan->columns,
                      asked.conjuncts, context.keys};
  const auto produce = [this, wanted, most = context.batch_rows](const ThreadedSource::Deliver& deliver) {
    const Batch rows = rows_of(wanted, snapshot_);
    for (size_t first = 0; first < rows.size; first += most)
      deliver([some = rows.slice(first, std::min(most, rows.size - first))] { return some; });
  };
  return std::make_unique<ThreadedSource>(context, produce, Stack::ForData);
}

}  // namespace weft::system
