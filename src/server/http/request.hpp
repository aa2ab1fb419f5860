#pragma once

#include <map>

#include "server/core/socket.hpp"

namespace weft::server::http {

struct Request {
  std::string method;
  std::string path;
  std::string query_string;
  /// By their names in small letters. The values of a repeated one are joined by commas.
  std::map<std::string, std::string, std::less<>> headers;
  std::string body;
  bool takes_chunks = true;  // it is not of HTTP/1.0
  bool keeps_alive = false;  // not before all of it has been read

  /// Empty if it has none such.
  std::string_view header(std::string_view name) const;
  /// Of the body, in small letters and without parameters.
  std::string media_type() const;
};

/// Fills in one request. The head comes apart from the body, so that a stranger's body is never held.
/// What is malformed or too long is thrown as a `Rejection`.
class RequestReader {
 public:
  RequestReader(Request& request, Socket& socket, CancelToken& cancel, size_t max_message);
  ~RequestReader();

  void read_head();
  void read_body();

 private:
  class Parser;

  /// Gives the number of bytes that the parser has taken.
  size_t advance();

  Request& request_;
  Socket& socket_;
  CancelToken& cancel_;
  size_t max_message_;
  std::unique_ptr<Parser> parser_;
  bool needs_more_ = false;
};

}  // namespace weft::server::http
