// One thing from outside that changes a world, between two ticks. There is no other way in, so a
// scene and its entries are all that it takes to have the same world again.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <orrery/ecs/entity.hpp>
#include <orrery/protocol/play.hpp>

namespace orrery::server {

struct Entry {
  /// Journals hold these numbers, so add to the end.
  enum class Kind : std::uint8_t {
    /// A new player. It has `values`, its account in `name`, and its secret's hash in `text`.
    join,
    /// `text` is the hash of its new secret, and then that of the one that it showed, if any.
    resume,
    disconnect,
    leave,
    /// With `sequence` 0, the player has gone quiet, and its inputs return to their defaults.
    input,
    /// The service in `name` has connected.
    enlist,
    command,
    /// An admin's. `text` is the JSON that admin_edit.hpp describes.
    edit,
    /// A player's ViewDelay has changed. Only a world that rewinds has these.
    delay,

    // Only a world with `matches::install` has the rest.
    /// A join with a `lease`. After a transfer, `sequence` is the number of its last command.
    arrive,
    /// The world is a match of the queue in `name`, for from `sequence` to `seen` players.
    match,
    /// The store has committed what was due up to the tick in `sequence`, but for those `lost`.
    confirm,
    /// The player leaves for the world in `name`, and `text` has the hashes of its secrets. One
    /// that
    /// had no `lease` gets it here.
    depart,
    /// Its Transfer has failed, and `text` says why.
    stay,
    /// The world that `who` asked for is the one in `name`, or else `text` says why there is none.
    opened,
  };

  struct Lease {
    std::string holder{};
    std::uint64_t fence = 0;
    /// The world that the player has come from, if any.
    std::string origin{};
    /// What it has brought from there, if so, and then its profile's components.
    std::vector<std::string> parcels{};

    bool operator==(const Lease&) const = default;
  };

  struct Delay {
    /// In 256ths of a tick.
    std::uint32_t fractions = 0;
    std::uint32_t allowed_ticks = 0;
    std::uint32_t ticks_per_snapshot = 0;

    bool operator==(const Delay&) const = default;
  };

  Kind kind = Kind::command;
  /// The player or the service.
  Entity who{};
  /// A command's number, or the tick that an input was meant for.
  std::uint64_t sequence = 0;
  /// For an input: the tick that the player was seeing.
  std::uint64_t seen = 0;
  std::string name{};
  std::string text{};
  /// Their types are positions in EntryApplier::structs.
  std::vector<protocol::Value> values{};
  Delay delay{};
  Lease lease{};
  /// In ascending order: the players whose leases have moved.
  std::vector<Entity> lost{};

  bool operator==(const Entry&) const = default;
};

}  // namespace orrery::server
