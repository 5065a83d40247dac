// A scene's text, which is baked, and if it is small also loaded and ticked.
#include <orrery/ecs/module.hpp>

#include "application.hpp"
#include "base/input_error.hpp"
#include "scene/bake.hpp"
#include "scene/scene_file.hpp"
#include "simulation/simulation.hpp"
#include "target.hpp"

namespace orrery::fuzz {
namespace {

bool load_scene(std::string_view input) {
  // It is to read no files.
  if (input.find("assets") != std::string_view::npos) {
    return false;
  }
  static const Application application = simulations::application();
  const server::SceneSource source{"fuzz", "fuzz.toml", std::string(input)};
  try {
    server::Simulation empty(source, application.modules,
                             {.built_in_scenes = application.scenes,
                              .restore = [](World& /*world*/, Module& /*module*/) {}});
    std::size_t room = 0;
    for (const server::Blueprint& blueprint :
         server::bake(server::SceneFile(source, {}, application.scenes),
                      {empty.world().storage().registry(), empty.schedule().module().contents(),
                       empty.world().extension<detail::AssetStore>()})) {
      room += blueprint.room;
    }
    if (room <= 500) {
      server::Simulation simulation(source, application.modules,
                                    {.built_in_scenes = application.scenes});
      simulation.tick();
      simulation.tick();
    }
  } catch (const server::InputError&) {
    return false;
  }
  return true;
}

Inputs scene_seeds() {
  Inputs seeds{R"(modules = ["hello-cube", "heroes"]
parameters = { mills = 3, radius = "= max(2 * mills, sqrt(9)) / -1.5e0 + 9", on = true, n = "a" }
systems = { seek = false }
prefabs.mill = { Euler = { y = 45 }, Spin = [90], children.blade = { Position = [2, 0, 0] } }
prefabs.tall = { prefab = "mill", Appearance = { shape = "cube", colour = [1, 2, 3] } }
entities."é" = { prefab = "tall", Position = {}, children.blade.Position.x = 4 }
entities.seat = { Spectators = {}, GrantedView = [{ follow = "é/blade" }], Parent = ["é"] }
spawners = [{ prefab = "mill", count = "= mills", circle = { radius = "= radius" }, parent = "é" },
            { prefab = "tall", grid = { x = 2, z = 2, spacing = 1 }, centre = [1, 2, 3] }]
scenes.crowd = { file = "swarm", set = { movers = 5 }, load = "= on" }
)"};
  for (const BuiltInScene& scene : simulations::application().scenes) {
    if (scene.toml.find("assets") == std::string_view::npos) {
      seeds.emplace_back(scene.toml);
    }
  }
  return seeds;
}

}  // namespace

const Target scenes{"scenes", load_scene, scene_seeds};

}  // namespace orrery::fuzz
