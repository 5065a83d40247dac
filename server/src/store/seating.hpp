// Who of those that wait in one queue goes where. It is a pure function of who waits and what is
// open, and serves the longest waiting first.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace orrery::server {

struct QueueRule {
  std::string name;
  std::string scene{};
  /// A match starts with at least the first, and takes players up to the second.
  std::size_t min_players = 1;
  std::size_t max_players = 1;
};

struct Waiter {
  std::string ticket;
  /// Empty for one who is alone.
  std::string party{};
  std::size_t party_size = 1;
  /// Of a private match.
  std::string code{};
  /// The one match that it wants, if any.
  std::string wanted{};
};

struct OpenMatch {
  std::string world;
  std::string code{};
  std::size_t free_seats = 0;
};

struct Seating {
  /// Empty for a new match.
  std::string world;
  std::string code{};
  std::vector<std::string> tickets{};
};

struct SeatingPlan {
  std::vector<Seating> seatings;
  /// Those that wanted a match that is not open, or has too few seats.
  std::vector<std::string> turned_away;
};

/// A party is seated whole or not at all. Open matches are filled before any is started, the
/// fullest first.
SeatingPlan plan_seating(const QueueRule& queue, std::span<const Waiter> waiters,
                         std::vector<OpenMatch> open);

}  // namespace orrery::server
