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

  bool operator==(const Entry&) const = default;
};

}  // namespace orrery::server
