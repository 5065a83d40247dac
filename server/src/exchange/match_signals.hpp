// What a world, the supervisor and the store's thread tell each other about the world as a match.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include <orrery/protocol/messages.hpp>

namespace orrery::server {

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

  /// It does not change once another thread knows of the world.
  bool keeps_accounts = false;

  // Written by the supervisor. The world is to dismiss its players, and finish with the store.
  std::atomic<bool> removed{false};
  std::atomic<bool> idle{false};

  // Written by the tick thread.
  /// Its players, and those for whom it is asking the store.
  std::atomic<std::uint64_t> seats_taken{0};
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
