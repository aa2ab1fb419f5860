#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "weft/error.hpp"

namespace weft::sparql {

struct Token {
  enum class Kind : uint8_t { Iri, PrefixedName, Blank, Variable, String, Language, Number, Word, Symbol, End };

  Kind kind;
  /// Without its marks and escapes. A word is in small letters.
  std::string text;
  Span span;
  /// Of a prefixed name. The parser leaves it empty unless the query declares it.
  std::string prefix_iri;
  /// The parser found a name here that only an endpoint could know: a prefix, a function or a predicate.
  bool is_extension = false;
  bool is_undeclared = false;
  bool needs_composites = false;  // UNFOLD or a function on lists and maps, which few endpoints have

  std::string_view prefix() const { return std::string_view(text).substr(0, text.find(':')); }
};

void check_nesting(size_t levels, Span span);

/// The last one is `End`.
std::vector<Token> tokenize(std::string_view query);

}  // namespace weft::sparql
