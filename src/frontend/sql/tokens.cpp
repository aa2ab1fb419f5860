#include "frontend/sql/tokens.hpp"

#include <pg_query/pg_query.pb-c.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "base/scoped.hpp"
#include "base/text.hpp"

namespace weft::sql {
namespace {

constexpr size_t kScannedAtOnce = 64 << 10;

/// What has been seen between a bracket, or CASE, and the current token.
struct Level {
  size_t links = 0;      // joins and set operators, each of which deepens the tree of all that came before
  size_t operators = 0;  // in the current expression
  size_t inner = 0;      // the depth of the deepest bracket in the current expression
  size_t deepest = 0;    // of the expressions that have ended
  bool in_between = false;
  bool in_select = false;
  bool in_from = false;
  bool expects_table = false;

  size_t depth() const { return 1 + links + std::max(deepest, operators + inner); }
  void end_expression() {
    deepest = std::max(deepest, operators + inner);
    operators = inner = 0;
  }
};

/// Follows brackets and clauses, just far enough to bound the depth and to see where a table is due.
class Outline {
 public:
  size_t depth() const { return depth_; }

  void read(Token& token, std::string_view text) {
    token.describes = previous_ == ';' && equal_ignoring_case(text, "describe");
    const bool expected_table = std::exchange(levels_.back().expects_table, false);
    token.names_file = expected_table && token.kind == PG_QUERY__TOKEN__SCONST;
    follow_clauses(token.kind, levels_.back());
    follow_nesting(token.kind, expected_table);
    levels_.back().expects_table |= token.describes;
    previous_ = token.kind;
    depth_ = std::max({depth_, levels_.size(), levels_.back().depth()});
    if (depth_ > kMaxDepth) {
      throw error(ErrorKind::LimitExceeded, "the query is nested more than {} levels deep", kMaxDepth)
          .at(token.span)
          .hint("each bracket, operator, JOIN and UNION in a chain counts as a level");
    }
  }

 private:
  void follow_clauses(int kind, Level& level) const {
    switch (kind) {
      case PG_QUERY__TOKEN__FROM:
        if (level.in_select && previous_ != PG_QUERY__TOKEN__DISTINCT) level.in_from = level.expects_table = true;
        break;
      case PG_QUERY__TOKEN__JOIN:
      case ',': level.expects_table = level.in_from; break;
      case PG_QUERY__TOKEN__SELECT: level.in_select = true; [[fallthrough]];
      case PG_QUERY__TOKEN__VALUES:
      case PG_QUERY__TOKEN__GROUP_P:
      case PG_QUERY__TOKEN__ORDER:
      case PG_QUERY__TOKEN__LIMIT:
      case PG_QUERY__TOKEN__WHERE: level.in_from = false; break;
      default: break;
    }
  }

  void follow_nesting(int kind, bool expected_table) {
    Level& level = levels_.back();
    switch (kind) {
      case '(':
      case '[':
      case PG_QUERY__TOKEN__CASE:
        levels_.push_back({.in_from = expected_table, .expects_table = expected_table});
        break;
      case ')':
      case ']':
      case PG_QUERY__TOKEN__END_P: close(); break;
      case ';': levels_.assign(1, {}); break;
      case PG_QUERY__TOKEN__JOIN:
      case PG_QUERY__TOKEN__UNION:
      case PG_QUERY__TOKEN__INTERSECT:
      case PG_QUERY__TOKEN__EXCEPT: ++level.links; [[fallthrough]];
      case ',':
      case PG_QUERY__TOKEN__OR:
      case PG_QUERY__TOKEN__WHEN: level.end_expression(); break;
      case PG_QUERY__TOKEN__BETWEEN: level.in_between = true; break;
      case PG_QUERY__TOKEN__AND:
        if (!std::exchange(level.in_between, false)) level.end_expression();
        break;
      case PG_QUERY__TOKEN__SELECT:
      case PG_QUERY__TOKEN__FROM:
      case PG_QUERY__TOKEN__WHERE:
      case PG_QUERY__TOKEN__AS:
      case PG_QUERY__TOKEN__THEN:
      case PG_QUERY__TOKEN__ELSE:
      case PG_QUERY__TOKEN__IDENT:
      case PG_QUERY__TOKEN__ICONST:
      case PG_QUERY__TOKEN__FCONST:
      case PG_QUERY__TOKEN__SCONST: break;
      default: ++level.operators;
    }
  }

  void close() {
    if (levels_.size() == 1) return;
    const size_t depth = levels_.back().depth();
    levels_.pop_back();
    levels_.back().inner = std::max(levels_.back().inner, depth);
  }

  std::vector<Level> levels_{1};
  int previous_ = ';';
  size_t depth_ = 0;
};

/// The tokens of a piece of a script, or the fault that ends them.
struct Scanned {
  std::vector<Token> tokens;
  std::optional<Error> fault;
};

Scanned scan_piece(const std::string& text) {
  const PgQueryScanResult result = pg_query_scan(text.c_str());
  const AtEnd release([&] { pg_query_free_scan_result(result); });
  if (result.error) return {.fault = syntax_error(*result.error, text)};

  PgQuery__ScanResult* list =
      pg_query__scan_result__unpack(nullptr, result.pbuf.len, reinterpret_cast<const uint8_t*>(result.pbuf.data));
  if (!list) throw std::bad_alloc();
  const AtEnd release_list([&] { pg_query__scan_result__free_unpacked(list, nullptr); });
  Scanned scanned;
  for (const PgQuery__ScanToken* token : std::span(list->tokens, list->n_tokens)) {
    if (token->token == PG_QUERY__TOKEN__SQL_COMMENT || token->token == PG_QUERY__TOKEN__C_COMMENT) continue;
    const Span span{static_cast<uint32_t>(token->start), static_cast<uint32_t>(std::max(1, token->end - token->start))};
    scanned.tokens.push_back({token->token, span, token->keyword_kind});
  }
  return scanned;
}

/// The next tokens from `start`, which it moves past them. libpg_query takes a hundred bytes for each, and does not
/// check that it gets them, so it is given a piece at a time.
std::vector<Token> scan_some(std::string_view text, uint32_t& start) {
  constexpr size_t kUnsure = 2;  // tokens before a cut, which the text after it could still change
  for (size_t bytes = kScannedAtOnce;; bytes *= 2) {
    const std::string_view piece = text.substr(start, bytes);
    const bool is_last = start + piece.size() == text.size();
    auto [tokens, fault] = scan_piece(std::string(piece));
    if (fault && is_last)
      throw Error(fault->kind(), fault->message()).at({start + fault->span().offset, fault->span().length});
    if (fault) tokens = scan_piece(std::string(piece.substr(0, fault->span().offset))).tokens;  // it may be the cut's
    if (!is_last && tokens.size() <= kUnsure) continue;
    for (Token& token : tokens) token.span.offset += start;
    start = is_last ? static_cast<uint32_t>(text.size()) : tokens[tokens.size() - kUnsure].span.offset;
    if (!is_last) tokens.resize(tokens.size() - kUnsure);
    return std::move(tokens);
  }
}

}  // namespace

Tokens scan(std::string_view text) {
  std::vector<Token> tokens;
  Outline outline;
  for (uint32_t start = 0; start < text.size();) {
    for (const Token& token : scan_some(text, start))
      outline.read(tokens.emplace_back(token), text.substr(token.span.offset, token.span.length));
    if (tokens.size() > kManyTokens) check_room(tokens.size() * kBytesPerToken);
  }
  return {std::move(tokens), outline.depth()};
}

/// The grammar names each keyword's token after it, with `_P` added where C has that name.
std::vector<std::vector<std::string>> keywords() {
  constexpr auto kKinds =
      std::to_array<std::pair<const char*, const char*>>({{"U", "unreserved"},
                                                          {"C", "unreserved (cannot be function or type name)"},
                                                          {"T", "reserved (can be function or type name)"},
                                                          {"R", "reserved"}});
  std::string text;
  for (const ProtobufCEnumValue& value :
       std::span(pg_query__token__descriptor.values, pg_query__token__descriptor.n_values)) {
    const std::string_view name = value.name;
    text += lower_case(name.substr(0, name.size() - (name.ends_with("_P") ? 2 : 0))) + ';';
  }
  std::vector<std::vector<std::string>> all;
  for (const Token& token : scan(text).list) {
    if (token.reservation == PG_QUERY__KEYWORD_KIND__NO_KEYWORD) continue;
    const auto& [letter, words] = kKinds[static_cast<size_t>(token.reservation - 1)];
    all.push_back({text.substr(token.span.offset, token.span.length), letter, words});
  }
  std::ranges::sort(all);
  return all;
}

Error syntax_error(const PgQueryError& failure, std::string_view text) {
  const std::string_view message = failure.message;
  const size_t offset = character_offset(text, static_cast<size_t>(std::max(failure.cursorpos, 1) - 1));
  const Span span{static_cast<uint32_t>(offset), 1};
  // The parser's own stack has room for 10,000 symbols.
  if (message.starts_with("memory exhausted"))
    return error(ErrorKind::LimitExceeded, "the query is nested too deeply").at(span);
  return Error(ErrorKind::Syntax, abbreviate(message, 120)).at(span);
}

}  // namespace weft::sql
