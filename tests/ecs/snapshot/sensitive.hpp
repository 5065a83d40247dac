// Systems each of which would go another way if some part of a world were not restored. The
// fixtures were recorded with them, so they must not change.
#pragma once

#include <orrery/ecs/module.hpp>
#include <orrery/ecs/transform.hpp>

namespace sensitive {

using namespace orrery;

enum class Mood : std::uint8_t { calm, cross };
ORRERY_ENUM(Mood, calm, cross);

struct Tally {
  int value = 0;
  Mood mood = Mood::calm;
  double weight = 0.5;
  FixedString<5> label{"new"};
};
ORRERY_COMPONENT(Tally, replicated, field(value), field(mood), field(weight), field(label));

struct Guard {
  int strength = 3;
};
ORRERY_COMPONENT(Guard, enableable, field(strength));

struct Step {
  int number = 0;
  Entity next{};
};
ORRERY_COMPONENT(Step, buffer(2), enableable, field(number), field(next));

struct Side {
  int number = 0;
};
ORRERY_COMPONENT(Side, shared, field(number));

struct Loan {};
ORRERY_COMPONENT(Loan, cleanup);

struct Highest {
  int value = -1;
};
ORRERY_COMPONENT(Highest, chunk, field(value));

struct Digest {
  std::uint64_t value = 0;

  void add(std::uint64_t more) { value = (value * 31) + more; }
};
ORRERY_COMPONENT(Digest, singleton, replicated, field(value));

inline void stir(Entity self, Tally& tally, Enabled<Guard> guard, Buffer<Step> steps, Random random,
                 Commands commands) {
  tally.value += random.chance(0.1F) ? 1 : 0;
  tally.mood = random.chance(0.01F) ? Mood::cross : tally.mood;
  guard.set(random.chance(0.9F));
  steps.resize(random.below(5));
  if (random.chance(0.03F)) {
    const Entity copy = commands.instantiate(self);
    commands.add(copy, Side{static_cast<int>(random.below(200))});
    commands.add(copy, Parent{self});
  } else if (random.chance(0.04F)) {
    commands.add<Loan>(self);
    commands.destroy(self);
  }
}

// It runs last, so its commands wait for the next tick.
inline void plan_ahead(Entity self, Buffer<Step> steps, Random random, Commands late) {
  if (!random.chance(0.02F)) {
    return;
  }
  const Entity made = late.create(Position{{1, 2, 3}}, Side{7});
  late.append(made, Step{4, made});
  late.set_enabled<Step>(made, false);
  late.set(made, Position{{4, 5, 6}});
  late.add(late.instantiate(made), Parent{self});
  steps.push_back({9, made});
  if (random.chance(0.5F)) {
    late.destroy(made);
  }
}

inline void follow_rows(const Query<Entity>& all, Digest& digest) {
  all.each([&](Entity entity) { digest.add(entity.id()); });
}

template <class T>
void react(Changes<T> changes, Digest& digest) {
  digest.add(changes.added.size());
  digest.add(changes.changed.size());
  digest.add(changes.removed.size());
}

inline void install(Module& module) {
  module.components<Loan, Side, Highest>();
  module.system<stir>("stir");
  module.system<plan_ahead>("plan ahead").in("Presentation");
  module
      .system<[](Entity self, With<Destroyed>, Commands late) { late.remove<Loan>(self); }>("bury")
      .in("Presentation");
  module.system<[](Position& position, Written<Side>) { position.x += 1; }>("follow blocks");
  module.system<react<Tally>>("react to values").every(4);
  module.system<react<Guard>>("react to switches").every(3);
  module.system<react<Step>>("react to buffers").every(5);
  module.system<follow_rows>("follow rows")
      .on_create([](World& world) { world.create(Digest{}); })
      .on_start([](World& world) { world.create(); });
}

}  // namespace sensitive
