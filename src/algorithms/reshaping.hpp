#pragma once

#include "algorithms/algorithm.hpp"

// Algorithms that fold rows into documents.
namespace weft {

/// The arguments are a text that names a cell, its value as ANY, and the keys of its row. It gives a document for each
/// row, with a member for every name that any row has. Of two values for one cell, the last stays.
AlgorithmPtr pivot();

/// The arguments are a row's key and its parent's, in one type, and the row as a document. It
/// gives each root with an array of its children, each of which has its own under this name.
AlgorithmPtr tree(std::string name);

}  // namespace weft
