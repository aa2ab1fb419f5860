#include "functions/regex.hpp"

#include <re2/re2.h>

#include "base/text.hpp"
#include "functions/remembered.hpp"

namespace weft {

const Regex& Regex::compiled(std::string_view pattern, std::string_view flags) {
  return remembered<compile>(pattern, flags);
}

Regex Regex::compile(std::string_view pattern, std::string_view flags) {
  Regex regex;
  const RegexTranslation& translation = regex.translation_ = translate_regex(pattern, flags);
  if (regex.fault() != Fault::None) return regex;
  regex.longest_ = regex.compile_for_re2(translation.pattern, true);
  if (!translation.lazy_pattern.empty()) regex.shortest_ = regex.compile_for_re2(translation.lazy_pattern, false);
  return regex;
}

std::shared_ptr<const RE2> Regex::compile_for_re2(const std::string& pattern, bool longest) {
  constexpr int64_t kMostMemory = 32 << 20;  // holds `\w{255}`, where each `\w` is all of Unicode's letters
  RE2::Options options(RE2::Quiet);
  options.set_longest_match(longest);
  options.set_max_mem(kMostMemory);
  auto compiled = std::make_shared<const RE2>(pattern, options);
  if (!compiled->ok()) {
    const bool is_large =
        compiled->error_code() == RE2::ErrorPatternTooLarge || compiled->error_code() == RE2::ErrorRepeatSize;
    translation_.fault = is_large ? Fault::TooLarge : Fault::InvalidArgument;
    translation_.reason = abbreviate(compiled->error());
  }
  return compiled;
}

size_t Regex::groups() const { return static_cast<size_t>(longest_->NumberOfCapturingGroups()); }

bool Regex::occurs_in(std::string_view text) const {
  if (translation_.is_framed) return RegexSearch(*this, text).next();
  return longest_->Match(text, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

RegexSearch::RegexSearch(const Regex& regex, std::string_view text, size_t groups, size_t from)
    : regex_(regex), text_(text), position_(from), groups_(std::min(groups, regex.groups()) + 1) {
  if (regex.translation_.is_framed) frame(from);
}

void RegexSearch::frame(size_t from) {
  position_ += 2 * count_characters(text_.substr(0, from));
  frame_starts_.push_back(0);
  for (std::string_view rest = text_; !rest.empty();) {
    const char* start = rest.data();
    const int32_t c = take_code_point(rest);
    const char mark = c == '_' || is_alphanumeric(c) ? RegexTranslation::kWordMark : RegexTranslation::kOtherMark;
    framed_.push_back(mark);
    framed_.append({start, rest.data()});
    framed_.push_back(mark);
    frame_starts_.push_back(static_cast<uint32_t>(framed_.size()));
  }
}

std::string_view RegexSearch::subject() const {
  return framed_.empty() ? text_ : std::string_view(framed_.data(), framed_.size());
}

std::optional<size_t> RegexSearch::unframed(size_t position) const {
  if (framed_.empty())
    return position < text_.size() && is_continuation_byte(text_[position]) ? std::nullopt : std::optional(position);
  const uint32_t* start = std::ranges::lower_bound(frame_starts_, position);
  if (*start != position) return std::nullopt;
  return position - (2 * static_cast<size_t>(start - frame_starts_.begin()));
}

bool RegexSearch::next() {
  const std::string_view text = subject();
  const auto start_of = [&](re2::StringPiece part) { return static_cast<size_t>(part.data() - text.data()); };
  const auto count = static_cast<int>(groups_.size());
  std::vector<re2::StringPiece> found(groups_.size());
  const RE2& finder = regex_.shortest_ ? *regex_.shortest_ : *regex_.longest_;
  do {
    if (position_ > text.size() || !finder.Match(text, position_, text.size(), RE2::UNANCHORED, found.data(), count))
      return false;
    position_ = start_of(found[0]) + 1;
  } while (!unframed(start_of(found[0])));

  const size_t start = start_of(found[0]);
  const size_t end = start + found[0].size();
  if (regex_.shortest_ && count > 1) regex_.longest_->Match(text, start, end, RE2::ANCHOR_BOTH, found.data(), count);
  position_ = std::max(position_, end);
  for (size_t i = 0; i < groups_.size(); ++i) {
    const std::optional<size_t> first = found[i].data() ? unframed(start_of(found[i])) : std::nullopt;
    const std::optional<size_t> last = first ? unframed(start_of(found[i]) + found[i].size()) : std::nullopt;
    groups_[i] = last ? std::optional(text_.substr(*first, *last - *first)) : std::nullopt;
  }
  return groups_[0].has_value();
}

}  // namespace weft
