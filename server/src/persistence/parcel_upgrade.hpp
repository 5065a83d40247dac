// Brings a parcel up to date with a world's components, just as a checkpoint is.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "persistence/losses.hpp"
#include "simulation/parcel.hpp"
#include "simulation/simulation.hpp"

namespace orrery::server {

/// A component that the world has no name for may belong to another scene, so it is taken out with
/// no loss, and named in `strangers`. Throws Error if the bytes are damaged.
Parcel upgrade_parcel(std::string_view bytes, Simulation& simulation, Losses& losses,
                      std::vector<std::string>& strangers);

}  // namespace orrery::server
