// A game with physics, navigation, prediction, rewinding, resources, profiles and matches. The
// world in save/ was written by it, so a change to its rules would change the recorded hashes.
#pragma once

#include <map>
#include <string>

#include <orrery/ecs/asset_name.hpp>
#include <orrery/ecs/resource.hpp>
#include <orrery/ecs/vec2.hpp>
#include <orrery/server/server_main.hpp>

#include "walking.hpp"

namespace harbour {

struct Sailor {
  FixedString<16> name;
};
ORRERY_COMPONENT(Sailor, replicated, field(name));

/// A sailor's profile.
struct Purse {
  int coins = 0;
};
ORRERY_COMPONENT(Purse, replicated, field(coins));

struct Chart {
  explicit Chart(std::span<const std::byte> bytes) : size(bytes.size()) {}
  std::size_t size;
};

struct Buoy {
  AssetName<Chart> chart;
  Vec2 drift;
};
ORRERY_COMPONENT(Buoy, field(chart), field(drift));

/// An agent that turns round every half second, so that it is often waiting for a path.
struct Patrol {
  Vec3 back;
};
ORRERY_COMPONENT(Patrol, field(back));

/// The result of a match.
struct Podium {
  FixedString<16> winner;
};
ORRERY_COMPONENT(Podium, field(winner));

struct Earn {
  int coins = 0;
};
ORRERY_STRUCT(Earn, field(coins));

/// Fires down at a place, as the sailor saw it at a tick.
struct Harpoon {
  Vec2 at;
  double seen = 0;
};
ORRERY_STRUCT(Harpoon, field(at), field(seen));

/// Opens the world of this name from the scene "island", and goes there.
struct Sail {
  FixedString<64> world;
};
ORRERY_STRUCT(Sail, field(world));

struct Win {};
ORRERY_STRUCT(Win);

/// The harbour master's records, which are part of the world's state.
struct Ledger {
  static constexpr std::string_view resource = "ledger";
  static constexpr unsigned version = 2;
  void save(ByteWriter& out) const { out.write(bumps, last_sailor, partings); }
  void load(ByteReader& in, unsigned /*saved_version*/) { in.read(bumps, last_sailor, partings); }

  /// For each tick in which contacts began, how many did.
  std::map<std::uint64_t, std::uint32_t> bumps;
  std::string last_sailor;
  std::uint64_t partings = 0;
};

/// It is rebuilt after a restart.
struct Soundings {
  explicit Soundings(World& world) : bytes(Assets<Chart>(world)["map"].size) {}
  std::size_t bytes;
};

Application application();

}  // namespace harbour
