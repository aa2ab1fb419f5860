#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "base/arena.hpp"
#include "base/function_ref.hpp"
#include "logical/expr.hpp"

namespace weft {

using Substitution = std::unordered_map<ColumnId, const Expr*>;

/// Makes the columns and expressions of one query, and owns them.
class ExprFactory {
 public:
  /// The name is for showing plans only.
  ColumnId new_column(std::string name, Type type);
  ColumnId new_column_like(ColumnId id) { return new_column(name_of(id), type_of(id)); }
  const std::string& name_of(ColumnId id) const { return columns_[static_cast<size_t>(id)].name; }
  const Type& type_of(ColumnId id) const { return columns_[static_cast<size_t>(id)].type; }

  const Expr* column(ColumnId id, Span span = {});
  const Expr* constant(ColumnPtr value, Span span = {});
  const Expr* null(Type type) { return constant(single_null(std::move(type))); }
  const Expr* boolean(bool value) { return constant(single_value(TypeId::Boolean, value)); }
  const Expr* integer(int64_t value) { return constant(single_value(TypeId::BigInt, value)); }
  const Expr* text(std::string_view value) { return constant(single_value(TypeId::Text, value)); }

  /// Picks the overload and casts the arguments to it. Null if none fits.
  const Expr* try_call(std::string_view name, ExprList args, Span span = {});
  /// The same, where one is known to fit.
  const Expr* call(std::string_view name, ExprList args, Span span = {});
  const Expr* omitted_argument(const ScalarFunction& function, size_t position);
  /// A call of a function that is told its result type.
  const Expr* call_as(Type result, std::string_view name, ExprList args, Span span = {});
  /// A literal is read at once, so one that spells no such value is an error here.
  const Expr* cast(const Expr* value, const Type& type, Span span = {});

  const Expr* negation(const Expr* predicate) { return call("$not", {predicate}); }
  const Expr* is_null(const Expr* value) { return call("$is_null", {value}); }
  const Expr* is_not_null(const Expr* value) { return negation(is_null(value)); }
  const Expr* all_of(const ExprList& predicates) { return connect(ExprKind::And, predicates); }
  const Expr* any_of(const ExprList& predicates) { return connect(ExprKind::Or, predicates); }
  /// A Case, Coalesce, Prefilter or Recheck. It has the type of its last argument.
  const Expr* form(ExprKind kind, ExprList args, Span span = {});
  /// Lets `body` mention `value` many times, while a costly or volatile value is computed once.
  const Expr* let(const Expr* value, FunctionRef<const Expr*(const Expr*)> body);

  /// The same operation on what `change` makes of each argument, which must keep its type.
  const Expr* map_args(const Expr* expr, FunctionRef<const Expr*(const Expr*)> change);
  const Expr* substitute(const Expr* expr, const Substitution& replacements);
  ExprList substitute(ExprList list, const Substitution& replacements);

  /// While a view is bound, its own text is not the query's, so all that is made points at its name.
  std::optional<Span> view_span;

  /// A literal that is listed here, with no type yet, gets the one to which it is first cast.
  std::unordered_map<const Column*, Type> literal_types;

  Arena& arena() { return arena_; }

 private:
  const Expr* add(Expr expr);
  const Expr* apply(const ScalarFunction& function, ExprList args, const Type& result, Span span);
  const Expr* connect(ExprKind kind, const ExprList& predicates);

  Arena arena_;
  std::deque<Field> columns_;
  std::unordered_multimap<uint64_t, const Expr*> lets_;
};

}  // namespace weft
