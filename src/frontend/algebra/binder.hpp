#pragma once

#include <set>

#include "algorithms/algorithm.hpp"
#include "base/scoped.hpp"
#include "frontend/algebra/context.hpp"
#include "frontend/algebra/operations.hpp"
#include "frontend/algebra/relation.hpp"

namespace weft::algebra {

/// Turns one expression into a logical plan. Views and functions are bound anew for each use, so that every use has
/// columns of its own. Each `bind_*.cpp` holds one group of its methods.
class Binder {
 public:
  /// Thrown under `Reach::Nothing`.
  struct HeadingUnknown {};

  /// Each definition that is bound is added to `reached`, if that is given.
  Binder(const Context& context, const File* file, std::set<const Definition*>* reached = nullptr)
      : context_(context), top_{file}, reached_(reached) {}

  // bind_name.cpp: what a name or a call stands for.
  Relation relation(const Expression& node);
  Relation named(std::span<const Identifier> path);
  void check(const Definition& definition);
  void check(const Endpoint& endpoint);
  /// From now on it shows each node that it has bound, and the relations that describe the script have no rows.
  void observe(std::function<void(const Expression&, const Relation&)> observer) { observer_ = std::move(observer); }

 private:
  /// What the text being bound can see, besides columns.
  struct Environment {
    struct Argument {
      const Parameter* parameter;
      const Expr* value = nullptr;
      std::function<Relation()> relation;
    };

    const File* file;
    std::vector<Argument> arguments;
    const Inputs* outer_row = nullptr;

    // These are null unless a parameter of that sort starts the path.
    const Expr* value_of(std::span<const Identifier> path) const;
    const Argument* relation_of(std::span<const Identifier> path) const;
    const Argument* find(const Identifier& name) const;
  };

  /// Where an operand stands.
  struct Place {
    Inputs inputs;
    QueryBlock* block = nullptr;  // takes its subqueries, if it may have any
  };

  /// A node that is being bound, and those that it stands in.
  struct Ancestry {
    const Expression& node;
    const Ancestry* parent;
  };

  class EquationBinder;

  /// Counts a node for as long as it is being bound.
  class Step {
   public:
    Step(Binder& binder, Span span);

   private:
    Scoped<size_t> depth_;
  };

  Relation of_kind(const Expression& node);
  /// Binds the body of a definition, which sees only its own file and its arguments.
  void within(const Definition& definition, std::vector<Environment::Argument> arguments, Span use,
              FunctionRef<void()> bind);
  Relation defined(const Definition& definition, Span use);
  /// Under LATERAL, the arguments may read `row`, which then gets a check of them.
  Relation table_function(std::span<const Identifier> name, std::span<const Operand* const> args, Span span,
                          Relation* row = nullptr);
  const Expr* scalar_argument(const Operand& argument, const Type& type, std::string_view what, Relation* row);
  Relation relation_argument(const Operand& argument, const Parameter& parameter);
  /// Null if the script has none of this name.
  const Definition* find_function(std::span<const Identifier> name, Definition::Kind kind, size_t arity) const;
  const Expr* scalar_function(const Definition& function, const ExprList& args, Span span);
  Error unknown_relation(std::span<const Identifier> path) const;
  void warn(Span span, std::string_view message) const {
    context_.warn(fmt::format("{}: {}", context_.library.place_of(span), message));
  }

  // bind_source.cpp
  Relation source(const Definition& definition);
  Relation inline_table(const InlineTable& table, const std::string& name);
  Relation generator(const Definition& definition);
  const Plan* series(ColumnId value, std::array<int64_t, 3> first_last_step, bool is_endless, Span span);
  Relation csv_file(const Definition& definition, FileOpener::Options options);
  Relation input_file(const Definition& definition);
  Relation declared_table(const Definition& definition);
  Relation connection_table(const Definition& connection, std::vector<Identifier> path, Span span);
  /// A table of an access log or a GEDCOM file. What a `declaration` lists and the table lacks is NULL.
  Relation table_in_file(const Definition& connection, const std::string& table, Span span,
                         const Definition* declaration);
  std::optional<Relation> attached(std::span<const Identifier> path);
  Relation scan(TablePtr table, const std::vector<std::string>& qualifier);
  Relation with_heading(const Relation& table, const Heading& heading, const Definition& definition);
  const Expr* as_declared(const Expr* value, const DeclaredColumn& column);
  Relation without_rows(const Heading& heading, const std::string& name);
  /// Whether a source with this heading is opened. It gives up if it is needed but may not be.
  bool opens(const std::optional<Heading>& heading) const;

  // bind_unary.cpp
  Relation select(const Expression& node);
  Relation project(const Expression& node);
  Relation rename(const Expression& node);
  void rename_pairs(Relation& relation, std::span<const Item> pairs);
  Relation limit(const Expression& node);
  Relation unnest(const Expression& node);
  /// The `calls` are computed for each set of equal rows.
  Relation distinct(Relation relation, std::vector<AggregateCall> calls = {});
  Relation sorted(Relation relation, std::span<const OrderItem> order);
  const Expr* sort_value(const OrderItem& item, const Relation& relation);
  /// Over an open relation, it takes the place of a field of that name.
  void add_column(Relation& relation, const Identifier& name, const Expr* value);
  /// Makes a field of each value within the relation's documents, in place of the one that it came from. Any further
  /// ones that are `replaced` go.
  void set_fields(Relation& relation, std::span<const Identifier> replaced, std::span<const NamedExpr> values);
  /// The attribute, still without an id, for a value of π or a key of γ.
  Attribute attribute_for(const Item& item, const Place& place, std::string fallback);
  static void add_output(Relation& relation, Attribute attribute, const std::optional<Identifier>& alias);
  /// As `QueryBlock::compute`. What is known about the text and the keys in the values holds for their columns.
  std::vector<ColumnId> compute(const Plan*& plan, std::span<const NamedExpr> values, QueryBlock* block = nullptr);
  Place place_in(const Relation& relation, QueryBlock* block = nullptr) const {
    return {{{&relation}, environment_->outer_row}, block};
  }

  // bind_group.cpp
  Relation group(const Expression& node);
  const Expr* aggregate(const AggregateItem& call, const Place& place, QueryBlock& block);
  /// What a group shows for a key, given the value from which that was made.
  const Expr* shown_for(const Expr* key, const Expr* value, QueryBlock& block);
  /// A row for each combination of the `per` columns and the further `keys`, with those and the `outputs`.
  Relation group_per(const Relation& input, std::span<const Identifier> per, std::vector<NamedExpr> keys,
                     std::vector<NamedExpr> outputs, QueryBlock& block);
  /// Gives the attributes their columns.
  void compute_groups(Relation& result, const Grouping& grouping, std::vector<NamedExpr> outputs, QueryBlock& block);
  Relation for_all(const Expression& node);
  Relation downsample(const Expression& node);

  // bind_join.cpp
  Relation join(const Expression& node);
  Relation conditional_join(const Expression& node, const Relation& left, const Relation& right);
  /// The heading of ⨝, for a plan that joins the two.
  static Relation side_by_side(const Plan* plan, const Relation& left, const Relation& right);
  Relation join_on_names(const Expression& node, const Relation& left, const Relation& right);
  void warn_of_clashes(const Expression& node, const Relation& left, const Relation& right, const ExprList& on) const;
  Relation divide(const Expression& node);
  const Plan* join_plans(Expression::Kind kind, const Plan* left, const Plan* right, ExprList on);
  static void require_closed(const Relation& relation, std::string_view operation, Span span);

  // bind_set.cpp
  Relation set_operation(const Expression& node);
  /// ∩, − or ∆. The columns at `respelled` are matched by what they stand for, and keep a spelling that they had.
  Query matched_rows(Expression::Kind kind, std::vector<Query> sides, std::span<const size_t> respelled);
  std::vector<Query> by_position(std::span<const Relation> inputs, Span span);
  Query with_types(Query query, std::span<const Type> types);
  std::vector<Query> by_name(std::span<const Relation> inputs);
  std::vector<Query> as_documents(std::span<const Relation> inputs);

  // bind_time_joins.cpp
  Relation as_of_join(const Expression& node, const Relation& left, Relation right);
  /// The comparison as one of two values that sort as it has them, and the tests that must hold besides.
  ExprList in_sort_order(const Operand& comparison, const Place& place, bool measures);
  Relation interval_join(const Expression& node, const Relation& left, const Relation& right);
  Relation lateral_join(const Expression& node);
  Relation for_each_row(const Expression& node, Relation& left);
  /// Makes a random value read the number of the row left of each LATERAL, so that no two such rows share it.
  const Expr* drawn_anew(const Expr* value);

  // bind_windows.cpp
  Relation window(const Expression& node);
  Relation top(const Expression& node);
  Relation sessionize(const Expression& node);
  const Expr* window_function(const clause::Window& call, QueryBlock::WindowUse use, const Relation& input,
                              QueryBlock& block);
  void bind_distances(const clause::Window& call, const Expression& node, const Relation& input,
                      QueryBlock::WindowUse& use);
  /// What tells the groups of PER apart.
  ExprList keys_of(std::span<const Identifier> per, const Relation& relation);
  /// A constant NUMBER, or else a DURATION without months, that is not negative.
  const Expr* distance(const Operand& node, bool is_time, std::string_view what);

  // bind_reshape.cpp
  Relation pivot(const Expression& node);
  Relation unpivot(const Expression& node);
  Relation tree(const Expression& node);
  /// For an operator that can tell the order of its input.
  Relation ordered_input(const Expression& node);
  /// Runs the algorithm on the relation's plan, and returns the columns of its results.
  std::vector<ColumnId> apply(AlgorithmPtr algorithm, Relation& relation, const ExprList& args, const Schema& results,
                              const ExprList& partition, Span span);

  // bind_graphs.cpp
  Relation paths(const Expression& node);
  Relation cluster(const Expression& node);
  /// Its columns are those that the operator names, without NULLs. The two ends have one type.
  Relation edges_of(const Expression& node);

  // bind_recursion.cpp
  Relation recursion(const Expression& node);
  /// The step, where the recursion's name stands for what `rows` gives.
  Relation step_of_recursion(const Expression& node, FunctionRef<Relation()> rows, bool& is_in_union);
  static Convergence convergence(const Expression& node, const Relation& base);

  // bind_draws.cpp
  Relation sample(const Expression& node);
  Relation roll(const Expression& node);
  /// A fraction for each row that seems random. With a seed, it does not depend on how the rows were computed.
  const Expr* draw(Relation& relation, std::optional<int64_t> seed);

  // bind_solvers.cpp
  Relation solve(const Expression& node);
  Relation optimize(const Expression& node);
  Relation cover(const Expression& node);
  Numeric constant_number(const Operand& node, std::string_view what);

  // bind_lineage.cpp
  Relation why(const Expression& node);
  /// Whether each row of such an operator is made from one row of an input, or of each.
  static bool is_positive(Expression::Kind kind);
  /// Makes each row the source of its own lineage.
  void start_lineage(Relation& relation, std::string_view name);
  /// A union or an intersection that keeps every way in which a row comes about. Its lineage is in its last columns.
  Query with_all_derivations(Expression::Kind kind, std::vector<Query> queries, std::span<const Relation> inputs);

  // bind_operand.cpp
  const Expr* operand(const Operand& node, const Place& place);
  ExprList operands(std::span<const Operand* const> nodes, const Place& place);
  const Expr* parameter(const Operand& node);
  const Expr* column(std::span<const Identifier> path, const Place& place);
  const Expr* column(const Identifier& name, const Relation& relation) { return column({&name, 1}, {{{&relation}}}); }
  const Expr* document_field(const Attribute& document, std::span<const Identifier> path, bool is_qualified);
  const Expr* field(const Expr* value, std::span<const Identifier> fields, Span span);
  const Expr* call(const Operand& node, const Place& place);
  const Expr* construct(const Operand& node, const Place& place);
  Relation subquery(const Expression& node, const Place& place, Span span);
  Query subquery_values(const Expression& node, const Place& place, Span span);
  /// An operand of a sort or a grouping, which may have a collation.
  const Expr* collated(const Operand& node, const Place& place);

  // bind_condition.cpp
  const Expr* condition(const Operand& node, const Place& place);
  /// The operands of one test. A collation on any of them applies to all.
  ExprList compared(std::span<const Operand* const> nodes, const Place& place);
  const Expr* comparison(std::string_view name, const Operand& left, const Operand& right, const Place& place,
                         Span span);
  const Expr* compare_rows(std::string_view name, std::span<const Operand* const> left,
                           std::span<const Operand* const> right, const Place& place, Span span);
  const Expr* quantified(const Operand& node, const Place& place);
  const Expr* quantified_rows(const Operand& node, Query rows, const Place& place);

  const Context& context_;
  PlanFactory& make_ = context_.make;
  Operations operations_{make_, context_.now};
  const Operands& forms_ = operations_.forms();
  Environment top_;
  const Environment* environment_ = &top_;
  const Ancestry* ancestry_ = nullptr;
  bool traces_lineage_ = false;
  ColumnSet lateral_rows_;
  std::function<void(const Expression&, const Relation&)> observer_;
  std::vector<const Definition*> open_definitions_;
  std::set<const Definition*>* reached_;
  ColumnSet exact_keys_;  // the columns whose documents have keys that are found only in their own letter case
  size_t depth_ = 0;
  size_t steps_ = 0;
  size_t uses_ = 0;  // of definitions
};

}  // namespace weft::algebra
