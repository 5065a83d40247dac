// A scene file: the modules that it uses, and the entities that it starts with.
#pragma once

#include <memory>
#include <span>
#include <string>

#include <orrery/server/server_main.hpp>

#include "scene/source.hpp"

namespace orrery {
class World;
}

namespace orrery::server {

class Document;

/// Its calls throw InputError, with the place in the file.
class Scene {
 public:
  Scene(const SceneSource& source, std::span<const std::string> overrides);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;
  ~Scene();

  /// Installs the modules that the scene names, in its order.
  void install(std::span<const NamedModule> available, Module& module) const;

  /// Checks everything first, and only then creates the entities. The world must know the
  /// modules' components.
  void populate(World& world) const;

 private:
  std::unique_ptr<Document> document_;
};

}  // namespace orrery::server
