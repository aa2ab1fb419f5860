#pragma once

#include <unordered_set>

#include "base/error.hpp"
#include "base/hash.hpp"

namespace weft {

/// Notices pages that lead from one to the next without end.
class PageTrail {
 public:
  static constexpr std::string_view kLink = "link to the next page";

  /// `pointer` is the address or the cursor that a page gave for the next, and `kind` says which.
  void follow(std::string_view kind, std::string_view pointer, bool was_empty) {
    constexpr size_t kMostEmptyPages = 1000;
    if (!seen_.insert(hash_bytes(pointer)).second)
      throw error(ErrorKind::BadData, "its {} leads back to an earlier page, in a loop", kind);
    empty_pages_ = was_empty ? empty_pages_ + 1 : 0;
    if (empty_pages_ == kMostEmptyPages)
      throw error(ErrorKind::BadData, "it is the last of {} empty pages in a row", kMostEmptyPages);
  }

 private:
  std::unordered_set<uint64_t> seen_;
  size_t empty_pages_ = 0;
};

}  // namespace weft
