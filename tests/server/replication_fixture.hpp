// A world that is published through a feed, with made-up time and no socket.
#pragma once

#include <limits>

#include <gtest/gtest.h>

#include <orrery/ecs/position.hpp>

#include "network/session.hpp"
#include "replication/capture.hpp"
#include "support/components.hpp"

namespace orrery::test {

class ReplicationFixture : public testing::Test {
 protected:
  void publish() { feed.publish(capture, ++tick); }

  /// Takes up to `budget` bytes of a session's output, as a socket would.
  std::vector<std::byte> drain(server::Session& session,
                               std::size_t budget = std::numeric_limits<std::size_t>::max()) const {
    std::vector<std::byte> bytes;
    while (bytes.size() < budget && !session.output(now).empty()) {
      const protocol::Bytes next = session.output(now).front();
      const protocol::Bytes part = next.first(std::min(next.size(), budget - bytes.size()));
      bytes.insert(bytes.end(), part.begin(), part.end());
      session.sent(part.size(), now);
    }
    return bytes;
  }

  static World& with_components(World& world) {
    world.destroy(world.create(Position{}, Count{}, Marked{}, Team{}, Link{}, Velocity{}));
    return world;
  }

  World world;
  JobPool pool{2};
  server::Capture capture{with_components(world), pool};
  server::Feed feed{100'000};
  protocol::Welcome welcome{.schema = capture.schema()};
  /// It passes 2^32 early on.
  std::uint64_t tick = 0xffff'fff0;
  server::TimePoint now;
};

}  // namespace orrery::test
