// The file that a command's --output names. It is replaced whole, or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "scene/source.hpp"

namespace orrery::server {

/// Call it before the work, so that a mistake is found early and no device or scene is replaced.
/// Throws InputError.
std::filesystem::path checked_output(const std::string& output, const SceneSource& source);

void replace_output(const std::filesystem::path& file, std::string_view bytes);

}  // namespace orrery::server
