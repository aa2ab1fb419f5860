#pragma once

#include <atomic>

#include "sources/sql/connection.hpp"
#include "sources/trino/address.hpp"
#include "sources/trino/types.hpp"
#include "sources/web/web_client.hpp"

namespace weft::trino {

/// How Trino says that a query failed.
struct Failure {
  std::string name;  // such as TABLE_NOT_FOUND
  std::string message;
};

/// The client protocol: a statement is posted, and each reply has some rows and the address of the next.
class Client {
 public:
  /// `rows` is an array of arrays, or null. It lives only during the call.
  using OnPage = FunctionRef<void(std::span<const TrinoColumn> columns, const JsonNode* rows)>;

  Client(std::string source, Address address);

  const Address& address() const { return address_; }
  void set_limits(const SourceLimits& limits) { web_.limits = limits; }
  bool is_busy() const { return running_ > 0; }

  /// `session` has properties as `name=value`. Whatever it throws, it first cancels the query.
  std::optional<Failure> attempt(const std::string& sql, std::span<const std::string> session, const Errand& errand,
                                 OnPage on_page) const;
  /// For a short answer without nested values. Throws its failure.
  TextRows query(const std::string& sql, const Errand& errand, std::span<const std::string> session = {}) const;

  Error failed(const Failure& failure, std::string_view sql) const;

 private:
  HttpRequest request_to(std::string url) const;
  std::string next_address(const JsonNode& page) const;
  void cancel(const std::string& url) const;

  Address address_;
  WebClient web_;
  mutable std::atomic<size_t> running_ = 0;
};

}  // namespace weft::trino
