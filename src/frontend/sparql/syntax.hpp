#pragma once

// A SPARQL query as it was written, with its abbreviations spelled out.

#include <map>
#include <memory>
#include <optional>

#include "frontend/sparql/tokens.hpp"
#include "logical/plan.hpp"

namespace weft::sparql {

/// A variable or a term. A blank node in a pattern is a hidden variable.
struct Node {
  std::string variable;
  std::string term;

  bool is_variable() const { return !variable.empty(); }
};

/// No query can spell a variable that starts so.
inline constexpr std::string_view kHidden = "_:";
inline bool is_hidden(std::string_view variable) { return variable.starts_with(kHidden); }

struct Path {
  enum class Kind : uint8_t { Link, Inverse, Sequence, Alternative, ZeroOrOne, ZeroOrMore, OneOrMore, NoneOf };

  Kind kind = Kind::Link;
  Node link;
  std::vector<Path> parts;  // of `NoneOf`, links only
};

struct Triple {
  Node subject;
  Path path;
  Node object;

  bool has_loop() const {
    const auto same = [](const Node& a, const Node& b) { return a.is_variable() && a.variable == b.variable; };
    return same(subject, object) || same(subject, path.link) || same(path.link, object);
  }
};

struct Pattern;
struct Select;

struct Expression {
  enum class Kind : uint8_t { Node, Call, Extension, Aggregate, Exists };

  Kind kind = Kind::Node;
  std::string name;  // an operator, a keyword in small letters, or an IRI
  std::vector<Expression> args;
  Span span;
  Node node;
  bool distinct = false;
  std::string separator = " ";
  std::shared_ptr<const Pattern> pattern;
};

struct TokenRange {
  size_t first = 0;
  size_t end = 0;
};

struct Pattern {
  enum class Kind : uint8_t {
    Group,
    Triples,
    Optional,
    Union,
    Minus,
    Graph,
    Service,
    Filter,
    Bind,
    Unfold,
    Values,
    Select
  };
  /// One of a service's PARAMS.
  struct Argument {
    std::string variable;
    std::string parameter;
    Span span;
  };

  Kind kind = Kind::Group;
  std::vector<Pattern> parts;
  Span span;
  std::vector<Triple> triples;
  Node name;           // of a graph, a service, or what is bound
  std::string second;  // UNFOLD's other variable
  bool is_silent = false;
  std::vector<Argument> arguments;
  std::optional<Expression> expression;
  std::vector<std::string> variables;          // of `Values`
  std::vector<std::vector<std::string>> rows;  // in which an empty term is UNDEF
  std::shared_ptr<const Select> select;
  TokenRange tokens;  // between the braces of a group
};

struct Select {
  struct Item {
    std::string variable;  // a grouping key may have none
    std::optional<Expression> value;
    Span span;
  };
  struct Order {
    Expression key;
    bool descending = false;
  };

  bool distinct = false;
  std::vector<Item> items;  // `*` is spelled out
  Pattern where;
  bool has_aggregates = false;
  std::vector<Item> group_by;
  std::vector<Expression> having;
  std::vector<Order> order;
  RowRange range;
  std::optional<Pattern> values;

  bool is_grouped() const { return has_aggregates || !group_by.empty() || !having.empty(); }
};

using Prefixes = std::map<std::string, std::string, std::less<>>;

struct Syntax {
  enum class Form : uint8_t { Select, Ask, Construct, Describe };

  std::string text;
  std::vector<Token> tokens;
  size_t first_after_prologue = 0;
  std::string base;
  bool declares_base = false;
  Form form = Form::Select;
  Select select;
  std::vector<Triple> construct;
  std::vector<Node> described;
  TokenRange dataset_tokens;
  std::vector<Node> from;
  std::vector<Node> from_named;
};

/// `predeclared` has the prefixes that the query may use without declaring them. Any other is noted in its token.
/// `dataset` has clauses of FROM to take the place of the query's own, or is empty.
Syntax parse(std::string_view query, std::string base, const Prefixes& predeclared, std::string_view dataset = "");

}  // namespace weft::sparql
