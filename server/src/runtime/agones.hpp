// Tells Agones, through the REST interface of its sidecar in the same pod, that this server is
// ready, that it is healthy, and that it has finished.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "base/clock.hpp"

namespace orrery::server {

class Log;

/// Make it once the ports listen. A thread of its own does the talking, so no tick waits for it.
class Agones {
 public:
  /// When the last tick ended. It is called on that thread.
  using Pulse = std::function<TimePoint()>;

  /// Null unless AGONES_SDK_HTTP_PORT is set. Throws InputError if that is not a port.
  static std::unique_ptr<Agones> from_environment(Pulse pulse, Log& log);

  /// In each period it posts /ready, until that is accepted, and /health if the pulse has moved.
  Agones(std::uint16_t port, Pulse pulse, Log& log,
         std::chrono::milliseconds period = std::chrono::seconds(2));
  Agones(const Agones&) = delete;
  Agones& operator=(const Agones&) = delete;
  /// Posts /shutdown, and gives up after a few tries.
  ~Agones();

 private:
  void report();
  void sign_off();
  bool post(const std::string& path);

  std::uint16_t port_;
  Pulse pulse_;
  Log* log_;
  std::chrono::milliseconds period_;
  /// So that a run of failures is logged once.
  bool failing_ = false;

  std::mutex mutex_;
  std::condition_variable woken_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace orrery::server
