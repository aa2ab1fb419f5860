#include "shell/offer.hpp"

#include <filesystem>

#include "shell/commands.hpp"
#include "shell/vocabulary.hpp"

namespace weft::shell {

std::string Completions::common_start() const {
  std::string_view common = choices.at(0);
  for (std::string_view other : choices) {
    std::string_view rest = common;
    for (std::string_view next = rest;
         !next.empty() && equal_ignoring_case(take_character(next), take_character(other));)
      rest = next;
    common.remove_suffix(rest.size());
  }
  return std::string(common);
}

Completions complete_file(std::string_view typed, size_t start, std::string_view after_file) {
  const size_t name = typed.rfind('/') + 1;
  const std::string folder = name == 0 ? "." : from_home(typed.substr(0, name));
  Completions found{start + name};
  std::error_code ignored;
  for (std::filesystem::directory_iterator each(folder, ignored), end; each != end; each.increment(ignored)) {
    const std::string file = each->path().filename();
    if (file.starts_with(typed.substr(name)) && (file[0] != '.' || typed.size() > name) && printable(file) == file)
      found.choices.push_back(file + std::string(each->is_directory(ignored) ? "/" : after_file));
  }
  std::ranges::sort(found.choices);
  return found;
}

Word take_last_word(std::vector<Lexeme>& lexemes, size_t cursor) {
  Word word{.start = cursor};
  if (!lexemes.empty() && lexemes.back().is_name() && lexemes.back().end() == cursor) {
    word = {{}, lexemes.back().unquoted(), lexemes.back().start, lexemes.back().kind == Lexeme::Kind::QuotedName};
    lexemes.pop_back();
  }
  while (lexemes.size() > 1 && lexemes.back().is(".") && lexemes[lexemes.size() - 2].is_name()) {
    lexemes.pop_back();
    word.qualifier.insert(word.qualifier.begin(), lexemes.back().unquoted());
    lexemes.pop_back();
  }
  return word;
}

Offer::Offer(Word word, Language language)
    : word_(std::move(word)), lower_(lower_case(word_.typed)), language_(language) {}

bool Offer::fits(std::string_view text) const {
  return !text.empty() && lower_case(text).starts_with(lower_) && printable(text) == text;
}

void Offer::add(std::string_view text, std::string_view suffix) {
  if (fits(text) && !word_.is_quoted) choices_.insert(fmt::format("{}{}", text, suffix));
}

void Offer::add_name(std::string_view name, std::string_view suffix) {
  if (!fits(name)) return;
  const bool is_plain = !word_.is_quoted && is_plain_name(name, language_);
  choices_.insert((is_plain ? std::string(name) : quote(name, language_ == Language::Sql ? '"' : '`')).append(suffix));
}

void Offer::add_keywords(std::string_view keywords, std::string_view suffix) {
  const bool is_lower = !word_.typed.empty() && word_.typed == lower_;
  for (const std::string_view keyword : split(keywords, " "))
    add(is_lower ? lower_case(keyword) : upper_case(keyword), suffix);
}

}  // namespace weft::shell
