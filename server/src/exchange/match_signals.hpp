// What a world, the supervisor and the store's thread tell each other about the world as a match.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include <orrery/protocol/messages.hpp>

namespace orrery::server {

using SeatCount = std::shared_ptr<std::atomic<std::uint64_t>>;

/// For one whom the store has let in, and the world has yet to count. It may outlive the world.
class HeldSeat {
 public:
  explicit HeldSeat(SeatCount count) : count_(std::move(count)) { ++*count_; }
  HeldSeat(const HeldSeat&) = delete;
  HeldSeat& operator=(const HeldSeat&) = delete;
  ~HeldSeat() { --*count_; }

 private:
  SeatCount count_;
};

class MatchSignals {
 public:
  /// Each is an account and a fence.
  using Recalls = std::set<std::pair<std::string, std::uint64_t>>;

  /// The store's thread: another world wants this lease.
  void recall(const std::string& holder, std::uint64_t fence) {
    const std::scoped_lock lock(mutex_);
    recalls_.emplace(holder, fence);
  }
  Recalls take_recalls() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(recalls_, {});
  }

  [[nodiscard]] std::uint64_t seats_taken() const {
    const std::uint64_t held = *held_seats;
    return held + players;
  }

  // These do not change once another thread knows of the world.
  SeatCount held_seats = std::make_shared<std::atomic<std::uint64_t>>(0);
  bool keeps_accounts = false;

  // Written by the supervisor. The world is to dismiss its players, and finish with the store.
  std::atomic<bool> removed{false};
  std::atomic<bool> idle{false};

  // Written by the tick thread.
  std::atomic<std::uint64_t> players{0};
  std::atomic<std::uint64_t> unconfirmed_accounts{0};
  std::atomic<bool> locked{false};
  std::atomic<bool> ending{false};
  /// It has ended, and the store has all of it.
  std::atomic<bool> over{false};
  /// What its clients are told. Read it only once `ending` is set.
  protocol::Goodbye farewell{};

 private:
  std::mutex mutex_;
  Recalls recalls_;
};

}  // namespace orrery::server
