// The words that each language has of itself.
#pragma once

#include "engine/function_names.hpp"
#include "shell/lexemes.hpp"

namespace weft::shell {

/// In capitals, with spaces between them, by where they can stand.
struct Keywords {
  std::string_view at_start;       // of a statement
  std::string_view for_operand;    // where a name could stand too
  std::string_view after_operand;  // and that need another
  std::string_view at_end;         // after an operand, and that need none
};
const Keywords& keywords_of(Language language);
/// Those that are likely after this keyword, if there are just a few.
std::string_view sql_keywords_after(const Lexeme& keyword);

/// Whether a word can be no name unless it is quoted.
bool is_reserved(std::string_view word, Language language);

/// Whether a name can stand without quotes.
bool is_plain_name(std::string_view name, Language language);

}  // namespace weft::shell
