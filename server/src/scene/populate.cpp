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

  void spawn(const Blueprint::Spawner& spawner, Random random) const {
    const Entity prefab = real(spawner.prefab);
    const auto* own = world_->find<Position>(prefab);
    const Vec3 centre = (own != nullptr ? *own : Position{}) + spawner.layout.centre;
    for (std::size_t index = 0; index < spawner.layout.count; ++index) {
      const Entity entity = world_->instantiate(prefab);
      if (spawner.layout.moves()) {
        world_->add(entity, Position{centre + spawner.layout.offset(index, random)});
      }
      if (spawner.parent) {
        world_->add(entity, Parent{real(spawner.parent)});
      }
      if (is_imported(spawner.prefab)) {
        world_->add(entity, InSubScene{scene_});
      }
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
    bytes_ = part.bytes;
    const auto offsets = storage.registry().references(storage.registry().find(*part.type));
    for (std::size_t element = 0; element < part.count(); ++element) {
      for (const std::size_t offset : offsets) {
        std::byte* field = &bytes_[(element * part.type->size) + offset];
        const Entity other = real(detail::load<Entity>(field));
        std::memcpy(field, &other, sizeof other);
      }
    }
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

void populate(World& world, const Blueprint& blueprint, Entity scene, Random random) {
  Populator populator(world, blueprint, scene);
  populator.check();
  populator.create();
  for (std::size_t index = 0; index < blueprint.spawners.size(); ++index) {
    populator.spawn(blueprint.spawners[index], random.fork(index));
  }
}

}  // namespace orrery::server
