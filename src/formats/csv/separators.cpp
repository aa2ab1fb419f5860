#include "formats/csv/separators.hpp"

#include <bit>

#ifdef __SSE2__
#include <emmintrin.h>

#include <vector>
#endif

namespace weft::csv {
namespace {

constexpr size_t kWord = 64;

/// A bit for each of the 64 bytes that equals `wanted`.
uint64_t matches(const char* bytes, char wanted) {
  uint64_t bits = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (size_t i = 0; i < kWord; i += sizeof(__m128i)) {
    const __m128i equal =
        _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i)), _mm_set1_epi8(wanted));
    bits |= static_cast<uint64_t>(static_cast<uint32_t>(_mm_movemask_epi8(equal))) << i;
  }
#else
  for (size_t i = 0; i < kWord; ++i) bits |= static_cast<uint64_t>(bytes[i] == wanted) << i;
#endif
  return bits;
}

/// Each bit becomes the parity of the bits up to it.
uint64_t prefix_parity(uint64_t bits) {
#pragma GCC unroll 6
  for (unsigned shift = 1; shift < kWord; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// Follows quotes from one word to the next.
class Scanner {
 public:
  struct Word {
    uint64_t separators;
    uint64_t line_ends;
  };

  Scanner(std::string_view text, char delimiter)
      : text_(text), delimiter_(delimiter), has_returns_(text.find('\r') != std::string_view::npos) {}

  bool in_quotes() const { return inside_ != 0; }
  std::optional<size_t> text_after_quote() const { return text_after_quote_; }

  [[gnu::always_inline]] Word read(size_t offset) {
    const char* bytes = text_.data() + offset;
    const size_t left = text_.size() - offset;
    const uint64_t valid = left >= kWord ? ~uint64_t{0} : (uint64_t{1} << left) - 1;
    uint64_t line_ends = matches(bytes, '\n') & valid;
    if (has_returns_) {
      // A carriage return ends a line unless a line feed follows it.
      const uint64_t feed_follows = line_ends >> 1U | static_cast<uint64_t>(left > kWord && bytes[kWord] == '\n')
                                                          << 63U;
      line_ends |= matches(bytes, '\r') & valid & ~feed_follows;
    }
    const uint64_t separators = line_ends | (matches(bytes, delimiter_) & valid);
    const uint64_t quoted = quoted_bytes(matches(bytes, '"') & valid, separators, offset);
    return {separators & ~quoted, line_ends & ~quoted};
  }

 private:
  /// A quote opens only at the start of a field, or just after one that closed. Any other, as in `9" nail`, is text.
  [[gnu::always_inline]] uint64_t quoted_bytes(uint64_t quotes, uint64_t separators, size_t offset) {
    uint64_t quoted = inside_;
    while (quotes != 0) {
      quoted = prefix_parity(quotes) ^ inside_;
      const uint64_t stray = quotes & quoted & ~((separators | quotes) << 1U | may_open_);
      if (stray == 0) break;
      quotes ^= stray & -stray;
      quoted = inside_;
    }
    // What follows a closing quote in the word's last byte is not known here.
    if (const uint64_t doubtful = quotes & ~quoted & ~((separators | quotes) >> 1U))
      check_closing_quotes(doubtful, offset);
    inside_ = -(quoted >> 63U);
    may_open_ = (separators | quotes) >> 63U;
    return quoted;
  }

  [[gnu::noinline]] void check_closing_quotes(uint64_t quotes, size_t offset) {
    for (; quotes != 0 && !text_after_quote_; quotes &= quotes - 1) {
      const size_t next = offset + static_cast<size_t>(std::countr_zero(quotes)) + 1;
      if (next == text_.size() || text_[next] == '"' || text_[next] == delimiter_) continue;
      const size_t end = text_.find_first_not_of(' ', next);
      if (end != std::string_view::npos && text_[end] != delimiter_ && text_[end] != '\n' && text_[end] != '\r')
        text_after_quote_ = next;
    }
  }

  std::string_view text_;
  char delimiter_;
  std::optional<size_t> text_after_quote_;
  bool has_returns_;
  uint64_t inside_ = 0;  // all ones within quotes
  uint64_t may_open_ = 1;
};

/// Writes the position of each set bit, in rounds of a fixed size so that few branches depend on their number.
uint32_t* write_positions(uint64_t bits, uint32_t base, uint32_t* out) {
  constexpr int kRound = 6;
  uint32_t* end = out + std::popcount(bits);
  for (; out < end; out += kRound) {
#pragma GCC unroll 6
    for (int i = 0; i < kRound; ++i) {
      out[i] = base + static_cast<uint32_t>(__builtin_ctzll(bits | uint64_t{1} << 63U));
      bits &= bits - 1;
    }
  }
  return end;
}

}  // namespace

Separators find_separators(std::string_view text, char delimiter) {
  Separators found;
  found.offsets.reserve((text.size() / 4) + (2 * kWord));
  found.offsets.push_back(~uint32_t{0});
  Scanner scanner(text, delimiter);
  size_t count = 1;
  size_t lines = 0;
  constexpr size_t kStretch = 64 * kWord;
  for (size_t start = 0; start < text.size(); start += kStretch) {
    found.offsets.resize(count + kStretch + kWord);
    uint32_t* out = found.offsets.data() + count;
    for (size_t offset = start; offset < std::min(text.size(), start + kStretch); offset += kWord) {
      const Scanner::Word word = scanner.read(offset);
      out = write_positions(word.separators, static_cast<uint32_t>(offset), out);
      lines += static_cast<size_t>(std::popcount(word.line_ends));
    }
    count = static_cast<size_t>(out - found.offsets.data());
    found.offsets.resize(count);
  }
  found.lines = lines;
  found.text_after_quote = scanner.text_after_quote();
  found.ends_in_quotes = scanner.in_quotes();
  if (!text.empty() && (found.ends_in_quotes || (text.back() != '\n' && text.back() != '\r'))) {
    found.offsets.push_back(static_cast<uint32_t>(text.size()));
    ++found.lines;
  }
  return found;
}

size_t whole_records(std::string_view text, char delimiter) {
  if (text.ends_with('\r')) text.remove_suffix(1);  // its line feed may be yet to come
  // Only quotes can hide a line end, so the search leaps from one to the next.
  const auto last_line_end = [&](size_t from, size_t to) {
    const size_t found = text.substr(from, to - from).find_last_of("\r\n");
    return found == std::string_view::npos ? 0 : from + found + 1;
  };
  size_t whole = 0;
  size_t from = 0;
  std::vector<std::pair<size_t, size_t>> unquoted;
  size_t quote = text.find('"');
  while (quote != std::string_view::npos) {
    const char before = quote == 0 ? '\n' : text[quote - 1];
    if (quote == from || before == delimiter || before == '\n' || before == '\r') {
      unquoted.emplace_back(from, quote);
      quote = text.find('"', quote + 1);
      from = quote == std::string_view::npos ? text.size() : quote + 1;
      if (quote == std::string_view::npos) break;
    }
    quote = text.find('"', quote + 1);
  }
  unquoted.emplace_back(from, text.size());
  for (; whole == 0 && !unquoted.empty(); unquoted.pop_back())
    whole = last_line_end(unquoted.back().first, unquoted.back().second);
  return whole;
}

}  // namespace weft::csv
