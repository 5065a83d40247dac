// The leases that a world holds, and what it has yet to tell the store. It is part of the world's
// state, so a recovered world knows exactly what to send again. It has one row for a player,
// however long the store is away, which is what bounds it.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include <orrery/ecs/byte_stream.hpp>
#include <orrery/ecs/entity.hpp>

namespace orrery::server {

struct LedgerRow {
  /// The account, or a name that was made up for a player with none.
  std::string holder;
  std::uint64_t fence = 0;
  /// The profile's values end to end, to compare with, and the same as a parcel.
  std::string seen{};
  std::string profile{};
  /// The last tick that gave the store something to do, or 0 if that has been done.
  std::uint64_t due = 0;
  /// Rows whose profiles changed in one tick share a number, and are committed all or none. It is 0
  /// while the store has the profile.
  std::uint64_t batch = 0;
  /// The tick in which the store's parcel was unpacked here, until the store has heard that.
  std::uint64_t arrived = 0;
  /// The player is no longer in the world, so the lease is to be given up.
  bool gone = false;
  /// For one that is being sent to another world: its name, and the hashes of the secrets with
  /// which the client can resume there.
  std::string destination{};
  std::string secrets{};
  // Once such a one is gone.
  std::string parcel{};
  std::uint64_t last_command = 0;
};

struct Ledger {
  static constexpr std::string_view resource = "orrery.ledger";
  static constexpr unsigned version = 1;
  void save(ByteWriter& out) const;
  void load(ByteReader& in, unsigned saved_version);

  /// These profiles changed in this tick. They and all that wait with any of them become one batch.
  void note_changes(std::span<const Entity> players, std::uint64_t tick);
  /// The store has dealt with all that was due up to this tick.
  void confirm(std::uint64_t tick);

  std::map<Entity, LedgerRow> rows;
};

}  // namespace orrery::server
