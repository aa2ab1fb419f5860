#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "types/type.hpp"
#include "vector/batch.hpp"

namespace weft {

/// `Dot` is for plans only. `Escaped` is the text format of PostgreSQL's COPY.
enum class ResultFormat : uint8_t { Table, Csv, Tsv, Json, Ndjson, Markdown, Dot, Escaped };

inline bool is_delimited(ResultFormat format) {
  return format == ResultFormat::Csv || format == ResultFormat::Tsv || format == ResultFormat::Escaped;
}

/// A format, and the choices that a delimited one leaves.
struct ResultStyle {
  ResultFormat format;
  bool header = true;
  std::optional<char> delimiter;
  std::optional<std::string> null_text;

  char separator() const { return delimiter.value_or(format == ResultFormat::Csv ? ',' : '\t'); }
};

ResultFormat parse_result_format(std::string_view name);

/// Turns a result into text. The costly part, `encode`, runs on all threads at once.
class ResultWriter {
 public:
  virtual ~ResultWriter() = default;

  virtual std::string encode(const Batch& batch) const = 0;
  /// Takes the encoded batches in order, and returns what is ready to be written.
  virtual std::string append(std::string encoded) = 0;
  virtual std::string finish() = 0;
};

std::unique_ptr<ResultWriter> make_result_writer(const ResultStyle& style, Schema schema);

/// For people: columns aligned by the widths of the first rows.
std::unique_ptr<ResultWriter> make_table_writer(Schema schema);

}  // namespace weft
