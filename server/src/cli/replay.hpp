// The `replay` command: rebuilds a tick from a data directory, or lists its journal.
#pragma once

#include <atomic>
#include <optional>
#include <ostream>
#include <string>

#include "persistence/setup.hpp"

namespace orrery::server {

class Replayer;

struct ReplayOptions {
  std::string directory{};
  /// It starts from the checkpoint before this, and not from the one before `to_tick`.
  std::optional<std::uint64_t> from_tick{};
  std::optional<std::uint64_t> to_tick{};
  /// Empty for no dump.
  std::string dump{};
  /// A new data directory, to start at the tick. Empty for none.
  std::string save{};
  bool list = false;
  bool serve = false;
};

/// Returns the report as JSON. Throws InputError for a tick that is not retained.
std::string replay(const Application& application, const OpenOptions& open,
                   const ReplayOptions& options, const std::atomic<bool>& stop);

/// Loads the checkpoint that the options start from, which by default is the one before `fallback`.
void load_start(Replayer& replayer, const ReplayOptions& options, std::uint64_t fallback);

/// Writes each segment and each entry as a line of JSON. It needs none of the simulation's code.
void list_journal(const std::string& directory, std::ostream& out);

}  // namespace orrery::server
