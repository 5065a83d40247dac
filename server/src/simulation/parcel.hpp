// Components on their way between a world and the store: a profile, or a player with its Linked
// group. A parcel names its components and fields as a checkpoint does, so it outlives the code.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include <orrery/ecs/detail/saved_world.hpp>
#include <orrery/ecs/world.hpp>

namespace orrery::server {

/// Of a saved world it has only the types, and a table for each entity. The one at position i has
/// the id (i, 1), and the first is the player.
using Parcel = detail::SavedWorld;

inline constexpr std::size_t max_parcel_entities = 4096;
inline constexpr std::size_t max_parcel_bytes = std::size_t{1} << 20;

/// docs/matches.md gives the format.
std::string encode_parcel(const Parcel& parcel);
/// Throws Error.
Parcel decode_parcel(std::string_view bytes);

/// One that the entity lacks is packed as its default.
Parcel pack_components(const World& world, Entity entity,
                       std::span<const ComponentType* const> types);

/// Whether a component is wanted, of the player or of another member of its group.
using ParcelFilter = std::function<bool(const ComponentType& type, bool of_player)>;

/// References to entities outside the group become null, and a Cooldown becomes the time left.
Parcel pack_group(const World& world, Entity player, const ParcelFilter& wanted);

/// Throws Error unless the world has room, and has each component with the same fields.
void check_parcel(const Parcel& parcel, const World& world);
/// Gives the player the first entity's components, and creates the others.
void unpack_parcel(const Parcel& parcel, World& world, Entity player, const ParcelFilter& wanted);

/// A parcel for each component of the first entity.
std::vector<Parcel> split_parcel(const Parcel& parcel);
/// The values of one column, as a dump has them: an object, or for a buffer an array.
std::string column_as_json(const Parcel& parcel, const detail::SavedValues& values);

/// Where a component has a Cooldown.
std::vector<std::size_t> cooldown_offsets(const ComponentType& type);

}  // namespace orrery::server
