#pragma once

#include "catalog/file_table.hpp"

namespace weft::csv {

/// Opens a file of delimited text. The types of a large one are guessed from stretches all through it.
std::shared_ptr<const FileTable> open_table(const FileSpec& spec);

}  // namespace weft::csv
