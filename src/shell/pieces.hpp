// Where a statement ends.
#pragma once

#include "shell/lexemes.hpp"

namespace weft::shell {

/// What the shell's input starts with.
struct Piece {
  enum class Kind : uint8_t { Blank, Unfinished, Statement, Command };

  Kind kind;
  /// Without the comments before it. For a command, this is the unfinished statement that it interrupts, if any.
  std::string_view statement;
  std::string_view command;
  size_t end = 0;
  char open = '-';  // the innermost quote or bracket of an unfinished one
};

/// A statement ends at a `;` outside quotes, comments and brackets.
///
/// SPARQL has no such mark, and more may follow the last brace, so there an empty line ends a query too, as does the
/// start of the next. Prefixes that no query follows are a statement of their own.
Piece first_piece(std::string_view input, Language language);

}  // namespace weft::shell
