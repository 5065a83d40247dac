// Loads a baked scene, and from then on makes the sub-scenes agree with their RequestLoad tags. All
// of its state is in the world.
#pragma once

#include <string>
#include <vector>

#include <orrery/ecs/query.hpp>
#include <orrery/ecs/sub_scene.hpp>

#include "scene/blueprint.hpp"

namespace orrery::server {

class SceneLoader {
 public:
  SceneLoader(World& world, std::vector<Blueprint> blueprints);

  /// Loads the main scene, and the sub-scenes that go with it. Throws InputError if one fails.
  void start();

  /// Call it between ticks. It returns the reason for each sub-scene that failed to load.
  std::vector<std::string> serve_requests();

 private:
  void load(Entity scene, const SubScene& record);
  void unload(Entity scene);
  [[nodiscard]] Random random() const;

  World* world_;
  std::vector<Blueprint> blueprints_;
  Query<Entity, const SubScene, const RequestLoad*, const Destroyed*, Including<Disabled>> scenes_;
};

}  // namespace orrery::server
