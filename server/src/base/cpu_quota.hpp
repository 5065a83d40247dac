// How many threads a container's CPU quota has room for. More would be throttled in mid-tick.
#pragma once

#include <filesystem>
#include <optional>

namespace orrery::server {

/// The tightest quota of this process's cgroups and their ancestors, in whole processors and at
/// least 1. It knows both versions of cgroups. `root` stands for the file system's root.
std::optional<unsigned> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace orrery::server
