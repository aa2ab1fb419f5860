#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/identifier.hpp"
#include "logical/expr_factory.hpp"
#include "logical/plan.hpp"

namespace weft {

/// Thrown to have a statement bound again, with all the columns of the open table that has this identity.
struct AllColumnsNeeded {
  std::string table;
};

/// A table or subquery under the name that a query knows it by.
struct NamedRelation {
  std::vector<std::string> path;  // an alias, or source, schema and table; any ending of it names the relation
  std::vector<ResultColumn> columns;
  ColumnSet primary_key;
  bool is_value = false;   // its name stands for its one column, and not for a row of it
  bool is_padded = false;  // an outer join may put NULLs in place of its row
  bool is_open = false;
  std::optional<ResultColumn> document;  // where any name is found that is not among its columns
  std::string partial_table;             // its identity, if its records may have keys that its columns lack
  std::vector<ResultColumn> hidden;      // found by their names, but left out of `*`

  void open_to(std::optional<ColumnId> whole_record);
  void require_all_columns() const {
    if (!partial_table.empty()) throw AllColumnsNeeded{partial_table};
  }
};

/// The names that one level of a query can use.
struct Names {
  std::vector<NamedRelation> relations;
  std::vector<ResultColumn> columns;  // what `*` stands for, and what a name finds without a qualifier

  static Names of(NamedRelation relation);
  /// Two relations side by side may not have one name.
  void add(const Names& other, Span span);
  const NamedRelation* find_relation(std::span<const Identifier> qualifier) const;
  const ResultColumn* find_column(const Identifier& name) const;
};

/// One level's names, and behind them those of the levels around it.
class Scope {
 public:
  struct Found {
    const ResultColumn* column;          // null if no record of an open relation has the path
    std::span<const Identifier> fields;  // the rest of the path, which reaches into the column
    const NamedRelation* open_relation = nullptr;
  };

  Scope(Names names, const Scope* outer, const ExprFactory& columns)
      : names_(std::move(names)), outer_(outer), columns_(columns) {}

  const Names& names() const { return names_; }
  /// A dotted name is first read as a relation and its column, and else as a column and its fields.
  Found resolve(std::span<const Identifier> path) const;
  const NamedRelation& resolve_relation(std::span<const Identifier> qualifier) const;

  /// The relation whose whole row a lone name stands for. Null if there is none, or a column has the name.
  const NamedRelation* find_row(std::span<const Identifier> path) const;

 private:
  const NamedRelation* find_relation(std::span<const Identifier> qualifier) const;
  Found within_open(const NamedRelation& relation, std::span<const Identifier> path) const;
  bool has_column(const Identifier& name) const;
  /// Among this level's own names.
  std::optional<Found> find_path(std::span<const Identifier> path) const;
  Error unknown_column(const Identifier& name) const;

  Names names_;
  const Scope* outer_;
  const ExprFactory& columns_;
};

}  // namespace weft
