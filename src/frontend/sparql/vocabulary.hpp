#pragma once

#include <string>
#include <vector>

namespace weft::sparql {

// Those that are keywords, in small letters.
std::vector<std::string> function_names();
std::vector<std::string> aggregate_names();

}  // namespace weft::sparql
