#pragma once

#include <memory>

#include "sources/sql/dialect.hpp"

namespace weft {

/// A SELECT. Each WHERE over a table has a gap, for conditions that are known only when the request is made.
struct SqlRequest : Request {
  struct Output {
    SqlTerm term;
    size_t field;  // its place in the database's result
  };
  struct Gap {
    ColumnSet columns;  // that can be tested there
    bool starts_where;
  };

  /// In `form`, a gap is its number between two of these, which no name or literal holds.
  static constexpr char kGapMark = '\0';

  std::shared_ptr<const Dialect> dialect;
  std::string_view preamble;
  std::string form;
  size_t list_start = 0;  // of the outermost SELECT's columns, in `form`
  size_t list_size = 0;
  Terms terms;  // that could stand there
  std::vector<Gap> gaps;
  Terms stored;  // the columns of all its scans
  std::vector<Output> outputs;
  ExprList failing_calls;
  /// Set if the request only picks columns and rows of this table, which it calls `t1`.
  const RemoteTable* only_table = nullptr;

  bool is_native() const { return only_table && only_table->kind() != RemoteTable::Kind::Table; }

  /// The text to send. A filter that the database cannot test is left out, and one without values is a placeholder.
  /// `condition` is one more on the `only_table`.
  std::string text_with(std::span<const KeyFilter> keys, const std::string& condition = "") const;
  /// The text with other columns.
  std::string text_selecting(std::span<const std::string> items) const;
  /// For a message.
  std::string describe(const Output& output) const;
  Error too_few_fields() const;
  /// A fault in a value, pointed at the stretch of the query with the calls that could have met it.
  Error placed(const Error& failure) const;
};

/// `column "total" of pg.orders`
std::string describe_column(const Source& source, std::string_view table, std::string_view column);

/// The condition without brackets around the whole of it, if it can then still stand beside an AND.
std::string unbracketed(std::string condition);

}  // namespace weft
