#pragma once

#include "sources/sql/dialect.hpp"

namespace weft {

/// Writes the expressions of one request, as far as they are on a dialect's allow-list.
class ExpressionWriter {
 public:
  ExpressionWriter(Dialect& dialect, const ExprFactory& names) : dialect_(dialect), names_(names) {}

  std::optional<SqlTerm> value(const Expr& expr, const Terms& terms);
  /// A constant of an inline table. Only its length counts against the request's size.
  std::optional<SqlTerm> cell(const Expr& expr);
  /// For where only the rows matter for which it is true.
  Sql condition(const Expr& predicate, const Terms& terms);
  /// True for at least those rows. It is for a predicate that has no `condition`.
  Sql superset(const Expr& predicate, const Terms& terms);
  Sql column(ColumnId id, Use use, const Terms& terms);
  /// The two sides of an equality, spelled so that they can be compared.
  std::optional<std::pair<std::string, std::string>> sides_of(const Expr& equality, const Terms& terms);

  /// The calls so far in which the database could meet a fault.
  const ExprList& failing_calls() const { return failing_calls_; }

  /// Why the last call gave nothing.
  const std::string& reason() const { return reason_; }
  std::nullopt_t refuse(std::string reason);

 private:
  struct Place {
    const Terms& terms;
    size_t level = 0;
    bool only_truth_counts = false;  // false and NULL are alike here
    bool only_ascii_counts = false;  // the value does not matter if a column has another character

    Place within() const { return {terms, level + 1, false, only_ascii_counts}; }
  };
  /// What a comparison compares. An `IN` has many values on its right.
  struct Operands {
    SqlTerm left;
    std::vector<SqlTerm> right;
  };

  Sql exact_for_ascii(const Expr& predicate, const Terms& terms);
  std::optional<SqlTerm> whole(const Expr& expr, const Place& place);
  std::optional<SqlTerm> write(const Expr& expr, const Place& place);
  std::optional<SqlTerm> constant(const Column& values, size_t row, bool is_compared);
  Sql compute(const Expr& expr, const Place& place);
  Sql ask_weft(const Expr& expr, const Terms& terms);
  Sql spelled(const Expr& expr, Use use, const Place& place);
  Sql spell(const SqlTerm& term, Use use);
  std::optional<std::vector<std::string>> arguments(const Expr& expr, const Place& place);
  Sql connective(const Expr& expr, const Place& place);
  Sql choice(const Expr& expr, const Place& place);

  std::optional<SqlTerm> operand(const Expr& expr, const Place& place);
  std::optional<Operands> operands(const Expr& comparison, const Place& place);
  std::optional<std::pair<std::string, std::string>> exact_sides(const Expr& comparison, const Operands& operands);
  Sql comparison(const Expr& expr, const Place& place);
  Sql own_comparison(const Expr& expr, const Operands& operands) const;
  Sql bare_comparison(const Expr& expr, const Operands& operands) const;
  std::string compare(const Expr& comparison, std::string_view left, std::string_view right) const;

  Dialect& dialect_;
  const ExprFactory& names_;
  std::string reason_;
  ExprList failing_calls_;
  size_t terms_ = 0;
  size_t bytes_ = 0;
};

}  // namespace weft
