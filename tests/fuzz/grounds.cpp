// A grid's map and a file of baked meshes, each with agents that walk on it.
#include <orrery/ecs/byte_stream.hpp>
#include <orrery/ecs/job_pool.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/navigation.hpp>
#include <orrery/navigation/detail/inspection.hpp>
#include <orrery/physics.hpp>

#include "ground/digest.hpp"
#include "target.hpp"

namespace orrery::fuzz {
namespace {

void walk_about(World& world) {
  for (int index = 0; index < 16; ++index) {
    world.create(Position{{static_cast<float>(index) / 2, 0, 1}}, navigation::Agent{},
                 navigation::Destination{{5, 0, 9}});
  }
  Module module;
  module.use(navigation::install);
  JobPool pool(1);
  Schedule schedule(world, pool, module);
  schedule.tick();
  schedule.tick();
}

template <class Asset>
bool parses(std::string_view bytes) {
  try {
    const Asset asset(std::as_bytes(std::span(bytes)));
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool load_map(std::string_view input) {
  if (!parses<navigation::GridMap>(input)) {
    return false;
  }
  World world;
  add_asset(world, "map", std::string(input));
  world.create(navigation::NavGrid{.asset = "map"});
  walk_about(world);
  return true;
}

Inputs map_seeds() { return {"type octile\nheight 3\nwidth 6\nmap\n......\n.@@@T.\n..S...\n"}; }

void build_small_level(World& world, const navigation::NavMesh& mesh) {
  world.create(Position{{6, -0.5F, 6}}, physics::Collider{.size = {10, 1, 10}});
  world.create(Position{{5, 1, 5}}, physics::Collider{.size = {4, 2, 1}});
  world.create(mesh);
}

constexpr std::string_view bake_heading = "orrery navigation meshes 1\n";

// The input lacks the heading and the digest, which would keep every change from the tiles.
bool load_bake(std::string_view input) {
  std::string file(bake_heading);
  ByteWriter(file).write(
      navigation::detail::digest_bytes(input.size(), std::as_bytes(std::span(input))));
  file += input;
  if (!parses<navigation::BakedMeshes>(file)) {
    return false;
  }
  World world;
  add_asset(world, "bake", file);
  build_small_level(world, {.baked = "bake"});
  walk_about(world);
  return true;
}

Inputs bake_seeds() {
  World world;
  build_small_level(world, {});
  return {navigation::detail::bake_meshes(world).bytes.substr(bake_heading.size() + 8)};
}

}  // namespace

const Target maps{"maps", load_map, map_seeds};
const Target bakes{"bakes", load_bake, bake_seeds};

}  // namespace orrery::fuzz
