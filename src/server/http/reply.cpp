#include "server/http/reply.hpp"

#include <boost/beast/http/status.hpp>

namespace weft::server::http {
namespace {

/// For every reply, so that a result which a browser opens can do nothing either.
constexpr std::string_view kCommonHeaders =
    "Cache-Control: no-store\r\n"
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: same-origin\r\n"
    "Vary: Accept, Origin\r\n"
    "X-Content-Type-Options: nosniff\r\n";

}  // namespace

void Reply::add_header(std::string_view name, std::string_view value) {
  constexpr size_t kMostBytes = 3 << 10;  // proxies have little room for a head
  const std::lock_guard lock(mutex_);
  if (headers_.size() + value.size() < kMostBytes) headers_ += fmt::format("{}: {}\r\n", name, value);
}

void Reply::set_type(std::string_view type) {
  const std::lock_guard lock(mutex_);
  type_ = fmt::format("Content-Type: {}{}\r\n", type, type.starts_with("text/") ? "; charset=utf-8" : "");
}

void Reply::put_head(int status, std::string_view framing) {
  keeps_alive_ = request_.keeps_alive && !service_.draining().cancelled();
  const auto reason = boost::beast::http::obsolete_reason(static_cast<boost::beast::http::status>(status));
  socket_.output() += fmt::format("HTTP/1.1 {} {}\r\n{}{}{}{}{}\r\n", status, std::string(reason), type_, framing,
                                  keeps_alive_ ? "" : "Connection: close\r\n", kCommonHeaders, headers_);
}

void Reply::start_stream() {
  state_ = State::Streaming;
  if (!request_.takes_chunks) socket_.reset_at_end(true);
  put_head(200, request_.takes_chunks ? "Transfer-Encoding: chunked\r\n" : "");
  send(std::exchange(held_, {}), request_.takes_chunks);
}

/// An empty chunk is the end.
void Reply::send(std::string_view bytes, bool as_chunk) {
  if (std::string& output = socket_.output(); request_.method != "HEAD") {
    if (as_chunk) output += fmt::format("{:x}\r\n", bytes.size());
    (output += bytes) += as_chunk ? "\r\n" : "";
  }
  socket_.flush(service_.closing());
}

void Reply::send_whole(int status) {
  state_ = State::Whole;
  put_head(status, status == 204 ? "" : fmt::format("Content-Length: {}\r\n", held_.size()));
  send(held_, false);
}

void Reply::write(std::string_view bytes) {
  constexpr size_t kMostHeld = 64 << 10;
  if (bytes.empty()) return;
  const std::lock_guard lock(mutex_);
  if (state_ == State::Streaming) return send(bytes, request_.takes_chunks);
  if ((held_ += bytes).size() > kMostHeld) start_stream();
}

void Reply::flush() {
  const std::lock_guard lock(mutex_);
  if (state_ == State::Holding && !held_.empty()) start_stream();
}

void Reply::finish(int status) {
  const std::lock_guard lock(mutex_);
  if (state_ == State::Holding) return send_whole(status);
  state_ = State::Whole;
  send("", request_.takes_chunks);
  if (!request_.takes_chunks) socket_.reset_at_end(false);
}

void Reply::fail(const Rejection& failure) {
  set_type("application/json");
  const std::lock_guard lock(mutex_);
  if (state_ == State::Holding) {
    held_ = failure.json();
    send_whole(failure.status);
  } else if (std::exchange(state_, State::CutOff) == State::Streaming) {
    send('\n' + failure.json(), request_.takes_chunks);
  }
}

}  // namespace weft::server::http
