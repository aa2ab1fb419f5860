#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weft {

/// A name as a query wrote it.
struct Identifier {
  std::string text;
  bool quoted = false;
  Span span;

  /// The items that it names: those spelled just so, or else, if it is not quoted, those in any letter case.
  template <class Items, class NameOf>
  auto matches(const Items& items, NameOf name_of) const {
    std::vector<decltype(&*std::begin(items))> exact;
    decltype(exact) loose;
    for (const auto& item : items) {
      const auto& name = std::invoke(name_of, item);
      if (name == text) exact.push_back(&item);
      if (!quoted && exact.empty() && equal_ignoring_case(name, text)) loose.push_back(&item);
    }
    return exact.empty() ? loose : exact;
  }

  /// The one item that it names, or null.
  template <class Items, class NameOf>
  auto find(const Items& items, NameOf name_of) const {
    const auto found = matches(items, name_of);
    if (found.size() > 1) {
      throw ambiguous(join(found, " or ", [&](const auto* item) { return quote(std::invoke(name_of, *item), '"'); }));
    }
    return found.empty() ? nullptr : found[0];
  }

  Error ambiguous(std::string_view candidates) const {
    return error(ErrorKind::AmbiguousName, "\"{}\" is ambiguous: it could be {}", printable(text),
                 abbreviate(candidates, 300))
        .at(span);
  }
};

/// From the first part of a dotted name to its last.
inline Span span_of(std::span<const Identifier> path) {
  return {path.front().span.offset, path.back().span.offset + path.back().span.length - path.front().span.offset};
}

}  // namespace weft
