// Reads any declared component from a scene's table, going by its declaration alone.
#pragma once

#include <cstddef>
#include <vector>

#include <orrery/ecs/component_type.hpp>

#include "scene/document.hpp"

namespace orrery::server {

/// The component's bytes. A field that the table leaves out keeps its default.
std::vector<std::byte> read_component(const Document& document, const toml::node& node,
                                      const ComponentType& type);

}  // namespace orrery::server
