// Which of a data directory's files may go. Each call throws std::system_error.
#pragma once

#include <cstddef>

#include "persistence/disk.hpp"

namespace orrery::server {

/// Removes what a kill left half written. Returns whether there was any.
bool remove_unfinished(Disk& disk);

/// Also removes up to three checkpoints that are older than the newest `kept`, with their journals.
/// Returns whether it removed anything.
bool prune(Disk& disk, std::size_t kept);

}  // namespace orrery::server
