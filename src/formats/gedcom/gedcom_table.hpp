#pragma once

#include "catalog/file_table.hpp"

namespace weft::gedcom {

/// The individuals or the families of a family tree in GEDCOM 5.5.1, as the option `records` says.
std::shared_ptr<const FileTable> open_table(const FileSpec& spec);

}  // namespace weft::gedcom
