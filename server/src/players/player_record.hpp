// What the tick thread remembers of a player or a service, whether it is connected or not. None of
// it is the world's state: it only decides which entries are made.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "players/player_queues.hpp"

namespace orrery::server {

struct PlayerRecord {
  bool service = false;
  /// Its Player's, so that it can be forgotten once that is gone.
  std::string account{};
  /// Where a player first joined from, unless that was before the server started.
  std::optional<std::string> address{};

  /// The `world` of the token that it last came with, unless that was before the server started.
  std::string token_world{};

  // While it is connected.
  ClientId client = 0;
  std::shared_ptr<Inbox> inbox{};
  /// It is sent once the tick has shown that the player is not refused, and nothing is in doubt.
  std::optional<protocol::Admitted> admission{};
  /// How many commands it may send before it has to wait.
  double allowance = 0;
  std::vector<protocol::Answer> unsent{};

  /// The highest sequence number that has been dealt with, and the latest answers.
  std::uint64_t last_command = 0;
  std::deque<protocol::Answer> answers{};

  /// A crash could still undo what it would be told of its last command.
  [[nodiscard]] bool in_doubt(std::uint64_t durable_tick) const {
    return !answers.empty() && answers.back().tick > durable_tick;
  }

  /// The tick at which its input was last set, unless that has since been let go.
  std::optional<std::uint64_t> input_set_at{};
  std::uint64_t away_since = 0;
  bool is_new = false;
  /// Why it is Leaving, if the server has decided that.
  std::optional<protocol::Goodbye> farewell{};
  /// It is Leaving for another world, and someone else will tell its client so.
  bool departing = false;
};

}  // namespace orrery::server
