#pragma once

#include "frontend/algebra/syntax.hpp"
#include "frontend/algebra/tokens.hpp"

namespace weft::algebra {

/// Recursive descent. Each `parse_*.cpp` holds one group of its methods.
class Parser {
 public:
  static constexpr size_t kMaxNesting = 250;
  static constexpr size_t kMaxChain = 5000;

  explicit Parser(File& file) : file_(file), tokens_(file.text, file.start) {}

  void script();
  Heading lone_heading();

 private:
  /// Counts one level of nesting for as long as it lives.
  class Nested {
   public:
    explicit Nested(Parser& parser);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    size_t& depth_;
  };

  // parser.cpp
  const Token& peek(size_t ahead = 0) { return tokens_.peek(ahead); }
  Token take() { return tokens_.take(); }
  /// Takes these tokens if they all come next.
  template <class... Spellings>
  bool accept(Spellings... spellings) {
    size_t ahead = 0;
    if (!(peek(ahead++).is(spellings) && ...)) return false;
    while (ahead-- > 0) take();
    return true;
  }
  void expect(std::string_view spelling);
  Error expected(std::string_view what);
  /// From the start of `first` to the last token taken.
  Span since(Span first) const { return {first.offset, tokens_.position() - first.offset}; }
  /// Whether the token at `ahead` is a bracket with no space before it.
  bool opens_call(size_t ahead);
  /// How far ahead the token after the bracket that closes the one at `ahead` is.
  size_t past_brackets(size_t ahead);
  void check_chain(size_t length);
  Identifier name(std::string_view what = "a name");
  Path dotted_name(std::string_view what = "a name");
  std::vector<Identifier> names_in_brackets();
  std::string string();
  uint64_t count();
  Numeric number();
  std::vector<Identifier> names();

  // parse_statement.cpp
  void statement();
  Identifier plain_name();
  Definition& define(Definition::Kind kind, Identifier name);
  void import_statement();
  void query_statement();
  void assignment();
  void function();
  void relate();
  Endpoint endpoint();
  void references(const Identifier& owner);
  template <class Parse>
  auto in_braces(Parse parse);
  const Expression* without_braces();
  void add_query(const Expression* body);

  // parse_declaration.cpp
  void source();
  void connection();
  void fields(Definition& definition);
  Declared declared_value();
  Declared declared_entry();
  Heading heading();
  Heading parameter_heading();
  DeclaredColumn declared_column();
  Type declared_type();
  Type scalar_type();

  // parse_relation.cpp
  const Expression* relation();
  /// Whether ALL comes next as part of a set operator, and not as the name of its right input.
  bool says_all();
  const Expression* intersections();
  const Expression* joins();
  const Expression* join_with(const Expression* left, Expression::Kind kind);
  /// With the closure that may follow it.
  const Expression* postfix_relation();
  const Expression* primary_relation();
  const Expression* unary(Expression node);
  void rename(Expression& node);
  void limit(Expression& node);
  Item item();
  std::vector<OrderItem> sort_keys();
  /// Whether an operator on one relation stands at `ahead`, and not a column that has its name.
  bool starts_unary(size_t ahead);
  /// Whether the brackets at `ahead` hold a relation.
  bool starts_subquery(size_t ahead);
  size_t past_primary(size_t ahead);
  const Expression* add(Expression node) { return file_.arena.own(std::move(node)); }

  // parse_extended.cpp
  /// Null if none of its joins comes next.
  const Expression* extended_join(const Expression* left);
  const Expression* recursion(Expression node);
  /// What stands between the word of a unary operator and its input.
  void extended_parameters(Expression& node);
  void per(Expression& node);
  void result_name(Expression& node);
  void edges(Expression& node);
  void downsample(Expression& node);
  void draw(Expression& node);
  void equations(Expression& node);
  void program(Expression& node);
  bool maximizes();

  // parse_window.cpp
  void window(Expression& node);
  /// Whether the frame needs an order.
  bool frame(clause::Window& window);
  FrameBound frame_bound(WindowFrame::Unit unit, const Operand*& distance);

  // parse_group.cpp
  void group(Expression& node);
  GroupingElement grouping_element(Expression& node);
  std::vector<size_t> grouping_set(Expression& node);
  bool starts_aggregate();
  AggregateItem aggregate();

  // parse_condition.cpp
  const Operand* condition() { return as_condition(disjunction()); }
  static const Operand* as_condition(const Operand* node);
  const Operand* disjunction();
  const Operand* connective(Operand::Kind kind, std::string_view word, const Operand* (Parser::*term)());
  const Operand* conjunction();
  const Operand* negation();
  const Operand* test(const Operand* value);
  const Operand* comparison(const Operand* value);
  const Operand* is_test(const Operand* value);
  const Operand* choices(const Operand& probe);
  const Operand* negated_if(bool negates, const Operand* node);

  // parse_operand.cpp
  const Operand* operand() { return arithmetic(0); }
  const Operand* arithmetic(size_t level);
  const Operand* factor();
  const Operand* primary();
  const Operand* literal();
  const Operand* temporal_literal();
  const Operand* interval_literal();
  const Operand* bracketed();
  const Operand* structure();
  const Operand* case_form();
  const Operand* call();
  void special_arguments(Operand& node);
  std::vector<const Operand*> list_until(std::string_view end);
  const Operand* add(Operand node);
  const Operand* constant(ColumnPtr value, Span span) {
    return add({.kind = Operand::Kind::Literal, .span = span, .value = std::move(value)});
  }

  File& file_;
  Tokens tokens_;
  size_t depth_ = 0;
};

}  // namespace weft::algebra
