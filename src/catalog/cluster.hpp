#pragma once

#include "catalog/source.hpp"

namespace weft {

/// Runs plans over other sources. It has no table: the subtrees that it is offered end in `Values`, and in requests
/// that it makes in Weft's place.
class Cluster : public Source {
 public:
  using Source::Source;

  /// Why it cannot make the request, or nothing. This may ask the cluster what it has.
  virtual std::optional<std::string> obstacle_to(const Fetch& fetch, CancelToken& cancel) = 0;

  std::vector<TablePtr> find_tables(std::span<const TablePath> paths, CancelToken& /*cancel*/) final {
    return std::vector<TablePtr>(paths.size());
  }
  std::vector<std::string> table_names(CancelToken& /*cancel*/) final { return {}; }
};

}  // namespace weft
