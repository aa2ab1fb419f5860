#pragma once

#include "catalog/cluster.hpp"

namespace weft::trino {

/// This connects to nothing.
std::unique_ptr<Cluster> make_cluster(std::string_view url);

}  // namespace weft::trino
