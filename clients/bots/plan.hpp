// Which bot runs which script, and when.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace orrery::bots {

inline constexpr unsigned max_bots = 100'000;

/// Over this time the number of bots moves evenly from that of the stage before, or 0, to this.
struct Stage {
  double seconds = 0;
  unsigned bots = 0;
};

struct Assignment {
  /// From 1.
  std::uint64_t bot = 0;
  /// A position in the list of weights.
  std::size_t script = 0;
  /// Seconds into the run.
  double start = 0;
  double stop = std::numeric_limits<double>::infinity();
  /// It keeps a replica.
  bool decodes = true;
};

/// In order of starting. The last to come are the first to go, and each script has its weight's
/// share of those that have started so far. Throws std::invalid_argument for none, or too many.
/// `decode` is the share of each script's bots that keep a replica.
std::vector<Assignment> make_plan(std::span<const Stage> stages, std::span<const unsigned> weights,
                                  double decode = 1);

}  // namespace orrery::bots
