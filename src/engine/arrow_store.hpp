#pragma once

#include "engine/session.hpp"
#include "formats/arrow/stream_reader.hpp"

namespace weft {

/// Copies all the rows, or none, into one of the session's own tables, and returns their number. Those that are added
/// to a table go in as by `INSERT`, each column by its name.
uint64_t store_arrow(Session& session, const std::string& name, arrow::StreamReader& rows, StoreMode mode,
                     CancelToken& cancel);

}  // namespace weft
