#pragma once

#include "sources/sql/translate.hpp"
#include "sources/trino/client.hpp"

namespace weft::trino {

inline constexpr SourceProfile kProfile{.request_cost = 2'000'000,
                                        .scan_cost = 2,
                                        .row_cost = 100,
                                        .most_keys = 10'000,
                                        .joins = true,
                                        .hashes_joins = true};

/// Writes and runs the requests to one Trino, be it a source or the cluster.
class Coordinator {
 public:
  /// Says whether the statement should be planned anew because of a failure, having seen to it that it then differs.
  using Retreat = std::function<bool(const Failure&)>;

  Coordinator(std::string name, Address address) : client_(std::move(name), std::move(address)) {}

  const Client& client() const { return client_; }
  void begin_statement(const SourceLimits& limits);

  Translation translate(const Plan& fragment, const ColumnSet& needed, ExprFactory& make,
                        const Relay& relay = {}) const;
  /// `session` has properties as `name=value`.
  std::unique_ptr<RowSource> open(const SqlRequest& request, const ReadContext& context,
                                  std::vector<std::string> session, Retreat retreat = nullptr);

 private:
  Error failed(const Failure& failure, const SqlRequest& request, const std::string& sql, const ReadContext& context,
               const Retreat& retreat);

  Client client_;
  std::atomic<bool> computes_numerics_ = true;  // until one has proved too long, in this statement
};

}  // namespace weft::trino
