#include "cli/interrupt.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <string_view>

namespace bmi::cli {
namespace {

std::stop_source interruption;

// Nothing registers a callback with the token, so a request is one atomic operation, and safe in a handler.
void on_interrupt(int) {
  const int cause = errno;
  interruption.request_stop();
  constexpr std::string_view notice = "\nStopping. A second Ctrl-C ends it at once.\n";
  if (::isatty(STDERR_FILENO)) [[maybe_unused]]
    const ssize_t written = ::write(STDERR_FILENO, notice.data(), notice.size());
  errno = cause;
}

}  // namespace

std::stop_token catch_interrupt() {
  struct sigaction action{};
  ::sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler == SIG_DFL) {  // A job that a script put in the background ignores it.
    action.sa_handler = on_interrupt;
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    ::sigaction(SIGINT, &action, nullptr);
  }
  return interruption.get_token();
}

bool was_interrupted() { return interruption.stop_requested(); }

void end_if_interrupted() {
  if (!was_interrupted()) return;
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
}

void release_interrupt() {
  struct sigaction action{};
  ::sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler == on_interrupt) std::signal(SIGINT, SIG_DFL);
  end_if_interrupted();
}

}  // namespace bmi::cli
