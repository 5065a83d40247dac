// The C interface against a live server, and its refusals. The C# tests use the rest of it.
#include <array>
#include <cmath>
#include <memory>

#include <gmock/gmock.h>

#include <orrery/client.h>

#include "e2e/process.hpp"
#include "e2e/raw_socket.hpp"

namespace orrery::test {
namespace {

using testing::HasSubstr;

class CInterface : public testing::Test {
 protected:
  CInterface() { EXPECT_EQ(orrery_options_new(&options), 0); }
  ~CInterface() override {
    orrery_close(client);
    orrery_options_free(options);
  }

  void watch(const Server& server) {
    ASSERT_EQ(orrery_connect(server.address().c_str(), options, &client), 0) << orrery_error();
    await("the whole view",
          [&] { return orrery_poll(client, 50) < 0 || orrery_in_step(client) == 1; });
  }

  OrreryOptions* options = nullptr;
  OrreryClient* client = nullptr;
};

TEST_F(CInterface, AnAssetIsWrittenOnlyWhereItFits) {
  const Scratch folder;
  std::ignore = folder.write("map", "hills");
  const Server server(
      {folder.write("a.toml", "modules = []\nassets.map = { file = 'map', public = true }")});
  watch(server);
  OrreryAsset asset{};
  EXPECT_EQ(orrery_asset(client, 1, &asset), 0);
  ASSERT_EQ(orrery_asset(client, 0, &asset), 1);
  const std::string hash = asset.sha256;
  std::string bytes = "------";
  EXPECT_EQ(orrery_fetch_asset(client, hash.c_str(), 60'000, bytes.data(), 4),
            ORRERY_INVALID_ARGUMENT);
  EXPECT_THAT(orrery_error(), HasSubstr("has 5 bytes"));
  EXPECT_EQ(orrery_fetch_asset(client, hash.c_str(), 60'000, bytes.data(), 6), 1);
  EXPECT_EQ(bytes, "hills-");
}

TEST_F(CInterface, ItCountsAllEntitiesAndWritesOnlyAsManyAsFit) {
  const Server server({"--set", "heroes=5", "--set", "targets=20"});
  orrery_options_set_interpolation(options, 1);
  watch(server);
  std::array<std::uint64_t, 3> ids{};
  const std::int32_t hero = orrery_find_component(client, "Hero");
  EXPECT_EQ(orrery_entities(client, hero, ids.data(), 2), 5);
  EXPECT_EQ(orrery_has(client, ids[1], hero), ORRERY_ON);
  EXPECT_EQ(ids[2], 0U);

  std::array<OrreryPose, 2> poses{};
  EXPECT_GE(orrery_poses(client, static_cast<double>(orrery_tick(client)), poses.data(), 1), 20);
  const std::int32_t position = orrery_find_component(client, "Position");
  OrreryValue z{};
  EXPECT_EQ(orrery_get(client, poses[0].entity, position, orrery_find_field(client, position, "z"),
                       0, &z),
            1);
  EXPECT_EQ(z.number, poses[0].position[2]);
  EXPECT_EQ(poses[1].entity, 0U);
}

TEST_F(CInterface, PacedInputRunsAheadOfWhatIsDrawnAndIsConfirmed) {
  const Server server({"--set", "heroes=1", "--set", "targets=1"});
  orrery_options_set_player(options, nullptr);
  EXPECT_EQ(orrery_options_set_extrapolation(options, NAN), ORRERY_INVALID_ARGUMENT);
  EXPECT_EQ(orrery_options_set_extrapolation(options, 3), 0);
  watch(server);
  ASSERT_EQ(orrery_pace_input(client, nullptr, 0, nullptr), 1);
  const double first = std::ceil(orrery_input_time(client));
  await("ten inputs", [&] {
    orrery_poll(client, 5);
    EXPECT_GE(orrery_pace_input(client, nullptr, 0, nullptr), 0);
    return static_cast<double>(orrery_confirmed_input_tick(client)) >= first + 10;
  });
  EXPECT_GT(orrery_render_tick(client), 0);
  EXPECT_LT(orrery_render_tick(client), orrery_input_time(client));
  EXPECT_EQ(orrery_paused(client), 0);
  const double never = -1;
  EXPECT_EQ(orrery_pace_input(client, nullptr, 0, &never), ORRERY_INVALID_ARGUMENT);
  EXPECT_THAT(orrery_error(), HasSubstr("seen tick"));
}

TEST_F(CInterface, ANumberThatNamesNothingIsAbsent) {
  const Server server({"--set", "heroes=1", "--set", "targets=1"});
  watch(server);
  const std::int32_t position = orrery_find_component(client, "Position");
  std::uint64_t id = 0;
  ASSERT_GT(orrery_entities(client, position, &id, 1), 0);
  EXPECT_EQ(orrery_find_component(client, "Nothing"), ORRERY_NONE);
  OrreryValue value{};
  EXPECT_EQ(orrery_get(client, 0, position, 0, 0, &value), 0);
  for (const std::int32_t wrong : {-1, 4000, std::int32_t{ORRERY_NONE}}) {
    EXPECT_EQ(orrery_find_field(client, wrong, "x"), ORRERY_NONE);
    EXPECT_EQ(orrery_field_name(client, position, wrong), nullptr);
    EXPECT_EQ(orrery_entities(client, wrong, nullptr, 0), 0);
    EXPECT_EQ(orrery_has(client, id, wrong), ORRERY_ABSENT);
    EXPECT_EQ(orrery_elements(client, id, wrong), 0);
    EXPECT_EQ(orrery_get(client, id, wrong, 0, 0, &value), 0);
    EXPECT_EQ(orrery_get(client, id, position, wrong, 0, &value), 0);
    EXPECT_EQ(orrery_get(client, id, position, 0, wrong, &value), 0);
  }
}

TEST_F(CInterface, MisuseIsAnErrorCodeWithAMessage) {
  EXPECT_EQ(orrery_poll(nullptr, 0), ORRERY_INVALID_ARGUMENT);
  EXPECT_THAT(orrery_error(), HasSubstr("NULL"));
  EXPECT_EQ(orrery_tick(nullptr), 0U);
  EXPECT_EQ(orrery_connect(nullptr, nullptr, &client), ORRERY_INVALID_ARGUMENT);
  EXPECT_EQ(orrery_options_set_views(options, nullptr, 1), ORRERY_INVALID_ARGUMENT);

  const Server server({"--set", "heroes=1", "--set", "targets=1"});
  watch(server);
  for (const OrreryView view :
       {OrreryView{0, 0, 1, 1, 0, nullptr, 256}, OrreryView{NAN, 0, 1, 1, 0, "", 0}}) {
    EXPECT_EQ(orrery_set_views(client, &view, 1), ORRERY_INVALID_ARGUMENT);
  }
  EXPECT_EQ(orrery_poses(client, 0, nullptr, 0), ORRERY_INVALID_ARGUMENT);
  EXPECT_EQ(orrery_send_input(client, nullptr, 0), ORRERY_INVALID_ARGUMENT);
  EXPECT_THAT(orrery_error(), HasSubstr("not a player"));
}

TEST_F(CInterface, AConnectionThatFailsOrEndsSaysWhy) {
  const RawSocket nobody = RawSocket::reserve_port();
  const std::string address = "127.0.0.1:" + std::to_string(nobody.port());
  EXPECT_EQ(orrery_connect(address.c_str(), options, &client), ORRERY_DISCONNECTED);
  EXPECT_EQ(client, nullptr);
  EXPECT_THAT(orrery_error(), HasSubstr("no server is listening"));

  watch(Server({"--set", "heroes=1", "--set", "targets=1"}));
  await("the end", [&] { return orrery_poll(client, 50) == ORRERY_DISCONNECTED; });
  EXPECT_THAT(orrery_error(), HasSubstr("shutting down"));
}

}  // namespace
}  // namespace orrery::test
