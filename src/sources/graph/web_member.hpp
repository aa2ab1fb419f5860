#pragma once

#include <atomic>

#include "sources/graph/member.hpp"
#include "sources/web/web_client.hpp"

namespace weft::graph {

/// Where a member is, and what it takes to be let in.
struct WebAddress {
  std::string url;
  Credentials credentials;
};

/// A member that is reached over HTTP.
class WebMember : public Member {
 public:
  WebMember(std::string name, const SourceProfile& profile, WebAddress address, MemberOptions options)
      : Member(name, profile, std::move(options)),
        address_(std::move(address)),
        client_{
            .source = std::move(name), .credentials = address_.credentials, .secrets = secrets_in_query(address_.url)} {
  }

  std::string identity() const final { return address_.credentials.user + ' ' + address_.url; }
  void set_limits(const SourceLimits& limits) final { client_.limits = limits; }
  bool is_busy() const final { return under_way_ > 0; }

 protected:
  const WebAddress& address() const { return address_; }
  const WebClient& client() const { return client_; }
  /// How many requests are worth making at once.
  size_t width() const { return client_.limits.requests_per_host; }

  /// It `is_busy` for as long as the result lives.
  std::shared_ptr<void> be_busy();
  /// As `WebClient::stream`.
  HttpReply fetch(const HttpRequest& request, const Errand& errand, WebClient::OnBody on_body,
                  FunctionRef<void(const HttpReply&)> on_end);
  /// Throws unless the reply is an RDF document.
  HttpReply fetch_rdf(const std::string& url, const Errand& errand, rdf::QuadSink sink);

 private:
  WebAddress address_;
  WebClient client_;
  std::atomic<size_t> under_way_ = 0;
};

}  // namespace weft::graph
