// Dividing the bytes of blocks among the components.
#include "exchange/traffic_sampler.hpp"

#include <random>

#include <gmock/gmock.h>

#include <orrery/protocol/block_sizes.hpp>

#include "support/test_stream.hpp"

namespace orrery::test {
namespace {

class TrafficByComponent : public testing::Test {
 protected:
  /// A keyframe of entities whose one component has 32 random bits.
  protocol::Frame block_of(std::size_t component, std::uint64_t entities,
                           const protocol::BlockFormat& format = {}) {
    TestStream stream(schema, 1);
    for (std::uint64_t id = 1; id <= entities; ++id) {
      stream.set(stream.enter(id), component, {static_cast<std::int32_t>(random())});
    }
    return stream.keyframe(1, format);
  }

  const protocol::Schema schema{{.name = "A", .fields = {{.name = "a"}}},
                                {.name = "B", .fields = {{.name = "b"}}}};
  std::mt19937 random{1};
  server::TrafficSampler sampler;
};

TEST_F(TrafficByComponent, AComponentIsChargedForItsOwnValuesInEachEncoding) {
  for (const protocol::BlockFormat& format :
       {protocol::BlockFormat{}, {.compact = true}, {.encoding = protocol::Encoding::plain}}) {
    const protocol::Frame block = block_of(1, 1000, format);
    const std::vector<std::size_t> sizes = protocol::component_sizes(block, schema);
    EXPECT_EQ(sizes.at(0), 0U);
    EXPECT_GE(sizes.at(1), 4000U);
    EXPECT_LT(sizes.at(1), block.size());
  }
  EXPECT_THROW(protocol::component_sizes(protocol::encode(protocol::Pong{}), schema),
               protocol::ProtocolError);
}

TEST_F(TrafficByComponent, ALittleIsCountedExactlyAndOnlyWhileItIsAskedFor) {
  const protocol::Frame block = block_of(0, 100);
  const std::array blocks{protocol::Bytes(block)};
  const auto size = static_cast<double>(protocol::component_sizes(block, schema).at(0));
  for (int round = 0; round < 2; ++round) {
    sampler.add(0, blocks, schema);
    sampler.start(schema.size());
    sampler.add(0, blocks, schema);
    sampler.add(5, blocks, schema);
    EXPECT_THAT(sampler.stop(), testing::ElementsAre(testing::DoubleEq(2 * size), 0));
  }
}

TEST_F(TrafficByComponent, ASampleOfALotIsNotFooledByBlocksThatTakeTurns) {
  const protocol::Frame small = block_of(0, 10);
  const protocol::Frame large = block_of(1, 30);
  constexpr int snapshots = 500'000;
  const std::array blocks{protocol::Bytes(small), protocol::Bytes(large)};
  sampler.start(schema.size());
  for (int snapshot = 0; snapshot < snapshots; ++snapshot) {
    sampler.add(0, blocks, schema);
  }
  const std::vector<double> bytes = sampler.stop();
  for (std::size_t component = 0; component < 2; ++component) {
    const auto size = protocol::component_sizes(blocks.at(component), schema).at(component);
    EXPECT_NEAR(bytes.at(component) / snapshots / static_cast<double>(size), 1, 0.15);
  }
}

}  // namespace
}  // namespace orrery::test
