#pragma once

#include <string>
#include <vector>

namespace weft::algebra {

/// In small letters.
std::vector<std::string> aggregate_names();

}  // namespace weft::algebra
