// A script in the algebra, as it was written. Its nodes live in the arena of their file.
#pragma once

#include <optional>
#include <string>
#include <variant>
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

/// What the extended operators have besides columns, keys and a name for their result.
namespace clause {

struct Window {
  Identifier function;  // in small letters
  std::vector<const Operand*> args;
  /// A bound of a RANGE that has a distance has the offset -1 or 1, for its direction.
  WindowFrame frame;
  std::array<const Operand*, 2> distances{};
};

struct AsOf {
  bool is_inner = false;
  bool takes_last_tie = true;
  const Operand* tolerance = nullptr;
};

struct Intervals {
  Identifier relation;
  std::vector<const Operand*> ends;
};

struct Buckets {
  int64_t micros;
  std::string function;  // in small letters
};

struct Edges {
  bool is_undirected = false;
  bool maximizes = false;
  uint64_t least_hops = 1;
  uint64_t most_hops = RowRange::kAll;
};

struct Rounds {
  uint64_t count = 0;
  bool converges = false;
  Numeric tolerance;
};

struct Draw {
  std::optional<int64_t> seed;
  std::optional<double> probability;
  const Operand* weight = nullptr;
};

struct Equations {
  std::vector<std::pair<const Operand*, const Operand*>> sides;
  std::optional<Numeric> tolerance;
  std::optional<uint64_t> most_rounds;
};

struct Program {
  struct Constraint {
    const Operand* summand;
    std::string comparison;
    const Operand* bound;
  };

  bool maximizes = false;
  const Operand* objective = nullptr;
  std::vector<Constraint> constraints;
  std::vector<const Operand*> shares;  // their two bounds, under ALLOCATE
};

struct Cover {
  uint64_t strength;
  bool is_exact;
};

}  // namespace clause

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
    // These have two inputs.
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
    // The extended algebra.
    AsOfJoin,
    IntervalJoin,
    Lateral,
    OuterLateral,
    Fix,
    Iterate,
    // The rest have one input again.
    Rolling,
    Window,
    Top,
    ForAll,
    Sessionize,
    Downsample,
    Pivot,
    Unpivot,
    Tree,
    Closure,
    ReflexiveClosure,
    Cluster,
    Path,
    Trace,
    Sample,
    Shuffle,
    Roll,
    Why,
    Solve,
    Optimize,
    Cover,
  };

  Kind kind;
  Span span;
  std::vector<const Expression*> inputs;
  const Operand* condition = nullptr;
  algebra::Path name;               // of a relation or a function; the new one under ρ; what follows AS
  std::vector<Identifier> columns;  // those that it names, in their order
  std::vector<Item> items;  // also the keys of γ, the pairs of ρ, the arguments of a call, and the starts of SOLVE
  std::vector<OrderItem> order;
  std::vector<GroupingElement> grouping;
  std::vector<AggregateItem> aggregates;
  RowRange range;
  bool with_ties = false;
  std::vector<Identifier> per;
  const Operand* gap = nullptr;
  std::variant<std::monostate, clause::Window, clause::AsOf, clause::Intervals, clause::Buckets, clause::Edges,
               clause::Rounds, clause::Draw, clause::Equations, clause::Program, clause::Cover>
      details;
  Span parameters;  // between a unary operator and its input

  template <class Clause>
  const Clause& as() const {
    return std::get<Clause>(details);
  }
};

/// How an operator is spoken of.
struct OperatorName {
  std::string_view name;  // in the catalog of plans, and in lineage
  std::string_view sign;
  std::string_view holds;  // how it delivers its rows: as a `stream`, a `bag`, a `set` or a `sort`
};

const OperatorName& name_of(Expression::Kind kind);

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
