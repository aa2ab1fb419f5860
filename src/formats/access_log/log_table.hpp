#pragma once

#include "catalog/file_table.hpp"

namespace weft::access_log {

/// The access log of a web server, with a row for each line that is not blank.
std::shared_ptr<const FileTable> open_table(const FileSpec& spec);

}  // namespace weft::access_log
