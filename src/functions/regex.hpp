#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/memory.hpp"
#include "functions/regex_syntax.hpp"

namespace re2 {
class RE2;
}

namespace weft {

/// A compiled regular expression of PostgreSQL's. RE2 runs it, so one search takes time linear in the text.
class Regex {
 public:
  /// Good until the calling thread asks for another.
  static const Regex& compiled(std::string_view pattern, std::string_view flags);

  /// Why it did not compile.
  Fault fault() const { return translation_.fault; }
  const std::string& reason() const { return translation_.reason; }

  bool is_global() const { return translation_.is_global; }
  size_t groups() const;
  bool occurs_in(std::string_view text) const;

 private:
  friend class RegexSearch;
  static Regex compile(std::string_view pattern, std::string_view flags);
  std::shared_ptr<const re2::RE2> compile_for_re2(const std::string& pattern, bool longest);

  RegexTranslation translation_;
  std::shared_ptr<const re2::RE2> longest_;
  std::shared_ptr<const re2::RE2> shortest_;  // if there is one, it finds the match, and `longest_` only its groups
};

/// The matches in a text, from left to right.
class RegexSearch {
 public:
  /// Starts at the byte `from`, and finds only the first `groups` groups.
  RegexSearch(const Regex& regex, std::string_view text, size_t groups = 0, size_t from = 0);

  bool next();
  std::string_view match() const { return *groups_[0]; }
  /// Group 0 is the whole match. Empty for one that took no part in it.
  std::optional<std::string_view> group(size_t index) const {
    return index < groups_.size() ? groups_[index] : std::nullopt;
  }
  /// The byte of the text at which a match or a group starts.
  size_t offset_of(std::string_view part) const { return static_cast<size_t>(part.data() - text_.data()); }

 private:
  void frame(size_t from);
  std::string_view subject() const;
  /// The byte of the text for a byte of the subject. Empty within a character.
  std::optional<size_t> unframed(size_t position) const;

  const Regex& regex_;
  std::string_view text_;
  Array<char> framed_;
  Array<uint32_t> frame_starts_;
  size_t position_;
  std::vector<std::optional<std::string_view>> groups_;
};

}  // namespace weft
