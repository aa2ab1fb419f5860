#pragma once

#include "formats/arrow/layout.hpp"
#include "vector/column.hpp"

namespace weft::arrow {

/// Positions in an array. A negative one stands for NULL.
using Picks = Array<int64_t>;
inline constexpr int64_t kNoSlot = -1;

/// Throws unless the array is as Arrow's specification says.
void require_sound(bool condition, std::string_view flaw);

/// The slots of an array that are to be read. What lies under a NULL, or under a NULL of its parent, is never looked
/// at, since it may be anything.
class Slots {
 public:
  Slots(const Layout& layout, const ArrowArray& array, const Picks& picks);

  size_t size() const { return places_.size(); }
  /// In the buffers, so with the array's offset.
  const Picks& places() const { return places_; }
  /// A flag for each, or none if none is NULL.
  Array<bool> nulls() const;

  const ArrowArray& array() const { return array_; }
  /// It may be null only if nothing is read from it.
  const char* buffer(int64_t index) const;

  /// Buffers need not be aligned.
  template <class T>
  static T load(const char* buffer, int64_t place) {
    T value;
    std::memcpy(&value, buffer + (static_cast<size_t>(place) * sizeof value), sizeof value);
    return value;
  }
  static bool bit(const char* buffer, int64_t place) { return ((buffer[place / 8] >> (place % 8)) & 1) != 0; }

  /// Writes what `convert` makes of each place, and a zero value for each NULL.
  template <class T>
  void fill(T* __restrict out, const auto& convert) const {
    const int64_t* places = places_.data();
    for (size_t i = 0, end = size(); i < end; ++i) out[i] = places[i] < 0 ? T{} : convert(places[i]);
  }

 private:
  const ArrowArray& array_;
  Picks places_;
  size_t null_count_ = 0;
};

/// Calls `visitor.operator()<T>()` with the C++ type of an integer of at most 64 bits.
template <class Visitor>
void visit_integer(Storage storage, const Visitor& visitor) {
  switch (storage) {
    case Storage::Int8: return visitor.template operator()<int8_t>();
    case Storage::UInt8: return visitor.template operator()<uint8_t>();
    case Storage::Int16: return visitor.template operator()<int16_t>();
    case Storage::UInt16: return visitor.template operator()<uint16_t>();
    case Storage::Int32: return visitor.template operator()<int32_t>();
    case Storage::UInt32: return visitor.template operator()<uint32_t>();
    case Storage::Int64: return visitor.template operator()<int64_t>();
    case Storage::UInt64: return visitor.template operator()<uint64_t>();
    default: unreachable("integer");
  }
}

}  // namespace weft::arrow
