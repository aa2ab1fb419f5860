#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace weft {

static_assert(std::endian::native == std::endian::little);

/// A string in 16 bytes: its length, then either all its bytes padded with zeros, or four of them and a pointer.
/// Most comparisons end within those 16 bytes. Whoever holds a long one must keep the bytes it points to alive.
class StringRef {
 public:
  static constexpr size_t kInline = 12;
  /// The longest text or byte string that a function may build.
  static constexpr size_t kMaxSize = size_t{1} << 30U;

  StringRef() = default;
  explicit StringRef(std::string_view text) : words_{text.size(), 0} {
    if (text.size() > kInline) {
      std::memcpy(inline_bytes(), text.data(), 4);
      words_[1] = std::bit_cast<uint64_t>(text.data());
    } else if (!text.empty()) {
      std::memcpy(inline_bytes(), text.data(), text.size());
    }
  }

  /// The same without a branch on each length, for text that is followed by at least `kInline` readable bytes.
  static StringRef from_padded(const char* text, size_t size) {
    uint32_t prefix = 0;
    uint64_t rest = 0;
    std::memcpy(&prefix, text, sizeof prefix);
    std::memcpy(&rest, text + sizeof prefix, sizeof rest);
    const auto low_bytes = [](size_t count) { return count >= 8 ? ~uint64_t{0} : (uint64_t{1} << (8 * count)) - 1; };
    StringRef ref;
    ref.words_[0] = size | ((prefix & low_bytes(size)) << 32U);
    ref.words_[1] = size > kInline ? std::bit_cast<uint64_t>(text) : rest & low_bytes(size > 4 ? size - 4 : 0);
    return ref;
  }

  size_t size() const { return static_cast<uint32_t>(words_[0]); }
  bool is_inline() const { return size() <= kInline; }
  /// A short string's view points into this object.
  std::string_view view() const& {
    return {is_inline() ? reinterpret_cast<const char*>(&words_) + 4 : std::bit_cast<const char*>(words_[1]), size()};
  }
  std::string_view view() const&& = delete;
  operator std::string_view() const& { return view(); }
  /// For an inline string, the two words are the whole value.
  const std::array<uint64_t, 2>& words() const { return words_; }

  friend bool operator==(const StringRef& a, const StringRef& b) {
    return a.words_[0] == b.words_[0] && (a.words_[1] == b.words_[1] || (!a.is_inline() && a.view() == b.view()));
  }
  /// By bytes, which for UTF-8 is by code point.
  friend bool operator<(const StringRef& a, const StringRef& b) {
    return a.prefix() != b.prefix() ? a.prefix() < b.prefix() : a.view() < b.view();
  }

 private:
  char* inline_bytes() { return reinterpret_cast<char*>(&words_) + 4; }
  uint32_t prefix() const { return __builtin_bswap32(static_cast<uint32_t>(words_[0] >> 32U)); }

  std::array<uint64_t, 2> words_{};
};

}  // namespace weft
