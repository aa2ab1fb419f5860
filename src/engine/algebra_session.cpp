#include "engine/algebra_session.hpp"

#include <algorithm>

#include "base/scoped.hpp"
#include "base/thread.hpp"
#include "engine/sources.hpp"
#include "logical/any_operations.hpp"

namespace weft {
namespace {

/// Reads all its documents for their keys, and gives it a column for each.
void add_all_columns(BoundTable& table, const Attempt& attempt, PlanFactory& make) {
  const Expr* document = make.column(table.document.value());
  const ColumnId list = make.new_column("keys", Type::list(TypeId::Text));
  const ColumnId key = make.new_column("key", TypeId::Text);
  const ColumnId place = make.new_column("place", TypeId::BigInt);
  const AggregateCall first = make.aggregate_call("min", {place});
  const Plan* keys =
      make.add(Unnest{make.project(table.query.plan, {{list, make.call("$keys", {document})}}), {list}, key, place});
  keys = make.add(Sort{make.add(Aggregate{keys, {key}, {first}}), {{first.id}, {key}}});
  const Batch found = attempt.evaluate({keys, {{"key", key}}}, make);

  std::vector<Assignment> members;
  for (size_t row = 0; row < found.size; ++row) {
    const std::string name(found.columns[0].column().text(found.columns[0].row(row)));
    members.push_back({make.new_column(name, TypeId::Any), member_of(document, std::array{PathStep{name}}, make)});
    table.query.columns.push_back({name, members.back().id});
  }
  table.query.plan = make.extend(table.query.plan, std::move(members));
}

}  // namespace

AlgebraSession::AlgebraSession(Catalog& catalog, const Placeholders& placeholders, AlgebraSession* origin)
    : catalog_(catalog),
      connections_(make_source, placeholders, catalog.access(), origin ? &origin->connections_ : nullptr) {
  if (!origin) return;
  library_ = origin->library_;
  parameters_ = origin->parameters_;
}

void AlgebraSession::change_library(FunctionRef<void(algebra::Library&)> change) {
  algebra::Library changed = library_;
  try {
    on_large_stack([&] { change(changed); });
  } catch (const Error& failure) {
    throw changed.locate(failure).from_analysis();
  }
  library_ = std::move(changed);
}

algebra::Context AlgebraSession::context(const algebra::Library& library, const Occasion& occasion, PlanFactory& make) {
  const auto bind_sql_view = [this, &occasion](const std::string& name, PlanFactory& factory) {
    if (std::ranges::count(open_sql_views_, name) > 0)
      throw error(ErrorKind::InvalidQuery, "the view \"{}\" closes a cycle", printable(name));
    const Scoped open(open_sql_views_, open_sql_views_);
    open_sql_views_.push_back(name);
    return occasion.bind_sql("SELECT * FROM " + quote(name, '"'), factory);
  };
  return {library,       connections_,          catalog_, make, occasion.cancel, parameters_, occasion.now,
          bind_sql_view, occasion.attempt.warn, events_};
}

sql::AlgebraCatalog AlgebraSession::catalog_for_sql(algebra::Library& library, const Occasion& occasion) {
  const auto bind = [this, &occasion](TablePath path, bool lists_all, PlanFactory& make) -> std::optional<BoundTable> {
    if (!algebra::declares(library_, path)) return std::nullopt;
    BoundTable table = algebra::bind_declared(path, context(library_, occasion, make));
    if (table.document && lists_all) add_all_columns(table, occasion.attempt, make);
    return table;
  };
  const auto bind_text = [this, &library, &occasion](std::string_view text, PlanFactory& make) {
    const algebra::File& script = library.add_script("algebra", text, catalog_.access());
    BoundTable table = algebra::bind_as_table(script, context(library, occasion, make));
    if (table.document) add_all_columns(table, occasion.attempt, make);
    return table.query;
  };
  return {[this](TablePath path) { return algebra::declares(library_, path); }, bind, bind_text};
}

}  // namespace weft
