// What the algebra's operators, functions and aggregates mean, in terms of Weft's expressions.
//
// | In the algebra | Its types in Weft                                             |
// | NUMBER         | Any number. Integers and fixed-scale decimals stay so if they can |
// | STRING         | `text`                                                        |
// | TIMESTAMP      | `timestamp` in UTC, or a source's `timestamptz`               |
// | TIMESTAMPTZ    | `OffsetTimestamp`                                             |
// | DURATION       | `interval`                                                    |
// | ANY            | `Any`                                                         |
//
// NULL and the value of a parameter are constants of the type `Unknown`, until their use gives them another.
// Every failure of analysis is an error at the span of the expression.
#pragma once

#include "frontend/algebra/operands.hpp"
#include "frontend/scope/block.hpp"

namespace weft::algebra {

/// As the algebra spells it, such as NUMBER or `{a: STRING}`.
std::string type_name(const Type& type);

/// A call of an aggregate, with its parts bound.
struct Aggregation {
  std::string name;  // in small letters
  /// As written, except that the separator of GROUP_CONCAT comes second. `COUNT(*)` has none.
  ExprList args;
  bool distinct = false;
  const Expr* filter = nullptr;
  std::vector<std::pair<const Expr*, SortOrder>> order;  // within the brackets, or WITHIN GROUP
  bool within_group = false;
  Span span;
  const QueryBlock::WindowUse* over = nullptr;  // a window without a function, for ROLLING
};

class Operations {
 public:
  /// `now` is the run's one reading of the clock.
  Operations(PlanFactory& make, int64_t now) : make_(make), operands_(make), now_(now) {}

  /// Text in these columns comes from a database or a service, and is compared with other text by code point alone.
  /// That is what lets the comparison go to its source.
  void add_plain_text(const ColumnSet& columns) { plain_text_ |= columns; }
  bool is_plain_text(const Expr& value) const { return value.columns.intersects(plain_text_); }

  // operations.cpp
  /// The value as one of a declared type, as for an argument. Any NUMBER fits `numeric` as it is. `what` is for errors.
  const Expr* expect(const Expr* value, const Type& type, std::string_view what) {
    return operands_.expect(value, type, what);
  }
  /// The value in just the type that `compatible` gave. Unlike SQL's cast, it keeps every digit of a float.
  const Expr* converted(const Expr* value, const Type& type) { return operands_.converted(value, type); }
  /// The type of the column of a set operation. Empty if the two clash.
  static std::optional<Type> compatible(const Type& a, const Type& b);
  /// The values in one type, as the branches of a choice or the elements of an array. If they clash, it is ANY.
  ExprList unified(ExprList values);
  const Expr* cast(const Expr* value, const Type& type, Span span);
  /// `+`, `-`, `*`, `/` or `%`.
  const Expr* arithmetic(std::string_view name, const Expr* a, const Expr* b, Span span);
  const Expr* negative(const Expr* value, Span span);
  const Operands& forms() const { return operands_; }

  // comparisons.cpp
  /// `=`, `<>`, `<`, `<=`, `>`, `>=` or `$not_distinct`.
  const Expr* compare(std::string_view name, const Expr* left, const Expr* right, Span span);
  /// `x IN {a, b}`, and `x IN array`.
  const Expr* is_among(const Expr* value, const ExprList& choices, Span span);
  const Expr* is_element(const Expr* value, const Expr* array, Span span);
  /// `escape` may be null.
  const Expr* like(const Expr* value, const Expr* pattern, const Expr* escape, bool ignores_case, Span span);
  const Expr* matches(const Expr* value, const Expr* pattern, bool ignores_case, Span span);
  /// What to sort by for this value, and what to tell duplicates by. Mostly the value itself.
  const Expr* sort_key(const Expr* value);
  const Expr* distinct_key(const Expr* value);
  /// A value that compares, groups and sorts by its bytes as the text does under `BINARY`, `NOCASE` or a locale.
  /// For the first two it is a text, which `like` takes too.
  const Expr* collated(const Expr* text, std::string_view collation, Span span);

  // functions.cpp
  /// A built-in function by its name in small letters. Null if there is none. The special forms come as calls too:
  /// `EXTRACT(f FROM d)` as `f(d)`, CASE as `switch`, AT TIME ZONE as `timezone`, POSITION as `strpos`, a bare unit as
  /// a text, and CURRENT_DATE and its like without arguments.
  const Expr* call(std::string_view name, ExprList args, Span span);
  static std::vector<std::string> function_names();
  static void check_argument_count(std::string_view name, size_t count, size_t fewest, size_t most, Span span);

  // aggregates.cpp
  /// Not counting GROUPING, which is about the keys.
  static bool is_aggregate(std::string_view name);
  /// Notes in the block the aggregates that it takes, and returns its value in terms of theirs.
  const Expr* aggregate(Aggregation call, QueryBlock& block);

 private:
  using Sides = std::pair<const Expr*, const Expr*>;

  const Expr* on_numbers(std::string_view name, const Expr* a, const Expr* b, Span span);
  // These two are null if the operator does not apply to the types.
  const Expr* add_others(std::string_view name, const Expr* a, const Expr* b, Span span);
  const Expr* scale_duration(std::string_view name, const Expr* a, const Expr* b, Span span);

  bool respells(const Expr& a, const Expr& b) const;
  bool compares_plainly(const Expr& a, const Expr& b) const;
  /// An operand as it is compared with the other: a parameter, NULL or a constant text takes that one's type if it can.
  const Expr* beside(const Expr* value, const Expr& other);
  Sides sides(const Expr* a, const Expr* b, Span span);
  /// Two values that are equal under Weft's `=` just if these are in the algebra.
  Sides equatable(const Expr* left, const Expr* right, Span span);
  const Expr* subject_of_pattern(const Expr* value);

  PlanFactory& make_;
  Operands operands_;
  int64_t now_;
  ColumnSet plain_text_;
};

}  // namespace weft::algebra
