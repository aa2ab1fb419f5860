// INSERT into a table in Weft's own memory.

#include <algorithm>
#include <numeric>

#include "frontend/sql/binder.hpp"

namespace weft::sql {
namespace {

/// Fewer casts are made unasked than can be asked for: none from text, and none between a number and a boolean.
bool is_assignable(const Type& from, const Type& to) {
  if (from.id() == TypeId::List && to.id() == TypeId::List) return is_assignable(from.element(), to.element());
  return from == to || from == TypeId::Unknown || to == TypeId::Text || (from.is_number() && to.is_number()) ||
         (from.is_instant() && (to.is_instant() || to == TypeId::Time)) || (from.is_json() && to.is_json());
}

bool is_plain_values(const PgQuery__SelectStmt& select) {
  return select.n_values_lists > 0 && select.n_sort_clause == 0 && !select.limit_count && !select.limit_offset &&
         !select.with_clause;
}

}  // namespace

size_t Binder::column_index(const Table& table, const Identifier& name) {
  if (const TableColumn* column = name.find(table.columns(), &TableColumn::name))
    return static_cast<size_t>(column - table.columns().data());
  throw error(ErrorKind::UnknownColumn, "{} has no column \"{}\"", printable(table.name()), printable(name.text))
      .at(name.span)
      .hint(suggest(name.text, table.columns(), &TableColumn::name));
}

const Expr* Binder::stored_as(const Expr* value, const LocalTable::Declaration& column) {
  if (column.type == TypeId::Text) value = shown(value);
  if (!is_assignable(value->type, column.type)) {
    throw error(ErrorKind::TypeMismatch, "column \"{}\" is {}, but the value is {}", printable(column.name),
                column.type.name(), value->type.name())
        .at(value->span)
        .hint("cast the value");
  }
  value = make_.cast(value, column.type, value->span);
  if (column.ignores_padding) return make_.call("rtrim", {value});
  return column.size && column.type != TypeId::Text ? with_precision(value, static_cast<int>(*column.size), value->span)
                                                    : value;
}

Command Binder::bind_insert(const PgQuery__InsertStmt& statement) {
  if (statement.on_conflict_clause)
    throw unsupported("ON CONFLICT", syntax_.span(statement.on_conflict_clause->location));
  if (statement.n_returning_list > 0) throw unsupported("RETURNING", syntax_.span(*statement.returning_list[0]));
  const std::shared_ptr<LocalTable> table = local_object(path_of(*statement.relation), LocalObject::Kind::Table).table;
  if (statement.with_clause) bind_with(*statement.with_clause, nullptr);

  std::vector<size_t> targets(statement.n_cols > 0 ? 0 : table->columns().size());
  std::iota(targets.begin(), targets.end(), 0);
  for (const Node* node : Nodes(statement.cols, statement.n_cols)) {
    const Span span = syntax_.span(*node);
    if (node->res_target->n_indirection > 0) throw unsupported("inserting into part of a column", span);
    const size_t column = column_index(*table, {syntax_.name(node->res_target->name), false, span});
    if (std::ranges::count(targets, column) > 0)
      throw error(ErrorKind::InvalidQuery, "the column is named twice").at(span);
    targets.push_back(column);
  }

  const auto fallback = [&](size_t column) {
    const LocalTable::Declaration& declared = table->declaration(column);
    return declared.fallback ? make_.constant(declared.fallback) : make_.null(declared.type);
  };
  const auto check_width = [&](size_t width, Span span) {
    if (width == targets.size() || (width < targets.size() && statement.n_cols == 0)) return;
    throw error(ErrorKind::InvalidQuery, "INSERT has {} values for {} columns", width, targets.size()).at(span);
  };

  QueryBlock block(make_, nullptr, {});
  block.forbids_aggregates = "VALUES";
  Query given{make_.unit()};
  const Select* select = statement.select_stmt ? statement.select_stmt->select_stmt : nullptr;
  const bool has_values = select && is_plain_values(*select);
  if (has_values) {
    // Each value takes the type of its column, whatever the other rows have there.
    given = bind_values({select->values_lists, select->n_values_lists}, block, [&](const Node& node, size_t i) {
      check_width(std::max(i + 1, select->values_lists[0]->list->n_items), syntax_.span(node));
      if (node.node_case == PG_QUERY__NODE__NODE_SET_TO_DEFAULT) return fallback(targets[i]);
      return stored_as(bind(node, block), table->declaration(targets[i]));
    });
  } else if (select) {
    given = bind_operand(*select, nullptr);
    check_width(given.columns.size(), {});
  }

  std::vector<NamedExpr> row;
  for (const TableColumn& column : table->columns()) row.push_back({column.name, fallback(row.size())});
  for (size_t i = 0; i < given.columns.size(); ++i) {
    const Expr* value = make_.column(given.columns[i].id);
    row[targets[i]].value = has_values ? value : stored_as(value, table->declaration(targets[i]));
  }
  Query query{given.plan};
  for (const ColumnId id : block.compute(query.plan, row))
    query.columns.push_back({row[query.columns.size()].name, id});
  return {.query = query,
          .change = [&local = catalog_.local(), table](const Batch& rows) { local.own(table->name())->insert(rows); }};
}

}  // namespace weft::sql
