// A world that is published to real client sessions, with made-up time and no socket.
#pragma once

#include <deque>
#include <limits>
#include <string>

#include <gmock/gmock.h>

#include <orrery/ecs/fixed_string.hpp>
#include <orrery/ecs/module.hpp>
#include <orrery/ecs/replication_bounds.hpp>
#include <orrery/ecs/schedule.hpp>
#include <orrery/ecs/transform.hpp>
#include <orrery/server/seat.hpp>

#include "network/session.hpp"
#include "replication/publisher.hpp"
#include "session.hpp"
#include "support/components.hpp"
#include "support/frames.hpp"

namespace orrery::test {

struct Plans {
  std::int64_t code = 0;
};
ORRERY_COMPONENT(Plans, replicated_to_team, field(code));

struct Purse {
  std::int64_t coins = 0;
};
ORRERY_COMPONENT(Purse, replicated_to_owner, field(coins));

struct Stop {
  float metres = 0;
  FixedString<11> name;
};
ORRERY_COMPONENT(Stop, replicated, buffer(2), enableable, field(metres, step(0.5)), field(name));

struct Lamp {
  double watts = 0;
};
ORRERY_COMPONENT(Lamp, replicated, enableable, field(watts));

struct Climate {
  int degrees = 0;
};
ORRERY_COMPONENT(Climate, replicated, singleton, field(degrees));

struct Wreck {};
ORRERY_COMPONENT(Wreck, cleanup);

inline Position at(float x, float z = 0) { return {{x, 0, z}}; }

inline protocol::View square(double x, double z, double side, std::uint8_t tier = 0) {
  return {.x = x, .z = z, .width = side, .depth = side, .tier = tier};
}

class ReplicationFixture : public testing::Test {
 protected:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  struct Viewer {
    Viewer(ReplicationFixture& test, client::Options options, bool compact = true)
        : server(test.state, test.now),
          client("test", listening(std::move(options)), {}, {.compact = compact}) {}

    [[nodiscard]] bool sees(Entity entity) const {
      return client.replica().find(entity.id()).has_value();
    }
    [[nodiscard]] std::optional<double> number(Entity entity, std::string_view component,
                                               std::string_view field) const {
      const auto found = client.replica().find(entity.id());
      return found ? found->number(component, field) : std::nullopt;
    }
    std::vector<std::string> take_events() { return std::exchange(events, {}); }
    /// The blocks since the last call, which stay valid until the next.
    std::vector<protocol::Block> take_blocks() {
      transcript = {};
      transcript.receive(std::exchange(received, {}));
      return transcript.all<protocol::Block>();
    }

    server::Session server;
    client::Session client;
    /// Bytes per exchange.
    std::size_t bandwidth = unlimited;
    std::vector<std::byte> received;
    std::vector<std::string> events;
    Transcript transcript;

   private:
    /// One that watches each snapshot itself gets no list of events.
    client::Options listening(client::Options options) {
      if (!options.on_snapshot) {
        options.on_entity = {
            [this](client::EntityView /*entity*/) { events.emplace_back("entered"); },
            [this](client::EntityView /*entity*/, std::size_t component) {
              events.push_back("changed " + client.replica().schema()[component].name);
            },
            [this](std::uint64_t /*id*/) { events.emplace_back("left"); },
            [this](std::uint64_t /*id*/) { events.emplace_back("destroyed"); }};
      }
      return options;
    }
  };

  explicit ReplicationFixture(const server::ReplicationOptions& options = {},
                              const Module& module = components())
      : schedule(world, pool, module), publisher(world, pool, state.feed, options) {
    state.welcome.schema = publisher.schema();
  }

  void publish() {
    schedule.tick();
    now += std::chrono::milliseconds(50);
    publisher.publish(++tick);
    state.collect();
  }

  /// Takes up to `budget` bytes of a session's output, as a socket would.
  std::vector<std::byte> drain(server::Session& session, std::size_t budget = unlimited) const {
    std::vector<std::byte> bytes;
    while (bytes.size() < budget && !session.output(now).empty()) {
      const protocol::Bytes next = session.output(now).front();
      const protocol::Bytes part = next.first(std::min(next.size(), budget - bytes.size()));
      bytes.insert(bytes.end(), part.begin(), part.end());
      session.sent(part.size(), now);
    }
    return bytes;
  }

  void exchange(Viewer& viewer) const {
    viewer.server.receive(viewer.client.take_output(), now);
    const std::vector<std::byte> bytes = drain(viewer.server, viewer.bandwidth);
    viewer.received.insert(viewer.received.end(), bytes.begin(), bytes.end());
    viewer.client.receive(bytes, now);
    viewer.server.receive(viewer.client.take_output(), now);
  }

  /// Publishes snapshots, and lets every viewer take each.
  void step(int snapshots = 1) {
    for (; snapshots > 0; --snapshots) {
      for (Viewer& viewer : viewers) {
        viewer.server.receive(viewer.client.take_output(), now);
      }
      publish();
      std::ranges::for_each(viewers, [this](Viewer& viewer) { exchange(viewer); });
    }
  }

  /// With no seat, it is a spectator.
  Viewer& connect(Entity seat, client::Options options, bool compact = true) {
    Viewer& viewer = viewers.emplace_back(*this, std::move(options), compact);
    viewer.server.receive(viewer.client.take_output(), now);
    publisher.seat(viewer.server.id(), seat);
    return viewer;
  }

  /// Returns once it is in step, with what it has heard so far forgotten.
  Viewer& join(client::Options options = {}) { return join_at({}, std::move(options)); }
  Viewer& join_at(Entity seat, client::Options options = {}) {
    Viewer& viewer = connect(seat, std::move(options));
    exchange(viewer);
    for (int snapshots = 0; snapshots < 100 && !viewer.client.in_step(); ++snapshots) {
      step();
    }
    EXPECT_TRUE(viewer.client.in_step());
    viewer.take_events();
    viewer.take_blocks();
    return viewer;
  }

  void TearDown() override {
    for (const Viewer& viewer : viewers) {
      EXPECT_EQ(viewer.client.statistics().desyncs, desyncs_expected);
    }
  }

  static Module components() {
    Module module;
    module
        .components<Count, Marked, Team, Link, Velocity, Plans, Purse, Stop, Lamp, Climate, Wreck,
                    Audience, Owner, Seat, Spectators, GrantedView, ViewLimit, ReplicationBounds>();
    return module;
  }

  World world;
  JobPool pool{2};
  Schedule schedule;
  server::ServerState state{.feed = server::Feed(1'000'000)};
  server::Publisher publisher;
  /// It passes 2^32 early on.
  std::uint64_t tick = 0xffff'fffd;
  server::TimePoint now;
  std::deque<Viewer> viewers;
  std::uint64_t desyncs_expected = 0;
};

}  // namespace orrery::test
