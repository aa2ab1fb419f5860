#include "shell/prefixes.hpp"

#include <set>

#include "shell/lexemes.hpp"

namespace weft::shell {

Prefixes::Prologue Prefixes::learn(std::string_view query) {
  const std::vector<Lexeme> all = lexemes_of(query, Language::Sparql);
  Prologue prologue;
  for (std::span rest = all; !(prologue.is_all = rest.empty());) {
    const size_t length = rest[0].is("prefix") ? 3 : 2;
    if (rest.size() < length || rest[length - 1].kind != Lexeme::Kind::Iri) break;
    const std::string_view iri = rest[length - 1].text;
    if (rest[0].is("base")) {
      prologue.base = iri.substr(1, iri.size() - 2);
    } else if (rest[0].is("prefix") && rest[1].text.find(':') == rest[1].text.size() - 1) {
      iris_[std::string(rest[1].text)] = iri;
    } else {
      break;
    }
    rest = rest.subspan(length);
  }
  return prologue;
}

std::string Prefixes::missing_from(std::string_view query) const {
  std::string declarations;
  std::set<std::string_view> seen;
  bool is_declared = false;
  for (const Lexeme& lexeme : lexemes_of(query, Language::Sparql)) {
    const auto known = iris_.find(lexeme.text.substr(0, lexeme.text.find(':') + 1));
    if (known != iris_.end() && seen.insert(known->first).second && !is_declared)
      declarations += fmt::format("PREFIX {} {}\n", known->first, known->second);
    is_declared = lexeme.is("prefix");
  }
  return declarations;
}

std::vector<std::string> Prefixes::names() const {
  std::vector<std::string> all;
  for (const auto& [name, iri] : iris_) all.push_back(name);
  return all;
}

}  // namespace weft::shell
