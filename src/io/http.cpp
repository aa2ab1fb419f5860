#include "io/http.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/http_pool.hpp"

namespace weft {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using OnBody = FunctionRef<void(const HttpReply&, std::string_view)>;

constexpr int kMostRedirects = 10;
constexpr int kMostRetries = 5;
constexpr Seconds kFirstPause(0.2);
constexpr Seconds kLongestPause(120);
constexpr Seconds kLongestConnect(30);
constexpr size_t kLongestComplaint = 2000;
constexpr size_t kMostHeaders = 1000;

/// GitHub refuses with 403 at its rate limit.
bool is_busy(const HttpReply& reply, std::string_view lasting_refusal) {
  const bool has_such_status = reply.status == 429 || reply.status == 503;
  if (!reply.header("retry-after").empty()) return has_such_status || reply.status == 403;
  return has_such_status && (lasting_refusal.empty() || reply.complaint.find(lasting_refusal) == std::string::npos);
}

bool is_passing_failure(long status) { return status == 500 || status == 502 || status == 504; }

/// A server may copy a secret parameter into a link to another origin, or leave it out of one to its own.
std::string address_to_ask(const Url& url, const Credentials& credentials) {
  std::string address = url.text;
  for (const HttpField& secret : credentials.parameters) {
    const auto is_secret = [&](std::string_view parameter) {
      return percent_decoded(parameter) == secret.name + '=' + secret.value;
    };
    address =
        url.origin == credentials.origin ? with_parameter(address, secret) : without_parameters(address, is_secret);
  }
  return address;
}

/// One request and its reply.
class Exchange {
 public:
  Exchange(const HttpRequest& request, const Url& url, const HttpContext& context, OnBody on_body, long scheme)
      : context_(context), on_body_(on_body), turn_(url.origin, context), channel_(turn_.channel()) {
    if (!channel_.easy || !channel_.multi) throw error(ErrorKind::Connection, "libcurl could not start");
    reply_.url = url.text;
    curl_.curl_easy_reset(easy());
    set(CURLOPT_URL, address_to_ask(url, context.credentials).c_str());
    set(CURLOPT_NOSIGNAL, 1L);
    if (!request.wants_stored_bytes) set(CURLOPT_ACCEPT_ENCODING, "");
    if (!request.range.empty()) set(CURLOPT_RANGE, request.range.c_str());
    set(CURLOPT_BUFFERSIZE, 1L << 16);
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, milliseconds(std::min(context.silence, kLongestConnect)));
    set(CURLOPT_USERAGENT, context.user_agent.c_str());
    set(CURLOPT_ERRORBUFFER, message_.data());
    set(CURLOPT_HEADERFUNCTION, callback<&Exchange::take_header>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, callback<&Exchange::take_body>);
    set(CURLOPT_WRITEDATA, this);
    if (const char* authorities = std::getenv("SSL_CERT_FILE")) set(CURLOPT_CAINFO, authorities);
    if (!context.credentials.authorities.empty()) set(CURLOPT_CAINFO, context.credentials.authorities.c_str());
    if (!request.method.empty()) set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (request.body) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
      set(CURLOPT_POSTFIELDS, request.body->data());
      add_line("Expect:");
      if (!request.content_type.empty()) add_header({"Content-Type", request.content_type});
    }
    add_header({"Accept", request.accept});
    if (url.origin == context.credentials.origin) {
      authenticate(context.credentials, scheme);
      for (const HttpField& header : request.headers) add_header(header);
    } else if (request.body && request.has_secret_body) {
      throw error(ErrorKind::Source, "it points to {}, and the request holds a secret", abbreviate(url.origin));
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  /// Throws unless a reply comes whole, or `is_dropped`.
  HttpReply run() {
    if (context_.on_request) context_.on_request();
    last_news_ = Clock::now();
    curl_.curl_multi_add_handle(multi(), easy());
    int running = 1;
    while (curl_.curl_multi_perform(multi(), &running) == CURLM_OK && running > 0 && wait(context_.silence)) {
    }
    int queued = 0;
    const CURLMsg* done = curl_.curl_multi_info_read(multi(), &queued);
    outcome_ = done ? done->data.result : CURLE_OPERATION_TIMEDOUT;
    curl_.curl_multi_remove_handle(multi(), easy());

    if (context_.on_bytes) context_.on_bytes(static_cast<size_t>(info<curl_off_t>(CURLINFO_SIZE_DOWNLOAD_T)));
    if (failure_) std::rethrow_exception(failure_);
    context_.cancel.check();
    if (!done) {
      throw error(ErrorKind::Timeout, "it sent nothing for {:g} s", context_.silence.count())
          .hint("--source-timeout sets how long to wait");
    }
    if (outcome_ != CURLE_OK && !is_dropped()) throw broken();
    return reply_;
  }

  /// Whether the connection was made, and ended before the reply did.
  bool is_dropped() const {
    constexpr std::array kDrops = {CURLE_GOT_NOTHING, CURLE_PARTIAL_FILE, CURLE_SEND_ERROR, CURLE_RECV_ERROR,
                                   CURLE_HTTP2_STREAM};
    return std::ranges::count(kDrops, outcome_) > 0;
  }
  Error broken() const {
    return {ErrorKind::Connection, printable(message_[0] ? message_.data() : curl_.curl_easy_strerror(outcome_))};
  }

  /// Null unless the reply is a redirect.
  const char* redirect() const { return info<const char*>(CURLINFO_REDIRECT_URL); }
  Seconds retry_after() const { return Seconds(info<curl_off_t>(CURLINFO_RETRY_AFTER)); }

  /// It keeps its turn meanwhile, so a host that asks for a pause gets fewer requests.
  void pause(Seconds length) {
    for (last_news_ = Clock::now(); wait(length);) {
    }
    context_.cancel.check();
  }

 private:
  static long milliseconds(Seconds time) { return static_cast<long>(std::clamp(time.count() * 1000, 1.0, 1e9)); }

  CURL* easy() const { return channel_.easy.get(); }
  CURLM* multi() const { return channel_.multi.get(); }

  template <class Value>
  void set(CURLoption option, Value value) {
    (*curl_.curl_easy_setopt)(easy(), option, value);
  }

  template <class Value>
  Value info(CURLINFO what) const {
    Value value{};
    (*curl_.curl_easy_getinfo)(easy(), what, &value);
    return value;
  }

  void add_header(const HttpField& header) {
    if (!is_header_value(header.value))
      throw error(ErrorKind::InvalidValue, "the value of its header {} has a line break or another control character",
                  abbreviate(header.name));
    // To libcurl, a colon without a value means "leave it out".
    add_line(trim(header.value).empty() ? header.name + ';' : header.name + ": " + header.value);
  }

  void add_line(const std::string& line) { headers_.reset(curl_.curl_slist_append(headers_.release(), line.c_str())); }

  void authenticate(const Credentials& credentials, long scheme) {
    for (const HttpField& header : credentials.headers) add_header(header);
    if (!credentials.token.empty()) {
      add_header({"Authorization", "Bearer " + credentials.token});
    } else if (!credentials.user.empty() || !credentials.password.empty()) {
      credentials.signature.empty() ? set(CURLOPT_HTTPAUTH, scheme)
                                    : set(CURLOPT_AWS_SIGV4, credentials.signature.c_str());
      set(CURLOPT_USERNAME, credentials.user.c_str());
      set(CURLOPT_PASSWORD, credentials.password.c_str());
    }
  }

  /// Whether to go on.
  bool wait(Seconds since_last_news) {
    const Seconds left = since_last_news - (Clock::now() - last_news_);
    if (left <= Seconds(0) || context_.cancel.cancelled()) return false;
    curl_.curl_multi_poll(multi(), nullptr, 0, static_cast<int>(milliseconds(left)), nullptr);
    return true;
  }

  template <void (Exchange::*Take)(std::string_view)>
  static size_t callback(char* bytes, size_t /*one*/, size_t size, void* self) {
    auto& exchange = *static_cast<Exchange*>(self);
    try {
      (exchange.*Take)({bytes, size});
    } catch (...) {
      exchange.failure_ = std::current_exception();
      return 0;
    }
    exchange.last_news_ = Clock::now();
    return size;
  }

  void take_header(std::string_view line) {
    if (line.starts_with("HTTP/")) reply_ = {info<long>(CURLINFO_RESPONSE_CODE), reply_.url};
    const size_t colon = line.find(':');
    if (colon == std::string_view::npos || ++header_count_ > kMostHeaders) return;
    const std::string name = lower_case(line.substr(0, colon));
    std::string& value = reply_.headers[name];
    value = (name == "link" && !value.empty() ? value + ", " : "") + std::string(trim(line.substr(colon + 1)));
  }

  void take_body(std::string_view bytes) {
    if (reply_.is_ok()) return on_body_(reply_, bytes);
    reply_.complaint += bytes.substr(0, kLongestComplaint - reply_.complaint.size());
  }

  const HttpContext& context_;
  OnBody on_body_;
  HostTurn turn_;
  HttpChannel& channel_;
  const Libcurl& curl_ = channel_.curl;
  CancelToken::Subscription on_cancel_{context_.cancel, [this] { curl_.curl_multi_wakeup(multi()); }};
  std::unique_ptr<curl_slist, decltype(curl_.curl_slist_free_all)> headers_{nullptr, curl_.curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> message_{};
  Clock::time_point last_news_ = Clock::now();
  HttpReply reply_;
  size_t header_count_ = 0;
  CURLcode outcome_ = CURLE_OK;
  std::exception_ptr failure_;
};

}  // namespace

bool is_header_name(std::string_view text) {
  constexpr std::string_view kMarks = "!#$%&'*+-.^_`|~";
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return is_letter(c) || is_digit(c) || kMarks.find(c) != std::string_view::npos;
  });
}

bool is_header_value(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; });
}

std::string_view HttpReply::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

HttpReply http_fetch(HttpRequest request, const HttpContext& context, OnBody on_body) {
  long scheme = CURLAUTH_BASIC;
  for (int redirects = 0, retries = 0;;) {
    const std::optional<Url> url = Url::parse(request.url);
    if (!url) throw error(ErrorKind::Source, "it points to {}, which is no HTTP address", abbreviate(request.url));
    Exchange exchange(request, *url, context, on_body, scheme);
    HttpReply reply = exchange.run();
    if (const char* target = exchange.redirect()) {
      if (++redirects > kMostRedirects) throw error(ErrorKind::Source, "it redirects without end");
      request.url = target;
      if (reply.status == 303) {
        request.body.reset();
        request.method.clear();
      }
    } else if (reply.status == 401 && scheme == CURLAUTH_BASIC && !context.credentials.user.empty() &&
               reply.header("www-authenticate").starts_with("Digest")) {
      scheme = CURLAUTH_DIGEST;
    } else {
      const Seconds pause = std::max(exchange.retry_after(), kFirstPause * (1 << retries));
      const bool may_pass = exchange.is_dropped() || is_passing_failure(reply.status);
      if (!(is_busy(reply, request.lasting_refusal) || (may_pass && context.start_over)) || ++retries > kMostRetries ||
          pause > std::min(kLongestPause, context.silence)) {
        if (exchange.is_dropped()) throw exchange.broken();
        return reply;
      }
      if (context.start_over) context.start_over();
      exchange.pause(pause);
    }
  }
}

}  // namespace weft
