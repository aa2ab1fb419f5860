#pragma once

#include "formats/arrow/layout.hpp"
#include "formats/arrow/owned.hpp"
#include "vector/batch.hpp"

namespace weft::arrow {

/// Reads someone else's rows, in batches of Weft's own.
class StreamReader {
 public:
  explicit StreamReader(Owned<ArrowArrayStream> stream);
  /// Of one batch.
  StreamReader(const ArrowSchema& schema, Owned<ArrowArray> batch);

  Schema schema() const;
  /// Whether the column is of the type that holds nothing but NULL.
  bool is_untyped(size_t column) const { return layout_.children[column].storage == Storage::Nothing; }
  /// From now on, batches have only these columns.
  void choose(std::vector<size_t> columns) { columns_ = std::move(columns); }

  /// Empty at the end. A batch has no rows where the stream gave none.
  std::optional<Batch> next(size_t most_rows = kBatchRows);

 private:
  void adopt(const ArrowSchema& schema);
  void check(int status);

  Owned<ArrowArrayStream> stream_;
  Layout layout_;
  std::vector<size_t> columns_;
  Owned<ArrowArray> array_;
  int64_t position_ = 0;
};

}  // namespace weft::arrow
