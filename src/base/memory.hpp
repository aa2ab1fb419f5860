#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include "weft/error.hpp"

namespace weft {

/// The one limit on the memory that rows take. Every `Allocation` is charged to the budget of the thread that
/// makes it, so no operator can forget to account for what it holds.
class MemoryBudget {
 public:
  /// Starts at four fifths of what the machine or the container has.
  MemoryBudget();
  /// A part of `whole`, to which all that it takes is charged too.
  explicit MemoryBudget(MemoryBudget* whole) : limit_(whole->limit()), whole_(whole) {}

  size_t limit() const { return limit_.load(std::memory_order_relaxed); }
  void set_limit(size_t bytes) { limit_.store(bytes, std::memory_order_relaxed); }
  size_t used() const { return used_.load(std::memory_order_relaxed); }
  /// What can still be taken, from it and from those that it is part of.
  size_t unused() const;

  /// While it lives, the thread's allocations are charged to the outermost budget. That is for what sessions share.
  class Common {
   public:
    Common();
    Common(const Common&) = delete;
    Common& operator=(const Common&) = delete;
    ~Common() { install(own_); }

   private:
    MemoryBudget* own_ = current();
  };

  /// Charges the calling thread's allocations to `budget` from now on. It must outlive them.
  static void install(MemoryBudget* budget);
  static MemoryBudget* current();

 private:
  friend class Allocation;
  friend void check_room(size_t bytes);
  void charge(size_t bytes);
  /// Up to `end`, which gets nothing back.
  void refund(size_t bytes, const MemoryBudget* end = nullptr);

  std::atomic<size_t> limit_;
  MemoryBudget* whole_ = nullptr;
  std::atomic<size_t> used_ = 0;
};

/// Uninitialized bytes, aligned for any value.
class Allocation {
 public:
  Allocation() = default;
  explicit Allocation(size_t bytes);
  Allocation(Allocation&& other) noexcept { swap(other); }
  Allocation& operator=(Allocation&& other) noexcept {
    Allocation(std::move(other)).swap(*this);
    return *this;
  }
  ~Allocation();

  char* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  void swap(Allocation& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(budget_, other.budget_);
  }

  char* data_ = nullptr;
  size_t size_ = 0;
  MemoryBudget* budget_ = nullptr;
};

/// A growable array of plain values within the budget. Unlike `std::vector`, it leaves new elements uninitialized.
template <class T>
class Array {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Array() = default;
  explicit Array(size_t size) { resize(size); }
  Array(size_t size, T fill) { resize(size, fill); }
  Array(Array&& other) noexcept : memory_(std::move(other.memory_)), size_(std::exchange(other.size_, 0)) {}
  Array& operator=(Array&& other) noexcept {
    memory_ = std::move(other.memory_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~Array() = default;

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  /// With the room to grow.
  size_t bytes() const { return memory_.size(); }
  T* data() { return reinterpret_cast<T*>(memory_.data()); }
  const T* data() const { return reinterpret_cast<const T*>(memory_.data()); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](size_t i) { return data()[i]; }
  const T& operator[](size_t i) const { return data()[i]; }

  void reserve(size_t size) {
    if (size * sizeof(T) > memory_.size()) [[unlikely]]
      grow(size);
  }
  void resize(size_t size) {
    reserve(size);
    size_ = size;
  }
  void resize(size_t size, T fill) {
    reserve(size);
    if (size > size_) std::fill(end(), data() + size, fill);
    size_ = size;
  }
  void clear() { size_ = 0; }
  void push_back(T value) {
    reserve(size_ + 1);
    data()[size_++] = value;
  }
  void append(std::span<const T> values) {
    reserve(size_ + values.size());
    std::copy(values.begin(), values.end(), end());
    size_ += values.size();
  }

 private:
  [[gnu::noinline]] void grow(size_t size) {
    Allocation larger(std::max(size * sizeof(T), 2 * memory_.size()));
    if (size_ > 0) std::memcpy(larger.data(), memory_.data(), size_ * sizeof(T));
    memory_ = std::move(larger);
  }

  Allocation memory_;
  size_t size_ = 0;
};

/// Throws unless this thread's budget has so much left. For memory that it cannot count, such as a parser's.
void check_room(size_t bytes);

/// What a `std::bad_alloc` is reported as.
Error no_more_memory();

}  // namespace weft
