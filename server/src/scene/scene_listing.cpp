#include "scene/scene_listing.hpp"

#include <orrery/protocol/printable.hpp>

#include "scene/document.hpp"

namespace orrery::server {

std::string list_scenes(std::span<const BuiltInScene> scenes) {
  std::string text;
  for (const BuiltInScene& scene : scenes) {
    const std::string name(scene.name);
    std::string title = name + (text.empty() ? " (default)" : "");
    if (scene.toml.starts_with('#')) {
      title += ':';
      title += scene.toml.substr(1, scene.toml.find_first_of("\r\n") - 1);
    }
    text.append(text.empty() ? "" : "\n").append(protocol::printable(title));
    const Document document({name, name + ".toml", std::string(scene.toml)}, {});
    for (const auto& [parameter, value] : document.defaults()) {
      text += "\n    " + protocol::printable(parameter) + " " + protocol::printable(value);
    }
  }
  return text.empty() ? "This program has no built-in scenes." : text;
}

}  // namespace orrery::server
