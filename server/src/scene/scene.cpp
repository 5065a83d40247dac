#include "scene/scene.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <orrery/ecs/lifecycle.hpp>
#include <orrery/ecs/position.hpp>
#include <orrery/ecs/random.hpp>
#include <orrery/ecs/world.hpp>

#include "scene/component_reader.hpp"
#include "scene/document.hpp"
#include "scene/spelling.hpp"

namespace orrery::server {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t max_prefabs = 65536;

struct PrefabPlan {
  std::vector<std::pair<const ComponentType*, std::vector<std::byte>>> components;
  Entity entity;
};
using Prefabs = std::map<std::string, PrefabPlan>;

struct Spawner {
  const PrefabPlan* prefab = nullptr;
  std::size_t count = 0;
  /// The sides of a box around the prefab's own position.
  std::optional<Vec3> random_area;
};

Prefabs read_prefabs(const Document& document, std::span<const ComponentType* const> types) {
  Prefabs prefabs;
  const toml::node* section = document.root().get("prefabs");
  if (section == nullptr) {
    return prefabs;
  }
  const auto type_names = names_of(types, &ComponentType::name);
  for (const auto& [name, node] : document.table(*section, "prefabs")) {
    if (prefabs.size() == max_prefabs) {
      document.fail(node.source(),
                    "a scene may have at most " + std::to_string(max_prefabs) + " prefabs");
    }
    const toml::table& components = document.table(node, "a prefab");
    document.allow_only(components, "component", type_names);
    PrefabPlan& prefab = prefabs[std::string(name.str())];
    for (const auto& [key, fields] : components) {
      const ComponentType* type = *std::ranges::find(types, key.str(), &ComponentType::name);
      prefab.components.emplace_back(type, read_component(document, fields, *type));
    }
  }
  return prefabs;
}

Vec3 read_area(const Document& document, const toml::node& node) {
  const toml::table& sides = document.table(node, "random_area");
  document.allow_only(sides, "side", std::array{"x"sv, "y"sv, "z"sv});
  const auto side = [&](std::string_view axis) {
    const toml::node* given = sides.get(axis);
    return given == nullptr
               ? 0.F
               : static_cast<float>(document.number(*given, "a side of random_area", 0,
                                                    std::numeric_limits<float>::max()));
  };
  return {side("x"), side("y"), side("z")};
}

Spawner read_spawner(const Document& document, const toml::table& table, const Prefabs& prefabs) {
  document.allow_only(table, "spawner key", std::array{"prefab"sv, "count"sv, "random_area"sv});
  const toml::node& prefab = document.required(table, "a spawner", "prefab");
  const std::string name = document.text(prefab, "prefab");
  if (!prefabs.contains(name)) {
    document.fail(prefab.source(),
                  unknown_name("prefab", name, names_of(prefabs, &Prefabs::value_type::first)));
  }
  const toml::node& count = document.required(table, "a spawner", "count");
  Spawner spawner{
      &prefabs.at(name),
      static_cast<std::size_t>(document.integer(count, "count", 0, World::max_entities)),
      {}};
  if (const toml::node* area = table.get("random_area")) {
    spawner.random_area = read_area(document, *area);
  }
  return spawner;
}

std::vector<Spawner> read_spawners(const Document& document, const Prefabs& prefabs) {
  std::vector<Spawner> spawners;
  const toml::node* section = document.root().get("spawners");
  if (section == nullptr) {
    return spawners;
  }
  std::size_t total = prefabs.size();
  for (const toml::node& node : document.array(*section, "spawners")) {
    spawners.push_back(read_spawner(document, document.table(node, "a spawner"), prefabs));
    total += spawners.back().count;
    if (total > World::max_entities) {
      document.fail(node.source(), "this spawner brings the scene to " + std::to_string(total) +
                                       " entities, and the limit is " +
                                       std::to_string(World::max_entities));
    }
  }
  return spawners;
}

void spawn(World& world, const Spawner& spawner, Random random) {
  const auto* own = world.find<Position>(spawner.prefab->entity);
  const Vec3 centre = own != nullptr ? *own : Position{};
  for (std::size_t index = 0; index < spawner.count; ++index) {
    const Entity entity = world.instantiate(spawner.prefab->entity);
    if (const auto& area = spawner.random_area) {
      const auto along = [&](float side) { return random.uniform(-side / 2, side / 2); };
      world.add(entity, Position{centre + Vec3{along(area->x), along(area->y), along(area->z)}});
    }
  }
}

}  // namespace

Scene::Scene(const SceneSource& source, std::span<const std::string> overrides)
    : document_(std::make_unique<Document>(source, overrides)) {
  document_->allow_only(document_->root(), "section",
                        std::array{"modules"sv, "parameters"sv, "prefabs"sv, "spawners"sv});
}

Scene::~Scene() = default;

void Scene::install(std::span<const NamedModule> available, Module& module) const {
  std::set<std::string> installed;
  const toml::node& names = document_->required(document_->root(), "a scene", "modules");
  for (const toml::node& node : document_->array(names, "modules")) {
    const std::string name = document_->text(node, "a module's name");
    const auto found = std::ranges::find(available, name, &NamedModule::name);
    if (found == available.end()) {
      document_->fail(node.source(),
                      unknown_name("module", name, names_of(available, &NamedModule::name)));
    }
    if (!installed.insert(name).second) {
      document_->fail(node.source(), "module '" + name + "' is listed twice");
    }
    found->install(module);
  }
}

void Scene::populate(World& world) const {
  Prefabs prefabs = read_prefabs(*document_, world.storage().registry().types());
  const std::vector<Spawner> spawners = read_spawners(*document_, prefabs);

  for (auto& [name, prefab] : prefabs) {
    prefab.entity = world.create(Prefab{});
    for (const auto& [type, bytes] : prefab.components) {
      world.storage().add(prefab.entity, {type, bytes.data()});
    }
  }
  const Random random = Random(world.settings().seed).fork(world.time().tick);
  for (std::size_t index = 0; index < spawners.size(); ++index) {
    spawn(world, spawners[index], random.fork(index));
  }
}

}  // namespace orrery::server
