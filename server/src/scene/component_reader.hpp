// Reads any declared component from a scene's value, going by its declaration alone.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <orrery/ecs/detail/asset_store.hpp>
#include <orrery/ecs/detail/leaves.hpp>

#include "scene/document.hpp"

namespace orrery::server {

/// Gives what stands for the entity that a value names. The second argument is for error messages.
using EntityFinder = std::function<Entity(const toml::node&, std::string_view)>;

/// What the names in a value may stand for. A type with no such fields needs neither.
struct Referents {
  EntityFinder find_entity{};
  const detail::AssetStore* assets = nullptr;
};

/// Empty for a buffer.
std::vector<std::byte> default_bytes(const ComponentType& type);

/// Writes the fields that the value gives over those in `bytes`. A buffer's elements are replaced.
void read_component(const Document& document, const toml::node& node, const ComponentType& type,
                    const Referents& referents, std::vector<std::byte>& bytes);

}  // namespace orrery::server
