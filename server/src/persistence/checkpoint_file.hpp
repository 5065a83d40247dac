// A checkpoint: all that a world needs to go on from one tick, in one file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <orrery/ecs/detail/saved_world.hpp>

#include "persistence/setup.hpp"
#include "simulation/tickets.hpp"

namespace orrery::server {

struct SavedTicket {
  Entity player;
  Ticket ticket;
};

/// A system or a group that was switched while the world ran, and is not as its scene has it.
struct SavedSwitch {
  std::string name;
  bool enabled = false;
};

struct Checkpoint {
  Setup setup{};
  std::vector<SavedSwitch> switches{};
  std::vector<SavedTicket> tickets{};
  detail::SavedWorld world{};
};

std::string encode_checkpoint(const Checkpoint& checkpoint);

/// Throws Damaged, or std::runtime_error for a newer format.
Checkpoint decode_checkpoint(std::string_view file);

}  // namespace orrery::server
