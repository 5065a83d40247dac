// What systems draw with DebugDraw, and how long it lasts.
#include <algorithm>
#include <limits>

#include <orrery/ecs/debug_draw.hpp>
#include <orrery/ecs/position.hpp>

#include "ecs/schedule_fixture.hpp"

namespace orrery::test {
namespace {

using detail::DebugDrawing;
using detail::DebugLabel;
using detail::DebugShape;

void draw_each(const Position& position, DebugDraw draw) {
  draw.sphere(position, 1);
  draw.label(position, "here");
}

void draw_spans(std::span<const Position> positions, DebugDraw draw) {
  for (const Position& position : positions) {
    draw_each(position, draw);
  }
}

void draw_once(const Query<const Position>& query, DebugDraw draw) {
  query.each([&](const Position& position) { draw_each(position, draw); });
}

void draw_in_jobs(Jobs& jobs, const Query<const Position>& query, DebugDraw draw) {
  jobs.complete(
      jobs.each("draw", query, [draw](const Position& position) { draw_each(position, draw); }));
}

void draw_tick(const Time& time, DebugDraw draw) {
  draw.sphere({static_cast<float>(time.tick), 0, 0}, 1);
}

class DebugDrawTest : public ScheduleFixture {
 protected:
  struct Seen : DebugDrawing::Selection {
    std::uint64_t drawn = 0;
  };

  Seen look(std::string_view system) {
    const auto all = drawings.lend(schedule().module());
    const auto found = std::ranges::find(all, system, &detail::DebugDrawings::Current::system);
    const DebugDrawing* drawing =
        all.at(static_cast<std::size_t>(found - all.begin())).drawing.get();
    return {DebugDrawing::select_nearest({&drawing, 1}).front(),
            drawing != nullptr ? drawing->drawn() : 0};
  }

  /// Runs a tick, and gives the one that `draw_tick` is seen to have drawn, or 0.
  float tick_shown_next() {
    schedule().tick();
    const Seen seen = look("tick");
    return seen.shapes.empty() ? 0 : seen.shapes.front().a.x;
  }

  void line_up(int count) {
    for (int x = 0; x < count; ++x) {
      world.create(Position{{static_cast<float>(x), 0, 0}});
    }
  }

  detail::DebugDrawings& drawings = world.extension<detail::DebugDrawings>();
};

TEST_F(DebugDrawTest, EveryKindOfSystemKeepsItsNearestShapesAndCountsThemAll) {
  constexpr int count = 70'000;
  constexpr float focus = 40'000.25F;
  module.system<draw_each>("each");
  module.system<draw_spans>("spans");
  module.system<draw_once>("once");
  module.system<draw_in_jobs>("jobs");
  line_up(count);
  drawings.watch({focus, 0, 0});
  schedule().tick();
  // They are 40000, 40001, 39999, 40002 and so on.
  const auto nearest = [](std::size_t rank) {
    const std::size_t x = rank % 2 == 0 ? 40'000 - (rank / 2) : 40'001 + (rank / 2);
    return static_cast<float>(x);
  };
  for (const char* system : {"each", "spans", "once", "jobs"}) {
    const Seen seen = look(system);
    EXPECT_EQ(seen.drawn, 2U * count) << system;
    ASSERT_EQ(seen.shapes.size(), DebugShape::max_kept) << system;
    ASSERT_EQ(seen.labels.size(), DebugLabel::max_kept) << system;
    for (std::size_t rank = 0; rank < seen.shapes.size(); ++rank) {
      ASSERT_EQ(seen.shapes[rank].a.x, nearest(rank)) << system;
    }
    for (std::size_t rank = 0; rank < seen.labels.size(); ++rank) {
      ASSERT_EQ(seen.labels[rank].place.x, nearest(rank)) << system;
    }
  }
}

TEST_F(DebugDrawTest, ALongLineThatPassesTheFocusIsKeptBeforeSmallShapesFurtherOff) {
  DebugDrawing drawing(1);
  for (std::size_t index = 0; index < 3 * DebugShape::max_kept; ++index) {
    drawing.sphere({5, 0, 0}, 1, {});
  }
  drawing.line({-100, 0, 0}, {900, 0, 0}, {});
  const DebugDrawing* one = &drawing;
  EXPECT_EQ(DebugDrawing::select_nearest({&one, 1}).front().shapes.front().kind,
            DebugShape::Kind::line);
}

TEST_F(DebugDrawTest, NothingIsKeptWhileNobodyWatches) {
  module.system<draw_tick>("tick");
  schedule().tick();
  EXPECT_EQ(drawings.lend(module).front().drawing, nullptr);
  drawings.watch({});
  schedule().tick();
  const std::weak_ptr<const DebugDrawing> drawing = drawings.lend(module).front().drawing;
  EXPECT_FALSE(drawing.expired());
  drawings.stop_watching();
  EXPECT_TRUE(drawing.expired());
  EXPECT_EQ(tick_shown_next(), 0);
}

TEST_F(DebugDrawTest, WatchingChangesNoHashAndDoesNotPassToAClone) {
  module.system<draw_each>("each");
  line_up(10);
  drawings.watch({});
  schedule().tick();
  World unwatched = world.clone();
  Schedule(unwatched, pool, module).tick();
  schedule().tick();
  EXPECT_EQ(world.hash(), unwatched.hash());
  EXPECT_EQ(look("each").drawn, 20U);
  EXPECT_FALSE(unwatched.extension<detail::DebugDrawings>().watching());
}

TEST_F(DebugDrawTest, ShapesLastUntilTheirSystemIsNextDue) {
  module.group("slow").every(2);
  module.system<draw_tick>("tick").in("slow").every(3);
  drawings.watch({});
  for (int tick = 1; tick < 20; ++tick) {
    EXPECT_EQ(tick_shown_next(), tick - (tick % 6)) << tick;
  }
}

TEST_F(DebugDrawTest, ASystemThatIsSwitchedOffOrRemovedLosesItsShapesAtOnce) {
  module.group("shown");
  module.system<draw_tick>("tick").in("shown");
  drawings.watch({});
  EXPECT_EQ(tick_shown_next(), 1);
  schedule().replace(module);
  EXPECT_EQ(look("tick").drawn, 1U);
  schedule().set_enabled("shown", false);
  EXPECT_EQ(look("tick").drawn, 0U);
  EXPECT_EQ(tick_shown_next(), 0);
  schedule().set_enabled("shown", true);
  EXPECT_EQ(look("tick").drawn, 0U);
  EXPECT_EQ(tick_shown_next(), 3);
  schedule().replace({});
  EXPECT_TRUE(drawings.systems().empty());
}

void draw_if_any(Require<With<Position>> /*any*/, DebugDraw draw) { draw.sphere({}, 1); }

TEST_F(DebugDrawTest, ASystemWithNothingToRunForLosesItsShapes) {
  module.system<draw_each>("each");
  module.system<draw_if_any>("required");
  const Entity entity = world.create(Position{});
  drawings.watch({});
  schedule().tick();
  EXPECT_EQ(look("each").drawn + look("required").drawn, 3U);
  world.destroy(entity);
  schedule().tick();
  EXPECT_EQ(look("each").drawn + look("required").drawn, 0U);
}

TEST_F(DebugDrawTest, ADrawingThatWasLentIsNotChangedByLaterTicks) {
  module.system<draw_tick>("tick");
  drawings.watch({});
  schedule().tick();
  const auto lent = drawings.lend(module).front().drawing;
  EXPECT_EQ(tick_shown_next(), 2);
  const DebugDrawing* one = lent.get();
  EXPECT_EQ(DebugDrawing::select_nearest({&one, 1}).front().shapes.at(0).a.x, 1);
}

void draw_nonsense(DebugDraw draw) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (const float bad : {std::numeric_limits<float>::quiet_NaN(), infinity, -infinity}) {
    draw.line({bad, 0, 0}, {});
    draw.line({0, bad, 0}, {0, -bad, 0});
    draw.box({0, 0, bad}, {});
    draw.box({}, {bad, 1, 1});
    draw.box({}, {}, {0, 0, 0, bad});
    draw.sphere({bad, 0, 0}, 1);
    draw.sphere({}, bad);
    draw.label({0, bad, 0}, "lost");
  }
  draw.line({}, {});
}

TEST_F(DebugDrawTest, AShapeThatIsNotFiniteIsCountedAndLeftOut) {
  module.system<draw_nonsense>("nonsense");
  drawings.watch({});
  schedule().tick();
  const Seen seen = look("nonsense");
  EXPECT_EQ(seen.drawn, 25U);
  EXPECT_EQ(seen.shapes.size(), 1U);
  EXPECT_TRUE(seen.labels.empty());
}

void draw_stacked_labels(DebugDraw draw) {
  for (int row = 0; row < 100; ++row) {
    draw.label({}, "row", row);
  }
}

TEST_F(DebugDrawTest, LabelsAtOnePlaceKeepTheirOrder) {
  module.system<draw_stacked_labels>("labels");
  drawings.watch({});
  schedule().tick();
  const Seen seen = look("labels");
  EXPECT_EQ(seen.labels.size(), 100U);
  EXPECT_TRUE(std::ranges::is_sorted(seen.labels, {}, &DebugLabel::number));
}

void draw_long_labels(DebugDraw draw) {
  draw.label({1, 0, 0}, std::string(98, 'a') + "é");
  draw.label({2, 0, 0}, std::string(99, 'a') + "é");
  draw.label({3, 0, 0}, std::string(1'000'000, 'a'));
}

TEST_F(DebugDrawTest, ALongLabelIsCutBetweenCharacters) {
  module.system<draw_long_labels>("labels");
  drawings.watch({});
  schedule().tick();
  const Seen seen = look("labels");
  EXPECT_EQ(seen.labels.at(0).text(), std::string(98, 'a') + "é");
  EXPECT_EQ(seen.labels.at(1).text(), std::string(99, 'a'));
  EXPECT_EQ(seen.labels.at(2).text(), std::string(100, 'a'));
}

}  // namespace
}  // namespace orrery::test
