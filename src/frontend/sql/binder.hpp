#pragma once

#include <list>

#include "catalog/catalog.hpp"
#include "frontend/scope/block.hpp"
#include "frontend/scope/command.hpp"
#include "frontend/scope/queries.hpp"
#include "frontend/sql/script.hpp"
#include "frontend/sql/syntax.hpp"
#include "sources/system/system_source.hpp"

namespace weft::sql {

/// Turns one statement's parse tree into a logical plan. Each `bind_*.cpp` holds one group of its methods.
class Binder {
 public:
  /// What the binders of a statement and of the views in it have in common.
  struct Statement : Surroundings {
    std::vector<With> definitions;                               // each still without its body
    std::map<std::string, std::shared_ptr<const Table>> tables;  // by the name that found them
    std::set<std::string> views_used;
    std::set<std::string> open_views;  // that are being bound
    std::set<std::string> completed;   // the identities of the open tables that must list all their columns
    std::set<std::string> guessed;     // of those that were read with guessed ones
    size_t view_depth = 0;
    size_t queries_bound = 0;
    size_t held_bytes = 0;
    system::SystemSource* system = nullptr;  // once something has needed it
    std::unordered_map<const Expr*, system::Guise> guises;
    std::unordered_map<ColumnId, system::Guise> column_guises;
  };

  Binder(const Syntax& syntax, Statement& statement, const LocalObject* view = nullptr)
      : syntax_(syntax), statement_(statement), view_(view) {}

  Command bind_statement(const PgQuery__RawStmt& raw);

 private:
  using Select = PgQuery__SelectStmt;

  /// A `WITH` query that is in scope.
  struct CommonTable {
    const CommonTable* earlier;
    const PgQuery__CommonTableExpr* syntax;
    std::string name;
    bool is_recursive = false;
    QueryBlock* outer = nullptr;
    Query query{};
    std::optional<uint32_t> shared_as;  // empty if it is bound anew for each use, as a correlated one is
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

  // bind_statement.cpp
  Command bind_command(const Node& node, const PgQuery__RawStmt& raw);
  static Error refused_statement(std::string_view name);
  Command bind_explain(const PgQuery__ExplainStmt& statement, const PgQuery__RawStmt& raw);
  Query description_of(const Query& query);
  Query rows_of_text(const std::vector<std::string>& names, const std::vector<std::vector<std::string>>& rows);
  Query bind_show(std::string_view name);
  Command::Set bind_set(const PgQuery__VariableSetStmt& statement);
  Command bind_copy(const PgQuery__CopyStmt& statement);

  // bind_create.cpp
  std::string new_name(const PgQuery__RangeVar& name, bool may_exist) const;
  const LocalObject& local_object(std::span<const Identifier> path, LocalObject::Kind kind) const;
  LocalTable::Declaration bind_declaration(const PgQuery__ColumnDef& column);
  ColumnPtr bind_default(const Node& node, const LocalTable::Declaration& column);
  Command bind_create_table(const PgQuery__CreateStmt& statement);
  Command bind_create_table_as(const PgQuery__CreateTableAsStmt& statement);
  Command bind_create_view(const PgQuery__ViewStmt& statement, std::string_view text);
  Command bind_create_index(const PgQuery__IndexStmt& statement);
  Command bind_drop(const PgQuery__DropStmt& statement, const PgQuery__RawStmt& raw);

  // bind_insert.cpp
  static size_t column_index(const Table& table, const Identifier& name);
  const Expr* stored_as(const Expr* value, const LocalTable::Declaration& column);
  Command bind_insert(const PgQuery__InsertStmt& statement);

  // bind_with.cpp: WITH and views.
  Query with_definitions(Query query);
  void bind_with(const PgQuery__WithClause& with, QueryBlock* outer);
  Query bind_common_table(const CommonTable& table);
  Query bind_recursion(const CommonTable& table, const Select& select);

  Query use_common_table(const CommonTable& table);
  Query bind_view(const PgQuery__ViewStmt& view);
  Query use_view(const LocalObject& view, Span span);

  // bind_query.cpp: VALUES and set operations.
  Query bind_query(const Node& node, QueryBlock* outer);
  /// Leaves a column of literals without a type, for a set operation to choose one.
  Query bind_operand(const Select& select, QueryBlock* outer);

  Query settled(Query query);
  std::vector<Type> types_of(const Query& query) const;
  /// Widens `types` to hold another operand's columns too.
  static void widen(std::vector<Type>& types, const std::vector<Type>& more, Span span);
  Query bind_values(Nodes rows, QueryBlock& block, FunctionRef<const Expr*(const Node&, size_t column)> bind_value);
  Query bind_set_operation(const Select& select, QueryBlock* outer);
  Query set_operation(const Select& select, std::vector<Query> operands, std::span<const Span> places);

  // bind_select.cpp: the clauses of SELECT.
  Query bind_select(const Select& select, QueryBlock* outer);
  std::vector<NamedExpr> bind_targets(Nodes targets, QueryBlock& block);
  std::string column_name(const Node& node, const QueryBlock& block);
  std::optional<NamedExpr> find_output(const Node& node, const Output& output, std::string_view clause);
  NamedExpr bind_group_key(const Node& node, const Output& output, QueryBlock& block);
  void bind_ordering(const Select& select, Output& output, QueryBlock& block);
  static SortOrder sort_order(const PgQuery__SortBy& item, Span span);
  Query finish(const Select& select, const Plan* plan, const Output& output, QueryBlock& block);
  const Plan* bind_limit(const Select& select, const Plan* plan, const std::vector<SortKey>& order, QueryBlock* outer);
  const Expr* bind_row_count(const Node* node, std::string_view clause, uint64_t otherwise, QueryBlock& block);

  // bind_grouping.cpp
  Grouping bind_grouping(const Select& select, const Output& output, QueryBlock& block);
  std::vector<Grouping::Set> bind_sets(const Node& node, const Output& output, QueryBlock& block, Grouping& grouping);
  const Expr* bind_grouping_call(const PgQuery__GroupingFunc& call, QueryBlock& block);
  QueryBlock::AggregateUse bind_aggregate(const PgQuery__FuncCall& call, const AggregateFunction& function, Span span,
                                          QueryBlock& block);

  // bind_window.cpp
  const Expr* bind_window_call(const PgQuery__FuncCall& call, const std::string& name, Span span, QueryBlock& block);
  QueryBlock::WindowUse window_function(const std::string& name, ExprList args, Span span);
  WindowCall window_call(WindowKind kind, const Type& result, size_t args, Span span);
  void bind_frame(const PgQuery__WindowDef& window, QueryBlock::WindowUse& use, QueryBlock& block);
  const Expr* frame_offset(const Node& node, const Type& type, QueryBlock& block);
  ExprList bind_reach(const Node& node, bool precedes, const QueryBlock::WindowUse& use, QueryBlock& block);

  // bind_rows.cpp: functions that give rows. The last column of such a query is each row's number.
  static bool gives_rows(std::string_view name);
  Query rows_of(const std::string& name, ExprList args, Span span, QueryBlock& block);
  const Expr* bind_rows_in_select(const PgQuery__FuncCall& call, const std::string& name, Span span, QueryBlock& block);
  Query bind_rows_in_from(const Node& node, QueryBlock& lateral);
  TablePtr open_native_query(const PgQuery__FuncCall& call);
  /// The argument of `sparql` or `algebra`.
  ColumnPtr query_within(const PgQuery__FuncCall& call);
  Query bind_algebra_text(const PgQuery__FuncCall& call);
  Query bind_sparql(const PgQuery__FuncCall& call, Nodes declared);
  FromItem bind_table_function(const PgQuery__RangeFunction& range, QueryBlock& lateral);
  std::shared_ptr<const Table> open_file(const PgQuery__FuncCall& call, std::string_view format);
  /// Null if it is no constant.
  ColumnPtr bind_constant(const Node& node, const Type& type, std::string_view place);

  // bind_from.cpp: tables and joins. `lateral` has the names to the left, which only some items may use.
  FromItem bind_from(Nodes items, QueryBlock* outer);
  FromItem bind_from_item(const Node& node, QueryBlock& lateral, QueryBlock* outer);
  FromItem bind_table(const PgQuery__RangeVar& name);
  FromItem scan(std::shared_ptr<const Table> table, std::vector<std::string> path, const PgQuery__Alias* alias);
  std::optional<FromItem> bind_algebra(TablePath path, const PgQuery__Alias* alias);
  bool wants_all_columns(const std::string& identity) const { return statement_.completed.contains(identity); }
  std::vector<Identifier> path_of(const PgQuery__RangeVar& name) const;
  FromItem named(Query query, std::vector<std::string> path, const PgQuery__Alias* alias);
  void rename(std::vector<ResultColumn>& columns, Nodes names, std::string_view owner);
  FromItem bind_join(const PgQuery__JoinExpr& join, QueryBlock& lateral, QueryBlock* outer);
  FromItem join_using(const PgQuery__JoinExpr& join, const FromItem& left, const FromItem& right, Names both,
                      QueryBlock& block);
  const Plan* join_plans(PgQuery__JoinType type, const Plan* left, const Plan* right, const ExprList& on,
                         QueryBlock& block);

  // bind_catalog.cpp: where a table's name leads, and the catalog's tables and functions.
  system::SystemSource& system_source();
  std::vector<std::string> search_path() const;
  static std::string key_of(TablePath path);
  /// The local table or view that the path means here, or null.
  const LocalObject* local_relation(TablePath path) const;
  const system::Declaration* system_table(TablePath path) const;
  void ask_for_tables(std::span<const std::vector<Identifier>> paths);
  void steer(std::span<std::vector<Identifier>> paths);
  void look_up_tables(const Node& statement);
  static bool is_in_system_schema(TablePath path);
  static Error unknown_system_table(TablePath path);
  FromItem bind_system_table(const system::Declaration& table, const PgQuery__Alias* alias);
  std::optional<FromItem> bind_system_rows(const std::string& function, const PgQuery__Alias* alias);
  const Expr* call_catalog(const system::CatalogFunction& function, ExprList args, Span span);

  // bind_guise.cpp: `regclass`, `int2vector` and their kin.
  system::Guise guise_of(ColumnId id) const;
  system::Guise guise_of(const Expr* value) const;
  std::vector<system::Guise> guises_of(const Query& query) const;
  system::Guise shared_guise(const ExprList& values) const;
  const Expr* wear(const Expr* value, system::Guise guise);
  void wear(ColumnId id, system::Guise guise);
  Query wear(Query query, std::span<const system::Guise> guises);
  /// As text, if it has a guise that is printed in a way of its own.
  const Expr* shown(const Expr* value);
  Query shown(Query query, bool marks_oids = false);
  const Expr* cast_as(const Expr* value, const Type& type, system::Guise guise, Span span);
  void read_alike(ExprList& values);
  /// Between a subscript of the list and a position in it, which counts from 1.
  const Expr* from_one(const Expr* list, const Expr* subscript);
  const Expr* from_its_start(const Expr* list, const Expr* position);
  const Expr* call_with_guises(const std::string& name, ExprList args, Span span);

  // bind_expr.cpp: names, literals and conditional forms.
  const Expr* bind(const Node& node, QueryBlock& block);
  ExprList bind(Nodes nodes, QueryBlock& block);
  /// The fields of `(a, b)`, or else the one value.
  ExprList bind_row(const Node& node, QueryBlock& block);
  const Expr* bind_condition(const Node& node, std::string_view place, QueryBlock& block);
  const Expr* bind_literal(const PgQuery__AConst& literal);
  std::vector<Identifier> path_of(const PgQuery__ColumnRef& reference) const;
  const Expr* bind_column(const PgQuery__ColumnRef& reference, const QueryBlock& block);
  const Expr* absent(std::span<const Identifier> path, const NamedRelation& relation);
  /// A name as the query spells it, since the keys of documents are found only in their own letter case.
  std::string key_named(const Identifier& name) const;
  const Expr* whole_row(const NamedRelation& relation, Span span);
  const Expr* bind_parameter(const PgQuery__ParamRef& parameter);
  const Expr* field_of(const Expr* value, const Identifier& name);
  std::vector<NamedExpr> fields_of(const Expr* value);
  const Expr* bind_indirection(const PgQuery__AIndirection& indirection, QueryBlock& block);
  const Expr* bind_slice(const Expr* list, Nodes subscripts, QueryBlock& block);
  const Expr* bind_connective(const PgQuery__BoolExpr& connective, QueryBlock& block);
  const Expr* bind_null_test(const PgQuery__NullTest& test, QueryBlock& block);
  const Expr* bind_boolean_test(const PgQuery__BooleanTest& test, QueryBlock& block);
  const Expr* bind_case(const PgQuery__CaseExpr& form, QueryBlock& block);
  const Expr* make_list(ExprList elements, Span span);
  const Expr* make_struct(ExprList fields, Span span);
  /// Casts the values to the one type that holds them all.
  ExprList unified(ExprList values, std::string_view place);

  // bind_operator.cpp
  const Expr* bind_operator(const PgQuery__AExpr& operation, QueryBlock& block);
  const Expr* apply_operator(std::string_view name, ExprList args, Span span);
  const Expr* compare_rows(std::string_view name, const ExprList& left, const ExprList& right, Span span);
  const Expr* bind_in_list(const Node& probe, Nodes items, Span span, QueryBlock& block);
  const Expr* bind_between(const PgQuery__AExpr& operation, Span span, QueryBlock& block);
  const Expr* bind_quantified_list(const PgQuery__AExpr& operation, const std::string& name, Span span,
                                   QueryBlock& block);

  // bind_call.cpp
  const Expr* bind_call(const PgQuery__FuncCall& call, QueryBlock& block);
  const Expr* apply_function(const std::string& name, const ExprList& args, Span span);
  /// An object or an array of a JSON file is a struct or a list, which a function on JSON takes too. Null if none fits.
  const Expr* call_as_json(std::string_view name, ExprList args, Span span);
  static Error wrong_arguments(std::string_view name, const ExprList& args, Span span);
  const Expr* bind_clock(const PgQuery__SQLValueFunction& function);
  const Expr* now(Span span);
  std::string function_name(const PgQuery__FuncCall& call) const;

  // bind_function.cpp
  ExprList bind_arguments(const PgQuery__FuncCall& call, QueryBlock& block);
  /// Null unless the call is one that the binder rewrites.
  const Expr* special_function(const std::string& name, ExprList args, Span span);

  // bind_subquery.cpp
  const Expr* bind_subquery(const PgQuery__SubLink& link, QueryBlock& block);
  const Expr* as_list(const Query& query, Span span, QueryBlock& block);

  const Expr* quantified(std::string_view name, bool for_all, const ExprList& probe, const Query& rows, Span span,
                         QueryBlock& block);

  // bind_cast.cpp
  /// Without its size, unless it is a decimal.
  Type bind_type(const PgQuery__TypeName& written) const;
  const Expr* bind_cast(const PgQuery__TypeCast& cast, QueryBlock& block);
  /// Null if there is none.
  static const system::SystemType* find_type(std::string_view name);
  const Expr* with_precision(const Expr* time, int digits, Span span);
  const Expr* bind_interval_cast(const Expr* value, std::span<const int> modifiers, Span span);
  const Expr* bind_list_as(const Node& node, const Type& type, system::Guise guise, QueryBlock& block);

  const Syntax& syntax_;
  Statement& statement_;
  Catalog& catalog_ = statement_.catalog;
  PlanFactory& make_ = statement_.make;
  CancelToken& cancel_ = statement_.cancel;
  const LocalObject* view_;                     // whose definition this binds
  std::set<std::string> local_reads_;           // not counting those of the views that it reads
  std::vector<uint32_t> recursions_;            // whose steps are being bound
  const CommonTable* common_tables_ = nullptr;  // the innermost in scope
  std::list<CommonTable> all_common_tables_;
  std::unordered_map<const QueryBlock*, Nodes> named_windows_;
  std::unordered_map<const PgQuery__SubLink*, std::string> subquery_names_;  // of the one column of each
  bool has_read_surroundings_ = false;                                       // the clock, the session or the catalog
};

}  // namespace weft::sql
