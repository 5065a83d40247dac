// The ways in which a person may name an entity.
#pragma once

#include <optional>
#include <string_view>

#include <orrery/ecs/entity.hpp>

namespace orrery::server {

/// Takes a whole id, or a label: "#22·11" or "#22.11" is index 22 in generation 11, and "#22" is
/// generation 1.
std::optional<Entity> parse_entity(std::string_view text);

/// The same for a request. Throws Refusal.
Entity entity_named(std::string_view text);

}  // namespace orrery::server
