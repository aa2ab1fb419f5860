#include "shell/lexemes.hpp"

#include <algorithm>

#include "frontend/algebra/inline_table.hpp"
#include "frontend/algebra/tokens.hpp"

namespace weft::shell {
namespace {

using enum Lexeme::Kind;

// Each of these measures the lexeme that starts the text.
constexpr size_t kUnclosed = std::string_view::npos;

bool is_word_byte(char c) { return is_letter(c) || is_digit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80; }

size_t line_length(std::string_view text) { return std::min(text.find('\n'), text.size()); }

/// `others` may stand in it too.
size_t word_length(std::string_view text, std::string_view others = "") {
  const auto belongs = [&](char c) { return is_word_byte(c) || others.find(c) != std::string_view::npos; };
  return static_cast<size_t>(std::ranges::find_if_not(text, belongs) - text.begin());
}

/// The mark comes after `lead` bytes. One of a single character can be doubled.
size_t quoted_length(std::string_view text, size_t lead, std::string_view mark, bool has_escapes) {
  for (size_t i = lead + mark.size(); i < text.size(); ++i) {
    const bool is_mark = text.substr(i).starts_with(mark);
    if (is_mark && (mark.size() > 1 || !text.substr(i + 1).starts_with(mark))) return i + mark.size();
    if (is_mark || (has_escapes && text[i] == '\\')) ++i;
  }
  return kUnclosed;
}

/// If it must end on its line, it does so at the latest, and the parser will say what is wrong.
size_t one_line_length(std::string_view text, bool has_escapes) {
  const size_t length = quoted_length(text.substr(0, text.find('\n')), 0, text.substr(0, 1), has_escapes);
  return length == kUnclosed ? text.find('\n') : length;
}

size_t bracketed_length(std::string_view text, std::string_view open, std::string_view close, bool nests) {
  std::string_view rest = text.substr(open.size());
  for (size_t depth = 1; !rest.empty();) {
    if (take_prefix(rest, close)) {
      if (--depth == 0) return text.size() - rest.size();
    } else if (nests && take_prefix(rest, open)) {
      ++depth;
    } else {
      rest.remove_prefix(1);
    }
  }
  return kUnclosed;
}

size_t table_length(std::string_view text, bool is_csv) {
  const size_t lead = text.find('[') + 1;
  try {
    return (is_csv ? algebra::cut_csv_table : algebra::cut_markdown_table)(text.substr(lead),
                                                                           static_cast<uint32_t>(lead))
        .end;
  } catch (const Error&) {
    // It is either unfinished or faulty, and a faulty one must end too.
    const size_t length = bracketed_length(text.substr(lead - 1), "[", "]", true);
    return length == kUnclosed ? length : lead - 1 + length;
  }
}

}  // namespace

bool Lexeme::is(std::string_view spelling) const {
  return (kind == Word || kind == Symbol) && text.size() == spelling.size() && equal_ignoring_case(text, spelling);
}

bool Lexeme::is_among(std::string_view spellings) const {
  return std::ranges::any_of(split(spellings, " "), [&](std::string_view spelling) { return is(spelling); });
}

int Lexeme::nesting() const {
  if (kind != Symbol) return 0;
  return text.find_first_of("([{") == 0 ? 1 : (text.find_first_of(")]}") == 0 ? -1 : 0);
}

std::string Lexeme::unquoted() const {
  if (text.find_first_of("'\"`") != 0) return std::string(text);
  const std::string mark(text.substr(0, 1));
  const std::string_view inside = text.substr(1, text.size() - (is_closed && text.size() > 1 ? 2 : 1));
  return replaced(inside, mark + mark, mark);
}

std::optional<Lexeme> Lexer::next() {
  while (position_ < text_.size() && is_space(text_[position_])) ++position_;
  const std::string_view rest = text_.substr(position_);
  if (rest.empty()) return std::nullopt;
  const Extent extent = rest[0] == '\\'                 ? Extent{Command, line_length(rest)}
                        : language_ == Language::Sql    ? in_sql(rest)
                        : language_ == Language::Sparql ? in_sparql(rest)
                                                        : in_algebra(rest);
  const Lexeme lexeme{extent.kind, rest.substr(0, extent.length), position_, extent.length != kUnclosed};
  position_ = lexeme.end();
  if (lexeme.kind != Comment) follows_assignment_ = lexeme.text == ":=";
  return lexeme;
}

Lexer::Extent Lexer::in_sql(std::string_view rest) {
  if (rest.starts_with("--")) return {Comment, line_length(rest)};
  if (rest.starts_with("/*")) return {Comment, bracketed_length(rest, "/*", "*/", true)};
  if (rest[0] == '\'') return {String, quoted_length(rest, 0, "'", false)};
  if (rest[0] == '"') return {QuotedName, quoted_length(rest, 0, "\"", false)};
  if (to_lower(rest[0]) == 'e' && rest.substr(1, 1) == "'") return {String, quoted_length(rest, 1, "'", true)};
  if (is_word_byte(rest[0])) return {Word, word_length(rest, "$")};
  if (rest[0] == '$') {
    const std::string_view tag = rest.substr(0, word_length(rest.substr(1)) + 2);
    if (tag.size() > 1 && tag.back() == '$' && !is_digit(tag[1])) return {String, quoted_length(rest, 0, tag, false)};
  }
  return {Symbol, 1};
}

Lexer::Extent Lexer::in_sparql(std::string_view rest) {
  if (rest[0] == '#') return {Comment, line_length(rest)};
  if (rest.starts_with("'''") || rest.starts_with(R"(""")"))
    return {String, quoted_length(rest, 0, rest.substr(0, 3), true)};
  if (rest[0] == '\'' || rest[0] == '"') return {String, one_line_length(rest, true)};
  if (rest[0] == '<') {
    const size_t end = rest.find_first_of("<>\"{}|^` \t\r\n", 1);
    return end != std::string_view::npos && rest[end] == '>' ? Extent{Iri, end + 1} : Extent{Symbol, 1};
  }
  if (rest[0] == '?' || rest[0] == '$') return {Word, 1 + word_length(rest.substr(1))};
  if (!is_word_byte(rest[0]) && rest[0] != ':') return {Symbol, 1};
  constexpr std::string_view kInNames = ":-.%";
  constexpr std::string_view kEscaped = "_~.-!$&'()*+,;=/?#@%";
  size_t length = word_length(rest, kInNames);
  while (length + 1 < rest.size() && rest[length] == '\\' && kEscaped.find(rest[length + 1]) != std::string_view::npos)
    length += 2 + word_length(rest.substr(length + 2), kInNames);
  return {Word, rest.substr(0, length).find_last_not_of('.') + 1};
}

Lexer::Extent Lexer::in_algebra(std::string_view rest) const {
  if (rest.starts_with("--")) return {Comment, line_length(rest)};
  if (rest.starts_with("/*")) return {Comment, bracketed_length(rest, "/*", "*/", false)};
  if (rest[0] == '\'' || rest[0] == '"') return {String, quoted_length(rest, 0, rest.substr(0, 1), true)};
  if (rest[0] == '`') return {QuotedName, one_line_length(rest, false)};
  // Its own scanner knows the glyphs, many of which are letters.
  algebra::Tokens tokens(rest, 0);
  const algebra::Token& token = tokens.peek();
  const bool is_csv = follows_assignment_ && token.is("csv") && tokens.peek(1).is("[");
  if (is_csv || (follows_assignment_ && token.is("["))) return {Table, table_length(rest, is_csv)};
  if (token.span.offset > 0) return {Comment, std::max<size_t>(character_offset(rest, 1), 1)};  // a blank beyond ASCII
  using Kind = algebra::Token::Kind;
  return {token.kind == Kind::Symbol || token.kind == Kind::Invalid ? Symbol : Word, std::max(token.span.length, 1U)};
}

std::vector<Lexeme> lexemes_of(std::string_view text, Language language) {
  std::vector<Lexeme> all;
  for (Lexer lexer(text, language); const std::optional<Lexeme> lexeme = lexer.next();) {
    if (lexeme->kind != Comment) all.push_back(*lexeme);
  }
  return all;
}

}  // namespace weft::shell
