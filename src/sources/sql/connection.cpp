#include "sources/sql/connection.hpp"

#include <poll.h>

#include "types/scalar_text.hpp"

namespace weft {
namespace {

constexpr std::chrono::milliseconds kBetweenChecks{20};

bool is_ready(int descriptor, short events, std::chrono::milliseconds longest) {
  pollfd socket{descriptor, events, 0};
  return poll(&socket, 1, static_cast<int>(longest.count())) > 0;
}

std::string on_one_line(std::string_view message) {
  std::string line;
  for (const char c : trim(message)) {
    if (!is_space(c) || !line.ends_with(' ')) line += is_space(c) ? ' ' : c;
  }
  return printable(line);
}

/// The kind that Weft would have given, had it met the same fault in a value itself.
ErrorKind kind_of(std::string_view state) {
  if (state == "22012") return ErrorKind::DivisionByZero;
  if (state == "22003" || state == "22008") return ErrorKind::Overflow;
  return state.starts_with("22") ? ErrorKind::InvalidValue : ErrorKind::Source;
}

}  // namespace

/// All that an idle session is ever sent is its end.
bool Connection::is_usable() const { return !is_retired_ && !is_ready(socket(), POLLIN, {}); }

void Connection::check_patience(Seconds silence) const {
  if (silence < patience_) return;
  const Error timeout = error(ErrorKind::Timeout, "{}source \"{}\": no answer within {:g} s",
                              is_connected_ ? "" : "cannot connect to ", source_, patience_.count());
  if (is_connected_) throw timeout.hint("--source-timeout sets how long to wait");
  throw socket() < 0 ? timeout : timeout.hint("add connect_timeout=SECONDS to its URL to wait longer");
}

void Connection::wait_for(FunctionRef<bool(std::chrono::milliseconds)> is_done, CancelToken& cancel) const {
  for (Seconds silence{0}; !is_done(kBetweenChecks); check_patience(silence += kBetweenChecks)) cancel.check();
  cancel.check();
}

bool Connection::wait(int descriptor, short events, CancelToken& cancel) {
  constexpr Seconds kFirstInquiry{5};
  constexpr Seconds kMostBetweenInquiries{30};
  cancel.check();
  if (is_ready(descriptor, events, kBetweenChecks)) {
    silence_ = next_inquiry_ = {};
    return true;
  }
  check_patience(silence_ += kBetweenChecks);
  // Silence may be a long computation, so the server is asked now and then.
  if (!is_connected_ || silence_ < std::max(next_inquiry_, kFirstInquiry)) return false;
  next_inquiry_ = silence_ + std::min(silence_, kMostBetweenInquiries);
  if (has_stalled(descriptor, events, cancel))
    throw error(ErrorKind::Connection, "source \"{}\" has stalled: it sends nothing, and is not at work", source_);
  return false;
}

bool Connection::has_stalled(int descriptor, short events, CancelToken& cancel) {
  try {
    if (!has_stopped_working(cancel)) return false;
  } catch (const Error& failure) {
    cancel.check();
    if (failure.kind() != ErrorKind::Timeout) return false;
  }
  // It may have finished just now, or a packet may be on its way again.
  constexpr std::chrono::milliseconds kStep{100};
  for (Seconds waited{0}; waited < kErrandTime; waited += kStep) {
    cancel.check();
    if (is_ready(descriptor, events, kStep)) return false;
  }
  return true;
}

Error Connection::lost(std::string_view message) {
  was_lost_ = true;
  return ended(message);
}

Error Connection::ended(std::string_view message) const {
  return error(ErrorKind::Connection, "lost the connection to source \"{}\": {}", source_, on_one_line(message));
}

Error Connection::refused(std::string_view message) const {
  return error(ErrorKind::Connection, "cannot connect to source \"{}\": {}", source_, on_one_line(message));
}

Error Connection::failed(std::string_view message, std::string_view state, std::string_view request) const {
  return request_failure(kind_of(state), source_, message, request);
}

Error request_failure(ErrorKind kind, std::string_view source, std::string_view message, std::string_view request) {
  constexpr size_t kShown = 400;
  return error(kind, "source \"{}\" failed: {}", source, abbreviate(on_one_line(message), kShown))
      .showing("  request: " + abbreviate(on_one_line(request.substr(0, 10 * kShown)), kShown));
}

std::optional<double> number_in(const std::string& text) {
  double value = 0;
  return parse_float(text, value) == Fault::None ? std::optional(value) : std::nullopt;
}

}  // namespace weft
