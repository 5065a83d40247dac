// What became of a command.
#pragma once

#include <cstdint>
#include <string>

namespace orrery::protocol {

/// The values are those of the wire. Treat an unknown one as `rejected`.
enum class Outcome : std::uint8_t {
  accepted,
  rejected,
  /// It was dealt with before, so long ago that the answer is forgotten.
  duplicate,
};

struct Answer {
  /// 0 for a complaint about an input.
  std::uint64_t sequence = 0;
  Outcome outcome = Outcome::accepted;
  /// The first tick that shows its effect.
  std::uint64_t tick = 0;
  /// What it made, or 0.
  std::uint64_t entity = 0;
  std::string reason{};

  bool operator==(const Answer&) const = default;
};

}  // namespace orrery::protocol
