#pragma once

#include <list>

#include "catalog/catalog.hpp"
#include "frontend/sql/block.hpp"
#include "frontend/sql/syntax.hpp"

namespace weft::sql {

/// Turns one statement's parse tree into a logical plan. Each `bind_*.cpp` holds one group of its methods.
class Binder {
 public:
  Binder(const Syntax& syntax, const Catalog& catalog, PlanFactory& make, CancelToken& cancel)
      : syntax_(syntax), catalog_(catalog), make_(make), cancel_(cancel) {}

  Query bind_statement(const PgQuery__SelectStmt& statement);

 private:
  using Select = PgQuery__SelectStmt;

  /// A `WITH` query that is in scope.
  struct CommonTable {
    const CommonTable* earlier;
    const PgQuery__CommonTableExpr* syntax;
    Block* outer;
    Query query;
    std::optional<uint32_t> shared_as;  // empty if it is correlated, and so is bound anew for each use
  };

  struct FromItem {
    const Plan* plan;
    Names names;
  };

  struct OrderItem {
    NamedExpr key;
    SortOrder order;
  };

  /// What a query gives, and in which order, as expressions over its rows.
  struct Output {
    std::vector<NamedExpr> columns;
    std::vector<OrderItem> order;
    std::vector<NamedExpr> distinct_on;
  };

  // bind_query.cpp: WITH, VALUES and set operations.
  Query bind_query(const Node& node, Block* outer);
  /// Leaves a column of literals without a type, for a set operation to choose one.
  Query bind_operand(const Select& select, Block* outer);
  Query with_types(Query query, std::span<const Type> types);
  Query settled(Query query);
  void bind_with(const PgQuery__WithClause& with, Block* outer);
  Query use_common_table(const CommonTable& table);
  Query bind_values(Nodes rows, Block* outer);
  Query bind_set_operation(const Select& select, Block* outer);
  Query union_all(std::vector<Query> operands);
  Query intersect_or_except(const Select& select, std::vector<Query> operands);

  // bind_select.cpp: the clauses of SELECT.
  Query bind_select(const Select& select, Block* outer);
  std::vector<NamedExpr> bind_targets(Nodes targets, Block& block);
  std::string column_name(const Node& node, const Block& block);
  std::optional<NamedExpr> find_output(const Node& node, const Output& output, std::string_view clause);
  void bind_group_key(const Node& node, const Output& output, Block& block, std::vector<NamedExpr>& keys);
  void bind_ordering(const Select& select, Output& output, Block& block);
  static SortOrder sort_order(const PgQuery__SortBy& item, Span span);
  Query finish(const Select& select, const Plan* plan, const Output& output, Block& block);
  std::optional<uint64_t> bind_row_count(const Node* node, std::string_view clause, Block* outer);

  // bind_from.cpp: tables and joins. `lateral` has the names to the left, which only some items may use.
  FromItem bind_from(Nodes items, Block* outer);
  FromItem bind_from_item(const Node& node, Block& lateral, Block* outer);
  FromItem bind_table(const PgQuery__RangeVar& name);
  FromItem scan(std::shared_ptr<const Table> table, std::vector<std::string> path, const PgQuery__Alias* alias);
  FromItem bind_table_function(const PgQuery__RangeFunction& range, Block& lateral);
  std::shared_ptr<const Table> open_file(const PgQuery__FuncCall& call, std::string_view format);
  FromItem named(Query query, std::vector<std::string> path, const PgQuery__Alias* alias);
  void rename(std::vector<ResultColumn>& columns, Nodes names, std::string_view owner);
  FromItem bind_join(const PgQuery__JoinExpr& join, Block& lateral, Block* outer);
  FromItem join_using(const PgQuery__JoinExpr& join, const FromItem& left, const FromItem& right, Names both,
                      Block& block);
  const Plan* join_plans(PgQuery__JoinType type, const Plan* left, const Plan* right, const ExprList& on, Block& block);

  // bind_expr.cpp: names, literals and conditional forms.
  const Expr* bind(const Node& node, Block& block);
  ExprList bind(Nodes nodes, Block& block);
  /// The fields of `(a, b)`, or else the one value.
  ExprList bind_row(const Node& node, Block& block);
  const Expr* bind_condition(const Node& node, std::string_view place, Block& block);
  const Expr* bind_literal(const PgQuery__AConst& literal);
  std::vector<Identifier> path_of(const PgQuery__ColumnRef& reference) const;
  const Expr* bind_column(const PgQuery__ColumnRef& reference, const Block& block);
  const Expr* whole_row(const NamedRelation& relation, Span span);
  const Expr* field_of(const Expr* value, const Identifier& name);
  const Expr* bind_indirection(const PgQuery__AIndirection& indirection, Block& block);
  const Expr* bind_slice(const Expr* list, Nodes subscripts, Block& block);
  const Expr* bind_connective(const PgQuery__BoolExpr& connective, Block& block);
  const Expr* bind_null_test(const PgQuery__NullTest& test, Block& block);
  const Expr* bind_boolean_test(const PgQuery__BooleanTest& test, Block& block);
  const Expr* bind_case(const PgQuery__CaseExpr& form, Block& block);
  const Expr* make_list(ExprList elements, Span span);
  const Expr* make_struct(ExprList fields, Span span);
  /// Casts the values to the one type that holds them all.
  ExprList unified(ExprList values, std::string_view place);

  // bind_operator.cpp
  const Expr* bind_operator(const PgQuery__AExpr& operation, Block& block);
  const Expr* apply_operator(std::string_view name, ExprList args, Span span);
  const Expr* compare_rows(std::string_view name, const ExprList& left, const ExprList& right, Span span);
  const Expr* bind_in_list(const Node& probe, Nodes items, Span span, Block& block);
  const Expr* bind_between(const PgQuery__AExpr& operation, Span span, Block& block);
  const Expr* bind_quantified_list(const PgQuery__AExpr& operation, const std::string& name, Span span, Block& block);

  // bind_call.cpp
  const Expr* bind_call(const PgQuery__FuncCall& call, Block& block);
  const Expr* apply_function(const std::string& name, const ExprList& args, Span span);
  const Expr* bind_aggregate(const PgQuery__FuncCall& call, const AggregateFunction& function, Span span, Block& block);
  const Expr* bind_clock(const PgQuery__SQLValueFunction& function);
  const Expr* now(Span span);
  std::string function_name(const PgQuery__FuncCall& call) const;
  /// The rows of `unnest` or `generate_series`: their value, then their number.
  Query series(const std::string& name, ExprList args, Span span, Block& block);

  // bind_function.cpp
  ExprList bind_arguments(const PgQuery__FuncCall& call, Block& block);
  /// Null unless the call is one that the binder rewrites.
  const Expr* special_function(const std::string& name, ExprList args, Span span);

  // bind_subquery.cpp
  const Expr* bind_subquery(const PgQuery__SubLink& link, Block& block);
  ExprList single_row(const Query& query, Span span, Block& block);
  const Expr* quantified(std::string_view name, bool for_all, const ExprList& probe, const Query& rows, Span span,
                         Block& block);

  // bind_cast.cpp
  const Expr* bind_cast(const PgQuery__TypeCast& cast, Block& block);
  static std::optional<TypeId> find_type(std::string_view name);
  const Expr* with_precision(const Expr* time, int digits, Span span);
  const Expr* bind_interval_cast(const Expr* value, std::span<const int> modifiers, Span span);
  const Expr* bind_list_as(const Node& node, const Type& type, Block& block);

  const Syntax& syntax_;
  const Catalog& catalog_;
  PlanFactory& make_;
  CancelToken& cancel_;
  const CommonTable* common_tables_ = nullptr;  // the innermost in scope
  std::list<CommonTable> all_common_tables_;
  std::unordered_map<const PgQuery__SubLink*, std::string> subquery_names_;  // of the one column of each
  std::optional<int64_t> now_;
  size_t queries_bound_ = 0;
};

}  // namespace weft::sql
