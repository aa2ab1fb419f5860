// A rough reading of all three languages that takes any text, however unfinished or wrong. Their own scanners refuse
// it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/settings.hpp"

namespace weft::shell {

struct Lexeme {
  enum class Kind : uint8_t {
    Word,  // also a number, and SPARQL's variables and prefixed names
    QuotedName,
    String,
    Iri,
    Table,  // in the algebra, with its brackets
    Comment,
    Command,  // from a backslash to the end of its line
    Symbol,
  };

  Kind kind;
  std::string_view text;  // with its marks
  size_t start;
  bool is_closed = true;

  size_t end() const { return start + text.size(); }
  /// Whether it is this symbol, or this word in any letter case.
  bool is(std::string_view spelling) const;
  /// The same for any of several, which spaces part.
  bool is_among(std::string_view spellings) const;
  bool is_name() const { return kind == Kind::Word || kind == Kind::QuotedName; }
  /// 1 if it opens a bracket, and -1 if it closes one.
  int nesting() const;
  /// A string or a name without its quotes.
  std::string unquoted() const;
};

class Lexer {
 public:
  Lexer(std::string_view text, Language language) : text_(text), language_(language) {}

  std::optional<Lexeme> next();

 private:
  /// The next one has this kind, and ends there. Without an end, it is not closed.
  struct Extent {
    Lexeme::Kind kind;
    size_t length;
  };

  static Extent in_sql(std::string_view rest);
  static Extent in_sparql(std::string_view rest);
  Extent in_algebra(std::string_view rest) const;

  std::string_view text_;
  Language language_;
  size_t position_ = 0;
  bool follows_assignment_ = false;
};

/// All but the comments.
std::vector<Lexeme> lexemes_of(std::string_view text, Language language);

}  // namespace weft::shell
