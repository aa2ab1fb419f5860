#include "formats/arrow/slots.hpp"

namespace weft::arrow {

void require_sound(bool condition, std::string_view flaw) {
  if (!condition) throw error(ErrorKind::BadData, "the array is malformed: {}", flaw);
}

Slots::Slots(const Layout& layout, const ArrowArray& array, const Picks& picks) : array_(array), places_(picks.size()) {
  require_sound(array.length >= 0 && array.offset >= 0 && array.offset <= INT64_MAX - array.length,
                "its length or offset is out of range");
  const int64_t children = layout.has_dictionary ? 0 : std::ssize(layout.children);
  require_sound(array.n_children == children && (children == 0 || array.children) &&
                    std::count(array.children, array.children + children, nullptr) == 0 &&
                    layout.has_dictionary == (array.dictionary != nullptr),
                "its children are not those of its type");
  const bool has_validity = layout.storage != Storage::Nothing && layout.storage != Storage::Runs;
  require_sound(!has_validity || (array.n_buffers > 0 && array.buffers), "it lacks a buffer");
  const auto* validity = has_validity && array.null_count != 0 ? static_cast<const char*>(array.buffers[0]) : nullptr;

  int64_t greatest = kNoSlot;
  for (const int64_t pick : picks) greatest = std::max(greatest, pick);
  require_sound(greatest < array.length, "a position lies past its end");
  const int64_t offset = array.offset;
  const bool is_void = layout.storage == Storage::Nothing;
  size_t nulls = 0;
  std::ranges::transform(picks, places_.begin(), [&](int64_t pick) {
    const bool is_null = is_void || pick < 0 || (validity && !bit(validity, pick + offset));
    nulls += is_null ? 1 : 0;
    return is_null ? kNoSlot : pick + offset;
  });
  null_count_ = nulls;
}

Array<bool> Slots::nulls() const {
  Array<bool> flags(null_count_ > 0 ? size() : 0);
  for (size_t i = 0; i < flags.size(); ++i) flags[i] = places_[i] < 0;
  return flags;
}

const char* Slots::buffer(int64_t index) const {
  if (null_count_ == size()) return nullptr;
  require_sound(index < array_.n_buffers && array_.buffers[index], "it lacks a buffer");
  return static_cast<const char*>(array_.buffers[index]);
}

}  // namespace weft::arrow
