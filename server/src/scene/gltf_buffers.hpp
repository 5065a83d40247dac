// Exporters write a .gltf file's numbers into .bin files beside it. This puts them inside it, so
// that the asset is whole: one hash covers it, and a client fetches it in one piece.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace orrery::server {

/// `sources` gets the SHA-256 of each file that was read, by its path. A text that names no such
/// file is returned as it is. Throws InputError, also for a file outside the text's own folder,
/// which a public asset would give away.
std::string with_buffers_inside(std::string text, const std::filesystem::path& path,
                                std::map<std::string, std::string>& sources);

}  // namespace orrery::server
