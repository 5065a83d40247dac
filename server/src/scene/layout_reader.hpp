// Reads a spawner's count and its layout.
#pragma once

#include "scene/document.hpp"
#include "scene/layout.hpp"

namespace orrery::server {

/// Throws InputError.
Layout read_layout(const Document& document, const toml::table& spawner);

}  // namespace orrery::server
