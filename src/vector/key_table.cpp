#include "vector/key_table.hpp"

#include <bit>

#include "vector/compare.hpp"

namespace weft {

namespace {

template <class Columns, class Get>
std::vector<const Column*> addresses(const Columns& columns, Get get) {
  std::vector<const Column*> pointers(columns.size());
  std::ranges::transform(columns, pointers.begin(), get);
  return pointers;
}

}  // namespace

/// One batch's walk along the slots.
class KeyTable::Search {
 public:
  Search(const KeyTable& table, std::span<const Column* const> keys, const uint64_t* hashes, Rows rows)
      : table_(table),
        keys_(keys),
        hashes_(hashes),
        rows_(rows),
        numbers_(rows.size()),
        places_(rows.size()),
        open_(consecutive_rows(0, rows.size())) {
    for (size_t i = 0; i < rows.size(); ++i) {
      places_[i] = table.home(hashes[rows[i]]);
      __builtin_prefetch(&table.slots_[places_[i]]);
    }
  }

  bool done() const { return open_.empty(); }
  Selection take_numbers() { return std::move(numbers_); }

  /// Moves each open row to a slot with its tag, or to an empty one, where `on_empty` gives its number.
  template <class OnEmpty>
  void advance(OnEmpty on_empty) {
    const Slot* slots = table_.slots_.data();
    const size_t mask = table_.slots_.size() - 1;
    size_t still_open = 0;
    for (const Row i : open_) {
      const uint32_t wanted = tag(hashes_[rows_[i]]);
      size_t place = places_[i];
      while (slots[place].key != kAbsent && slots[place].tag != wanted) place = (place + 1) & mask;
      places_[i] = (place + 1) & mask;
      if (slots[place].key == kAbsent) {
        numbers_[i] = on_empty(rows_[i], place);
      } else {
        numbers_[i] = slots[place].key;
        open_[still_open++] = i;
      }
    }
    open_.resize(still_open);
  }

  /// Closes the open rows whose key is the one in their slot.
  void verify() {
    Selection rows(open_.size());
    Selection candidates(open_.size());
    for (size_t i = 0; i < open_.size(); ++i) {
      rows[i] = rows_[open_[i]];
      candidates[i] = numbers_[open_[i]];
    }
    Array<bool> equal(open_.size(), true);
    for (size_t k = 0; k < keys_.size(); ++k) match_rows(*keys_[k], rows, table_.keys_[k], candidates, equal.data());
    size_t still_open = 0;
    for (size_t i = 0; i < open_.size(); ++i) {
      if (!equal[i]) open_[still_open++] = open_[i];
    }
    open_.resize(still_open);
  }

 private:
  const KeyTable& table_;
  std::span<const Column* const> keys_;
  const uint64_t* hashes_;
  Rows rows_;
  Selection numbers_;
  Array<size_t> places_;
  Selection open_;
};

KeyTable::KeyTable(std::span<const Type> types) : keys_(empty_columns(types)) { reserve(8); }

void KeyTable::reserve(size_t keys) {
  if (2 * keys <= slots_.size()) return;
  const size_t count = std::bit_ceil(2 * keys);
  slots_ = {};
  slots_.resize(count, Slot{});
  shift_ = std::countl_zero(count) + 1;
  constexpr size_t kLookAhead = 16;
  for (size_t key = 0; key < size(); ++key) {
    if (key + kLookAhead < size()) __builtin_prefetch(&slots_[home(hashes_[key + kLookAhead])]);
    size_t place = home(hashes_[key]);
    while (slots_[place].key != kAbsent) place = (place + 1) & (count - 1);
    slots_[place] = {tag(hashes_[key]), static_cast<Row>(key)};
  }
}

Selection KeyTable::insert(std::span<const ColumnPtr> keys, size_t size) {
  return insert(addresses(keys, &ColumnPtr::get), hash_keys(keys, size).data(), consecutive_rows(0, size));
}

Selection KeyTable::insert(const KeyTable& other, Rows keys) {
  return insert(addresses(other.keys_, [](const Column& column) { return &column; }), other.hashes_.data(), keys);
}

Selection KeyTable::insert(std::span<const Column* const> keys, const uint64_t* hashes, Rows rows) {
  reserve(size() + rows.size());
  Search search(*this, keys, hashes, rows);
  while (!search.done()) {
    Selection added;
    search.advance([&](Row row, size_t place) {
      slots_[place] = {tag(hashes[row]), static_cast<Row>(size())};
      hashes_.push_back(hashes[row]);
      added.push_back(row);
      return slots_[place].key;
    });
    for (size_t k = 0; k < keys.size(); ++k) keys_[k].append(*keys[k], added);
    search.verify();
  }
  return search.take_numbers();
}

Selection KeyTable::find(std::span<const ColumnPtr> keys, size_t size) const {
  const Array<uint64_t> hashes = hash_keys(keys, size);
  const Selection rows = consecutive_rows(0, size);
  const std::vector<const Column*> columns = addresses(keys, &ColumnPtr::get);
  Search search(*this, columns, hashes.data(), rows);
  while (!search.done()) {
    search.advance([](Row, size_t) { return kAbsent; });
    search.verify();
  }
  return search.take_numbers();
}

std::vector<ColumnPtr> KeyTable::take_keys() {
  slots_ = {};
  std::vector<ColumnPtr> keys;
  keys.reserve(keys_.size());
  for (Column& column : keys_) keys.push_back(share(std::move(column)));
  return keys;
}

}  // namespace weft
