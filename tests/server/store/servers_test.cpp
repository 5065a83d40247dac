// A server's worlds and its room for more, when orders and heartbeats cross.
#include "store/servers.hpp"

#include <gtest/gtest.h>

namespace orrery::server {
namespace {

class Room : public testing::Test {
 protected:
  void beat(const std::string& server, std::size_t room, const std::vector<WorldRow>& worlds = {}) {
    put_server(*store_, {.id = server, .room = room}, std::chrono::hours(1));
    put_worlds(*store_, server, worlds);
  }

  bool order(const std::string& world) {
    std::vector<ServerRow> servers = servers_with_room(*store_, "");
    return order_world(*store_, servers, {world});
  }

  std::unique_ptr<Database> store_ = open_store({}, std::chrono::seconds(1));
};

TEST_F(Room, AHeartbeatDoesNotGiveBackWhatAnOrderHasTaken) {
  beat("a", 2);
  ASSERT_TRUE(order("first"));
  beat("a", 2);
  ASSERT_TRUE(order("second"));
  EXPECT_FALSE(order("third"));
  beat("a", 1, {{"first"}});
  EXPECT_FALSE(order("third"));
  beat("a", 1, {{"second"}});
  EXPECT_TRUE(order("third"));
}

TEST_F(Room, AnOrderPassesOverAServerThatHasFilledSinceTheListWasRead) {
  beat("a", 1);
  beat("b", 1);
  std::vector<ServerRow> servers = servers_with_room(*store_, "");
  beat("a", 0);
  ASSERT_TRUE(order_world(*store_, servers, {"first"}));
  EXPECT_EQ(orders_for(*store_, "b").size(), 1U);
  EXPECT_FALSE(order_world(*store_, servers, {"second"}));
}

TEST_F(Room, ASavedWorldKeepsItsNameWhileItsServerStopsButNotOnceItEnds) {
  beat("a", 0, {{.name = "cave", .saved = true}, {.name = "hut", .saved = true}});
  beat("a", 0,
       {{.name = "cave", .unready = true}, {.name = "hut", .unready = true, .saved = false}});
  retire_server(*store_, "a");
  beat("b", 2);
  EXPECT_EQ(find_or_order(*store_, {"cave"}, "b").problem, "the server that has it is down");
  EXPECT_EQ(find_or_order(*store_, {"hut"}, "b").state, Whereabouts::State::opening);
}

}  // namespace
}  // namespace orrery::server
