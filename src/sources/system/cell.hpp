#pragma once

#include <concepts>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "vector/column.hpp"

namespace weft::system {

/// A value of the catalog, as its text. There are few of them, and text serves for every type.
struct Cell {
  Cell() = default;
  Cell(std::optional<std::string> value) : text(std::move(value)) {}
  Cell(std::string value) : text(std::move(value)) {}
  Cell(std::string_view value) : text(value) {}
  Cell(const char* value) : text(value) {}
  Cell(bool value) : text(value ? "t" : "f") {}
  template <std::integral Number>
  Cell(Number value) : text(std::to_string(value)) {}

  /// Of any type.
  static Cell at(const Column& column, size_t row);
  void store(Column& column, size_t row) const;
  std::string as_element() const;

  std::optional<std::string> text;
};

/// An array of what `spell` makes of each item.
template <class Items, class Spell>
Cell array_of(const Items& items, Spell spell) {
  return '{' + join(items, ",", [&](const auto& item) { return Cell(spell(item)).as_element(); }) + '}';
}

}  // namespace weft::system
