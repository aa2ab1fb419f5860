#pragma once

#include <string>
#include <vector>

#include "catalog/identifier.hpp"
#include "logical/distribution.hpp"

namespace weft {

/// A sharded table as a catalog file declares it. Weft takes this on trust.
///
/// Under hash and range, rows with equal keys lie on one shard. So do those whose keys are NULL, but on any.
struct Layout {
  struct Shard {
    std::string name;              // as written
    std::vector<Identifier> path;  // its reading as a table, if it has one
    std::string file;              // its reading as a file
  };

  std::string name;
  std::vector<Shard> shards;
  Distribution::Kind kind = Distribution::Kind::Random;
  std::vector<std::string> keys;
  std::string group;  // tables of one group hold equal keys on matching shards
  bool is_modulo = false;
  /// The values of the leading keys at which each shard after the first begins.
  std::vector<std::vector<std::string>> bounds;
};

}  // namespace weft
