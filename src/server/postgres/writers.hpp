#pragma once

#include "formats/postgres/messages.hpp"
#include "formats/results/result_writer.hpp"

namespace weft::postgres {

/// Writes a `DataRow` for each row, after a `RowDescription` if that is wanted.
std::unique_ptr<ResultWriter> make_row_writer(const Schema& schema, Formats formats, bool describes);

/// The messages of `COPY ... TO STDOUT`. Clients count on a message for each row.
class CopyOut {
 public:
  CopyOut(ResultFormat format, size_t columns) : format_(format), columns_(columns) {}

  /// For the binary format. Null for any other, whose usual writer serves.
  std::unique_ptr<ResultWriter> make_writer() const;
  /// Takes what the writer has made of whole rows.
  void put(std::string_view bytes, std::string& out);
  void finish(std::string& out);

 private:
  size_t first_row_size(std::string_view bytes) const;

  ResultFormat format_;
  size_t columns_;
  bool has_started_ = false;
};

}  // namespace weft::postgres
