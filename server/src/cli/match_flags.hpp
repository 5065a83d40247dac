// The flags of `run` for queues, the store and a cluster.
#pragma once

#include <CLI/App.hpp>

#include "matches/options.hpp"

namespace orrery::server {

void add_match_flags(CLI::App& run, MatchOptions& options);

/// Once the flags have been read. Throws InputError.
void read_store_address(MatchOptions& options);

}  // namespace orrery::server
