// Random worlds, boxes, views, audiences and stalls, against a model that knows nothing of cells or
// blocks.
#include <cmath>
#include <map>
#include <set>

#include <orrery/ecs/query.hpp>
#include <orrery/ecs/random.hpp>
#include <orrery/protocol/quantise.hpp>

#include "server/replication/replication_fixture.hpp"
#include "support/test_stream.hpp"

namespace orrery::test {
namespace {

using protocol::Word;
/// By name: whether it is switched on, and then its words.
using Components = std::map<std::string, std::vector<Word>>;
using Picture = std::map<std::uint64_t, Components>;

struct GroundPoint {
  double x = 0;
  double z = 0;
};

struct Truth {
  Components components;
  std::optional<Vec3> position;
  Entity parent;
  /// None for everyone.
  std::optional<Owner> audience;
  Owner owner;
  /// Those of its box, if it has one.
  std::vector<GroundPoint> corners{};
};

struct Moment {
  std::map<std::uint64_t, Truth> entities;
  /// By seat.
  std::array<Owner, 3> clients;
};

bool admits(const Owner& audience, const Owner& client) {
  return (audience.teams & client.teams) != 0 ||
         (client.player && audience.player == client.player);
}

Components components_of(World& world, Entity entity) {
  const auto steps = [](float value, double step) {
    return protocol::quantise(value, {"", protocol::ValueKind::float32, step});
  };
  Components all;
  const auto take = [&]<class T>(const T* value, auto words) {
    if (value != nullptr) {
      all[std::string(component_type<T>.name)] = words(*value);
    }
  };
  using Words = std::vector<Word>;
  take(world.find<Position>(entity), [&](const Position& own) {
    return Words{1, steps(own.x, 0.001), steps(own.y, 0.001), steps(own.z, 0.001)};
  });
  take(world.find<Rotation>(entity), [&](const Rotation& own) {
    return Words{1, steps(own.x, 0.0001), steps(own.y, 0.0001), steps(own.z, 0.0001),
                 steps(own.w, 0.0001)};
  });
  take(world.find<Scale>(entity), [&](const Scale& own) {
    return Words{1, steps(own.x, 0), steps(own.y, 0), steps(own.z, 0)};
  });
  take(world.find<Count>(entity), [](Count own) { return Words{1, own.value}; });
  take(world.find<Team>(entity), [](Team own) { return Words{1, own.number}; });
  take(world.find<Marked>(entity), [](Marked /*own*/) { return Words{1}; });
  take(world.find<Plans>(entity), [](Plans own) { return Words{1, own.code}; });
  take(world.find<Purse>(entity), [](Purse own) { return Words{1, own.coins}; });
  take(world.find<Parent>(entity), [](Parent own) { return Words{1, std::bit_cast<Word>(own)}; });
  take(world.find<Lamp>(entity), [&](Lamp own) {
    return Words{world.enabled<Lamp>(entity) ? 1 : 0, std::bit_cast<Word>(own)};
  });
  if (world.has<Stop>(entity)) {
    all["Stop"] = {1};
    for (const Stop& stop : world.read_buffer<Stop>(entity)) {
      all["Stop"].insert(all["Stop"].end(), {steps(stop.metres, 0.5), 'a', 0});
    }
  }
  return all;
}

/// None if any is not finite.
std::vector<GroundPoint> corners_of(World& world, Entity entity, const Vec3& position) {
  const auto in_world = [&](const Vec3& local) {
    if (world.has<Parent>(entity)) {
      return world.get<LocalToWorld>(entity).direction(local);
    }
    const Scale scale = world.has<Scale>(entity) ? world.get<Scale>(entity) : Scale{};
    const Rotation turn = world.has<Rotation>(entity) ? world.get<Rotation>(entity) : Rotation{};
    return turn * Vec3{local.x * scale.x, local.y * scale.y, local.z * scale.z};
  };
  const auto [size, centre] = world.get<ReplicationBounds>(entity);
  std::vector<GroundPoint> corners;
  for (unsigned corner = 0; corner < 8; ++corner) {
    const auto half = [&](float side, unsigned bit) {
      return std::fmax(side, 0.F) / ((corner & bit) != 0 ? 2.F : -2.F);
    };
    const Vec3 point =
        position + in_world(centre + Vec3{half(size.x, 1), half(size.y, 2), half(size.z, 4)});
    if (!std::isfinite(point.x) || !std::isfinite(point.z)) {
      return {};
    }
    corners.push_back({point.x, point.z});
  }
  return corners;
}

/// Tries every line along an axis or through two corners, for one that has the view on its far
/// side.
bool touches(std::span<const GroundPoint> corners, const protocol::View& view, double margin) {
  const auto separates = [&](double x, double z) {
    const double reach = (std::abs(x) * (std::min(view.width, 1e60) / 2 + margin)) +
                         (std::abs(z) * (std::min(view.depth, 1e60) / 2 + margin));
    return std::ranges::all_of(corners, [&](const GroundPoint& corner) {
      return ((corner.x - view.x) * x) + ((corner.z - view.z) * z) > reach;
    });
  };
  bool apart = separates(1, 0) || separates(-1, 0) || separates(0, 1) || separates(0, -1);
  for (const GroundPoint& from : corners) {
    for (const GroundPoint& to : corners) {
      apart = apart || separates(from.z - to.z, to.x - from.x);
    }
  }
  return !apart;
}

bool is_below_disabled(World& world, Entity entity) {
  while (world.has<Parent>(entity) && !world.has<Disabled>(entity)) {
    entity = world.get<Parent>(entity).entity;
  }
  return world.has<Disabled>(entity);
}

Truth truth_of(World& world, Entity entity) {
  const auto owner_of = [&](Entity own) {
    return world.has<Owner>(own) ? world.get<Owner>(own) : Owner{};
  };
  const auto parent_of = [&](Entity own) {
    return world.has<Parent>(own) ? world.get<Parent>(own).entity : Entity{};
  };
  Truth truth{components_of(world, entity), {}, parent_of(entity), {}, owner_of(entity)};
  if (truth.parent) {
    truth.position = world.get<LocalToWorld>(entity).position();
  } else if (world.has<Position>(entity)) {
    truth.position = world.get<Position>(entity);
  }
  if (truth.position && world.has<ReplicationBounds>(entity)) {
    truth.corners = corners_of(world, entity, *truth.position);
  }
  for (Entity above = entity; above && !truth.audience; above = parent_of(above)) {
    if (const auto* audience = world.find<Audience>(above)) {
      truth.audience = {owner_of(above).player, audience->teams};
    }
  }
  return truth;
}

Components components_of(client::EntityView entity, const protocol::Schema& schema) {
  Components all;
  for (std::size_t index = 0; index < schema.size(); ++index) {
    if (entity.has(index)) {
      std::vector<Word>& words = all[schema[index].name] = {entity.enabled(index) ? 1 : 0};
      words.insert(words.end(), entity.words(index).begin(), entity.words(index).end());
    }
  }
  return all;
}

Components components_of(const protocol::StreamState& state, protocol::Slot slot) {
  Components all;
  for (std::size_t index = 0; index < state.schema().size(); ++index) {
    const protocol::ComponentTable& table = state.table(index);
    if (table.presence(slot) != protocol::Presence::absent) {
      std::vector<Word>& words = all[state.schema()[index].name] = {
          table.presence(slot) == protocol::Presence::enabled ? 1 : 0};
      words.insert(words.end(), table.words(slot).begin(), table.words(slot).end());
    }
  }
  return all;
}

class RandomReplication : public ReplicationFixture, public testing::WithParamInterface<unsigned> {
 protected:
  struct Subject {
    Viewer* viewer = nullptr;
    std::size_t seat = 0;
    std::vector<protocol::View> views{};
    /// Each of its views has these.
    std::vector<std::string> chosen{};
    /// What the events alone say.
    Picture told{};
    std::set<std::uint64_t> dead{};
    /// The raw stream, read a second time, one stream at a time.
    protocol::FrameReader reader{protocol::max_server_payload};
    /// Its `blocks` are those that are still to come.
    protocol::Snapshot snapshot{};
    std::map<std::uint64_t, protocol::StreamState> streams{};
    std::set<std::uint64_t> main_streams{};
  };

  /// Its tiles are 16 m across, so that views merge and divide them.
  static bool merges() { return (GetParam() - 1) % 8 >= 4; }
  static double cell_size() { return merges() ? 2 : 16; }
  static bool has_boxes() { return GetParam() > 8; }

  RandomReplication()
      : ReplicationFixture({.cell_size = cell_size(),
                            .keyframe_entities = merges() ? 2000U : 600U,
                            .listed_streams = GetParam() % 2 == 0 ? 150U : 20'000U,
                            .regions_before_merging = merges() ? 0U : 1024U}) {}

  /// Secrets put an end to merging.
  [[nodiscard]] bool has_secrets() const { return !merges() || history.size() > 160; }

  Position anywhere() {
    const std::array odd{NAN, INFINITY, -1e6F, 3e38F};
    return {{random.chance(0.02F) ? odd.at(random.below(4)) : random.uniform(-40, 40),
             random.uniform(), random.uniform(-40, 40)}};
  }

  void reparent(Entity entity, Entity parent) {
    for (Entity above = parent; above != entity; above = world.get<Parent>(above).entity) {
      if (!world.has<Parent>(above)) {
        world.add(entity, Parent{parent});
        return;
      }
    }
  }

  void change_at_random(Entity& entity, Entity other) {
    const int small = static_cast<int>(random.below(4));
    // clang-format off
    switch (random.below(22)) {
      case 0: world.destroy(entity); entity = world.create(anywhere()); break;
      case 1: world.destroy(entity); entity = world.create(Velocity{}); break;
      case 2: case 3: world.add(entity, anywhere()); break;
      case 4: world.remove<Position>(entity); break;
      case 5: world.add(entity, Velocity{{random.uniform(-3, 3), 0, 1}}); break;
      case 6: world.add(entity, Count{small}); world.add<Marked>(entity); break;
      case 7: world.remove<Count>(entity); world.remove<Team>(entity); break;
      case 8: world.add(entity, Team{small}); world.remove<Marked>(entity); break;
      case 9: world.add<Disabled>(entity); break;
      case 10: case 11: world.remove<Disabled>(entity); world.remove<Audience>(entity); break;
      case 12: if (has_secrets()) { world.add(entity, Audience{random.below(4)}); } break;
      case 13: world.add(entity, Owner{seats.at(random.below(3)), random.below(4)}); break;
      case 14: world.add(entity, Plans{small}); world.add(entity, Purse{small}); break;
      case 15: world.remove<Plans>(entity); world.remove<Stop>(entity); break;
      case 16: case 17: reparent(entity, other); break;
      case 18: world.remove<Parent>(entity); break;
      case 19: world.append(entity, Stop{random.uniform(0, 9), "a"}); break;
      default: world.add(entity, Lamp{small / 3.0}); world.set_enabled<Lamp>(entity, random.chance(0.5F));
    }
    // clang-format on
  }

  float any_side() {
    const std::array odd{NAN, -30.F, 0.F, 2000.F};
    const auto most = static_cast<float>(random.chance(0.7F) ? cell_size() : 60);
    return random.chance(0.04F) ? odd.at(random.below(4)) : random.uniform(0, most);
  }

  void change_box_at_random(Entity entity) {
    const Vec3 offset{random.uniform(-9, 9), random.uniform(1, 9), random.uniform(-9, 9)};
    // clang-format off
    switch (random.below(8)) {
      case 0: case 1: world.add(entity, ReplicationBounds{{any_side(), 1, any_side()}}); break;
      case 2: world.add(entity, ReplicationBounds{{any_side(), any_side(), 0}, offset}); break;
      case 3: world.remove<ReplicationBounds>(entity); break;
      case 4: world.add(entity, Rotation{axis_angle(up, offset.x)}); break;
      case 5: world.add(entity, Rotation{axis_angle(normalize(offset), offset.x)}); break;
      case 6: world.add(entity, Scale{offset.x / 6, 1, offset.z / 6}); break;
      default: world.remove<Scale>(entity); world.remove<Rotation>(entity);
    }
    // clang-format on
  }

  void change_boxes(std::span<const Entity> entities) {
    for (int change = 0; change < 6; ++change) {
      change_box_at_random(entities[random.below(100)]);
    }
    Query<Rotation, With<Marked>>(world).each(
        [](Rotation& own) { own = normalize(axis_angle(up, 0.1F) * own); });
    Query<ReplicationBounds, With<Team>>(world).each(
        [](ReplicationBounds& own) { own.size.x = std::fmod(own.size.x + 0.7F, 50.F); });
  }

  void change_the_world(std::vector<Entity>& entities) {
    for (int change = 0; change < 16; ++change) {
      Entity& entity = entities[random.below(100)];
      change_at_random(entity, entities[random.below(100)]);
      if (change == 8) {
        Query<Position, const Velocity>(world).each(
            [](Position& position, const Velocity& by) { position += by; });
        Query<Count, With<Marked>>(world).each([](Count& count) { ++count.value; });
        Query<Audience, With<Marked>>(world).each([](Audience& own) { own.teams ^= 1U; });
      }
    }
    if (has_boxes()) {
      change_boxes(entities);
    }
    if (random.chance(0.05F)) {
      world.set(seats[1], Seat{random.below(4)});
    }
  }

  void record_history() {
    Moment& moment = history[tick];
    for (const Entity entity : Query<>(world).entities()) {
      if (Truth truth = truth_of(world, entity);
          !truth.components.empty() && !is_below_disabled(world, entity)) {
        moment.entities[entity.id()] = std::move(truth);
      }
    }
    for (const std::size_t key : {1U, 2U}) {
      moment.clients[key] = {seats[key], world.get<Seat>(seats[key]).teams};
    }
  }

  void choose_views(Subject& subject) {
    subject.views.resize(random.below(4));
    for (protocol::View& view : subject.views) {
      view = {random.uniform(-40, 40), random.uniform(-40, 40), random.uniform(1, 60),
              random.uniform(1, 60)};
      view.tier = static_cast<std::uint8_t>(random.chance(0.7F) ? 0 : random.below(4));
      view.components = subject.chosen;
    }
    if (subject.views.empty()) {
      subject.views = {{.components = subject.chosen}};
    }
  }

  void add_subject() {
    Subject& subject = subjects.emplace_back(Subject{.seat = subjects.size() % 3});
    if (subjects.size() % 4 == 0) {
      subject.chosen = {"Position", "Purse", "Lamp"};
    }
    choose_views(subject);
    const auto update = [this, &subject](client::EntityView entity) {
      EXPECT_FALSE(subject.dead.contains(entity.id())) << "a dead entity came back";
      subject.told[entity.id()] = components_of(entity, publisher.schema());
    };
    const auto remove = [&subject](std::uint64_t id) { EXPECT_EQ(subject.told.erase(id), 1U); };
    const auto bury = [this, &subject, remove](std::uint64_t id) {
      EXPECT_FALSE(world.alive(std::bit_cast<Entity>(id)));
      subject.dead.insert(id);
      remove(id);
    };
    subject.viewer = &connect(
        seats.at(subject.seat),
        client::Options{
            .encoding = static_cast<protocol::Encoding>(subjects.size() % 2),
            .views = subject.views,
            .on_entity = {update, [update](auto entity, auto) { update(entity); }, remove, bury},
            .on_snapshot = [this, &subject](const client::Replica&) { check_replica(subject); }},
        subjects.size() != 3);
  }

  /// The components that the client may have of an entity. Nothing if it may not see the entity.
  static std::optional<Components> allowed(const Truth& truth, const Owner& client,
                                           const Subject& subject) {
    if (truth.audience && !admits(*truth.audience, client)) {
      return std::nullopt;
    }
    Components components = truth.components;
    std::erase_if(components, [&](const auto& component) {
      const std::string& name = component.first;
      return (name == "Plans" && !admits(truth.owner, client)) ||
             (name == "Purse" && !admits({truth.owner.player}, client)) ||
             (!subject.chosen.empty() && std::ranges::count(subject.chosen, name) == 0);
    });
    return components;
  }

  void check_stream(const Subject& subject, const protocol::BlockHeader& header,
                    const protocol::StreamState& stream) {
    const Owner& client = history.at(subject.snapshot.tick).clients.at(subject.seat);
    for (protocol::Slot slot = 0; slot < stream.ids().size(); ++slot) {
      if (stream.id(slot) == 0) {
        continue;
      }
      const Truth& truth = history.at(header.tick).entities.at(stream.id(slot));
      std::optional<Components> expected = allowed(truth, client, subject);
      if (!expected) {
        FAIL() << "a hidden entity was sent";
      }
      std::erase_if(*expected, [&](const auto& component) {
        const protocol::Schema& schema = publisher.schema();
        return schema[protocol::find_component(schema, component.first).value_or(0)].part !=
               header.part;
      });
      ASSERT_EQ(components_of(stream, slot), *expected);
      ++records_checked;
    }
  }

  void check_streams(Subject& subject) {
    const std::vector<std::byte> received = std::exchange(subject.viewer->received, {});
    for (protocol::Bytes bytes = received; !bytes.empty() && subject.reader.read(bytes);) {
      const auto message = protocol::decode_server_message(subject.reader.payload());
      if (const auto* snapshot = std::get_if<protocol::Snapshot>(&message)) {
        subject.snapshot = *snapshot;
      } else if (const auto* block = std::get_if<protocol::Block>(&message)) {
        if (!block->header.baseline) {
          subject.streams.erase(block->header.stream);
          subject.streams.try_emplace(block->header.stream, publisher.schema());
        }
        protocol::StreamState& stream = subject.streams.at(block->header.stream);
        ASSERT_TRUE(apply_block(*block, stream));
        check_stream(subject, block->header, stream);
        if (block->header.part == protocol::Part::main) {
          subject.main_streams.insert(block->header.stream);
        }
        --subject.snapshot.blocks;
      }
      if (subject.snapshot.blocks == 0) {
        check_for_repeats(subject);
      }
    }
  }

  /// Only an ancestor may be in several streams at once.
  void check_for_repeats(Subject& subject) {
    for (const std::uint64_t stream : subject.snapshot.dropped) {
      subject.main_streams.erase(stream);
    }
    if (subject.snapshot.lag != 0) {
      return;
    }
    std::set<std::uint64_t> seen;
    for (const std::uint64_t stream : subject.main_streams) {
      for (const std::uint64_t id : subject.streams.at(stream).ids()) {
        const auto is_child = [id](const auto& other) { return other.second.parent.id() == id; };
        ASSERT_TRUE(id == 0 || seen.insert(id).second ||
                    std::ranges::any_of(history.at(subject.snapshot.tick).entities, is_child));
      }
    }
  }

  static bool in_view(const Truth& truth, const Subject& subject, double margin) {
    const auto covers = [&](const protocol::View& view) {
      if (!truth.corners.empty()) {
        return touches(truth.corners, view, margin);
      }
      const auto near = [&](float metres, double centre, double side) {
        return std::abs((std::isnan(metres) ? 0 : metres) - centre) <= (side / 2) + margin;
      };
      return !truth.position || (near(truth.position->x, view.x, view.width) &&
                                 near(truth.position->z, view.z, view.depth));
    };
    return std::ranges::any_of(subject.views, covers);
  }

  void check_replica(const Subject& subject) {
    const client::Replica& replica = subject.viewer->client.replica();
    Picture picture;
    replica.each([&](client::EntityView entity) {
      EXPECT_TRUE(picture.emplace(entity.id(), components_of(entity, replica.schema())).second);
    });
    ASSERT_EQ(picture.size(), replica.size());
    ASSERT_EQ(picture, subject.told) << "the events do not add up to the replica";
    if (subject.viewer->client.in_step()) {
      check_whole(subject, history.at(replica.tick()), picture);
    }
  }

  void check_whole(const Subject& subject, const Moment& moment, const Picture& picture) {
    const Owner& client = moment.clients.at(subject.seat);
    std::set<std::uint64_t> ancestors;
    std::set<std::uint64_t> required;
    for (const auto& [id, truth] : moment.entities) {
      const double most_margin = truth.corners.empty() ? 16 + 4 + 1 + 1 : 2 * cell_size();
      if (!allowed(truth, client, subject) || !in_view(truth, subject, most_margin)) {
        continue;
      }
      // The chain ends at an ancestor that is not shown at all.
      bool needed = in_view(truth, subject, 0);
      for (auto above = moment.entities.find(id); above != moment.entities.end();
           above = moment.entities.find(above->second.parent.id())) {
        ancestors.insert(above->first);
        needed = needed && allowed(above->second, client, subject);
        required.insert(needed ? above->first : 0);
      }
    }
    required.erase(0);
    for (const std::uint64_t id : required) {
      ASSERT_TRUE(picture.contains(id)) << "entity " << id << " is missing";
    }
    for (const auto& [id, components] : picture) {
      ASSERT_TRUE(ancestors.contains(id)) << "entity " << id << " is far out of view";
      const Truth& truth = moment.entities.at(id);
      Components expected = allowed(truth, client, subject).value_or(Components{{"hidden", {}}});
      for (const char* secret : {"Plans", "Purse"}) {
        if (!in_view(truth, subject, 0) && !components.contains(secret)) {
          expected.erase(secret);
        }
      }
      ASSERT_EQ(components, expected);
    }
    ++wholes_checked;
  }

  Random random{GetParam()};
  std::array<Entity, 3> seats{Entity{}, world.create(Seat{1}), world.create(Seat{2})};
  std::map<std::uint64_t, Moment> history;
  std::deque<Subject> subjects;
  std::size_t records_checked = 0;
  std::size_t wholes_checked = 0;
};

TEST_P(RandomReplication, EveryStreamEqualsTheWorldAtItsTickAndEveryViewGetsWhatItShould) {
  std::vector<Entity> entities(100);
  std::ranges::generate(entities, [&] { return world.create(anywhere()); });
  for (int round = 0; round < 200 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    change_the_world(entities);
    publish();
    record_history();
    if (subjects.size() < 6 && random.chance(0.3F)) {
      add_subject();
    }
    for (Subject& subject : subjects) {
      std::size_t& bandwidth = subject.viewer->bandwidth;
      if (random.chance(0.06F)) {
        bandwidth =
            std::array{unlimited, unlimited, std::size_t{700}, std::size_t{0}}.at(random.below(4));
      }
      if (random.chance(0.04F)) {
        choose_views(subject);
        subject.viewer->client.set_views(subject.views);
      }
      exchange(*subject.viewer);
      check_streams(subject);
    }
  }
  EXPECT_GT(records_checked, 10'000U);
  EXPECT_GT(wholes_checked, 100U);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomReplication, testing::Range(1U, 17U));

}  // namespace
}  // namespace orrery::test
