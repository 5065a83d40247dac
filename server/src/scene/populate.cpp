#include "scene/populate.hpp"

#include <orrery/ecs/sub_scene.hpp>
#include <orrery/ecs/transform.hpp>

#include "base/input_error.hpp"

namespace orrery::server {
namespace {

class Populator {
 public:
  Populator(World& world, const Blueprint& blueprint, Entity scene)
      : world_(&world), blueprint_(&blueprint), scene_(scene), real_(blueprint.entities.size()) {
    if (world.has<SceneImport>(scene)) {
      for (const SceneImport& outer : world.read_buffer<SceneImport>(scene)) {
        real_.push_back(outer.entity);
      }
    }
    if (real_.size() != blueprint.entities.size() + blueprint.imports) {
      fail_at(blueprint.place, "the sub-scene's entity has been changed");
    }
  }

  /// Finds everything that could stop `create` or `spawn`.
  void check() const {
    detail::Storage& storage = world_->storage();
    for (const auto& parts : blueprint_->entities) {
      for (const Blueprint::Part& part : parts) {
        if (part.type->singleton && storage.holder(storage.registry().find(*part.type))) {
          fail_at(part.place, std::string(part.type->name) +
                                  " is a singleton, and another entity has it already");
        }
        if (part.type == &component_type<Parent>) {
          require_living(detail::load<Entity>(part.bytes.data()), part.place, "the parent");
        }
      }
    }
    std::size_t room = blueprint_->room;
    for (const Blueprint::Spawner& spawner : blueprint_->spawners) {
      require_living(spawner.prefab, spawner.place, "the prefab");
      require_living(spawner.parent, spawner.place, "the parent");
      if (is_imported(spawner.prefab)) {
        room -= spawner.layout.count * spawner.group_size;
        room += spawner.layout.count * storage.group_size(real(spawner.prefab));
      }
    }
    try {
      storage.entities().require_room(room);
    } catch (const Error& error) {
      fail_at(blueprint_->place, error.what());
    }
  }

  void create() {
    for (std::size_t index = 0; index < blueprint_->entities.size(); ++index) {
      real_[index] = scene_ ? world_->create(InSubScene{scene_}) : world_->create();
    }
    for (std::size_t index = 0; index < blueprint_->entities.size(); ++index) {
      for (const Blueprint::Part& part : blueprint_->entities[index]) {
        add(real_[index], part);
      }
    }
  }

  void spawn(const Blueprint::Spawner& spawner, Random random, SceneEntities* made) const {
    spawn_copies(*world_, spawner, real_, random, [&](Entity copy) {
      if (is_imported(spawner.prefab)) {
        world_->add(copy, InSubScene{scene_});
      }
      if (made != nullptr) {
        (*made)[spawner.key].push_back(copy);
      }
    });
  }

  void note_entities(SceneEntities& made) const {
    for (std::size_t index = 0; index < blueprint_->entities.size(); ++index) {
      made[blueprint_->keys[index]] = {real_[index]};
    }
  }

 private:
  [[nodiscard]] Entity real(Entity stand_in) const {
    return stand_in ? real_[stand_in.index()] : Entity{};
  }
  [[nodiscard]] bool is_imported(Entity stand_in) const {
    return stand_in && stand_in.index() >= blueprint_->entities.size();
  }

  void require_living(Entity stand_in, const std::string& place, const std::string& what) const {
    if (is_imported(stand_in) &&
        (!world_->alive(real(stand_in)) || world_->has<Destroyed>(real(stand_in)))) {
      fail_at(place, what + " has been destroyed");
    }
  }

  void add(Entity entity, const Blueprint::Part& part) {
    detail::Storage& storage = world_->storage();
    resolve(part, storage.registry(), real_, bytes_);
    storage.add(entity, {part.type, bytes_.data(), part.count()});
    if (!part.enabled) {
      storage.set_enabled(entity, *part.type, false);
    }
  }

  World* world_;
  const Blueprint* blueprint_;
  Entity scene_;
  /// By stand-in.
  std::vector<Entity> real_;
  std::vector<std::byte> bytes_;
};

}  // namespace

void populate(World& world, const Blueprint& blueprint, Entity scene, Random random,
              SceneEntities* made) {
  Populator populator(world, blueprint, scene);
  populator.check();
  populator.create();
  if (made != nullptr) {
    populator.note_entities(*made);
  }
  for (std::size_t index = 0; index < blueprint.spawners.size(); ++index) {
    populator.spawn(blueprint.spawners[index], random.fork(index), made);
  }
}

void resolve(const Blueprint::Part& part, const detail::Registry& registry,
             std::span<const Entity> real, std::vector<std::byte>& bytes) {
  bytes = part.bytes;
  const auto offsets = registry.references(registry.find(*part.type));
  for (std::size_t element = 0; element < part.count(); ++element) {
    for (const std::size_t offset : offsets) {
      std::byte* field = &bytes[(element * part.type->size) + offset];
      const auto stand_in = detail::load<Entity>(field);
      const Entity other = stand_in ? real[stand_in.index()] : Entity{};
      std::memcpy(field, &other, sizeof other);
    }
  }
}

void spawn_copies(World& world, const Blueprint::Spawner& spawner, std::span<const Entity> real,
                  Random random, const std::function<void(Entity)>& on_copy) {
  const Entity prefab = real[spawner.prefab.index()];
  const auto* own = world.find<Position>(prefab);
  const Vec3 centre = (own != nullptr ? *own : Position{}) + spawner.layout.centre;
  for (std::size_t index = 0; index < spawner.layout.count; ++index) {
    const Entity entity = world.instantiate(prefab);
    if (spawner.layout.moves()) {
      world.add(entity, Position{centre + spawner.layout.offset(index, random)});
    }
    if (spawner.parent) {
      world.add(entity, Parent{real[spawner.parent.index()]});
    }
    on_copy(entity);
  }
}

}  // namespace orrery::server
