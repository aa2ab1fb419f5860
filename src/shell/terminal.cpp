#include "shell/terminal.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/thread.hpp"

namespace weft::shell {
namespace {

sigset_t set_of(std::initializer_list<int> numbers) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : numbers) sigaddset(&signals, number);
  return signals;
}

int catch_signals() {
  const sigset_t signals = set_of({SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH});
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return opened(signalfd(-1, &signals, SFD_CLOEXEC));
}

bool names_dumb_terminal(const char* name) { return !name || *name == '\0' || std::string_view(name) == "dumb"; }

winsize size_of(int descriptor) {
  winsize size{};
  const bool is_known = ioctl(descriptor, TIOCGWINSZ, &size) == 0;
  if (!is_known || size.ws_col == 0) size.ws_col = 80;
  if (!is_known || size.ws_row == 0) size.ws_row = 24;
  return size;
}

}  // namespace

size_t columns_of(int descriptor) { return size_of(descriptor).ws_col; }
size_t rows_of(int descriptor) { return size_of(descriptor).ws_row; }

Terminal::Terminal()
    : signals_(catch_signals()),
      screen_(isatty(STDOUT_FILENO) == 1 ? STDOUT_FILENO : STDERR_FILENO),
      is_dumb_(isatty(screen_) != 1 || names_dumb_terminal(std::getenv("TERM"))) {
  tcgetattr(STDIN_FILENO, &modes_);
}

Terminal::~Terminal() { restore(); }

void Terminal::restore() const { tcsetattr(STDIN_FILENO, TCSANOW, &modes_); }

/// A terminal that has hung up takes nothing, and the next read tells so.
void Terminal::write(std::string_view text) const {
  FILE* stream = screen_ == STDOUT_FILENO ? stdout : stderr;
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void Terminal::control(std::string_view sequence) const {
  if (!is_dumb_) write(sequence);
}

std::optional<Terminal::Event> Terminal::await(int descriptor, int milliseconds) {
  std::array<pollfd, 2> events = {{{signals_.number(), POLLIN, 0}, {descriptor, POLLIN, 0}}};
  int ready = 0;
  do ready = poll(events.data(), events.size(), milliseconds);
  while (ready < 0 && errno == EINTR);
  if (ready == 0) return std::nullopt;
  signalfd_siginfo received{};
  if (events[0].revents == 0 || read(signals_.number(), &received, sizeof received) <= 0) return Event::Input;
  switch (received.ssi_signo) {
    case SIGINT: return Event::Interrupt;
    case SIGWINCH: return Event::Resize;
    case SIGTSTP: return Event::Suspend;
    default: ending_signal_ = static_cast<int>(received.ssi_signo); return Event::End;
  }
}

Terminal::Event Terminal::await_input() { return ending_signal_ != 0 ? Event::End : await(STDIN_FILENO, -1).value(); }

bool Terminal::has_input() const {
  int bytes = 0;
  return ioctl(STDIN_FILENO, FIONREAD, &bytes) == 0 && bytes > 0;
}

void Terminal::suspend() {
  const sigset_t stop = set_of({SIGTSTP});
  pthread_sigmask(SIG_UNBLOCK, &stop, nullptr);
  std::raise(SIGTSTP);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
}

void Terminal::run(FunctionRef<void(CancelToken&)> task, std::optional<std::chrono::milliseconds> limit) {
  // A task may be stuck in a write that nobody takes. Its sources have been told by then, so the program just ends.
  constexpr int kMillisToEnd = 1000;
  CancelToken cancel;
  std::exception_ptr failure;
  const Descriptor finished(opened(eventfd(0, EFD_CLOEXEC)));
  std::optional<Thread> thread(std::in_place, Stack::ForQueries, [&] {
    try {
      task(cancel);
    } catch (...) {
      failure = std::current_exception();
    }
    eventfd_write(finished.number(), 1);
  });
  const int patience = limit ? static_cast<int>(limit->count()) : -1;
  for (std::optional<Event> event; event != Event::Input;) {
    event = await(finished.number(), ending_signal_ != 0 ? kMillisToEnd : patience);
    if (!event && ending_signal_ != 0) {
      restore();
      _exit(128 + ending_signal_);
    }
    if (!event) cancel.cancel(std::make_exception_ptr(Error(ErrorKind::Timeout, "there was no answer in time")));
    if (event == Event::Interrupt || event == Event::End) {
      has_interrupt_ = true;
      cancel.cancel(std::make_exception_ptr(Error(ErrorKind::Cancelled, "the query was cancelled")));
    }
    if (event == Event::Suspend) suspend();
  }
  thread.reset();
  if (failure) std::rethrow_exception(failure);
}

bool Terminal::run_program(const std::string& command, const std::string& argument) {
  const sigset_t none = set_of({});
  const sigset_t ignored_here = set_of({SIGPIPE, SIGXFSZ});
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const std::array<const char*, 6> words = {"sh", "-c", command.c_str(), "sh", argument.c_str(), nullptr};
  pid_t child = 0;
  const int refusal = posix_spawn(&child, "/bin/sh", nullptr, &attributes, const_cast<char**>(words.data()), environ);
  posix_spawnattr_destroy(&attributes);
  if (refusal != 0) throw error(ErrorKind::File, "cannot run /bin/sh: {}", std::strerror(refusal));

  int status = -1;
  run([&](CancelToken& cancel) {
    const CancelToken::Subscription on_end(cancel, [&] {
      if (ending_signal_ != 0) kill(child, ending_signal_);
    });
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
  });
  restore();
  return status == 0;
}

}  // namespace weft::shell
