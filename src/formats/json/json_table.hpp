#pragma once

#include "catalog/file_table.hpp"

namespace weft::json {

/// Opens a JSON or NDJSON file. It is read once for its columns, since any record can bring a new key.
std::shared_ptr<const FileTable> open_table(const FileSpec& spec);

}  // namespace weft::json
