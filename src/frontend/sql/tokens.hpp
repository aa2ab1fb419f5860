#pragma once

#include <pg_query.h>

#include <string>
#include <string_view>
#include <vector>

#include "weft/error.hpp"

namespace weft::sql {

inline constexpr size_t kMaxDepth = 5000;
/// What the parser takes for each token. That is in no budget, so it is set aside for a text that has many.
inline constexpr size_t kBytesPerToken = 350;
inline constexpr size_t kManyTokens = 100'000;

struct Token {
  int kind;  // a `PgQuery__Token`, or the character itself
  Span span;
  int reservation = 0;      // a `PgQuery__KeywordKind`
  bool names_file = false;  // a string that stands where a table belongs
  bool describes = false;   // the DESCRIBE that starts a statement, which PostgreSQL does not have
};

struct Tokens {
  std::vector<Token> list;
  size_t depth = 0;  // no statement's tree is deeper
};

/// The tokens of a script, without its comments. Refuses one that nests too deeply to be parsed: libpg_query
/// recurses over its tree without a bound, so the tree's depth has to be bounded before there is a tree.
Tokens scan(std::string_view text);

/// For each keyword: itself, and the letter and the words for how far it is reserved.
std::vector<std::vector<std::string>> keywords();

/// What libpg_query reported about `text`.
Error syntax_error(const PgQueryError& failure, std::string_view text);

}  // namespace weft::sql
