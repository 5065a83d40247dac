// What became of a command.
#pragma once

#include <cstdint>
#include <string>

namespace orrery::protocol {

/// Whether a command took effect. The values are those of the wire. Treat an unknown one as
/// `rejected`.
enum class Outcome : std::uint8_t {
  /// The handler accepted the command.
  accepted,
  /// The command was refused, and Answer::reason says why.
  rejected,
  /// The command was handled before, so long ago that its answer is forgotten.
  duplicate,
};

/// The server's reply to a command, as a client gets it.
struct Answer {
  /// The command's sequence number, or 0 for a complaint about an input.
  std::uint64_t sequence = 0;
  /// Whether the command took effect.
  Outcome outcome = Outcome::accepted;
  /// The first tick that shows the command's effect.
  std::uint64_t tick = 0;
  /// The id of the entity that the command made, or 0.
  std::uint64_t entity = 0;
  /// Why the command was rejected. It is empty for an accepted one.
  std::string reason{};

  /// Compares all the fields.
  bool operator==(const Answer&) const = default;
};

}  // namespace orrery::protocol
