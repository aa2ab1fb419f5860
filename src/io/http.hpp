#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "base/function_ref.hpp"
#include "io/url.hpp"

// The one HTTP client. It keeps connections alive, caps the requests under way to each host, asks for compressed
// replies, follows redirects, and tries again after status 429 or 503.
namespace weft {

bool is_header_name(std::string_view text);
/// False for a text with a line break or another control character, which could not stay one value.
bool is_header_value(std::string_view text);

struct Credentials {
  std::string origin;  // no other gets them
  std::string user;
  std::string password;
  std::string token;
  std::vector<HttpField> headers;
  std::vector<HttpField> parameters;
  std::string signature;    // as in `aws:amz:REGION:s3`: the user and the password are then a key that signs requests
  std::string authorities;  // a file of certificates, in place of the system's
};

struct HttpRequest {
  std::string url;
  std::string accept;
  std::optional<std::string> body;
  std::string content_type;          // of the body; by default that of a form
  std::string method;                // by default GET, or POST with a body
  std::vector<HttpField> headers;    // which go only where the credentials go
  bool has_secret_body = false;      // so it is an error to be sent on to another origin
  bool wants_stored_bytes = false;   // which are neither compressed for the way nor unpacked
  std::string range;                 // of those, as in `0-99`
  std::string_view lasting_refusal;  // words in a reply of 429 or 503 that say that another try would end alike
};

struct HttpContext {
  CancelToken& cancel;
  const Credentials& credentials;
  std::string user_agent;
  size_t most_per_host;
  std::chrono::duration<double> silence;
  /// If it is set and false, the host's last connection is left for others.
  std::function<bool()> is_awaited;
  /// Called before each request, which it may hold back.
  std::function<void()> on_request;
  std::function<void(size_t)> on_bytes;
  /// Drops what has been handed over of a body. If it is set, the client also tries again after status 500, 502 or 504,
  /// and after a dropped connection.
  std::function<void()> start_over;
};

struct HttpReply {
  long status = 0;
  std::string url;                             // after redirects
  std::map<std::string, std::string> headers;  // by names in small letters
  std::string complaint;                       // the start of the body, unless it `is_ok`

  bool is_ok() const { return status >= 200 && status < 300; }
  std::string_view header(const std::string& name) const;
};

/// Hands over the body of a reply that `is_ok` as it arrives. Throws if no whole reply comes.
HttpReply http_fetch(HttpRequest request, const HttpContext& context,
                     FunctionRef<void(const HttpReply&, std::string_view)> on_body);

}  // namespace weft
