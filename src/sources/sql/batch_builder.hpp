#pragma once

#include <chrono>

#include "catalog/threaded_source.hpp"
#include "sources/sql/request.hpp"

namespace weft {

/// Rows that come slowly are passed on after this long, without waiting for a full batch.
inline constexpr auto kLongestHold = std::chrono::milliseconds(50);

/// Gathers the rows of a request into batches, for a client library that gives a value at a time.
class BatchBuilder {
 public:
  BatchBuilder(const SqlRequest& request, const ReadContext& context, const ThreadedSource::Deliver& deliver)
      : context_(context), deliver_(deliver) {
    for (const SqlRequest::Output& output : request.outputs) types_.push_back(output.term.type);
    start();
  }

  /// One for each output, whose value in `row()` is the caller's to write.
  std::span<Column> columns() { return columns_; }
  size_t row() const { return rows_; }
  bool has_delivered() const { return has_delivered_; }

  void end_row(size_t bytes) {
    constexpr size_t kMostBytes = 1 << 20;
    bytes_ += bytes;
    if (++rows_ == context_.batch_rows || bytes_ > kMostBytes) flush();
  }

  void flush_if_stale() {
    if (std::chrono::steady_clock::now() - started_ > kLongestHold) flush();
  }

  void flush() {
    if (rows_ == 0) return;
    for (Column& column : columns_) column.resize(rows_);
    if (context_.on_bytes) context_.on_bytes(bytes_);
    has_delivered_ = true;
    deliver_([batch = Batch::of(std::move(columns_), rows_)] { return batch; });
    start();
  }

  /// Drops the rows that have not been delivered.
  void start() {
    columns_.clear();
    for (const Type& type : types_) columns_.emplace_back(type, context_.batch_rows);
    rows_ = bytes_ = 0;
    started_ = std::chrono::steady_clock::now();
  }

 private:
  const ReadContext& context_;
  const ThreadedSource::Deliver& deliver_;
  std::vector<Type> types_;
  std::vector<Column> columns_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  bool has_delivered_ = false;
  std::chrono::steady_clock::time_point started_;
};

}  // namespace weft
