#pragma once

#include <memory>
#include <vector>

#include "formats/arrow/owned.hpp"

namespace weft::arrow {

/// Puts an array together. Its memory is its own and in no budget, so it may outlive everything else of Weft's.
class ArrayBuilder {
 public:
  explicit ArrayBuilder(size_t length) : length_(length) {}

  /// The caller writes the values.
  template <class T>
  T* add_buffer(size_t count) {
    auto& memory = storage_->memory.emplace_back(std::make_unique_for_overwrite<std::byte[]>(count * sizeof(T)));
    storage_->buffers.push_back(memory.get());
    return reinterpret_cast<T*>(memory.get());
  }

  /// A bit for each row. Returns how many are set.
  size_t add_bits(const auto& is_set) {
    auto* bytes = add_buffer<uint8_t>((length_ + 7) / 8);
    size_t count = 0;
    for (size_t first = 0; first < length_; first += 8) {
      unsigned byte = 0;
      for (size_t i = 0; i < std::min<size_t>(8, length_ - first); ++i) {
        const unsigned bit = is_set(first + i) ? 1 : 0;
        byte |= bit << i;
        count += bit;
      }
      bytes[first / 8] = static_cast<uint8_t>(byte);
    }
    return count;
  }

  // One of these two comes first, for all types but unions.
  void add_validity(const auto& is_valid) { nulls_ = length_ - add_bits(is_valid); }
  void add_no_validity() { storage_->buffers.push_back(nullptr); }

  void add_child(Owned<ArrowArray> child) { storage_->children.push_back(std::move(child)); }

  Owned<ArrowArray> finish() {
    for (Owned<ArrowArray>& child : storage_->children) storage_->pointers.push_back(child.get());
    return Owned(ArrowArray{.length = static_cast<int64_t>(length_),
                            .null_count = static_cast<int64_t>(nulls_),
                            .n_buffers = std::ssize(storage_->buffers),
                            .n_children = std::ssize(storage_->pointers),
                            .buffers = storage_->buffers.data(),
                            .children = storage_->pointers.data(),
                            .release = release_private_data<Storage>,
                            .private_data = storage_.release()});
  }

 private:
  struct Storage {
    std::vector<std::unique_ptr<std::byte[]>> memory;
    std::vector<const void*> buffers;
    std::vector<Owned<ArrowArray>> children;
    std::vector<ArrowArray*> pointers;
  };

  size_t length_;
  size_t nulls_ = 0;
  std::unique_ptr<Storage> storage_ = std::make_unique<Storage>();
};

}  // namespace weft::arrow
