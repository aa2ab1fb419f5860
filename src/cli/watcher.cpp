#include "cli/watcher.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>

namespace weft::cli {
namespace {

int catch_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // Under nohup, a hangup is ignored, and must stay so.
  if (struct sigaction hangup{}; sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return opened(signalfd(-1, &signals, SFD_CLOEXEC));
}

}  // namespace

Watcher::Watcher(CancelToken& cancel, bool watches_output)
    : signals_(catch_signals()),
      finished_(opened(eventfd(0, EFD_CLOEXEC))),
      thread_(Stack::ForWaiting, [=, this, &cancel] { watch(cancel, watches_output); }) {}

Watcher::~Watcher() { eventfd_write(finished_.number(), 1); }

void Watcher::watch(CancelToken& cancel, bool watches_output) {
  std::array<pollfd, 3> events = {
      {{finished_.number(), POLLIN, 0}, {signals_.number(), POLLIN, 0}, {watches_output ? STDOUT_FILENO : -1, 0, 0}}};
  while (poll(events.data(), events.size(), -1) <= 0) {
  }
  if (events[0].revents != 0) return;
  signalfd_siginfo received{};
  signal_ = events[1].revents != 0 && read(signals_.number(), &received, sizeof received) > 0
                ? static_cast<int>(received.ssi_signo)
                : SIGPIPE;

  cancel.cancel(std::make_exception_ptr(Error(ErrorKind::Cancelled, "the query was cancelled")));
  // It may be stuck in a write that nobody takes. Its sources have been told by then, so the program just ends.
  constexpr int kMillisToEnd = 1000;
  if (poll(events.data(), 1, kMillisToEnd) <= 0) _exit(128 + signal_);
}

}  // namespace weft::cli
