#include "server/core/socket.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "server/core/listener.hpp"

namespace weft::server {
namespace {

constexpr size_t kMostKept = 1 << 20;  // of a buffer that has been emptied

void empty(std::string& buffer) {
  buffer.clear();
  if (buffer.capacity() > kMostKept) buffer.shrink_to_fit();
}

}  // namespace

Socket::Socket(int descriptor, std::chrono::duration<double> patience)
    : descriptor_(descriptor),
      alarm_(opened(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK))),
      patience_(std::chrono::duration_cast<Clock::duration>(patience)),
      tls_(nullptr, SSL_free) {
  start_clock();
}

/// Closing with bytes unread would reset the connection, and the client might never see why it was ended.
void Socket::close(CancelToken& cancel, Clock::duration grace) {
  try {
    flush(cancel);
    if (tls_ && !lost_) SSL_shutdown(tls_.get());
  } catch (const Error&) {
    output_.clear();
  }
  shutdown(descriptor_.number(), SHUT_WR);
  std::array<char, 1 << 16> rest;
  pollfd socket{descriptor_.number(), POLLIN, 0};
  for (const auto end = Clock::now() + grace; !lost_ && !cancel.cancelled() && Clock::now() < end;) {
    if (poll(&socket, 1, 100) > 0 && recv(socket.fd, rest.data(), rest.size(), 0) <= 0) return;
  }
  for (int i = 0; i < 64 && recv(descriptor_.number(), rest.data(), rest.size(), 0) > 0;) ++i;
}

bool Socket::has_hung_up() const {
  pollfd socket{descriptor_.number(), POLLRDHUP, 0};
  return poll(&socket, 1, 0) > 0;
}

std::string Socket::own_host() const { return local_host_of(descriptor_.number()); }

void Socket::reset_at_end(bool resets) {
  const linger choice{.l_onoff = resets ? 1 : 0};
  setsockopt(descriptor_.number(), SOL_SOCKET, SO_LINGER, &choice, sizeof choice);
}

void Socket::give_up(const char* reason) {
  lost_ = reason;
  throw Error(ErrorKind::OutputClosed, reason);
}

size_t Socket::transfer(short events, Clock::time_point deadline, CancelToken& cancel, FunctionRef<int()> step) {
  if (lost_) give_up(lost_);
  while (true) {
    if (tls_) ERR_clear_error();
    const int moved = step();
    if (moved > 0) return static_cast<size_t>(moved);
    if (tls_) {
      const int cause = SSL_get_error(tls_.get(), moved);
      if (cause != SSL_ERROR_WANT_READ && cause != SSL_ERROR_WANT_WRITE) give_up("the client has gone");
      events = cause == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (moved == 0 || (errno != EAGAIN && errno != EINTR)) {
      give_up("the client has gone");
    }

    const CancelToken::Subscription on_cancel(cancel, [&] { eventfd_write(alarm_.number(), 1); });
    std::array<pollfd, 2> awaited = {{{descriptor_.number(), events, 0}, {alarm_.number(), POLLIN, 0}}};
    const int64_t left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) give_up("the client has kept the server waiting for longer than --client-timeout");
    poll(awaited.data(), awaited.size(), static_cast<int>(std::min<int64_t>(left, INT32_MAX)));
    if (eventfd_t count = 0; awaited[1].revents != 0) eventfd_read(alarm_.number(), &count);
    cancel.check();
  }
}

void Socket::start_tls(SSL_CTX& context, CancelToken& cancel) {
  tls_.reset(SSL_new(&context));
  if (!tls_ || SSL_set_fd(tls_.get(), descriptor_.number()) != 1) give_up("TLS cannot be started");
  SSL_set_mode(tls_.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  transfer(POLLIN, deadline_, cancel, [&] { return SSL_accept(tls_.get()); });
}

void Socket::receive(CancelToken& cancel) {
  unread().empty() ? empty(input_) : void(input_.erase(0, read_));
  read_ = 0;
  std::array<char, 1 << 16> bytes;
  const size_t size = transfer(POLLIN, deadline_, cancel, [&] {
    return tls_ ? SSL_read(tls_.get(), bytes.data(), bytes.size())
                : static_cast<int>(recv(descriptor_.number(), bytes.data(), bytes.size(), 0));
  });
  input_.append(bytes.data(), size);
}

void Socket::await_input(CancelToken& cancel) {
  deadline_ = Clock::time_point::max();
  if (unread().empty()) receive(cancel);
  start_clock();
}

std::string_view Socket::read(size_t size, CancelToken& cancel) {
  while (unread().size() < size) receive(cancel);
  read_ += size;
  return std::string_view(input_).substr(read_ - size, size);
}

void Socket::flush(CancelToken& cancel) {
  while (sent_ < output_.size()) {
    const size_t size = std::min(output_.size() - sent_, kMostKept);
    sent_ += transfer(POLLOUT, Clock::now() + patience_, cancel, [&] {
      return tls_ ? SSL_write(tls_.get(), output_.data() + sent_, static_cast<int>(size))
                  : static_cast<int>(send(descriptor_.number(), output_.data() + sent_, size, MSG_NOSIGNAL));
    });
  }
  sent_ = 0;
  empty(output_);
}

}  // namespace weft::server
