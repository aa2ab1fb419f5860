#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "types/type.hpp"
#include "vector/batch.hpp"

namespace weft {

/// `Dot` is for plans only. `Escaped` and `Binary` are the text and binary formats of PostgreSQL's COPY.
enum class ResultFormat : uint8_t {
  Table,
  Csv,
  Tsv,
  Json,
  Ndjson,
  Markdown,
  Dot,
  SparqlJson,
  SparqlXml,
  Turtle,
  NTriples,
  Parquet,
  Escaped,
  Binary
};

/// What a result's rows stand for: those of a table, the solutions of a graph pattern, one truth, or triples.
enum class ResultShape : uint8_t { Rows, Solutions, Boolean, Graph };

inline bool is_delimited(ResultFormat format) {
  return format == ResultFormat::Csv || format == ResultFormat::Tsv || format == ResultFormat::Escaped;
}

/// A format, and the choices that it leaves.
struct ResultStyle {
  ResultFormat format;
  bool header = true;
  std::optional<char> delimiter;
  std::optional<std::string> null_text;
  std::string compression = "snappy";  // of Parquet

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

/// For any format but Parquet, which is not text.
std::unique_ptr<ResultWriter> make_result_writer(const ResultStyle& style, ResultShape shape, Schema schema);

/// Writes every value as an RDF term, as the standards of SPARQL and RDF say.
std::unique_ptr<ResultWriter> make_rdf_writer(ResultFormat format, ResultShape shape, const Schema& schema);

/// For people: columns aligned by the widths of the first rows.
std::unique_ptr<ResultWriter> make_table_writer(Schema schema);

}  // namespace weft
