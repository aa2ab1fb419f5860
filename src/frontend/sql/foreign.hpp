#pragma once

#include <span>
#include <string_view>

#include "frontend/sql/tokens.hpp"

// The PostgreSQL way to write what other engines spell differently. Each gives an empty hint if it knows of none.
namespace weft::sql {

/// For a syntax error at the last of these tokens, or just after it.
std::string_view hint_for_syntax(std::span<const Token> tokens, std::string_view text);
std::string_view hint_for_function(std::string_view name);

/// To the parser a backtick is an operator, so it would find fault with something else, or with nothing.
void refuse_backticks(std::span<const Token> tokens, std::string_view text);

}  // namespace weft::sql
