// Where the tick thread leaves snapshots and the I/O thread picks them up. It holds a short ring
// of deltas and one set of keyframes, whatever the clients do. Its lock covers only pointer copies.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "replication/blocks.hpp"

namespace orrery::server {

class Capture;

class Feed {
 public:
  static constexpr std::size_t ring_size = 20;

  /// Slow clients keep blocks alive after the feed has moved on. Together they may hold this many
  /// bytes, or four times the last keyframes if that is more. Past it, the oldest are recalled.
  explicit Feed(std::size_t outdated_budget = std::size_t{128} << 20)
      : outdated_budget_(outdated_budget) {}

  /// What brings one client up to date.
  struct Update {
    std::uint64_t tick = 0;
    /// It starts with keyframes.
    bool reset = false;
    std::vector<std::shared_ptr<const Blocks>> parts;
  };

  /// Tick thread: captures a snapshot, and encodes as much of it as the clients need.
  void publish(Capture& capture, std::uint64_t tick);

  // Any thread. Nothing is encoded while there is no client.
  void join() { ++clients_; }
  void leave() { --clients_; }
  [[nodiscard]] std::size_t clients() const { return clients_; }

  /// Any thread: the update for a client that stands at `baseline`, or that has nothing. There is
  /// none if the client is current, or needs keyframes that the next snapshot will bring. Even a
  /// client that asks for a `reset` gets at most one update per snapshot.
  std::optional<Update> update_from(std::optional<std::uint64_t> baseline, bool reset);

 private:
  struct Delta {
    std::uint64_t baseline;
    std::shared_ptr<const Blocks> blocks;
  };

  bool append_deltas(std::uint64_t baseline, Update& update) const;
  void recall_past_budget();

  std::atomic<std::size_t> clients_{0};
  std::atomic<bool> keyframes_wanted_{false};

  std::mutex mutex_;
  std::uint64_t tick_ = 0;
  std::deque<Delta> ring_;
  std::shared_ptr<const Blocks> keyframes_;
  std::uint64_t keyframes_tick_ = 0;

  // Only the tick thread uses the rest.
  std::size_t outdated_budget_;
  /// Oldest first.
  std::vector<std::weak_ptr<const Blocks>> outdated_;
  std::size_t keyframes_bytes_ = 0;
  /// Keyframes serve later joiners too, until the deltas since then outweigh them. That way a
  /// storm of joins neither keeps the tick thread encoding nor pins many copies of the world.
  std::ptrdiff_t keyframes_credit_ = 0;
};

}  // namespace orrery::server
