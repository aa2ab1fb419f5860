#include "server/http/request.hpp"

#include <boost/beast/http/basic_parser.hpp>

#include "base/text.hpp"
#include "server/http/failure.hpp"

namespace weft::server::http {
namespace {

namespace beast = boost::beast;

/// Also for what stands between two chunks, and after the last.
constexpr uint32_t kMostInHead = 64 << 10;

Rejection malformed(std::string_view reason) {
  return {400, error(ErrorKind::Usage, "this is no request of HTTP/1.1: {}", reason)};
}

Rejection long_head(bool is_address) {
  return {is_address ? 414 : 431,
          error(ErrorKind::LimitExceeded, "the request's address and headers are longer than {} bytes", kMostInHead)
              .hint("a long query goes in the body of a POST")};
}

Rejection long_message(size_t limit) {
  return {413, error(ErrorKind::LimitExceeded, "the request is longer than {} bytes", limit)
                   .hint("--max-message sets that limit")};
}

std::string_view view_of(beast::string_view text) { return {text.data(), text.size()}; }

}  // namespace

std::string_view Request::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

std::string Request::media_type() const {
  const std::string_view type = header("content-type");
  return lower_case(trim(type.substr(0, type.find(';'))));
}

class RequestReader::Parser final : public beast::http::basic_parser<true> {
 public:
  explicit Parser(Request& request) : request_(request) {
    header_limit(kMostInHead);
    body_limit(UINT64_MAX);  // the reader has its own, which counts the sizes of chunks too
  }

 private:
  using Text = beast::string_view;
  using Status = beast::error_code;

  void on_request_impl(beast::http::verb, Text method, Text target, int version, Status&) override {
    request_.method = view_of(method);
    request_.takes_chunks = version > 10;
    std::string_view rest = view_of(target);
    if (take_prefix(rest, "http://") || take_prefix(rest, "https://")) {
      host_ = rest.substr(0, rest.find_first_of("/?"));
      rest.remove_prefix(host_.size());
    }
    const auto [path, query] = cut_at(rest, '?');
    request_.path = path.empty() ? "/" : path;
    request_.query_string = query;
  }

  void on_field_impl(beast::http::field, Text name, Text value, Status&) override {
    if (is_header_done()) return;  // it is a trailer
    const auto [entry, is_new] = request_.headers.try_emplace(lower_case(view_of(name)));
    (entry->second += is_new ? "" : ", ") += view_of(value);
  }

  void on_header_impl(Status&) override {
    if (!host_.empty()) request_.headers["host"] = host_;
  }

  size_t on_body_impl(Text bytes, Status&) override {
    request_.body += view_of(bytes);
    return bytes.size();
  }

  size_t on_chunk_body_impl(uint64_t, Text bytes, Status& status) override { return on_body_impl(bytes, status); }
  void on_finish_impl(Status&) override { request_.keeps_alive = request_.takes_chunks && keep_alive(); }

  void on_response_impl(int, Text, int, Status&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Status&) override {}
  void on_chunk_header_impl(uint64_t, Text, Status&) override {}

  Request& request_;
  std::string host_;  // of an absolute address, which counts before the header
};

RequestReader::RequestReader(Request& request, Socket& socket, CancelToken& cancel, size_t max_message)
    : request_(request),
      socket_(socket),
      cancel_(cancel),
      max_message_(max_message),
      parser_(std::make_unique<Parser>(request)) {}

RequestReader::~RequestReader() = default;

size_t RequestReader::advance() {
  if (needs_more_ || socket_.unread().empty()) socket_.receive(cancel_);
  beast::error_code status;
  const size_t taken = parser_->put(boost::asio::buffer(socket_.unread().data(), socket_.unread().size()), status);
  socket_.read(taken, cancel_);
  needs_more_ = status == beast::http::error::need_more;
  if (status == beast::http::error::header_limit || (needs_more_ && socket_.unread().size() > kMostInHead))
    throw long_head(request_.method.empty());
  if (status && !needs_more_) throw malformed(status.message());
  return taken;
}

void RequestReader::read_head() {
  for (size_t size = 0; !parser_->is_header_done();) {
    if ((size += advance()) > kMostInHead) throw long_head(false);
  }
  const bool keeps_alive = std::exchange(request_.keeps_alive, false);
  if (request_.query_string.size() > max_message_) throw long_message(max_message_);
  if (!request_.path.starts_with('/')) throw malformed("bad target");
  if (request_.takes_chunks && request_.header("host").empty()) throw malformed("it has no Host");
  if (request_.headers.contains("transfer-encoding") && lower_case(request_.header("transfer-encoding")) != "chunked")
    throw malformed("its Transfer-Encoding is not chunked");
  request_.keeps_alive = keeps_alive;
}

void RequestReader::read_body() {
  if (parser_->is_done()) return;
  if (parser_->content_length().value_or(0) > max_message_) throw long_message(max_message_);
  if (const std::string coding = lower_case(request_.header("content-encoding"));
      !coding.empty() && coding != "identity")
    throw Rejection(415, Error(ErrorKind::Unsupported, "the body of a request cannot be compressed"));
  if (request_.takes_chunks && lower_case(request_.header("expect")) == "100-continue") {
    socket_.output() += "HTTP/1.1 100 Continue\r\n\r\n";
    socket_.flush(cancel_);
  }
  for (size_t size = 0; !parser_->is_done();) {
    if ((size += advance()) > max_message_) throw long_message(max_message_);
  }
}

}  // namespace weft::server::http
