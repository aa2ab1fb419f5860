// A script in the algebra, as it was written. Its nodes live in the arena of their file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/arena.hpp"
#include "catalog/declaration.hpp"
#include "catalog/identifier.hpp"
#include "logical/plan.hpp"

namespace weft::algebra {

using Path = std::vector<Identifier>;

struct Expression;

/// A value or a condition.
struct Operand {
  enum class Kind : uint8_t {
    Literal,
    Parameter,
    Name,
    Call,
    Arithmetic,
    Negative,
    Cast,
    Collate,
    Struct,  // `path` has the names of its fields
    Array,
    Row,
    Set,
    Subquery,
    // The rest are conditions.
    Compare,
    Quantified,  // the first argument compared with any of a set, a row, an array or a subquery
    Between,
    Like,
    Matches,
    IsNull,
    IsTruth,  // `value` is the truth, which may be NULL
    Exists,
    Not,
    And,
    Or,
  };

  Kind kind;
  Span span;
  std::vector<const Operand*> args;
  std::string name;  // of a parameter, a collation or an operator; of a function, in small letters
  Path path;
  ColumnPtr value;
  Type type;
  bool ignores_case = false;
  bool is_for_all = false;
  const Expression* relation = nullptr;

  bool is_condition() const { return kind >= Kind::Compare; }
};

struct Item {
  const Operand* value;
  std::optional<Identifier> alias;
};

struct OrderItem {
  const Operand* key;
  SortOrder order;
};

struct AggregateItem {
  Identifier function;  // in small letters
  std::vector<const Operand*> args;
  bool distinct = false;
  std::vector<OrderItem> order;
  bool within_group = false;
  const Operand* filter = nullptr;
  std::optional<Identifier> alias;
};

/// Each alternative lists positions among the items of its γ.
using GroupingElement = std::vector<std::vector<size_t>>;

/// A relation.
struct Expression {
  enum class Kind : uint8_t {
    Name,
    Call,
    Unit,
    Empty,
    Select,
    Project,
    Rename,
    Distinct,
    Sort,
    Limit,
    Group,
    Unnest,
    // The rest have two inputs.
    NaturalJoin,
    Compose,
    Product,
    InnerJoin,
    LeftJoin,
    RightJoin,
    FullJoin,
    SemiJoin,
    AntiJoin,
    UniversalJoin,
    Divide,
    Intersect,
    Union,
    UnionAll,
    OuterUnion,
    Difference,
    SymmetricDifference,
  };

  Kind kind;
  Span span;
  std::vector<const Expression*> inputs;
  const Operand* condition = nullptr;
  Path name;                        // of a relation or a function; the new one under ρ
  std::vector<Identifier> columns;  // of USING, of a positional ρ, or of μ: its column and its ordinality
  std::vector<Item> items;          // also the keys of γ, the pairs of ρ, and the arguments of a call
  std::vector<OrderItem> order;
  std::vector<GroupingElement> grouping;
  std::vector<AggregateItem> aggregates;
  RowRange range;
  bool with_ties = false;
};

using Heading = std::vector<DeclaredColumn>;

struct InlineTable {
  std::vector<std::string> names;
  std::vector<ColumnPtr> columns;
};

struct Parameter {
  Identifier name;
  Type type;
  std::optional<Heading> heading;  // if it is a relation
};

struct File;

struct Definition {
  enum class Kind : uint8_t { View, Table, Input, Source, Connection, Function, TableFunction };

  Kind kind;
  Identifier name;
  const File* file;
  bool is_private = false;
  Span span;  // of the whole statement

  const Expression* relation = nullptr;
  InlineTable table;

  std::vector<Parameter> parameters;
  Type result;
  const Operand* value = nullptr;

  Identifier connector;  // what follows `from`, in small letters unless it is a connection's name
  std::string location;  // of a file
  Declared fields{Declared::Kind::Block};
  std::optional<Heading> heading;

  bool is_relation() const { return kind <= Kind::Source; }
};

struct Import {
  std::string path;
  Span span;
  std::optional<std::vector<Identifier>> names;
};

/// Columns that a relationship links.
struct Endpoint {
  Path relation;
  std::vector<Identifier> columns;
};

struct NamedQuery {
  std::string name;
  const Expression* relation;
};

struct File {
  std::string path;
  std::string text;
  uint32_t start = 0;       // of its spans, which go on where those of the file before it end
  bool is_catalog = false;  // or is imported by one
  std::string name_space;
  std::vector<Import> imports;
  std::vector<Definition> definitions;
  std::vector<std::pair<Endpoint, Endpoint>> relationships;
  std::vector<NamedQuery> queries;
  std::vector<Error> warnings;
  Arena arena;
};

/// In any letter case.
std::optional<Type> scalar_type_named(std::string_view name);

/// Fills in a file that has its path, its text and its start.
void parse_script(File& file);

/// The same for a text that is only a heading in braces.
Heading parse_heading(File& file);

}  // namespace weft::algebra
