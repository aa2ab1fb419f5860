// What an unfinished statement says about the names in it.
#pragma once

#include "engine/browser.hpp"
#include "shell/lexemes.hpp"

namespace weft::shell {

/// Takes a dotted name, or a string for a file, off the lexemes. Without either, it is empty.
Reference take_reference(std::span<const Lexeme>& rest);

/// A relation that a statement reads.
struct Mention {
  Reference reference;
  std::string alias;  // or else its last name
};

struct SqlOutline {
  std::vector<Mention> tables;
  std::vector<std::string> queries;  // that WITH names
  std::vector<std::string> labels;   // that AS gives to anything
  bool wants_table = false;          // next
};
SqlOutline outline_of_sql(std::span<const Lexeme> lexemes);

/// Whether they end in a value or a name, after which no other can stand.
bool follows_operand(std::span<const Lexeme> lexemes, Language language);

/// In the algebra, any name may be that of a relation.
std::vector<Mention> names_in(std::span<const Lexeme> lexemes);

}  // namespace weft::shell
