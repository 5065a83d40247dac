#include "map.hpp"

#include <algorithm>

#include <gmock/gmock.h>

#include "selection.hpp"
#include "support/test_stream.hpp"
#include "viewpoint.hpp"
#include "writable_replica.hpp"

namespace orrery::test {
namespace {

using namespace protocol;
using namespace viewer;

class Map : public testing::Test {
 protected:
  void place(Word x, Word z, Word shape, Word size) {
    const Slot slot = stream.enter(stream.state().size() + 1);
    stream.set(slot, 0, {x, z});
    stream.set(slot, 1, {shape, size, 200});
  }

  const client::Replica& shown() {
    EXPECT_TRUE(apply_snapshot(replica, {1}, {stream.keyframe(1)}));
    return replica;
  }

  std::string picture(const Camera& camera, GridSize grid) {
    std::string text;
    for (int cell = 1; const Mark& mark : draw_map(shown(), camera, grid)) {
      text += std::string_view("_.#oA")[static_cast<std::size_t>(mark.glyph)];
      text += cell++ % grid.columns == 0 ? "|" : "";
    }
    return text;
  }

  Schema schema{{"Position", {{"x"}, {"z"}}},
                {"Appearance",
                 {{"shape", ValueKind::unsigned_integer, 0, {{"circle", 1}, {"triangle", 2}}},
                  {"size"},
                  {"colour.r"}}},
                {"Parent", {{"entity", ValueKind::entity}}},
                {"Rotation", {{"y"}, {"w"}}},
                {"Scale", {{"x"}}}};
  TestStream stream{schema, 1};
  client::WritableReplica replica{schema};
};

TEST_F(Map, EntitiesShowWhereTheyAreAndTheLargestWinsACell) {
  place(-2, -2, 0, 1);
  place(1, 0, 1, 1);
  place(1, 0, 2, 2);
  place(0, 0, 1, 1);
  place(50, 0, 1, 1);
  Camera camera;
  EXPECT_EQ(picture(camera, {4, 2}), "#___|__oA|");
  EXPECT_EQ(draw_map(shown(), camera, {4, 2})[0].red, 200);
  camera.pan(1, 1);
  EXPECT_EQ(picture(camera, {4, 2}), "_oA_|____|");
  camera.zoom(0.01);
  EXPECT_EQ(picture(camera, {4, 2}), "_.._|____|");
}

TEST_F(Map, FittingShowsEverythingAndTheFirstViewIsSparse) {
  place(-5000, 300, 0, 1);
  place(9000, -70, 0, 1);
  EXPECT_EQ(std::ranges::count(picture(fit_everything(shown(), {80, 22}), {80, 22}), '.'), 2);

  for (Word index = 0; index < 10'000; ++index) {
    place(-5000 + (index % 100 * 140), -4000 + (index / 100 * 80), 0, 1);
  }
  const auto filled = std::ranges::count(picture(first_view(shown(), {80, 22}), {80, 22}), '.');
  EXPECT_GT(filled, 80 * 22 / 20);
  EXPECT_LE(filled, 80 * 22 / 5);
}

TEST_F(Map, AChildShowsInItsParentsFrameAndNotAtAllWithoutOne) {
  // The first is turned half round and stretched. The last two are an orphan and its own parent.
  for (const Word x : {2, 1, 1, 1, 1}) {
    place(x, 0, 0, 1);
  }
  for (const auto& [slot, parent] : {std::pair(1U, 1), {2U, 2}, {3U, 99}, {4U, 5}}) {
    stream.set(slot, 2, {parent});
  }
  stream.set(0, 3, {1, 0});
  stream.set(0, 4, {2});
  EXPECT_EQ(picture({0, 0, 1}, {8, 1}), "__#_#_#_|");
}

TEST_F(Map, PickingTakesTheNearestAndTheSelectedEntityWinsItsCell) {
  place(-2, -2, 0, 1);
  place(1, 0, 1, 1);
  place(1, 0, 2, 2);
  const std::vector<Mark> marks = draw_map(shown(), {}, {4, 2});
  EXPECT_EQ(nearest(marks, {4, 2}, {1, 0}), 1U);
  EXPECT_EQ(nearest(marks, {4, 2}, {1, 1}), 3U);
  EXPECT_EQ(nearest({}, {}, {}), 0U);
  const Mark shared = draw_map(replica, {}, {4, 2}, 2).back();
  EXPECT_TRUE(shared.id == 2 && shared.selected);
}

TEST_F(Map, SteppingGoesRoundWhatIsShownAndWhatHasNoPlace) {
  place(0, 0, 0, 1);
  place(50, 0, 0, 1);
  place(1, 0, 0, 1);
  stream.enter(4);
  const std::vector<Mark> marks = draw_map(shown(), {}, {4, 2});
  for (const auto& [from, to] : {std::pair(1U, 3U), {3U, 4U}, {4U, 1U}}) {
    EXPECT_EQ(neighbour(replica, marks, from, true), to);
    EXPECT_EQ(neighbour(replica, marks, to, false), from);
  }
  EXPECT_EQ(neighbour(replica, marks, 0, true), 1U);
}

TEST_F(Map, ASelectedEntityIsListedFieldByField) {
  place(-2, 7, 2, 1);
  EXPECT_THAT(describe(shown(), 1),
              testing::ElementsAre("entity 1", "Position", "  x          -2", "  z          7",
                                   "Appearance", "  shape      triangle", "  size       1",
                                   "  colour.r   200"));
  EXPECT_THAT(describe(replica, 2), testing::ElementsAre("entity 2", testing::HasSubstr("gone")));
}

TEST_F(Map, TheViewCoversTheScreenAndLittleMore) {
  const View view = view_for({5, -7, 0.5}, {80, 20});
  EXPECT_EQ(view, (View{.x = 5, .z = -7, .width = 40 + 8, .depth = 20 + 8}));
}

TEST_F(Map, AnEmptyWorldOrScreenIsNoProblem) {
  EXPECT_EQ(picture(first_view(shown(), {2, 1}), {2, 1}), "__|");
  place(0, 0, 0, 1);
  EXPECT_EQ(picture(first_view(shown(), {0, 0}), {0, 0}), "");
}

}  // namespace
}  // namespace orrery::test
