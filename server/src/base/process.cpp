#include "base/process.hpp"

#include <csignal>

#include <sys/resource.h>

namespace orrery::server {

const std::atomic<bool>& catch_stop_signals() {
  static std::atomic<bool> stop{false};
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { stop = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A log reader that goes away must not take the server with it.
  std::signal(SIGPIPE, SIG_IGN);
  // Nor may a file that reaches its size limit. The write fails instead.
  std::signal(SIGXFSZ, SIG_IGN);
  return stop;
}

void allow_many_connections() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

}  // namespace orrery::server
