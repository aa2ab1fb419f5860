#pragma once

#include "functions/vectorize.hpp"

namespace weft {

/// Adds one list's elements to a column of lists.
class ListBuilder {
 public:
  /// The longest list that a function may build out of nothing. It also bounds the time until a cancel is seen.
  static constexpr size_t kMaxSize = size_t{1} << 25U;

  explicit ListBuilder(Column& lists) : elements_(lists.child()), first_(elements_.size()) {}

  Column& elements() { return elements_; }
  size_t size() const { return elements_.size() - first_; }
  ListRef finish() const { return {static_cast<Row>(first_), static_cast<Row>(size())}; }

  void add(const Cell& value) { elements_.append(value.column, static_cast<Row>(value.row)); }
  void add(const Column& from, ListRef rows) { elements_.append(from, consecutive_rows(rows.first, rows.size)); }
  void add_text(std::optional<std::string_view> text) {
    text ? elements_.push(elements_.store(*text)) : elements_.push_null();
  }

 private:
  Column& elements_;
  size_t first_;
};

/// The elements of a list of text, or nothing if one is NULL.
inline std::optional<std::vector<std::string_view>> texts_of(const Column& elements, ListRef list) {
  std::vector<std::string_view> texts;
  for (Row i = list.first; i < list.first + list.size; ++i) {
    if (elements.is_null(i)) return std::nullopt;
    texts.push_back(elements.text(i));
  }
  return texts;
}

}  // namespace weft
