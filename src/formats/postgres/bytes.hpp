#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// What PostgreSQL's messages and binary values are made of. All numbers are big-endian.
namespace weft::postgres {

/// Why bytes cannot be read. Whoever catches it adds where they came from.
struct Unreadable {
  std::string_view reason = "is not what its type should be";
  bool is_irregular_array = false;
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  size_t size() const { return rest_.size(); }

  std::string_view take(size_t size) {
    if (size > rest_.size()) [[unlikely]]
      throw Unreadable();
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class Integer>
  Integer take() {
    uint64_t bits = 0;
    std::memcpy(&bits, take(sizeof(Integer)).data(), sizeof(Integer));
    return static_cast<Integer>(__builtin_bswap64(bits) >> (64 - (8 * sizeof(Integer))));
  }

  /// Up to a zero byte, which it takes too.
  std::string_view take_string() {
    const std::string_view text = take(rest_.find('\0'));
    take(1);
    return text;
  }

 private:
  std::string_view rest_;
};

template <class Integer>
void put_at(Integer value, char* place) {
  const uint64_t bits = __builtin_bswap64(static_cast<uint64_t>(value) << (64 - (8 * sizeof(Integer))));
  std::memcpy(place, &bits, sizeof(Integer));
}

template <class Integer>
void put(Integer value, std::string& out) {
  out.append(sizeof(Integer), '\0');
  put_at(value, out.data() + out.size() - sizeof(Integer));
}

/// Leaves room for a length, and gives its place.
inline size_t begin_sized(std::string& out) {
  out.append(sizeof(int32_t), '\0');
  return out.size() - sizeof(int32_t);
}

/// Fills in the length of what follows. That of a message counts itself, and that of a value does not.
inline void end_sized(size_t place, bool counts_itself, std::string& out) {
  put_at(static_cast<uint32_t>(out.size() - place - (counts_itself ? 0 : sizeof(int32_t))), out.data() + place);
}

}  // namespace weft::postgres
