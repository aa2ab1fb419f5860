#pragma once

#include "sources/sql/request.hpp"

namespace weft {

/// For a database that makes other sources' requests itself: the table that has these columns of such a request.
using Relay = std::function<const RemoteTable&(const Fetch&, const ColumnSet&)>;

/// Writes a subtree as one `SqlRequest`, if the dialect allows for all of it. Of a filter at the top, it may leave some
/// conjuncts to Weft.
Translation translate_to_sql(const Plan& fragment, const ColumnSet& needed, const std::shared_ptr<Dialect>& dialect,
                             ExprFactory& make, const Relay& relay = {});

/// A source whose requests are `SqlRequest`s.
class SqlSource : public Source {
 public:
  using Source::Source;

  /// Asks which of the products that share a protocol the server is, in small letters. Empty where that is no matter.
  virtual std::string product(CancelToken& /*cancel*/) { return ""; }

  std::string describe(const Request& request, std::span<const KeyFilter> keys) const final {
    return static_cast<const SqlRequest&>(request).text_with(keys);
  }
};

}  // namespace weft
