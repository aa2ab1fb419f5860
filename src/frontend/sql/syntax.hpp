#pragma once

#include <pg_query/pg_query.pb-c.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/memory.hpp"
#include "catalog/identifier.hpp"
#include "frontend/sql/tokens.hpp"

namespace weft::sql {

using Node = PgQuery__Node;
using Nodes = std::span<Node* const>;

/// PostgreSQL's parse tree of a script, and what that tree loses: where names end, whether they were quoted,
/// and all past their 63rd byte.
class Syntax {
 public:
  static constexpr size_t kMaxBytes = 16 << 20;

  explicit Syntax(std::string_view text);

  std::span<PgQuery__RawStmt* const> statements() const { return {tree_->stmts, tree_->n_stmts}; }

  size_t depth() const { return depth_; }
  std::string_view text_of(const PgQuery__RawStmt& statement) const;
  std::span<const Token> tokens_of(const PgQuery__RawStmt& statement) const;
  /// The words that say which statement it is, in capitals.
  std::string keywords_of(const PgQuery__RawStmt& statement) const;
  /// Whether it is a DESCRIBE. Its tree is then that of an EXPLAIN or a TABLE.
  bool describes(const PgQuery__RawStmt& statement) const {
    return tokens_[token_at(statement.stmt_location)].describes;
  }

  /// The first token at or after a node's location.
  Span span(int32_t location) const;
  /// Empty for a kind of node that has no location.
  Span span(const Node& node) const;
  std::string_view text_of(Span span) const { return text_.substr(span.offset, span.length); }

  /// A name in the tree, at its full length.
  std::string name(std::string_view parsed) const;
  std::string name(const Node& string) const { return name(string.string->sval); }
  /// The dotted name that starts at `location`.
  std::vector<Identifier> path(std::span<const std::string_view> parts, int32_t location) const;
  /// A field that is taken from a value in brackets. The parser does not say where it stands.
  Identifier field_after(Span value, std::string field) const;
  /// The path in `FROM 'orders.csv'`, if that is what stands at `location`.
  std::optional<std::string> file_at(int32_t location) const;

 private:
  struct FreeTree {
    void operator()(PgQuery__ParseResult* tree) const { pg_query__parse_result__free_unpacked(tree, nullptr); }
  };
  using Tree = std::unique_ptr<PgQuery__ParseResult, FreeTree>;

  Tree parse(const std::string& text) const;
  std::string acceptable_text();
  size_t token_at(int32_t location) const;

  std::string_view text_;
  std::vector<Token> tokens_;
  size_t depth_ = 0;
  std::vector<std::string> long_names_;
  Allocation set_aside_;
  Tree tree_;
};

/// For what is valid SQL, but that Weft does not run.
Error unsupported(std::string_view what, Span span);

}  // namespace weft::sql
