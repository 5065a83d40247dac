// Components to and from JSON, from their declarations alone. The shape is that of dumps.
#pragma once

#include <span>
#include <string_view>

#include <orrery/ecs/detail/registry.hpp>

#include "base/json.hpp"

namespace orrery::server {

/// Throws Error, with the nearest name, if there is none.
detail::ComponentId component_named(const detail::Registry& registry, std::string_view name);

/// The server or the world keeps it, so no edit may add, change or remove it.
bool is_maintained(const ComponentType& type);

/// An array of `count` objects, for values that lie side by side.
Json values_to_json(const detail::Registry& registry, detail::ComponentId component,
                    const std::byte* values, std::size_t count);

/// Sets the fields that the object gives, nested or as paths such as "points[1].x". Throws Error,
/// naming the field, for one that does not exist or cannot have the value.
void assign_fields(const detail::Registry& registry, detail::ComponentId component,
                   const Json& fields, std::span<std::byte> value);

}  // namespace orrery::server
