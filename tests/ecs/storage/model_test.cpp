#include "ecs/storage/model.hpp"

#include <memory>
#include <set>

#include "ecs/schedule_fixture.hpp"

namespace orrery::test {
namespace {

enum class Verb : std::uint8_t {
  create,
  instantiate,
  destroy,
  add_count,
  set_count,
  remove_count,
  add_team,
  add_leader,
  add_shield,
  toggle_shield,
  remove_shield,
  append_stop,
  remove_stops,
  add_lease,
  remove_lease,
  set_parent,
  remove_parent,
  link,
};
constexpr std::uint32_t verb_count = static_cast<std::uint32_t>(Verb::link) + 1;

/// With `on_last` or `to_last`, the entity that its sequence made last stands in.
struct Operation {
  Verb verb;
  Entity on;
  Entity to;
  int value;
  bool on_last;
  bool to_last;

  [[nodiscard]] Operation resolved(std::optional<Entity> last) const {
    return {verb, on_last ? last.value_or(on) : on, to_last ? last.value_or(to) : to, value, false,
            false};
  }
};

// Count stands for Position too, so that the transforms have something to add up.
template <class Target>
void perform(Target& target, const Operation& operation, std::optional<Entity>& last) {
  const auto [verb, on, to, value, unused, also_unused] = operation.resolved(last);
  // clang-format off
  switch (verb) {
    case Verb::create: last = target.create(); break;
    case Verb::instantiate: last = Entity{}; last = target.instantiate(on); break;
    case Verb::destroy: target.destroy(on); break;
    case Verb::add_count: target.add(on, Position{{static_cast<float>(value), 0, 0}}); break;
    case Verb::set_count: target.set(on, Position{{static_cast<float>(value), 0, 0}}); break;
    case Verb::remove_count: target.template remove<Position>(on); break;
    case Verb::add_team: target.add(on, Team{value}); break;
    case Verb::add_leader: target.add(on, Leader{to}); break;
    case Verb::add_shield: target.add(on, Shield{value}); break;
    case Verb::toggle_shield: target.template set_enabled<Shield>(on, value % 2 == 0); break;
    case Verb::remove_shield: target.template remove<Shield>(on); break;
    case Verb::append_stop: target.append(on, Stop{value, to}); break;
    case Verb::remove_stops: target.template remove<Stop>(on); break;
    case Verb::add_lease: target.add(on, Lease{value}); break;
    case Verb::remove_lease: target.template remove<Lease>(on); break;
    case Verb::set_parent: target.add(on, Parent{to}); break;
    case Verb::remove_parent: target.template remove<Parent>(on); break;
    case Verb::link: target.append(on, Linked{to}); break;
  }
  // clang-format on
}

// Returns false if the operation must be refused.
bool predict(Model& model, const Operation& operation, std::optional<Entity>& last) {
  const auto [verb, on, to, value, unused, also_unused] = operation.resolved(last);
  if (verb == Verb::create || verb == Verb::instantiate) {
    return static_cast<bool>(
        last.emplace(verb == Verb::create ? model.create() : model.instantiate(on)));
  }
  if (!model.entities.contains(on)) {
    return false;
  }
  Modelled& own = model.entities[on];
  // clang-format off
  switch (verb) {
    case Verb::destroy: model.destroy(on); break;
    case Verb::add_count: own.count = value; break;
    case Verb::set_count: if (!own.count) { return false; } own.count = value; break;
    case Verb::remove_count: own.count.reset(); break;
    case Verb::add_team: own.team = value; break;
    case Verb::add_leader: own.leader = to; break;
    case Verb::add_shield: own.shield = value; break;
    case Verb::toggle_shield: if (!own.shield) { return false; } own.shield_on = value % 2 == 0; break;
    case Verb::remove_shield: own.shield.reset(); own.shield_on = true; break;
    case Verb::append_stop: (own.stops ? *own.stops : own.stops.emplace()).push_back({value, to}); break;
    case Verb::remove_stops: own.stops.reset(); break;
    case Verb::add_lease: own.lease = value; break;
    case Verb::remove_lease: model.remove_lease(on); break;
    case Verb::set_parent: return model.set_parent(on, to);
    case Verb::remove_parent: own.parent.reset(); break;
    default: own.linked.push_back(to);
  }
  // clang-format on
  return true;
}

template <class T, class Value>
std::optional<Value> field_of(const World& world, Entity entity, Value T::* member) {
  return world.has<T>(entity) ? std::optional(world.get<T>(entity).*member) : std::nullopt;
}

Modelled read_back(const World& world, Entity entity) {
  Modelled seen{.team = field_of(world, entity, &Team::number),
                .shield = field_of(world, entity, &Shield::strength),
                .shield_on = world.enabled<Shield>(entity) || !world.has<Shield>(entity),
                .lease = field_of(world, entity, &Lease::slot),
                .leader = field_of(world, entity, &Leader::entity),
                .parent = field_of(world, entity, &Parent::entity),
                .destroyed = world.has<Destroyed>(entity)};
  if (const auto* position = world.find<Position>(entity)) {
    seen.count = static_cast<int>(position->x);
  }
  if (world.has<Stop>(entity)) {
    const Buffer<const Stop> stops = world.read_buffer<Stop>(entity);
    seen.stops.emplace(stops.begin(), stops.end());
  }
  if (world.has<Linked>(entity)) {
    for (const Linked& member : world.read_buffer<Linked>(entity)) {
      seen.linked.push_back(member.entity);
    }
  }
  return seen;
}

void check_rows(const detail::Storage& storage) {
  std::size_t rows = 0;
  for (const auto& archetype : storage.archetypes()) {
    ASSERT_EQ(storage.archetypes()[archetype->index()], archetype);
    const std::size_t before = rows;
    for (const auto& chunk : archetype->chunks()) {
      ASSERT_TRUE(chunk == archetype->chunks().back() ? chunk->count > 0
                                                      : chunk->count == chunk->capacity);
      for (std::uint32_t row = 0; row < chunk->count; ++row, ++rows) {
        const detail::Location where = storage.entities().locate(chunk->entities[row]);
        ASSERT_TRUE(where.chunk == chunk.get() && where.row == row);
      }
    }
    ASSERT_EQ(archetype->size(), rows - before);
  }
  ASSERT_EQ(storage.entities().size(), rows);
}

void check_hierarchy(World& world, Model& model) {
  std::multiset<std::pair<Entity, Entity>> listed;
  std::multiset<std::pair<Entity, Entity>> expected;
  Query<Entity, Buffer<const Child>>(world).each([&](Entity parent, Buffer<const Child> children) {
    ASSERT_FALSE(children.empty());
    for (const Child& child : children) {
      listed.emplace(parent, child.entity);
    }
  });
  for (const auto& [entity, own] : model.entities) {
    if (own.parent) {
      expected.emplace(*own.parent, entity);
    }
    int sum = 0;
    for (Entity at = entity; at; at = model.entities[at].parent.value_or(Entity{})) {
      sum += model.entities[at].count.value_or(0);
    }
    if (own.parent || world.has<LocalToWorld>(entity)) {
      ASSERT_EQ(world.get<LocalToWorld>(entity).position().x, static_cast<float>(sum));
    }
  }
  ASSERT_EQ(listed, expected);
}

class RandomOperations : public testing::TestWithParam<std::uint64_t> {
 protected:
  Entity any_entity() {
    if (model.entities.empty() || random.chance(0.03F)) {
      return {random.below(50), 1};
    }
    const auto size = static_cast<std::uint32_t>(model.entities.size());
    return std::next(model.entities.begin(), random.below(size))->first;
  }

  std::vector<Operation> draw_sequence() {
    std::vector<Operation> sequence(1 + random.below(6));
    for (Operation& operation : sequence) {
      const Verb steering = model.entities.size() < 300 ? Verb::create : Verb::destroy;
      const Verb verb =
          random.chance(0.15F) ? steering : static_cast<Verb>(random.below(verb_count));
      operation = {verb,
                   any_entity(),
                   any_entity(),
                   static_cast<int>(random.below(100)),
                   random.chance(0.3F),
                   random.chance(0.3F)};
    }
    return sequence;
  }

  void run_immediately() {
    std::optional<Entity> predicted;
    std::optional<Entity> made;
    for (const Operation& operation : draw_sequence()) {
      bool done = true;
      try {
        perform(*world, operation, made);
      } catch (const Error&) {
        done = false;
      }
      ASSERT_EQ(done, predict(model, operation, predicted));
      ASSERT_EQ(made, predicted);
    }
  }

  // Sequences are recorded in one order, on any lane, and must play in that of their keys.
  void run_deferred() {
    CommandBuffer buffer(3);
    std::map<std::uint64_t, std::vector<Operation>> by_key;
    for (int count = 0; count < 4; ++count) {
      const std::uint64_t key = random.bits();
      const Commands commands = buffer.writer(random.below(3), key);
      std::optional<Entity> temporary;
      for (const Operation& operation : by_key[key] = draw_sequence()) {
        perform(commands, operation, temporary);
      }
    }
    std::size_t refused = 0;
    for (const auto& [key, sequence] : by_key) {
      std::optional<Entity> predicted;
      for (const Operation& operation : sequence) {
        refused += predict(model, operation, predicted) ? 0U : 1U;
      }
    }
    ASSERT_EQ(buffer.play(*world), refused);
  }

  void check() {
    Schedule(*world, pool, Module{}).tick();
    std::map<Entity, Modelled> seen;
    for (const Entity entity : Query<>(*world).entities()) {
      seen[entity] = read_back(*world, entity);
    }
    ASSERT_TRUE(seen == model.entities);
    check_rows(world->storage());
    check_hierarchy(*world, model);
  }

  Random random{GetParam()};
  JobPool pool{2};
  std::unique_ptr<World> world = std::make_unique<World>();
  Model model;
};

TEST_P(RandomOperations, ImmediateOrDeferredTheyMatchAMapAndKeepTheInvariants) {
  for (int round = 1; round <= 1000 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    random.chance(0.5F) ? run_immediately() : run_deferred();
    if (round % 100 == 0) {
      // NOLINTNEXTLINE(modernize-make-unique): a World cannot be moved.
      world.reset(new World(world->clone()));
    }
    if (round % 10 == 0) {
      check();
    }
  }
  EXPECT_GT(model.entities.size(), 100U);
  EXPECT_GT(world->storage().graph().all().size(), 50U);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomOperations, testing::Range<std::uint64_t>(0, 6));

}  // namespace
}  // namespace orrery::test
