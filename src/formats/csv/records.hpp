#pragma once

#include <optional>
#include <string>

#include "formats/csv/separators.hpp"
#include "io/block_reader.hpp"

namespace weft::csv {

/// A block of CSV text, cut into lines and fields. Fields are numbered through the whole block.
class Records {
 public:
  struct Line {
    uint32_t first_field;
    uint32_t fields;
  };

  Records(Block block, char delimiter);

  const Block& block() const { return block_; }
  bool ends_in_quotes() const { return separators_.ends_in_quotes; }
  size_t field_count() const { return separators_.offsets.size() - 1; }

  /// Where a quoted field first goes on after its closing quote, as `"a"b` does.
  std::optional<size_t> text_after_quote() const { return separators_.text_after_quote; }

  /// The fields as written, with any quotes. The last of a line may end in a carriage return.
  struct View {
    const char* text;
    const uint32_t* offsets;

    std::string_view operator[](size_t field) const {
      const uint32_t start = offsets[field] + 1;
      return {text + start, offsets[field + 1] - start};
    }
  };
  View view(size_t first_field) const { return {block_.text.data(), separators_.offsets.data() + first_field}; }
  std::string_view raw(size_t field) const { return view(0)[field]; }
  /// A field's text, or nothing if it is empty and has no quotes. `scratch` may be made to hold it.
  /// In a `padded` file, the spaces around a field are not part of it.
  std::optional<std::string_view> text(size_t field, bool padded, std::string& scratch) const;

  /// The line that starts with this field.
  Line line_at(uint32_t field) const;
  /// The number of fields up to the last one that is not blank.
  uint32_t used_fields(Line line) const;

  /// Finds the rows of a table of this width, and leaves out empty ones. Returns the first line that is not a row.
  std::optional<Line> find_rows(uint32_t width);
  /// The first field of each row.
  const Array<uint32_t>& rows() const { return rows_; }

 private:
  bool ends_line(size_t field) const {
    const uint32_t end = separators_.offsets[field + 1];
    return end == block_.text.size() || block_.text[end] != delimiter_;
  }
  bool find_regular_rows(uint32_t width);

  Block block_;
  char delimiter_;
  Separators separators_;
  Array<uint32_t> rows_;
};

}  // namespace weft::csv
