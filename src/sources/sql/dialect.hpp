#pragma once

#include <span>

#include "sources/sql/term.hpp"

namespace weft {

/// A function that a database computes as Weft does, for these types of arguments.
struct ExactFunction {
  std::string_view name;
  std::vector<TypeId> params;
  std::string_view pattern;  // in which `{0}`, `{1}` and so on stand for the arguments
};

/// The allow-list of one kind of database: what it computes just as Weft does, and how it spells that. Whatever gives
/// nothing here stays in Weft.
class Dialect {
 public:
  struct Features {
    bool composes = true;  // it gets more than the columns and filters of one table
    bool has_full_join = false;
    bool has_values = false;                 // as a table with named columns
    bool compares_any_exact_numbers = true;  // by value, whatever their types
    bool sorts_by_prefix = false;            // it sorts and groups a long text by only its start
    bool offset_comes_first = false;
    bool recases_ascii = false;     // `lower` and `upper` are exact on collated ASCII, and `octet_length` counts UTF-8
    bool repeats_with = false;      // it computes a WITH query anew for each use
    std::string_view not_distinct;  // a pattern for two values
    /// Ends a subquery, so that nothing outside it is computed for rows that it drops. Without one, nothing that can
    /// fail is sent.
    std::string_view fence;
    std::string_view column_fence;   // a pattern for each column of the subquery, which does the same
    std::string_view sought = "{}";  // a pattern for the values of the subquery after an IN
    size_t most_terms = 3000;        // of all expressions together
    size_t most_levels = 20;         // of brackets within one expression
    size_t most_subquery_levels = 20;
    size_t most_tables = 40;              // in one FROM
    size_t most_columns = 1600;           // of a SELECT, with those that it only sorts by
    size_t most_bytes = 0;                // of the constants in a request, and again of its keys
    uint64_t most_rows = RowRange::kAll;  // that an offset and a limit can count

    bool has_fence() const { return !fence.empty() || !column_fence.empty(); }
  };

  explicit Dialect(const Features& features) : features_(features) {}
  virtual ~Dialect() = default;

  const Features& features() const { return features_; }

  /// For a value that is not NULL. One that is only compared may have any type that compares alike.
  virtual Sql literal(const Column& values, size_t row, bool is_compared) const = 0;
  virtual Sql null(const Type& /*type*/) const { return "NULL"; }
  /// A computed value, as a result.
  virtual std::string selected(const std::string& value, const Type& /*type*/) const { return value; }
  /// How computed values of the type compare.
  virtual Agreement agreement(const Type& type) const = 0;
  /// A value whose `agreement` is too little, made to compare as in Weft.
  virtual Sql collated(const std::string& /*value*/, const Type& /*type*/, Use /*use*/) const { return std::nullopt; }
  /// Where no collation does that: a value of another type that compares as this one does in Weft. A dialect that has
  /// these has `any_value`, `min_by` and `max_by` too.
  virtual Sql rank(const std::string& /*value*/, const Type& /*type*/, Use /*use*/) const { return std::nullopt; }
  /// A comparison that it spells in a way of its own. An `IN` has many values on its right.
  virtual Sql comparison(const Expr& /*test*/, const std::string& /*left*/,
                         std::span<const std::string> /*right*/) const {
    return std::nullopt;
  }

  /// A function, an operator or a cast. Text arguments are collated.
  virtual Sql call(const Expr& /*call*/, std::span<const std::string> /*args*/) const { return std::nullopt; }
  /// Has the database ask Weft for an expression's value. `columns` are those that it reads.
  virtual Sql callback(const Expr& /*expr*/, std::span<const std::string> /*columns*/) { return std::nullopt; }
  /// `argument` is all that stands in the brackets.
  virtual Sql aggregate(const AggregateCall& /*call*/, const std::string& /*argument*/, bool /*in_window*/) {
    return std::nullopt;
  }
  /// For a call that is no aggregate.
  virtual bool has_window_function(const WindowCall& /*call*/, bool /*is_ordered*/) const { return false; }
  virtual std::string sort_key(const std::string& value, SortOrder order, bool can_be_null) const;

  /// Whether the columns hold one of the rows of `keys`. Nothing if a key has no literal.
  virtual Sql key_test(std::span<const std::string> columns, std::span<const ColumnPtr> keys) const;

  /// Statements to send ahead of the request for a subtree. They change how it is run, and nothing else.
  virtual std::string_view preamble(const Plan& /*fragment*/) const { return ""; }

  /// The term, written so that this use of it gives Weft's answer.
  Sql spell(const SqlTerm& term, Use use) const;

 protected:
  /// A `key_test` that lets through any combination of the keys' values.
  Sql key_test_by_column(std::span<const std::string> columns, std::span<const ColumnPtr> keys) const;
  static Sql call_from(std::span<const ExactFunction> functions, const Expr& call, std::span<const std::string> args);

 private:
  Features features_;
};

/// A constant's value, if it is a whole number from `least` that fits 32 bits.
std::optional<int64_t> small_constant(const Expr& expr, int64_t least);

/// An exact number that is finite, in digits.
Sql number_literal(const Column& values, size_t row);

/// A date or a timestamp of the years 1 to 9999. One with a zone is written in UTC, followed by `zone`.
Sql instant_literal(const Type& type, int64_t value, std::string_view zone);

}  // namespace weft
