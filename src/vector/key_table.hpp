#pragma once

#include <span>
#include <vector>

#include "vector/batch.hpp"

namespace weft {

/// Numbers distinct keys 0, 1, 2 and so on, a batch at a time. NULL is a key like any other.
///
/// The keys are stored as columns, so they can have any type. Each step is a tight loop over the batch: find a slot
/// with the right hash, store the new keys, compare column by column, and go round again for the rare mismatch.
class KeyTable {
 public:
  static constexpr Row kAbsent = ~Row{0};

  explicit KeyTable(std::span<const Type> types);

  size_t size() const { return hashes_.size(); }
  const Array<uint64_t>& hashes() const { return hashes_; }
  std::span<const Column> keys() const { return keys_; }
  void reserve(size_t keys);

  /// The number of each row's key.
  Selection insert(std::span<const ColumnPtr> keys, size_t size);
  /// The numbers here of some keys of another table.
  Selection insert(const KeyTable& other, Rows keys);
  /// The number of each row's key, or `kAbsent`.
  Selection find(std::span<const ColumnPtr> keys, size_t size) const;

  /// The keys, in the order of their numbers. Only `hashes()` and `size()` are of use afterwards.
  std::vector<ColumnPtr> take_keys();

 private:
  struct Slot {
    uint32_t tag = 0;
    Row key = kAbsent;
  };
  class Search;

  /// `hashes` is indexed by row, and the result like `rows`.
  Selection insert(std::span<const Column* const> keys, const uint64_t* hashes, Rows rows);
  size_t home(uint64_t hash) const { return hash >> shift_; }
  static uint32_t tag(uint64_t hash) { return static_cast<uint32_t>(hash >> 8U); }

  std::vector<Column> keys_;
  Array<uint64_t> hashes_;
  Array<Slot> slots_;
  int shift_ = 0;
};

}  // namespace weft
