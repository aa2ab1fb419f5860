// Which candidates fit what has been typed, and how they are spelled.
#pragma once

#include <set>

#include "shell/lexemes.hpp"

namespace weft::shell {

/// What could take the place of the text from `start` to the cursor. Each ends in what usually follows it.
struct Completions {
  size_t start = 0;
  std::vector<std::string> choices;

  /// In any letter case.
  std::string common_start() const;
};

/// For a path that is typed from `start` on.
Completions complete_file(std::string_view typed, size_t start, std::string_view after_file);

/// The name that ends at the cursor, with what comes before its dots.
struct Word {
  std::vector<std::string> qualifier;
  std::string typed;
  size_t start;
  bool is_quoted = false;
};

/// Takes it off the end of the lexemes.
Word take_last_word(std::vector<Lexeme>& lexemes, size_t cursor);

/// Gathers the candidates that start with a word, in any letter case.
class Offer {
 public:
  Offer(Word word, Language language);

  const Word& word() const { return word_; }
  bool is_empty() const { return choices_.empty(); }
  Completions finish() const { return {word_.start, {choices_.begin(), choices_.end()}}; }

  /// As it is.
  void add(std::string_view text, std::string_view suffix = " ");
  /// In quotes, if it needs them or the word has them.
  void add_name(std::string_view name, std::string_view suffix = " ");
  /// In the letter case of the word. Spaces part them.
  void add_keywords(std::string_view keywords, std::string_view suffix = " ");

 private:
  bool fits(std::string_view text) const;

  Word word_;
  std::string lower_;
  Language language_;
  std::set<std::string> choices_;
};

}  // namespace weft::shell
