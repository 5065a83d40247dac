// GET /api/drawings, on a real host with no socket. One of the systems is that of docs/viewer.md.
#include <gmock/gmock.h>

#include <orrery/ecs/position.hpp>

#include "base/json.hpp"
#include "base/log.hpp"
#include "runtime/host.hpp"
#include "viewer_guide.inc"

namespace orrery::test {
namespace {

using namespace server;
using testing::HasSubstr;

void show_clock(const Time& time, DebugDraw draw) {
  draw.label({}, "\"<b>\n\xff", static_cast<double>(time.tick * 1'000'001));
}

void show_posts(const Guard& guard, DebugDraw draw) { draw.sphere(guard.post, 1); }

void install_guards(Module& module) {
  module.system<show_guards>("guards");
  module.system<show_clock>("clock");
  module.system<show_posts>("posts");
}

class AdminDrawings : public testing::Test {
 protected:
  std::shared_ptr<AdminTask> submit(QueryParameters parameters = {}) {
    return host.state().admin_queue.submit({"GET", "drawings", std::move(parameters)});
  }

  AdminReply send(QueryParameters parameters) {
    const auto task = submit(std::move(parameters));
    for (unsigned turn = 0; turn < tick_rate && task->reply() == nullptr; ++turn) {
      host.tick();
    }
    return task->reply() != nullptr ? *task->reply() : AdminReply{0};
  }

  Json ask(QueryParameters parameters = {}) {
    return Json::parse(send(std::move(parameters)).body);
  }

  void run_turns(unsigned turns) {
    for (unsigned turn = 0; turn < turns; ++turn) {
      host.tick();
    }
  }

  bool watched() { return world.extension<detail::DebugDrawings>().watching().has_value(); }

  static constexpr std::array modules{NamedModule{"guards", install_guards}};
  Simulation simulation{
      {.name = "guards", .origin = "guards", .text = R"(modules = ["guards"])"}, modules, {}};
  World& world = simulation.world();
  unsigned tick_rate = world.settings().tick_rate;
  Log log;
  Host host{simulation, {}, {}, log};
};

TEST_F(AdminDrawings, OneRequestGetsTheShapesOfTheNextSnapshot) {
  world.create(Position{{9, 0, -4}}, Guard{.post = {6, 0, 0}});
  Json answer = ask({{"near", "10,0,-4"}, {"systems", "guards,clock"}});
  Json& rotation = answer["systems"][1]["shapes"][2]["rotation"];
  EXPECT_NEAR(rotation[1], std::sin(0.25), 1e-6);
  EXPECT_NEAR(rotation[3], std::cos(0.25), 1e-6);
  rotation = nullptr;
  EXPECT_EQ(answer, Json::parse(R"({"tick": 3, "since": 1, "systems": [
    {"name": "clock", "drawn": 1, "left_out": 0, "shapes": [],
     "labels": [{"text": "\"<b>\n\ufffd 3000003", "place": [0, 0, 0], "colour": "#ffffff"}]},
    {"name": "guards", "drawn": 4, "left_out": 0,
     "shapes": [{"kind": "sphere", "centre": [9, 0, -4], "radius": 5, "colour": "#ffffff"},
                {"kind": "line", "from": [9, 0, -4], "to": [6, 0, 0], "colour": "#ffbe28"},
                {"kind": "box", "centre": [6, 0, 0], "size": [1, 2, 1], "rotation": null,
                 "colour": "#ffbe28"}],
     "labels": [{"text": "from post 5", "place": [9, 0, -4], "colour": "#ffffff"}]},
    {"name": "posts", "drawn": 1, "left_out": 0, "shapes": [], "labels": []}]})"));
}

TEST_F(AdminDrawings, TheChosenSystemsShareTheLimitAndWhatIsLeftOutIsCounted) {
  for (int x = 0; x < 6000; ++x) {
    const Vec3 place{static_cast<float>(x), 0, 0};
    world.create(Position{place}, Guard{.post = place});
  }
  const Json all = ask({{"near", "5000,0,0"}})["systems"];
  EXPECT_EQ(all[1]["shapes"].size() + all[2]["shapes"].size(), 10'000U);
  EXPECT_EQ(all[1]["labels"].size(), 500U);
  EXPECT_EQ(all[0]["left_out"], 1);
  EXPECT_EQ(all[1]["left_out"].get<int>() + all[2]["left_out"].get<int>(), 30'000 - 10'500);

  const Json posts = ask({{"systems", "posts"}})["systems"][2];
  EXPECT_EQ(posts["shapes"].size(), 6000U);
  EXPECT_EQ(posts["shapes"][0]["centre"][0], 5000);
}

TEST_F(AdminDrawings, APausedWorldHasShapesFromItsFirstStepOnAndKeepsThem) {
  run_turns(4);
  host.set_paused(true);
  const Json before = ask();
  EXPECT_EQ(before["tick"], 4);
  EXPECT_EQ(before["since"], 5);
  EXPECT_EQ(before["systems"][0]["drawn"], 0);
  for (const char* number : {" 5000005", " 6000006"}) {
    host.owe_tick();
    run_turns(2 * DrawingsReport::watch_seconds * tick_rate);
    EXPECT_THAT(ask()["systems"][0]["labels"][0]["text"], testing::EndsWith(number));
  }
}

TEST_F(AdminDrawings, SystemsDrawOnlyForAWhileAfterEachRequest) {
  run_turns(3);
  EXPECT_FALSE(watched());
  for (int round = 0; round < 2; ++round) {
    ask();
    run_turns((DrawingsReport::watch_seconds * tick_rate) - 1);
    EXPECT_TRUE(watched());
  }
  run_turns(1);
  EXPECT_FALSE(watched());
}

TEST_F(AdminDrawings, ABadRequestIsRefusedAndStartsNothing) {
  for (const char* near : {"", "1,2", "1,2,3,4", "1,2,x", "1,2,3m", "nan,0,0", "0,0,1e10"}) {
    EXPECT_THAT(send({{"near", near}}).body, HasSubstr("near must be x,y,z")) << near;
  }
  EXPECT_THAT(send({{"systems", "guard"}}).body, HasSubstr("did you mean 'guards'"));
  EXPECT_EQ(send({{"limit", "1"}}).status, 400);
  EXPECT_FALSE(watched());
}

TEST_F(AdminDrawings, OnlySoManyRequestsWaitAndAFailedWorldAnswersThem) {
  std::vector<std::shared_ptr<AdminTask>> tasks(DrawingsReport::max_waiting + 1);
  for (std::shared_ptr<AdminTask>& task : tasks) {
    task = submit();
    host.admin().serve();
  }
  host.admin().reply();
  EXPECT_EQ(tasks.back()->reply()->status, 503);
  EXPECT_EQ(tasks.front()->reply(), nullptr);
  host.admin().abandon({503, "failed"});
  EXPECT_EQ(tasks.front()->reply()->body, "failed");
}

}  // namespace
}  // namespace orrery::test
