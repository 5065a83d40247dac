#include "base/process.hpp"

#include <csignal>
#include <cstdint>

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

namespace orrery::server {
namespace {

std::atomic<bool> stop_signalled{false};
std::atomic<bool> reload_signalled{false};

void on_stop_signal(int number) {
  static std::atomic<std::uint64_t> seen{0};
  stop_signalled = true;
  if (const std::uint64_t bit = std::uint64_t{1} << number; (seen.fetch_or(bit) & bit) != 0) {
    std::signal(number, SIG_DFL);
    std::raise(number);
    // The first process of a container survives that.
    _exit(128 + number);
  }
}

}  // namespace

const std::atomic<bool>& catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = on_stop_signal;
  action.sa_flags = SA_NODEFER | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A log reader that goes away must not take the server with it.
  std::signal(SIGPIPE, SIG_IGN);
  // Nor may a file that reaches its size limit. The write fails instead.
  std::signal(SIGXFSZ, SIG_IGN);
  return stop_signalled;
}

void catch_reload_signal() {
  std::signal(SIGHUP, [](int /*signal*/) { reload_signalled = true; });
}

bool take_reload_signal() { return reload_signalled.exchange(false); }

void return_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void allow_many_connections() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

}  // namespace orrery::server
