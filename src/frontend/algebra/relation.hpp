// What the binder knows about a relation: its plan, and the names by which its columns are found.
#pragma once

#include "frontend/algebra/syntax.hpp"
#include "logical/plan_factory.hpp"

namespace weft::algebra {

struct Attribute {
  enum class Role : uint8_t {
    Declared,
    Seen,      // in the records of a file that has no schema
    Document,  // a whole record of an open relation. It has no name
    Field,     // set by an operator within a document
    Copy,      // outside the heading, like the right one of a join's shared columns. Only its qualifier finds it
  };

  std::string name;
  ColumnId id{};
  std::vector<std::string> qualifier;  // any ending of it qualifies the column
  std::string own_name;                // before a join added `_r`
  Role role = Role::Declared;

  bool is_on_right = false;  // of a join
  bool is_in_body = false;   // a copy under the qualifier that it has within a table function

  // Of a document.
  const Expr* whole = nullptr;  // with the fields that operators have set
  std::vector<std::string> renamed_keys;

  bool is_in_heading() const { return role == Role::Declared || role == Role::Seen; }
  Attribute as_copy() const { return {"", id, qualifier, own_name, Role::Copy}; }
  bool is_qualified_by(std::span<const Identifier> parts) const;
};

struct Relation {
  const Plan* plan = nullptr;
  std::vector<Attribute> attributes;
  /// That of the last τ, if nothing has undone it. Its columns stay in the plan, since a later τ is stable.
  std::vector<SortKey> order;
  size_t joined = 1;
  /// Under WHY: columns that each name a source row behind the row, or are NULL.
  std::vector<ColumnId> lineage;

  static Relation of(const Query& query, const std::vector<std::string>& qualifier);

  bool is_open() const;
  /// The closed part of it.
  Query heading() const;
  /// A column of the heading, or a field. Null if there is none.
  const Attribute* find(const Identifier& name) const;
  /// Its qualifier, if it has just one.
  std::string label() const;

  /// Afterwards no other name qualifies any column.
  void qualify(const std::vector<std::string>& qualifier);
  /// Adds `_r` to its name for as long as that is taken.
  void append(Attribute attribute);
  void add_document(ColumnId id, std::vector<std::string> qualifier, ExprFactory& make);
  /// Each row of an open relation as one document.
  const Expr* as_document(ExprFactory& make) const;
};

/// The relations whose columns an operand can name: one, or the two of a join, and behind them those of the outer row.
struct Inputs {
  std::vector<const Relation*> relations;
  const Inputs* outer = nullptr;
};

struct Reference {
  /// Several are documents, of which the first that has the path gives the value. With none, it is NULL.
  std::vector<const Attribute*> attributes;
  std::span<const Identifier> fields;
  bool is_qualified = false;
  bool is_outer = false;  // of the row around a subquery
};

/// Binds a dotted name once and for all. Its prefix is never dropped.
Reference resolve(std::span<const Identifier> path, const Inputs& inputs, const ExprFactory& columns);

/// Whether a lone name is that of a column.
bool resolves(std::span<const Identifier> path, const Inputs& inputs);

std::string spelled(std::span<const Identifier> path);

}  // namespace weft::algebra
