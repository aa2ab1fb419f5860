#include "formats/arrow/import.hpp"

#include <numeric>

#include "base/text.hpp"
#include "formats/arrow/import_scalars.hpp"
#include "formats/arrow/stand_in.hpp"

namespace weft::arrow {
namespace {

Column import_column(const Layout& layout, const ArrowArray& array, const Picks& picks);

Picks dictionary_entries(const Layout& layout, const Slots& slots) {
  Picks entries(slots.size());
  const char* buffer = slots.buffer(1);
  visit_integer(layout.storage, [&]<class Index>() {
    std::ranges::transform(slots.places(), entries.begin(), [&](int64_t place) {
      const auto entry = place < 0 ? kNoSlot : static_cast<int64_t>(Slots::load<Index>(buffer, place));
      if (place >= 0 && entry < 0) require_sound(false, "a position in its dictionary is negative");
      return entry;
    });
  });
  return entries;
}

/// The first child has the end of each run, and the second its value.
Picks runs_of(const Layout& layout, const Slots& slots) {
  const ArrowArray& ends = *slots.array().children[0];
  Picks runs(slots.size());
  require_sound(ends.length <= 0 || (ends.offset >= 0 && ends.n_buffers == 2 && ends.buffers && ends.buffers[1]),
                "it lacks a buffer");
  visit_integer(layout.children[0].storage, [&]<class End>() {
    std::ranges::transform(slots.places(), runs.begin(), [&](int64_t place) {
      if (place < 0) return kNoSlot;
      int64_t low = 0;
      for (int64_t high = ends.length; low < high;) {
        const int64_t middle = std::midpoint(low, high);
        const auto end = Slots::load<End>(static_cast<const char*>(ends.buffers[1]), ends.offset + middle);
        static_cast<int64_t>(end) <= place ? low = middle + 1 : high = middle;
      }
      return low;
    });
  });
  return runs;
}

/// Where a list's elements start in the child, and how many there are.
std::pair<int64_t, int64_t> elements_at(const Layout& layout, const Slots& slots, int64_t place) {
  const Storage storage = layout.storage;
  if (storage == Storage::FixedList) return {place * layout.width, layout.width};
  const auto load = [&](int64_t buffer, int64_t at) -> int64_t {
    const bool is_large = storage == Storage::LargeList || storage == Storage::LargeListViews;
    return is_large ? Slots::load<int64_t>(slots.buffer(buffer), at) : Slots::load<int32_t>(slots.buffer(buffer), at);
  };
  const int64_t first = load(1, place);
  if (storage == Storage::ListViews || storage == Storage::LargeListViews) return {first, load(2, place)};
  const int64_t end = load(1, place + 1);
  return {first, first < 0 || end < first ? -1 : end - first};
}

void import_lists(const Layout& layout, const Slots& slots, Column& out) {
  const ArrowArray& child = *slots.array().children[0];
  Picks elements;
  slots.fill(out.values<ListRef>(), [&](int64_t place) {
    const auto [first, count] = elements_at(layout, slots, place);
    require_sound(first >= 0 && count >= 0 && first <= child.length && count <= child.length - first,
                  "a list lies outside its elements");
    const size_t start = elements.size();
    Column::check_size(start + static_cast<size_t>(count));
    elements.resize(start + static_cast<size_t>(count));
    std::iota(elements.begin() + start, elements.end(), first);
    return ListRef{static_cast<Row>(start), static_cast<Row>(count)};
  });
  out.child() = import_column(layout.children[0], child, elements);
}

Column import_plain(const Layout& layout, const ArrowArray& array, const Picks& picks) {
  const Slots slots(layout, array, picks);
  if (layout.has_dictionary)
    return import_column(layout.children[0], *array.dictionary, dictionary_entries(layout, slots));
  if (layout.storage == Storage::Runs)
    return import_column(layout.children[1], *array.children[1], runs_of(layout, slots));

  Column out(layout.plain, slots.size());
  if (layout.storage == Storage::Struct) {
    std::fill_n(out.values<char>(), out.size(), 0);
    for (size_t i = 0; i < layout.children.size(); ++i)
      out.child(i) = import_column(layout.children[i], *array.children[i], slots.places());
  } else {
    layout.plain.id() == TypeId::List ? import_lists(layout, slots, out) : import_scalars(layout, slots, out);
  }
  out.set_nulls(slots.nulls());
  return out;
}

Column import_column(const Layout& layout, const ArrowArray& array, const Picks& picks) {
  Column plain = import_plain(layout, array, picks);
  if (layout.field.type == layout.plain) return plain;
  return from_plain(plain, layout.field.type);
}

}  // namespace

Batch import_batch(const Layout& layout, const ArrowArray& array, std::span<const size_t> columns, int64_t first,
                   size_t count) {
  Picks picks(count);
  std::iota(picks.begin(), picks.end(), first);
  const Slots rows(layout, array, picks);
  Batch batch{.size = count};
  for (const size_t column : columns) {
    try {
      batch.columns.emplace_back(import_column(layout.children[column], *array.children[column], rows.places()));
    } catch (const Error& failure) {
      if (failure.kind() == ErrorKind::OutOfMemory) throw;
      throw error(failure.kind(), "in the Arrow column \"{}\", {}", printable(layout.children[column].field.name),
                  failure.message())
          .hint(failure.advice());
    }
  }
  return batch;
}

}  // namespace weft::arrow
