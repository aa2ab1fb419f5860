#include "frontend/sparql/tokens.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <utility>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "base/text.hpp"
#include "types/iri.hpp"

namespace weft::sparql {
namespace {

using Kind = Token::Kind;

bool starts_prefix(int32_t c) {
  constexpr auto kRanges = std::to_array<std::pair<int32_t, int32_t>>({{'A', 'Z'},
                                                                       {'a', 'z'},
                                                                       {0xC0, 0xD6},
                                                                       {0xD8, 0xF6},
                                                                       {0xF8, 0x2FF},
                                                                       {0x370, 0x37D},
                                                                       {0x37F, 0x1FFF},
                                                                       {0x200C, 0x200D},
                                                                       {0x2070, 0x218F},
                                                                       {0x2C00, 0x2FEF},
                                                                       {0x3001, 0xD7FF},
                                                                       {0xF900, 0xFDCF},
                                                                       {0xFDF0, 0xFFFD},
                                                                       {0x10000, 0xEFFFF}});
  return std::ranges::any_of(kRanges, [&](const auto& range) { return c >= range.first && c <= range.second; });
}

bool starts_name(int32_t c) { return starts_prefix(c) || c == '_' || (c >= '0' && c <= '9'); }

bool continues_variable(int32_t c) {
  return starts_name(c) || c == 0xB7 || (c >= 0x300 && c <= 0x36F) || c == 0x203F || c == 0x2040;
}

class Lexer {
 public:
  explicit Lexer(std::string_view query) : query_(query) {}

  std::vector<Token> run() {
    if (const size_t bad = find_invalid_utf8(query_); bad != std::string_view::npos) {
      at_ = bad;
      throw invalid("the query is not text in the UTF-8 encoding");
    }
    constexpr size_t kManyTokens = 1 << 16;
    constexpr size_t kBytesPerToken = 4 * sizeof(Token);  // with the tree that is made of them
    std::vector<Token> tokens;
    size_t brackets = 0;
    while (tokens.empty() || tokens.back().kind != Kind::End) {
      skip_spaces();
      const size_t start = at_;
      if (peek() == '(' || peek() == '[' || peek() == '{') check_nesting(++brackets, {static_cast<uint32_t>(at_), 1});
      if (brackets > 0 && (peek() == ')' || peek() == ']' || peek() == '}')) --brackets;
      if ((tokens.size() + 1) % kManyTokens == 0) check_room(tokens.size() * kBytesPerToken);
      tokens.push_back(next());
      tokens.back().span = {static_cast<uint32_t>(start), static_cast<uint32_t>(at_ - start)};
    }
    return tokens;
  }

 private:
  enum class Name : uint8_t { Variable, Dotted, Local };

  char peek(size_t ahead = 0) const { return at_ + ahead < query_.size() ? query_[at_ + ahead] : '\0'; }

  bool take(std::string_view text) {
    const bool found = query_.substr(at_).starts_with(text);
    at_ += found ? text.size() : 0;
    return found;
  }

  Error invalid(std::string message) const {
    return Error(ErrorKind::Syntax, std::move(message)).at({static_cast<uint32_t>(at_), 1});
  }

  void skip_spaces() {
    while (is_space(peek()) || peek() == '#')
      at_ = peek() == '#' ? std::min(query_.find_first_of("\r\n", at_), query_.size()) : at_ + 1;
  }

  Token next() {
    if (at_ == query_.size()) return {Kind::End};
    const char c = peek();
    if (c == '"' || c == '\'') return {Kind::String, string()};
    if (c == '<' && is_iri_ahead()) return {Kind::Iri, iri()};
    if (c == '@') return {Kind::Language, language()};
    if (const size_t sign = c == '+' || c == '-' ? 1 : 0;
        is_digit(peek(sign)) || (peek(sign) == '.' && is_digit(peek(sign + 1))))
      return {Kind::Number, number()};
    if (take("_:")) {
      std::string label = name(Name::Dotted);
      if (label.empty()) throw invalid("a blank node needs a label after _:");
      return {Kind::Blank, std::move(label)};
    }
    if (take("?") || take("$")) {
      std::string variable = name(Name::Variable);
      return variable.empty() ? Token{Kind::Symbol, {c}} : Token{Kind::Variable, std::move(variable)};
    }
    for (const std::string_view symbol : {"^^", "&&", "||", "!=", "<=", ">="}) {
      if (take(symbol)) return {Kind::Symbol, std::string(symbol)};
    }
    if (std::string_view("{}()[].,;*+-/|^!=<>").find(c) != std::string_view::npos)
      return {Kind::Symbol, {query_[at_++]}};
    return word_or_prefixed_name();
  }

  Token word_or_prefixed_name() {
    const size_t start = at_;
    std::string word = peek() == '_' ? "" : name(Name::Dotted);
    if (take(":")) return {Kind::PrefixedName, word + ':' + name(Name::Local)};
    if (word.empty()) {
      std::string_view rest = query_.substr(at_);
      throw invalid(fmt::format("the character \"{}\" is not expected here", printable(take_character(rest))));
    }
    if (const size_t end = word.find_first_of(".-"); end != std::string::npos) {
      word.resize(end);
      at_ = start + end;
    }
    // Alone among the keywords, `a` has only one spelling.
    return {Kind::Word, word == "A" ? word : lower_case(word)};
  }

  /// Reads a character, or its escape by number.
  int32_t code_point() {
    const size_t digits = peek() != '\\' ? 0 : (peek(1) == 'u' ? 4 : (peek(1) == 'U' ? 8 : 0));
    if (digits == 0) {
      std::string_view rest = query_.substr(at_);
      const int32_t c = take_code_point(rest);
      at_ = query_.size() - rest.size();
      return c;
    }
    const std::string_view hex = query_.substr(at_ + 2, digits);
    uint32_t c = 0;
    if (std::from_chars(hex.begin(), hex.end(), c, 16).ptr != hex.end() || hex.size() < digits || c > 0x10FFFF ||
        (c >= 0xD800 && c <= 0xDFFF))
      throw invalid("this escape names no character");
    at_ += 2 + digits;
    return static_cast<int32_t>(c);
  }

  /// Takes `%41` or `\~`, which only the local part of a prefixed name may have.
  bool take_local_escape(std::string& text) {
    if (peek() == '%' && std::isxdigit(static_cast<unsigned char>(peek(1))) != 0 &&
        std::isxdigit(static_cast<unsigned char>(peek(2))) != 0) {
      text += query_.substr(std::exchange(at_, at_ + 3), 3);
      return true;
    }
    if (peek() != '\\' || std::string_view("_~.-!$&'()*+,;=/?#@%").find(peek(1)) == std::string_view::npos)
      return false;
    text += query_[std::exchange(at_, at_ + 2) + 1];
    return true;
  }

  /// A name does not end in a dot.
  std::string name(Name kind) {
    std::string text;
    std::pair<size_t, size_t> end{at_, 0};
    while (at_ < query_.size()) {
      if (kind != Name::Local || !take_local_escape(text)) {
        const int32_t c = code_point();
        const bool is_inner = continues_variable(c) || (kind != Name::Variable && (c == '-' || c == '.'));
        if (!(text.empty() ? starts_name(c) : is_inner) && (kind != Name::Local || c != ':')) break;
        append_code_point(c, text);
        if (c == '.') continue;
      }
      end = {at_, text.size()};
    }
    at_ = end.first;
    text.resize(end.second);
    return text;
  }

  bool is_iri_ahead() const {
    size_t length = 1;
    while (is_iri_byte(peek(length)) || (peek(length) == '\\' && to_lower(peek(length + 1)) == 'u')) ++length;
    return peek(length) == '>';
  }

  std::string iri() {
    std::string text;
    for (++at_; !take(">");) {
      append_code_point(code_point(), text);
      if (!is_iri_byte(text.back())) throw invalid("an IRI cannot hold the character before this place");
    }
    return text;
  }

  std::string language() {
    const size_t start = ++at_;
    while (is_letter(peek())) ++at_;
    if (at_ == start) throw invalid("a language is expected after @");
    const auto is_part = [](char c) { return is_letter(c) || is_digit(c); };
    while (peek() == '-' && is_part(peek(1))) {
      for (++at_; is_part(peek());) ++at_;
    }
    return std::string(query_.substr(start, at_ - start));
  }

  std::string number() {
    const size_t start = at_;
    const auto digits = [&] {
      while (is_digit(peek())) ++at_;
    };
    const auto is_exponent = [&](size_t i) {
      return to_lower(peek(i)) == 'e' && is_digit(peek(peek(i + 1) == '+' || peek(i + 1) == '-' ? i + 2 : i + 1));
    };
    if (!take("+")) take("-");
    digits();
    if (peek() == '.' && (is_digit(peek(1)) || is_exponent(1))) ++at_;
    digits();
    if (is_exponent(0)) at_ += 2;
    digits();
    return std::string(query_.substr(start, at_ - start));
  }

  std::string string() {
    constexpr std::string_view kEscapes = "tbnrf\"'\\";
    const size_t start = at_;
    const std::string mark(peek(1) == peek() && peek(2) == peek() ? 3 : 1, peek());
    std::string text;
    for (at_ += mark.size(); !take(mark);) {
      if (at_ == query_.size() || (mark.size() == 1 && (peek() == '\n' || peek() == '\r'))) {
        at_ = start;
        throw invalid("this string does not end");
      }
      if (peek() != '\\' || to_lower(peek(1)) == 'u') {
        append_code_point(code_point(), text);
        continue;
      }
      const size_t escape = kEscapes.find(peek(1));
      if (escape == std::string_view::npos)
        throw invalid("there is no such escape").hint("a backslash is written \\\\");
      text += "\t\b\n\r\f\"'\\"[escape];
      at_ += 2;
    }
    return text;
  }

  std::string_view query_;
  size_t at_ = 0;
};

}  // namespace

void check_nesting(size_t levels, Span span) {
  constexpr size_t kDeepest = 1000;
  if (levels > kDeepest)
    throw error(ErrorKind::LimitExceeded, "the query is nested more than {} levels deep", kDeepest).at(span);
}

std::vector<Token> tokenize(std::string_view query) { return Lexer(query).run(); }

}  // namespace weft::sparql
