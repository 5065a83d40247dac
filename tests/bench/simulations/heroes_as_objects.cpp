#include "heroes_as_objects.hpp"

#include <limits>
#include <map>
#include <memory>

#include <orrery/ecs/query.hpp>
#include <orrery/ecs/random.hpp>

#include "heroes.hpp"

namespace orrery::bench {
namespace {

struct Field;

struct GameObject {
  explicit GameObject(const Vec3& place) : position(place) {}
  GameObject(const GameObject&) = delete;
  GameObject& operator=(const GameObject&) = delete;
  virtual ~GameObject() = default;

  virtual void update(Field& field) = 0;

  Vec3 position;
};

struct TargetObject final : GameObject {
  using GameObject::GameObject;
  void update(Field& /*field*/) override {}

  /// A target that is taken is used again for the next one.
  std::uint32_t times_taken = 0;
};

struct HeroObject final : GameObject {
  using GameObject::GameObject;
  void update(Field& field) override;

  Entity id;
  float speed = 0;
  float reach = 0;
  TargetObject* target = nullptr;
  /// The target's `times_taken` when it was chosen.
  std::uint32_t target_life = 0;
};

struct Field {
  explicit Field(World& world);
  void tick();

  Random seed;
  Time time;
  float side = 0;
  /// The heroes are in the order of their ids.
  std::vector<std::unique_ptr<GameObject>> objects;
  std::vector<HeroObject*> heroes;
  std::vector<TargetObject*> targets;
  std::vector<HeroObject*> arrived;
};

void HeroObject::update(Field& field) {
  if (target == nullptr) {
    float least = std::numeric_limits<float>::infinity();
    TargetObject* nearest = field.targets.front();
    for (TargetObject* other : field.targets) {
      if (const float own = length_squared(other->position - position); own < least) [[unlikely]] {
        least = own;
        nearest = other;
      }
    }
    target = nearest;
    target_life = nearest->times_taken;
    return;
  }
  if (target->times_taken != target_life) {
    target = nullptr;
    return;
  }
  const Vec3 offset = target->position - position;
  const float distance = length(offset);
  const float step = speed * field.time.dt;
  if (distance <= reach) {
    field.arrived.push_back(this);
  } else {
    position = distance <= step ? target->position : position + (offset * (step / distance));
  }
}

Field::Field(World& world) : seed(world.settings().seed), time(world.time()) {
  using namespace ::heroes;
  std::map<Entity, TargetObject*> by_id;
  for (const Entity entity : Query<With<::heroes::Target>>(world).entities()) {
    auto target = std::make_unique<TargetObject>(world.get<Position>(entity));
    side = world.get<Respawn>(entity).side;
    by_id[entity] = targets.emplace_back(target.get());
    objects.push_back(std::move(target));
  }
  for (const Entity entity : Query<With<Hero>>(world).entities()) {
    auto hero = std::make_unique<HeroObject>(world.get<Position>(entity));
    hero->id = entity;
    hero->speed = world.get<MoveSpeed>(entity).metres_per_second;
    hero->reach = world.get<Reach>(entity).metres;
    if (const auto* has = world.find<HasTarget>(entity)) {
      // One whose target is gone gets a life that no target is in.
      const auto found = by_id.find(has->target);
      hero->target = found != by_id.end() ? found->second : targets.front();
      hero->target_life = found != by_id.end() ? 0 : ~0U;
    }
    heroes.push_back(hero.get());
    objects.push_back(std::move(hero));
  }
}

void Field::tick() {
  ++time.tick;
  for (const auto& object : objects) {
    object->update(*this);
  }
  // The same numbers as the scene's system draws.
  const Random of_take = seed.fork(time.tick).fork(detail::hash_name("take")).fork(0);
  for (HeroObject* hero : arrived) {
    Random random = of_take.fork(hero->id.id());
    const Vec3 place{random.uniform(-side / 2, side / 2), 0, random.uniform(-side / 2, side / 2)};
    if (hero->target->times_taken == hero->target_life) {
      ++hero->target->times_taken;
      hero->target->position = place;
    } else {
      hero->position = place;
    }
    hero->target = nullptr;
  }
  arrived.clear();
}

}  // namespace

Contender heroes_as_objects(const char* name, World& world) {
  const auto field = std::make_shared<Field>(world);
  const auto digest = [field] {
    std::uint64_t sum = 0;
    for (const HeroObject* hero : field->heroes) {
      sum += digest_of_place(hero->id, hero->position);
    }
    for (const TargetObject* target : field->targets) {
      sum += digest_of_place({}, target->position);
    }
    return sum;
  };
  return {name, [field] { field->tick(); }, digest};
}

}  // namespace orrery::bench
