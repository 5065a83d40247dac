// Tells Agones, through the REST interface of its sidecar in the same pod, that this server is
// ready, that it is healthy, and that it has finished. It also learns when it is allocated.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/clock.hpp"

namespace orrery::server {

class Log;

/// A thread of its own does the talking, so no tick waits for it.
class Agones {
 public:
  /// They are called on that thread.
  struct Hooks {
    /// When the last tick ended.
    std::function<TimePoint()> pulse;
    /// If it is set, the sidecar is asked eight times a period until this can be called.
    std::function<void()> on_allocated{};
  };

  /// Null unless AGONES_SDK_HTTP_PORT is set. Throws InputError if that is not a port.
  static std::unique_ptr<Agones> from_environment(Hooks hooks, Log& log);

  /// In each period it posts /health.
  Agones(std::uint16_t port, Hooks hooks, Log& log,
         std::chrono::milliseconds period = std::chrono::seconds(2));
  Agones(const Agones&) = delete;
  Agones& operator=(const Agones&) = delete;
  /// Posts /shutdown, and gives up after a few tries.
  ~Agones();

  /// From now on it also posts /ready, until that is accepted, and /health only if the pulse has
  /// moved.
  void set_loaded();

 private:
  void report();
  /// These return false if it is to stop.
  bool await_loading();
  bool sleep_until(TimePoint deadline);
  void ask_about_allocation();
  void sign_off();
  /// The body of the answer, unless it has failed.
  std::optional<std::string> ask(const std::string& method, const std::string& path);
  bool post(const std::string& path) { return ask("POST", path).has_value(); }

  std::uint16_t port_;
  Hooks hooks_;
  Log* log_;
  std::chrono::milliseconds period_;
  /// So that a run of failures is logged once.
  bool failing_ = false;

  std::mutex mutex_;
  std::condition_variable woken_;
  bool loaded_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace orrery::server
