#include "shell/mentions.hpp"

#include "shell/vocabulary.hpp"

namespace weft::shell {
namespace {

using Lexemes = std::span<const Lexeme>;

bool is_at(Lexemes rest, size_t place, std::string_view spelling) {
  return place < rest.size() && rest[place].is(spelling);
}

bool is_sql_name(const Lexeme& lexeme) {
  return lexeme.kind == Lexeme::Kind::QuotedName || (lexeme.is_name() && !is_reserved(lexeme.text, Language::Sql));
}

/// Of a function, only one that reads a file tells its columns.
std::optional<Mention> take_table(Lexemes& rest) {
  Mention mention{take_reference(rest)};
  if (!mention.reference.path.empty()) mention.alias = mention.reference.path.back().text;
  if (rest.size() > 1 && rest[0].is("(") && mention.alias.starts_with("read_") &&
      rest[1].kind == Lexeme::Kind::String) {
    mention.reference = {.file = rest[1].unquoted()};
    if (is_at(rest, 2, ")")) rest = rest.subspan(3);
  }
  if (is_at(rest, 0, "as")) rest = rest.subspan(1);
  if (!rest.empty() && is_sql_name(rest[0])) mention.alias = rest[0].unquoted();
  return mention.reference.path.empty() && mention.reference.file.empty() ? std::nullopt : std::optional(mention);
}

}  // namespace

Reference take_reference(Lexemes& rest) {
  Reference reference;
  if (!rest.empty() && rest[0].kind == Lexeme::Kind::String) {
    reference.file = rest[0].unquoted();
    rest = rest.subspan(1);
    return reference;
  }
  for (bool goes_on = true; goes_on && !rest.empty() && rest[0].is_name();) {
    const bool is_quoted = rest[0].kind == Lexeme::Kind::QuotedName;
    reference.path.push_back({is_quoted ? rest[0].unquoted() : lower_case(rest[0].text), is_quoted});
    goes_on = is_at(rest, 1, ".") && rest.size() > 2 && rest[2].is_name();
    rest = rest.subspan(goes_on ? 2 : 1);
  }
  return reference;
}

SqlOutline outline_of_sql(Lexemes lexemes) {
  enum class Clause : uint8_t { Other, Select, From };
  std::vector<Clause> clauses = {Clause::Other};  // one for each open bracket
  SqlOutline outline;
  for (size_t i = 0; i < lexemes.size(); ++i) {
    const Lexeme& lexeme = lexemes[i];
    Lexemes rest = lexemes.subspan(i);
    const bool wanted_table = outline.wants_table;
    if (wanted_table && (lexeme.kind == Lexeme::Kind::String || is_sql_name(lexeme))) {
      if (const std::optional<Mention> table = take_table(rest)) outline.tables.push_back(*table);
    }
    if (lexeme.is("as") && i > 0 && is_at(lexemes, i + 1, "(")) outline.queries.push_back(lexemes[i - 1].unquoted());
    if (lexeme.is_name() && is_at(lexemes, i - 1, "as") && is_sql_name(lexeme))
      outline.labels.push_back(lexeme.unquoted());

    if (lexeme.nesting() > 0) clauses.push_back(Clause::Other);
    if (lexeme.nesting() < 0 && clauses.size() > 1) clauses.pop_back();
    // FROM also stands in `extract` and in IS DISTINCT FROM.
    const bool starts_from =
        lexeme.is("from") && clauses.back() == Clause::Select && !is_at(lexemes, i - 1, "distinct");
    if (starts_from) clauses.back() = Clause::From;
    if (lexeme.is("select")) clauses.back() = Clause::Select;
    if (lexeme.is_among("where group having order limit window")) clauses.back() = Clause::Other;
    outline.wants_table = starts_from || lexeme.is_among("join into table") ||
                          (i == 0 && lexeme.is_among("describe copy")) || (i == 1 && lexeme.is("view")) ||
                          (lexeme.is(",") && clauses.back() == Clause::From) || (wanted_table && lexeme.is("lateral"));
  }
  return outline;
}

bool follows_operand(Lexemes lexemes, Language language) {
  const Lexeme& last = lexemes.back();
  const Keywords& keywords = keywords_of(language);
  if (last.is("*")) return lexemes.size() > 1 && lexemes[lexemes.size() - 2].is_among("select distinct , .");
  if (last.kind == Lexeme::Kind::Symbol) return last.nesting() < 0;
  if (last.is_among("null true false current_date current_timestamp")) return true;
  if (last.is_among("by when then else")) return false;
  return !last.is_among(keywords.at_start) && !last.is_among(keywords.for_operand) &&
         !last.is_among(keywords.after_operand);
}

std::vector<Mention> names_in(Lexemes lexemes) {
  std::vector<Mention> names;
  while (!lexemes.empty()) {
    if (!lexemes[0].is_name()) {
      lexemes = lexemes.subspan(1);
      continue;
    }
    const Reference reference = take_reference(lexemes);
    names.push_back({reference, reference.path.back().text});
  }
  return names;
}

}  // namespace weft::shell
