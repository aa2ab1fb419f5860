#pragma once

#include <string>
#include <vector>

#include "catalog/file_table.hpp"

namespace weft::csv {

/// Where the table is in a file, and how its fields are separated.
struct Layout {
  char delimiter = ',';
  std::vector<std::string> names;  // distinct, and none empty
  uint64_t data_start = 0;
  bool padded = false;  // a space follows every delimiter of the header
  std::vector<std::string> warnings;
};

/// Settles what the options `delimiter`, `skip` and `header` leave open, from the file's first lines.
Layout find_layout(const FileSpec& spec);

}  // namespace weft::csv
