// Which part of the world a client gets, and how often.
#include <map>
#include <set>

#include <orrery/ecs/query.hpp>

#include "server/replication/replication_fixture.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Views : public ReplicationFixture {
 protected:
  explicit Views(const server::ReplicationOptions& options = {}) : ReplicationFixture(options) {
    for (int place = 0; place < 10; ++place) {
      posts.push_back(world.create(at(100 * static_cast<float>(place)), Count{place}));
    }
    publish();
  }

  /// Which of the posts, which stand 100 m apart, it sees.
  [[nodiscard]] std::string seen_by(const Viewer& viewer) const {
    std::string seen;
    for (std::size_t place = 0; place < posts.size(); ++place) {
      seen += viewer.sees(posts[place]) ? std::to_string(place) : "";
    }
    return seen;
  }

  std::vector<Entity> posts;
};

TEST_F(Views, AClientSeesWhatAnyOfItsViewsCoversAndMayMoveThem) {
  Viewer& viewer = join({.views = {square(100, 0, 10), square(550, 0, 110)}});
  EXPECT_EQ(seen_by(viewer), "156");
  viewer.client.set_views({square(600, 0, 10), square(900, 0, 10)});
  EXPECT_FALSE(viewer.client.in_step());
  step();
  EXPECT_TRUE(viewer.client.in_step());
  EXPECT_EQ(seen_by(viewer), "69");
  EXPECT_THAT(viewer.take_events(), ElementsAre("entered", "left", "left"));
  EXPECT_EQ(viewer.take_blocks().size(), 1U) << "the cell that stayed in view is not sent again";
}

TEST_F(Views, WithNoAreaAClientGetsOnlySingletonsAndWhatHasNoPosition) {
  const Entity rules = world.create(Count{});
  const Entity climate = world.create(at(5000), Climate{});
  for (const auto& views : {std::vector<protocol::View>{}, {square(0, 0, 0)}}) {
    const Viewer& viewer = join({.views = views});
    EXPECT_EQ(seen_by(viewer), "");
    EXPECT_TRUE(viewer.sees(rules) && viewer.sees(climate));
  }
}

TEST_F(Views, AViewFollowsItsEntityAndStaysWhereThatDied) {
  const Entity scout = world.create(at(200));
  const Viewer& viewer = join({.views = {{.width = 10, .depth = 10, .follow = scout.id()}}});
  EXPECT_EQ(seen_by(viewer), "2");
  world.set(scout, at(700));
  step();
  EXPECT_EQ(seen_by(viewer), "7");
  EXPECT_TRUE(viewer.sees(scout));
  world.destroy(scout);
  step(2);
  EXPECT_EQ(seen_by(viewer), "7");
}

TEST_F(Views, AViewThatHoversAtACellsEdgeFetchesThatCellOnce) {
  Viewer& viewer = join({.views = {square(80, 0, 20)}});
  for (int round = 0; round < 10; ++round) {
    viewer.client.set_views({square(round % 2 == 0 ? 86 : 84, 0, 20)});
    step();
  }
  EXPECT_EQ(viewer.take_blocks().size(), 1U);
  EXPECT_THAT(viewer.take_events(), ElementsAre("entered"));
}

TEST_F(Views, ATierSetsTheRateAndTheFastestViewOfACellCounts) {
  Viewer& viewer =
      join({.views = {square(0, 0, 150, 3), square(0, 0, 10, 1), square(500, 0, 10, 3)}});
  for (int round = 0; round < 32; ++round) {
    Query<Count>(world).each([](Count& count) { ++count.value; });
    step();
  }
  std::map<std::uint64_t, int> blocks;
  for (const protocol::Block& block : viewer.take_blocks()) {
    ++blocks[block.header.stream];
  }
  EXPECT_THAT(blocks, testing::UnorderedElementsAre(testing::Pair(testing::_, 16),
                                                    testing::Pair(testing::_, 4)));
}

TEST_F(Views, AViewGetsOnlyTheComponentsThatItNames) {
  protocol::View counts = square(0, 0, 250);
  counts.components = {"Count", "OfANewerServer"};
  protocol::View places = square(100, 0, 10);
  places.components = {"Position"};
  Viewer& viewer = join({.views = {counts, places}});
  EXPECT_EQ(viewer.number(posts[0], "Count", "value"), 0);
  EXPECT_EQ(viewer.number(posts[0], "Position", "x"), std::nullopt);
  EXPECT_EQ(viewer.number(posts[1], "Count", "value"), 1);
  EXPECT_EQ(viewer.number(posts[1], "Position", "x"), 100);
  world.set(posts[0], at(1));
  step();
  EXPECT_THAT(viewer.take_blocks(), IsEmpty());
}

TEST_F(Views, PastAFewChoicesOfComponentsForOneCellAClientGetsThemAll) {
  for (std::size_t index = 0; index <= server::Streams::max_encoded_streams; ++index) {
    protocol::View view = square(0, 0, 10);
    view.components = {publisher.schema()[index].name};
    EXPECT_EQ(join({.views = {view}}).number(posts[0], "Position", "x").has_value(),
              index == server::Streams::max_encoded_streams);
  }
}

TEST_F(Views, AVisibleChildBringsItsAncestorsAndTheyGoWhenItDoes) {
  const Entity middle = world.create(at(-300), Parent{posts[9]});
  const Entity child = world.create(at(-400), Parent{middle});
  const Viewer& viewer = join({.views = {square(200, 0, 10)}});
  EXPECT_TRUE(viewer.sees(child) && viewer.sees(middle));
  EXPECT_EQ(seen_by(viewer), "29");
  world.set(posts[9], Count{-1});
  step();
  EXPECT_EQ(viewer.number(posts[9], "Count", "value"), -1);
  world.set(posts[9], at(950));
  step();
  EXPECT_FALSE(viewer.sees(child) || viewer.sees(middle));
  EXPECT_EQ(seen_by(viewer), "2");
  EXPECT_EQ(join().client.replica().size(), 12U) << "an ancestor counts once";
}

TEST_F(Views, AncestorsOfAVeryDeepChildGoToEveryViewThatMaySeeThem) {
  std::vector chain{world.create(at(5000))};
  while (chain.size() <= server::Placements::max_guests) {
    chain.push_back(world.create(at(20), Parent{chain.back()}));
  }
  const Entity secret = chain[10];
  world.add(secret, Audience{1});
  world.add(chain[11], Audience{2});
  const Viewer& far = join_at(world.create(Seat{2}), {.views = {square(0, 0, 10)}});
  const auto seen = [&] {
    step();
    return std::ranges::count_if(chain, [&](Entity link) { return far.sees(link); });
  };
  EXPECT_EQ(seen(), 0);

  world.add(chain.front(), Parent{world.create(at(5000))});
  EXPECT_EQ(seen(), std::ssize(chain) - 2);
  EXPECT_FALSE(far.sees(secret) || far.sees(chain.back()));

  world.remove<Parent>(chain.front());
  EXPECT_EQ(seen(), 0);
}

TEST_F(Views, AParentWithChildrenInManyCellsGoesToEveryViewUntilHalfAreLeft) {
  const Entity root = world.create(at(5000));
  const Entity parent = world.create(at(0), Parent{root});
  const Viewer& far = join({.views = {square(0, 0, 10)}});
  std::vector<Entity> children;
  const auto seen_with = [&](std::size_t count) {
    while (children.size() < count) {
      children.push_back(
          world.create(at(100 * static_cast<float>(children.size())), Parent{parent}));
    }
    for (; children.size() > count; children.pop_back()) {
      world.destroy(children.back());
    }
    step();
    EXPECT_FALSE(far.sees(children.back()));
    EXPECT_EQ(far.sees(root), far.sees(parent));
    return far.sees(parent);
  };
  EXPECT_FALSE(seen_with(64));
  EXPECT_TRUE(seen_with(65));
  EXPECT_TRUE(seen_with(33));
  EXPECT_FALSE(seen_with(32));
}

TEST_F(Views, AChainThatCrossesThousandsOfCellsArrivesWhole) {
  std::vector chain{world.create(at(2000))};
  while (chain.size() < 3000) {
    chain.push_back(world.create(at(20), Parent{chain.back()}));
  }
  const Viewer& viewer = join({.views = {square(2000 + (20 * 2999), 0, 10)}});
  step();
  EXPECT_TRUE(std::ranges::all_of(chain, [&](Entity link) { return viewer.sees(link); }));
}

TEST_F(Views, SystemsGrantViewsAndClampThoseThatAClientAsksFor) {
  const Entity seat = world.create(Seat{});
  const Viewer& viewer = join_at(seat, {.views = {square(0, 0, 1e6)}});
  EXPECT_EQ(seen_by(viewer), "0123456789");
  world.add(seat, ViewLimit{.side = 250, .anchor = {}});
  step();
  EXPECT_EQ(seen_by(viewer), "01");
  world.set(seat, ViewLimit{.side = 10, .anchor = posts[5], .reach = 100});
  step();
  EXPECT_EQ(seen_by(viewer), "4");
  world.append(seat, GrantedView{.width = 10, .depth = 10, .follow = posts[8]});
  world.destroy(posts[5]);
  step();
  EXPECT_EQ(seen_by(viewer), "8");
}

TEST_F(Views, TheSeatWithNoKeyGovernsEverySpectator) {
  world.create(Spectators{}, ViewLimit{.side = 10, .anchor = {}, .fastest_tier = 2});
  Viewer& viewer = join();
  EXPECT_EQ(seen_by(viewer), "0");
  for (int round = 1; round <= 8; ++round) {
    world.set(posts[0], Count{round});
    step();
  }
  EXPECT_EQ(viewer.take_blocks().size(), 2U);
}

TEST_F(Views, OnlyWatchedCellsAreEncodedAndEachOnlyOnce) {
  join({.views = {square(0, 0, 10)}});
  join({.views = {square(0, 0, 250)}});
  Query<Count>(world).each([](Count& count) { ++count.value; });
  publish();
  std::set<const std::byte*> blocks;
  for (Viewer& viewer : viewers) {
    for (const protocol::Bytes frame : viewer.server.output(now).subspan(1)) {
      blocks.insert(frame.data());
    }
  }
  EXPECT_EQ(blocks.size(), 2U);
  EXPECT_EQ(state.feed.progress().blocks, 2U);
}

class LimitedViews : public Views {
 protected:
  LimitedViews() : Views({.max_view = 250, .keyframe_entities = 40}) {}
};

TEST_F(LimitedViews, TheOperatorsLimitShrinksAViewAboutItsCentre) {
  EXPECT_EQ(seen_by(join({.views = {square(500, 0, 1e6)}})), "456");
}

TEST_F(LimitedViews, KeyframesComeNearestFirstOverAsManySnapshotsAsItTakes) {
  const Viewer& viewer = viewers.emplace_back(
      *this, client::Options{.views = {square(400, 0, 250), square(620, 0, 250)}});
  step();
  EXPECT_EQ(seen_by(viewer), "46");
  EXPECT_FALSE(viewer.client.in_step());
  step();
  EXPECT_EQ(seen_by(viewer), "34567");
  EXPECT_TRUE(viewer.client.in_step());
}

class CrowdedViews : public Views {
 protected:
  CrowdedViews() : Views({.max_block_bytes = 2000}) {}

  /// Watches a place with a bare session, which is there to be sent away.
  [[nodiscard]] std::optional<protocol::Reason> farewell_at(double x, auto meanwhile) {
    server::Session session(state, now);
    client::Session client("test", {.views = {square(x, 0, 10)}});
    session.receive(client.take_output(), now);
    Transcript heard;
    for (int snapshot = 0; snapshot < 6; ++snapshot) {
      step();
      heard.receive(drain(session));
      if (snapshot == 2) {
        meanwhile();
      }
    }
    return heard.farewell();
  }
};

TEST_F(CrowdedViews, ACellThatOutgrowsAFrameSendsAwayOnlyThoseWhoLookAtIt) {
  const Viewer& other = join({.views = {square(0, 0, 10)}});
  std::vector<Entity> crowd(2000);
  const auto gather = [&] {
    std::ranges::generate(crowd, [&, count = 0]() mutable {
      ++count;
      return world.create(at(100), Count{count * count * 499});
    });
  };
  EXPECT_EQ(farewell_at(100, gather), protocol::Reason::too_large) << "a delta";
  EXPECT_EQ(farewell_at(100, [] {}), protocol::Reason::too_large) << "a keyframe";
  world.set(posts[0], Count{-1});
  std::ranges::for_each(crowd, [&](Entity entity) { world.destroy(entity); });
  step();
  EXPECT_EQ(other.number(posts[0], "Count", "value"), -1);
  EXPECT_EQ(seen_by(join({.views = {square(100, 0, 10)}})), "1");
}

class BusyViews : public Views {
 protected:
  BusyViews() : Views({.listed_streams = 1}) {}
};

TEST_F(BusyViews, ViewsThatGainACellTakeTurnsAndKnowThatTheyAreBehind) {
  for (const double side : {3000, 4000, 5000}) {
    join({.views = {square(0, 0, side)}});
  }
  world.set(posts[0], at(50));
  for (int served = 1; served <= 3; ++served) {
    step();
    EXPECT_LE(std::ranges::count_if(viewers, [](Viewer& own) { return own.client.in_step(); }),
              served);
  }
  for (Viewer& viewer : viewers) {
    EXPECT_TRUE(viewer.client.in_step());
    EXPECT_THAT(viewer.take_events(), ElementsAre("changed Position"));
  }
}

}  // namespace
}  // namespace orrery::test
