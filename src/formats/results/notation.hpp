#pragma once

#include "formats/results/table_writer.hpp"

namespace weft {

/// The same format, with each value as the algebra prints it.
std::unique_ptr<ResultWriter> make_algebra_writer(const ResultStyle& style, Schema schema);
std::unique_ptr<ResultWriter> make_algebra_writer(const TableFit& fit, Schema schema);

/// A table of one column of documents, with a column for each key in the order in which they are first seen.
std::pair<Schema, Batch> spread_documents(const Vector& documents);

}  // namespace weft
