#include "shell/pieces.hpp"

#include <algorithm>

namespace weft::shell {
namespace {

/// Follows the outline of a SPARQL query: what stands outside its brackets.
class QueryOutline {
 public:
  void add(const Lexeme& lexeme) {
    if (!has_form_ && lexeme.is_among("select ask construct describe")) {
      has_form_ = true;
      groups_to_come_ = lexeme.is("construct") ? 2 : (lexeme.is("describe") ? 0 : 1);
    } else if (lexeme.is("where")) {
      groups_to_come_ = 1;
    } else if (lexeme.is("{") && groups_to_come_ > 0) {
      --groups_to_come_;
    }
  }

  /// Whether the query is over, given the blanks that follow, and then the next lexeme, if there is one.
  bool ends_before(std::string_view blanks, const std::optional<Lexeme>& next) const {
    const bool has_empty_line = std::ranges::count(blanks, '\n') > 1;
    if (!next) return has_empty_line && groups_to_come_ == 0;
    if (!has_form_ || groups_to_come_ > 0) return false;
    return next->is_among("prefix base select ask construct describe") ||
           (has_empty_line && next->kind == Lexeme::Kind::Command);
  }

 private:
  bool has_form_ = false;
  int groups_to_come_ = 0;
};

/// In SPARQL, a line with only a comment is not an empty one.
std::string_view blanks_before(std::string_view input, size_t place) {
  const std::string_view before = input.substr(0, place);
  return before.substr(before.find_last_not_of(" \t\r\n") + 1);
}

}  // namespace

Piece first_piece(std::string_view input, Language language) {
  using enum Piece::Kind;
  Lexer lexer(input, language);
  std::optional<size_t> start;
  std::string brackets;
  QueryOutline outline;
  const auto up_to = [&](size_t end) { return input.substr(start.value_or(end), end - start.value_or(end)); };
  for (;;) {
    const std::optional<Lexeme> lexeme = lexer.next();
    const size_t place = lexeme ? lexeme->start : input.size();
    const bool is_outside = language == Language::Sparql && brackets.empty();
    if (is_outside && start && outline.ends_before(blanks_before(input, place), lexeme))
      return {Statement, trim(up_to(place)), "", place};
    if (!lexeme) return {start ? Unfinished : Blank, up_to(place), "", place, brackets.empty() ? '-' : brackets.back()};

    if (lexeme->kind == Lexeme::Kind::Command)
      return {Command, up_to(place), trim(lexeme->text), std::min(lexeme->end() + 1, input.size())};
    if (lexeme->kind == Lexeme::Kind::Comment && lexeme->is_closed) continue;
    if (!start) start = place;
    if (!lexeme->is_closed)
      return {Unfinished, up_to(input.size()), "", input.size(), lexeme->text[lexeme->text.find_first_of("'\"`$*[")]};
    if (brackets.empty() && lexeme->is(";")) {
      const size_t end = lexeme->end();
      return {start == place ? Blank : Statement, up_to(language == Language::Sparql ? place : end), "", end};
    }
    if (is_outside) outline.add(*lexeme);
    if (lexeme->nesting() > 0) brackets += lexeme->text;
    if (lexeme->nesting() < 0 && !brackets.empty()) brackets.pop_back();
  }
}

}  // namespace weft::shell
