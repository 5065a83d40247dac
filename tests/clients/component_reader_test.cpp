#include <gtest/gtest.h>

#include <orrery/client/component_reader.hpp>
#include <orrery/client/replica.hpp>

#include "support/test_stream.hpp"
#include "writable_replica.hpp"

namespace orrery::test {
namespace {

using namespace protocol;

struct Unit {
  float health = -1;
  int armour = 3;
  std::string name;
  std::uint64_t target = 0;
  int rounded = 0;
};

class ReadingAnEntity : public testing::Test {
 protected:
  ReadingAnEntity() {
    stream.set(stream.enter(5), 0, {1, 2, 3, 4});
    stream.set(0, 1, {9, 0x6867666564636261, 0x69, 125, INT64_MAX - 1});
    stream.enter(6);
    apply_snapshot(replica, {1}, {stream.keyframe(1)});
  }

  [[nodiscard]] client::EntityView entity(std::uint64_t id) const {
    return replica.find(id).value();  // NOLINT(bugprone-unchecked-optional-access)
  }

  Schema schema{{.name = "Path", .fields = {{"armour"}, {"other"}}, .buffer = true},
                {"Unit",
                 {{"newer"},
                  {"name", ValueKind::text},
                  {"name", ValueKind::text},
                  {"health", ValueKind::float32, 0.1},
                  {"target", ValueKind::entity}}}};
  TestStream stream{schema, 1};
  client::WritableReplica replica{schema};
};

TEST_F(ReadingAnEntity, AClientOlderOrNewerThanTheServerGetsTheFieldsThatBothHave) {
  const auto reader = client::ComponentReader<Unit>(replica.schema(), "Unit")
                          .field("health", &Unit::health)
                          .field("armour", &Unit::armour)
                          .field("name", &Unit::name)
                          .field("target", &Unit::target)
                          .field("health", &Unit::rounded);
  const Unit unit = reader.read(entity(5)).value_or(Unit{});
  EXPECT_EQ(std::tie(unit.health, unit.armour, unit.name, unit.target, unit.rounded),
            std::tuple(12.5F, 3, "abcdefghi", std::uint64_t{INT64_MAX - 1}, 13));
  EXPECT_FALSE(reader.read(entity(6)));
  EXPECT_FALSE(client::ComponentReader<Unit>(replica.schema(), "Gone")
                   .field("health", &Unit::health)
                   .read(entity(5)));
}

TEST_F(ReadingAnEntity, ABufferGivesEachOfItsElements) {
  const auto reader =
      client::ComponentReader<Unit>(replica.schema(), "Path").field("armour", &Unit::armour);
  const std::vector<Unit> path = reader.read_all(entity(5));
  ASSERT_EQ(path.size(), 2U);
  EXPECT_EQ(std::pair(path[0].armour, path[1].armour), std::pair(1, 3));
  EXPECT_TRUE(reader.read_all(entity(6)).empty());
}

TEST_F(ReadingAnEntity, NamesWorkWithNoStruct) {
  EXPECT_TRUE(entity(5).has("Unit"));
  EXPECT_FALSE(entity(6).has("Unit") || entity(5).has("Gone"));
  EXPECT_EQ(entity(5).number("Unit", "health"), 12.5);
  EXPECT_EQ(entity(5).number("Unit", "gone"), std::nullopt);
  EXPECT_EQ(entity(5).text(find_field(schema, "Unit", "name")), "abcdefghi");
  EXPECT_EQ(entity(5).word(find_field(schema, "Path", "other"), 1), 4);
  EXPECT_EQ(entity(5).word(find_field(schema, "Path", "other"), 2), std::nullopt);
  EXPECT_FALSE(replica.find(0) || replica.find(7));
}

}  // namespace
}  // namespace orrery::test
