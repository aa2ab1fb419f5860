#pragma once

#include <utility>

#include "weft/arrow.hpp"

namespace weft::arrow {

/// Holds a schema, an array or a stream, and releases it.
template <class T>
class Owned {
 public:
  Owned() = default;
  explicit Owned(const T& value) : value_(value) {}
  Owned(Owned&& other) noexcept : value_(other.give()) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Owned() {
    if (value_.release) value_.release(&value_);
  }

  /// Moves it out of the caller's hands. Null counts as released.
  static Owned take(T* from) { return from ? Owned(std::exchange(*from, T{})) : Owned(); }
  /// For someone else to release.
  T give() { return std::exchange(value_, T{}); }

  /// False if it is released.
  explicit operator bool() const { return value_.release != nullptr; }
  T* get() { return &value_; }
  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

 private:
  T value_{};
};

/// The `release` of one whose `private_data` is a `Private` that holds all it needs.
template <class Private, class T>
void release_private_data(T* value) {
  delete static_cast<Private*>(value->private_data);
  value->release = nullptr;
}

}  // namespace weft::arrow
