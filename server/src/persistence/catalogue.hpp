// The names in a data directory. A checkpoint and the journal segment that starts from it share a
// serial number and a tick: "00000012-3600.checkpoint" and "00000012-3600.journal".
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "persistence/disk.hpp"

namespace orrery::server {

/// A checkpoint has this after its name once it has been found to be damaged.
inline constexpr std::string_view corrupt_suffix = ".corrupt";
/// It is empty, and is there while an admin has the world paused.
inline constexpr std::string_view paused_file = "paused";

struct SavePoint {
  std::uint64_t serial = 0;
  std::uint64_t tick = 0;

  [[nodiscard]] std::string checkpoint() const;
  [[nodiscard]] std::string journal() const;
  auto operator<=>(const SavePoint&) const = default;
};

/// Files with any other name are nobody's business.
struct Catalogue {
  explicit Catalogue(Disk& disk);

  // The oldest first.
  std::vector<SavePoint> checkpoints;
  std::vector<SavePoint> journals;
  std::vector<std::string> unfinished;
  bool paused = false;
  /// Of any file that is whole, or 0.
  std::uint64_t last_serial = 0;
};

}  // namespace orrery::server
