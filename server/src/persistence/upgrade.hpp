// Brings a saved world up to date with this program's components and resources, by migrations and
// by name.
#pragma once

#include <span>

#include <orrery/ecs/detail/registry.hpp>
#include <orrery/ecs/detail/resources.hpp>
#include <orrery/ecs/detail/saved_world.hpp>
#include <orrery/server/migration.hpp>

#include "persistence/losses.hpp"

namespace orrery::server {

/// Afterwards detail::restore takes it. What has no place is taken out, and added to `losses`.
/// Returns true if a component that the world uses has changed. Throws Error for a migration that
/// would apply for ever.
bool upgrade(detail::SavedWorld& saved, const detail::Registry& registry,
             std::span<const detail::Migration* const> migrations, Losses& losses);

/// The same for its resources, each of which reads its own older versions. Returns true if one is
/// new, gone, or of another version.
bool upgrade_resources(detail::SavedWorld& saved, const detail::Resources& resources,
                       Losses& losses);

}  // namespace orrery::server
