// POST /api/matches: seats for a backend that has a matchmaker of its own. The answer waits until
// the match is running, so its tickets can be used at once.
#pragma once

#include <list>
#include <memory>

#include "exchange/admin_queue.hpp"
#include "matches/cluster.hpp"

namespace orrery::server {

/// Only the main thread uses it. The cluster must outlive it.
class Reservations {
 public:
  static constexpr std::size_t max_waiting = 1024;

  explicit Reservations(Cluster& cluster) : cluster_(&cluster) {}

  /// Throws Refusal and Error.
  void take(const std::shared_ptr<AdminTask>& task);
  /// Returns whether it has answered any.
  bool look();

 private:
  struct Seat {
    std::string account;
    std::string ticket;
  };

  struct Pending {
    std::shared_ptr<AdminTask> task;
    std::vector<Seat> seats;
    TimePoint give_up_at;
    /// The world's name, and then where it is.
    std::future<std::string> reserved{};
    std::string world{};
    std::future<Whereabouts> found{};
  };

  /// Throws Refusal and StoreError.
  std::optional<AdminReply> advance(Pending& pending);

  Cluster* cluster_;
  std::list<Pending> pending_;
};

}  // namespace orrery::server
