#include <cstring>
#include <optional>

#include "base/long_text.hpp"
#include "base/text.hpp"
#include "functions/registry.hpp"
#include "functions/vectorize.hpp"

namespace weft {
namespace {

using View = std::string_view;
constexpr size_t kNone = View::npos;

/// A LIKE pattern, cut at each `%`. The first piece must start the text and the last end it. Each other one may
/// take its first match, so nothing is ever undone.
class LikePattern {
 public:
  static std::optional<LikePattern> compile(View pattern) {
    LikePattern compiled;
    for (size_t i = 0; i < pattern.size(); ++i) {
      Piece& piece = compiled.pieces_.back();
      if (pattern[i] == '%') {
        compiled.pieces_.emplace_back();
      } else if (pattern[i] == '_') {
        piece.text += kAnyCharacter;
        piece.is_literal = false;
      } else {
        if (pattern[i] == '\\' && ++i == pattern.size()) return std::nullopt;
        piece.text += pattern[i];
      }
    }
    return compiled;
  }

  bool matches(View text) const {
    size_t end = pieces_.front().match_start(text);
    if (pieces_.size() == 1) return end == text.size();
    for (size_t i = 1; i + 1 < pieces_.size() && end != kNone; ++i) {
      text.remove_prefix(end);
      end = pieces_[i].match_anywhere(text);
    }
    return end != kNone && pieces_.back().matches_end(text.substr(end));
  }

 private:
  static constexpr char kAnyCharacter = '\xFF';  // never part of UTF-8

  /// A match is given by where it ends.
  struct Piece {
    std::string text;
    bool is_literal = true;

    size_t match_start(View subject) const {
      if (is_literal) return subject.starts_with(text) ? text.size() : kNone;
      size_t end = 0;
      for (const char c : text) {
        if (end == subject.size() || (c != kAnyCharacter && c != subject[end])) return kNone;
        end += c == kAnyCharacter ? character_offset(subject.substr(end), 1) : 1;
      }
      return end;
    }

    size_t match_anywhere(View subject) const {
      if (is_literal) {
        const size_t start = find_part(subject, text);
        return start == kNone ? kNone : start + text.size();
      }
      for (size_t start = 0; start < subject.size(); ++start) {
        const size_t end = is_continuation_byte(subject[start]) ? kNone : match_start(subject.substr(start));
        if (end != kNone) return start + end;
      }
      return kNone;
    }

    bool matches_end(View subject) const {
      if (is_literal) return subject.ends_with(text);
      const size_t have = count_characters(subject);
      const size_t need = count_characters(text);
      return have >= need && match_start(subject.substr(character_offset(subject, have - need))) != kNone;
    }
  };

  std::vector<Piece> pieces_{1};
};

bool like_prepared(Invocation& call, View text, View) { return call.prepared<LikePattern>().matches(text); }

Fault like(View text, View pattern, bool& out) {
  const std::optional<LikePattern> compiled = LikePattern::compile(pattern);
  out = compiled && compiled->matches(text);
  return compiled ? Fault::None : Fault::InvalidArgument;
}

bool fit_like(Signature& signature) {
  const Column* pattern = signature.constant(1);
  std::optional<LikePattern> compiled = pattern ? LikePattern::compile(pattern->text(0)) : std::nullopt;
  if (!compiled) return true;
  signature.state = std::make_shared<LikePattern>(std::move(*compiled));
  return use(signature, vectorize<like_prepared>());
}

/// Rewrites a pattern with its own `ESCAPE` character to one that escapes with a backslash.
Fault like_escape(View pattern, View escape, std::string& out) {
  if (count_characters(escape) > 1) return Fault::InvalidArgument;
  for (bool escaped = false; !pattern.empty();) {
    const bool escapes = !escaped && !escape.empty() && pattern.starts_with(escape);
    if (escapes || (pattern[0] == '\\' && !escaped)) out += '\\';
    if (!escapes) out += pattern[0];
    pattern.remove_prefix(escapes ? escape.size() : 1);
    escaped = escapes;
  }
  return Fault::None;
}

}  // namespace

void register_patterns(FunctionRegistry& registry) {
  using enum TypeId;
  registry.add({"like", {Text, Text}, Boolean, vectorize<like>(), fit_like});
  registry.add({"like_escape", {Text, Text}, Text, vectorize<like_escape>()});
}

}  // namespace weft
