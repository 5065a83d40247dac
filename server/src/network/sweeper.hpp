// What a thread does for its connections a few times a second: it checks their deadlines, and
// forgets those that have closed.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "network/connection.hpp"
#include "network/peer_warnings.hpp"

namespace orrery::server {

using Connections = std::vector<std::shared_ptr<Connection>>;

/// The warnings must outlive it.
class Sweeper {
 public:
  static constexpr std::chrono::milliseconds interval{100};

  explicit Sweeper(PeerWarnings& warnings) : warnings_(&warnings) {}

  void sweep(Connections& connections) {
    const TimePoint now = Clock::now();
    const bool lenient = was_stopped(now);
    for (const auto& connection : connections) {
      lenient ? connection->flush() : connection->check_deadlines(now);
    }
    reap(connections);
  }

  void reap(Connections& connections) const {
    std::erase_if(connections, [this](const auto& connection) {
      if (!connection->complaint().empty()) {
        warnings_->warn("closed " + connection->complaint());
      }
      return connection->closed();
    });
  }

  /// Call it when sweeping starts again after a rest, so that this is not taken for a stop.
  void resume() { swept_at_ = Clock::now(); }

 private:
  // If the process itself stood still, what the peers sent meanwhile has yet to be read. So they
  // get a moment before their deadlines count, but not so often that a busy server would never
  // check.
  bool was_stopped(TimePoint now) {
    using std::chrono::seconds;
    if (now - std::exchange(swept_at_, now) > seconds(2) && now - woke_at_ > seconds(10)) {
      woke_at_ = now;
    }
    return now - woke_at_ < seconds(2);
  }

  PeerWarnings* warnings_;
  TimePoint swept_at_ = Clock::now();
  TimePoint woke_at_;
};

}  // namespace orrery::server
