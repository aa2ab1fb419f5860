#pragma once

#include <string>
#include <string_view>

#include "types/fault.hpp"

namespace weft {

/// A regular expression of PostgreSQL's, in the syntax of RE2.
///
/// RE2's own word boundary knows only ASCII, and not a word's start from its end. So an expression that tests for
/// either is written for a framed text, which has each character between two marks that say if it is part of a word.
struct RegexTranslation {
  static constexpr char kWordMark = 'w';
  static constexpr char kOtherMark = '\n';

  std::string pattern;
  /// With every quantifier lazy, if the whole match is to be the shortest and not the longest. Otherwise empty.
  std::string lazy_pattern;
  bool is_framed = false;
  bool is_global = false;
  Fault fault = Fault::None;
  std::string reason;
};

RegexTranslation translate_regex(std::string_view pattern, std::string_view flags);

/// The regular expression for a pattern of `SIMILAR TO`.
Fault translate_similar(std::string_view pattern, std::string_view escape, std::string& out);

}  // namespace weft
