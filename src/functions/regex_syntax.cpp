#include "functions/regex_syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "base/text.hpp"

namespace weft {
namespace {

using View = std::string_view;

/// What stands between the brackets of RE2's class, and of its complement.
struct CharacterClass {
  View name;
  View members;
  char letter = 0;
  View others;
};

constexpr auto kClasses = std::to_array<CharacterClass>({
    {"digit", "0-9", 'd', R"(\D)"},
    {"word", R"(\pL\p{Nd}\p{Nl}_)", 'w', R"(\pC\pM\pS\pZ\p{No}\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po})"},
    {"space", R"(\t-\r \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{2028}\x{2029}\x{205F}\x{3000})", 's',
     R"(\x00-\x08\x0E-\x1F!-\x{167F}\x{1681}-\x{1FFF}\x{2007}\x{200B}-\x{2027}\x{202A}-\x{205E}\x{2060}-\x{2FFF})"
     R"(\x{3001}-\x{10FFFF})"},
    {"alpha", R"(\pL\p{Nl})"},
    {"alnum", R"(\pL\p{Nd}\p{Nl})"},
    {"upper", R"(\p{Lu})"},
    {"lower", R"(\p{Ll})"},
    {"punct", R"(\pP\pS\pM\p{No})"},
    {"graph", R"(\pL\pM\pN\pP\pS)"},
    {"print", R"(\pL\pM\pN\pP\pS\p{Zs})"},
    {"cntrl", R"(\p{Cc})"},
    {"blank", R"( \t)"},
    {"xdigit", "0-9A-Fa-f"},
    {"ascii", R"(\x00-\x7F)"},
});

/// The tests of a place between two characters, for a framed text.
constexpr auto kWordTests = std::to_array<std::pair<View, View>>({{R"(\m)", R"((?m:^)\b)"},
                                                                  {"[[:<:]]", R"((?m:^)\b)"},
                                                                  {R"(\M)", R"(\b(?m:$))"},
                                                                  {"[[:>:]]", R"(\b(?m:$))"},
                                                                  {R"(\y)", R"(\b)"},
                                                                  {R"(\Y)", R"(\B)"}});

std::string escaped(int32_t code_point) { return fmt::format("\\x{{{:X}}}", code_point); }

/// Whether a part would match as much or as little as it can. The first part that cares decides for the whole.
enum class Preference : uint8_t { None, Longest, Shortest };

struct Piece {
  std::string text;
  std::string lazy_text;
  Preference preference = Preference::None;

  static Piece of(View text) { return {std::string(text), std::string(text)}; }

  Piece& operator+=(const Piece& next) {
    text += next.text;
    lazy_text += next.lazy_text;
    if (preference == Preference::None) preference = next.preference;
    return *this;
  }
};

class Translator {
 public:
  Translator(View pattern, bool is_framed) : rest_(pattern), is_framed_(is_framed) {}

  RegexTranslation translate(View flags) {
    for (const char flag : flags) {
      out_.is_global |= flag == 'g';
      if (flag != 'g') apply_flag(flag);
    }
    take_options();
    Piece whole = Piece::of(ignores_case_ ? "(?i)" : "");
    while (is_literal_ && !rest_.empty()) whole += character(escaped(take_code_point(rest_)));
    whole += alternatives(0);
    if (!rest_.empty()) fail("a parenthesis is closed that was not opened");
    if (out_.is_framed && has_line_test_)
      fail("RE2 cannot test for the edges of both lines and words", Fault::Unsupported);
    out_.pattern = std::move(whole.text);
    if (whole.preference == Preference::Shortest) out_.lazy_pattern = std::move(whole.lazy_text);
    return std::move(out_);
  }

 private:
  /// Keeps the first reason, and ends the input, which ends every loop.
  void fail(View reason, Fault fault = Fault::InvalidArgument) {
    if (out_.fault == Fault::None) out_ = {.fault = fault, .reason = std::string(reason)};
    rest_ = {};
  }

  bool take(View prefix) { return take_prefix(rest_, prefix); }

  void apply_flag(char flag) {
    if (flag == 'i' || flag == 'c') {
      ignores_case_ = flag == 'i';
    } else if (flag == 'x' || flag == 't') {
      is_expanded_ = flag == 'x';
    } else if (flag == 'q') {
      is_literal_ = true;
    } else if (View("snmpw").find(flag) != View::npos) {
      stops_at_newline_ = flag != 's' && flag != 'w';
      anchors_at_newline_ = flag != 's' && flag != 'p';
    } else if (flag == 'b' || flag == 'e') {
      fail("only the advanced syntax of regular expressions is known", Fault::Unsupported);
    } else {
      fail("the flags are c, g, i, m, n, p, q, s, t, w and x");
    }
  }

  void take_options() {
    is_literal_ = is_literal_ || take("***=");
    if (is_literal_) return;
    take("***:");
    if (rest_.size() < 3 || !is_letter(rest_[2]) || !take("(?")) return;
    while (!rest_.empty() && is_letter(rest_[0])) apply_flag(take_character(rest_)[0]);
    if (!take(")")) fail("the options in (?...) are not closed");
  }

  void skip_comments() {
    const auto skip_past = [&](char end) { rest_.remove_prefix(std::min(rest_.find(end), rest_.size() - 1) + 1); };
    while (!rest_.empty()) {
      if (rest_.starts_with("(?#")) {
        skip_past(')');
      } else if (is_expanded_ && (is_space(rest_[0]) || rest_[0] == '#')) {
        skip_past(rest_[0] == '#' ? '\n' : rest_[0]);
      } else {
        return;
      }
    }
  }

  Piece alternatives(int depth) {
    constexpr int kMaxDepth = 200;
    if (depth > kMaxDepth) fail("the pattern is nested too deeply", Fault::TooLarge);
    Piece all;
    for (skip_comments(); !rest_.empty() && rest_[0] != ')'; skip_comments()) {
      if (take("|")) {
        (all += Piece::of("|")).preference = Preference::Longest;
      } else if (const std::optional<View> test = take_test()) {
        all += Piece::of(*test);
      } else {
        all += quantified(take("(") ? group(depth) : character(take_character_set()));
      }
    }
    return all;
  }

  std::optional<View> take_test() {
    if (take("\\A")) return "\\A";
    if (take("\\Z")) return "\\z";
    if (rest_[0] == '^' || rest_[0] == '$') {
      has_line_test_ |= anchors_at_newline_;
      if (take("^")) return anchors_at_newline_ ? "(?m:^)" : "\\A";
      if (take("$")) return anchors_at_newline_ ? "(?m:$)" : "\\z";
    }
    for (const auto& [spelling, test] : kWordTests) {
      if (!take(spelling)) continue;
      out_.is_framed = true;
      return test;
    }
    return std::nullopt;
  }

  Piece group(int depth) {
    if (take("?=") || take("?!") || take("?<=") || take("?<!"))
      fail("RE2 has no look-ahead or look-behind", Fault::Unsupported);
    Piece piece = Piece::of(take("?:") ? "(?:" : "(");
    piece += alternatives(depth + 1);
    if (!take(")")) fail("a parenthesis is not closed");
    return piece += Piece::of(")");
  }

  Piece character(const std::string& set) const {
    return Piece::of(is_framed_ ? fmt::format("(?:[w\\n]{}[w\\n])", set) : set);
  }

  bool at_bound() const { return rest_.size() > 1 && rest_[0] == '{' && is_digit(rest_[1]); }
  bool at_quantifier() const { return rest_.find_first_of("*+?") == 0 || at_bound(); }

  /// The `{2}`, `{2,}` or `{2,5}` at the front.
  View take_bound() {
    constexpr int kMostRepeats = 255;
    const View start = rest_;
    take("{");
    const int least = take_number(10, 9).value_or(0);
    const int most = take(",") ? take_number(10, 9).value_or(kMostRepeats) : least;
    if (!take("}") || least > most || most > kMostRepeats) fail("a count of repetitions is not valid");
    return start.substr(0, start.size() - rest_.size());
  }

  Piece quantified(Piece atom) {
    skip_comments();
    if (!at_quantifier()) return atom;
    const View quantifier = at_bound() ? take_bound() : take_character(rest_);
    const bool is_lazy = take("?");
    const bool is_exact = quantifier[0] == '{' && quantifier.find(',') == View::npos;
    // This is how PostgreSQL spells "as little as possible" of a whole group.
    if (is_lazy && quantifier == "{1,1}") atom.text = atom.lazy_text;
    atom.text.append(quantifier).append(is_lazy ? "?" : "");
    atom.lazy_text.append(quantifier).append("?");
    if (!is_exact) atom.preference = is_lazy ? Preference::Shortest : Preference::Longest;
    return atom;
  }

  std::string take_character_set() {
    if (at_quantifier()) fail("a quantifier has nothing to repeat");
    if (take(".")) return stops_at_newline_ ? "." : "(?s:.)";
    if (take("[")) return take_brackets();
    if (const CharacterClass* set = at_class_escape()) {
      const bool is_negated = rest_[1] != set->letter;
      rest_.remove_prefix(2);
      return fmt::format("[{}{}]", is_negated ? "^" : "", set->members);
    }
    return escaped(take_literal());
  }

  const CharacterClass* at_class_escape() const {
    if (rest_.size() < 2 || rest_[0] != '\\' || !is_letter(rest_[1])) return nullptr;
    const auto* found = std::ranges::find(kClasses, to_lower(rest_[1]), &CharacterClass::letter);
    return found == kClasses.end() ? nullptr : found;
  }

  std::string take_brackets() {
    const bool is_negated = take("^");
    std::string members;
    do {
      members += take_bracket_item();
    } while (!rest_.empty() && rest_[0] != ']');
    if (!take("]")) fail("a bracket is not closed");
    return fmt::format("[{}{}{}]", is_negated ? "^" : "", members, is_negated && stops_at_newline_ ? "\\n" : "");
  }

  std::string take_bracket_item() {
    const auto at_range = [&] { return rest_.starts_with('-') && !rest_.starts_with("-]"); };
    if (take("[.") || take("[=")) fail("RE2 has no collating elements or equivalence classes", Fault::Unsupported);
    std::string item(take_class());
    if (item.empty()) {
      item = escaped(take_literal());
      if (at_range() && take("-")) item += '-' + escaped(take_literal());
    }
    if (at_range()) fail("a range of characters is not valid");
    return item;
  }

  /// Empty if no `\d` or `[:digit:]` is at the front.
  View take_class() {
    if (const CharacterClass* set = at_class_escape()) {
      const bool is_negated = rest_[1] != set->letter;
      rest_.remove_prefix(2);
      return is_negated ? set->others : set->members;
    }
    if (!take("[:")) return {};
    for (const CharacterClass& set : kClasses) {
      if (take(fmt::format("{}:]", set.name))) return set.members;
    }
    fail("there is no such class of characters");
    return {};
  }

  int32_t take_literal() {
    if (take("\\")) return take_escape();
    return rest_.empty() ? 0 : take_code_point(rest_);
  }

  int32_t take_escape() {
    constexpr View kLetters = "abBefnrtv";
    constexpr View kMeanings = "\a\b\\\033\f\n\r\t\v";
    std::optional<int32_t> meaning;
    if (rest_.starts_with('0')) {
      meaning = take_number(8, 3);
    } else if (!rest_.empty()) {
      const char letter = rest_[0];
      const int32_t code_point = take_code_point(rest_);
      if (is_digit(letter)) fail("RE2 has no back references", Fault::Unsupported);
      if (!is_letter(letter)) return code_point;
      if (const size_t known = kLetters.find(letter); known != View::npos) return kMeanings[known];
      if (letter == 'c' && !rest_.empty()) return take_code_point(rest_) % 32;
      if (letter == 'x' || to_lower(letter) == 'u') meaning = take_number(16, letter == 'u' ? 4 : 8);
    }
    if (!meaning) fail("a backslash starts no known escape");
    return meaning.value_or(0);
  }

  std::optional<int32_t> take_number(int base, size_t most_digits) {
    const View digits = rest_.substr(0, most_digits);
    int32_t number = 0;
    const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    if (status != std::errc() || digits[0] == '-') return std::nullopt;
    rest_.remove_prefix(static_cast<size_t>(end - digits.data()));
    return number;
  }

  View rest_;
  bool is_framed_;
  RegexTranslation out_;
  bool ignores_case_ = false;
  bool is_expanded_ = false;
  bool is_literal_ = false;
  bool stops_at_newline_ = false;
  bool anchors_at_newline_ = false;
  bool has_line_test_ = false;
};

/// Takes a bracket expression, up to the bracket that closes it, off a pattern of SIMILAR TO.
std::string take_similar_brackets(View& pattern, View escape) {
  std::string set(take_character(pattern));
  if (take_prefix(pattern, "^")) set += '^';
  if (take_prefix(pattern, "]")) set += ']';
  for (int depth = 1; depth > 0 && !pattern.empty();) {
    const bool is_escaped = !escape.empty() && take_prefix(pattern, escape);
    const View c = take_character(pattern);
    if (!is_escaped) depth += static_cast<int>(c == "[") - static_cast<int>(c == "]");
    set.append(is_escaped || c == "\\" ? "\\" : "").append(c);
  }
  return set;
}

}  // namespace

RegexTranslation translate_regex(View pattern, View flags) {
  constexpr size_t kLongestPattern = 1 << 18;
  if (pattern.size() > kLongestPattern)
    return {.fault = Fault::TooLarge, .reason = "the pattern is longer than 256 KiB"};
  RegexTranslation plain = Translator(pattern, false).translate(flags);
  return plain.is_framed ? Translator(pattern, true).translate(flags) : plain;
}

Fault translate_similar(View pattern, View escape, std::string& out) {
  // Two escaped quotes mark the part that `substring` returns.
  constexpr std::array<View, 2> kMarks = {"){1,1}?(", "){1,1}(?:"};
  if (count_characters(escape) > 1) return Fault::InvalidArgument;
  out = "^(?:";
  for (size_t marks = 0; !pattern.empty();) {
    if (!escape.empty() && take_prefix(pattern, escape)) {
      const View c = take_character(pattern);
      if (c == "\"" && marks == kMarks.size()) return Fault::InvalidArgument;
      out += c == "\"" ? kMarks[marks++] : std::string(c.empty() ? "" : "\\").append(c);
    } else if (pattern[0] == '[') {
      out += take_similar_brackets(pattern, escape);
    } else {
      constexpr View kSpecial = "%_(\\.^$";
      constexpr std::array<View, kSpecial.size()> kMeanings = {".*", ".", "(?:", "\\\\", "\\.", "\\^", "\\$"};
      const View c = take_character(pattern);
      out += kSpecial.find(c) == View::npos ? c : kMeanings[kSpecial.find(c)];
    }
  }
  out += ")$";
  return Fault::None;
}

}  // namespace weft
