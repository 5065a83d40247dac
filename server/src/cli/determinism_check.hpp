// The `verify` command: runs a scene or a recording three times, side by side, and compares the
// worlds after every system and handler. It finds code that reads a clock, depends on the threads,
// or keeps state where a checkpoint does not have it.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "persistence/setup.hpp"

namespace orrery::server {

struct VerifyOptions {
  /// A data directory, to play in place of a scene. Empty for none.
  std::string recording{};
  /// It starts from the checkpoint before this, or else from the oldest.
  std::optional<std::uint64_t> from_tick{};
  /// By default 600 of a scene, or all of a recording.
  std::optional<std::uint64_t> ticks{};
};

/// The first run has one thread and no vector code. The second has what the options say, with at
/// least two threads. The third is like the first, and is restored from its checkpoints now and
/// then. Returns the report as JSON. Throws std::runtime_error, naming the first tick, system and
/// component that differ.
std::string check_determinism(const Application& application, const OpenOptions& open,
                              const VerifyOptions& options, const std::atomic<bool>& stop);

}  // namespace orrery::server
