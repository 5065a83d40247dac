// Loads a baked scene, and from then on makes the sub-scenes agree with their RequestLoad tags. All
// of its state is in the world.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <orrery/ecs/query.hpp>
#include <orrery/ecs/sub_scene.hpp>

#include "scene/blueprint.hpp"
#include "scene/scene_edits.hpp"

namespace orrery::server {

class SceneLoader {
 public:
  SceneLoader(World& world, std::vector<Blueprint> blueprints);

  /// Loads the main scene, and the sub-scenes that go with it. Throws InputError if one fails.
  void start(SceneEntities* made = nullptr);
  /// For a world that was restored, and not started: brings in what differs from the blueprints
  /// that it was loaded from. Throws InputError, after which the world must be thrown away.
  EditCounts take_edits(const std::vector<Blueprint>& before, SceneEntities& made);

  /// Call it between ticks. It returns the reason for each sub-scene that failed to load.
  std::vector<std::string> serve_requests();

 private:
  [[nodiscard]] std::vector<Entity> imports_of(Entity scene) const;
  /// Asks of each that is loaded, or has failed to. Returns how many it has unloaded.
  std::size_t unload_if(const std::function<bool(Entity, const SubScene&)>& is_edited);
  void serve_requests_or_throw();
  void load(Entity scene, const SubScene& record);
  void unload(Entity scene);
  [[nodiscard]] Random random() const;

  World* world_;
  std::vector<Blueprint> blueprints_;
  Query<Entity, const SubScene, const RequestLoad*, const Destroyed*, Including<Disabled>> scenes_;
};

}  // namespace orrery::server
