// Joining, leaving and coming back.
#include "server/players/play_fixture.hpp"

namespace orrery::test {
namespace {

using Joins = PlayFixture;

std::size_t players_in(World& world) { return Query<With<Player>>(world).count(); }

TEST_F(Joins, ThePayloadReachesSystemsAsDataInTheFirstTickAlone) {
  const Peer& ann = connect(as_player("Åsa", 2));
  EXPECT_EQ(world.get<game::Badge>(ann.entity()).name, "Åsa");
  EXPECT_EQ(world.get<Seat>(ann.entity()).teams, 4U);
  EXPECT_TRUE(world.get<Player>(ann.entity()).connected);
  EXPECT_FALSE(world.has<Joining>(ann.entity()));
  EXPECT_EQ(world.get<game::Badge>(connect({.join = protocol::Fields{}}).entity()).name, "nobody");
}

TEST_F(Joins, ASystemRefusesOneWithAReasonAndItIsNeverAdmitted) {
  const Peer& villain = connect(as_player("villain"));
  EXPECT_THAT(villain.goodbye, ended_with(Reason::refused, "no villains"));
  EXPECT_FALSE(villain.entity());
  EXPECT_EQ(players_in(world), 0U);
}

TEST_F(Joins, APayloadThatIsOutOfRangeIsRefusedAndChangesNothing) {
  const std::uint64_t before = world.hash();
  EXPECT_THAT(connect(as_player("ann", 4)).goodbye,
              ended_with(Reason::refused, "Badge.team is 4, and must be at most 3"));
  EXPECT_THAT(connect(as_player("thirteen long")).goodbye,
              ended_with(Reason::refused, "at most 12 bytes"));
  EXPECT_THAT(connect(as_player("\xff")).goodbye, ended_with(Reason::refused, "not UTF-8"));
  EXPECT_EQ(world.hash(), before);
}

TEST_F(Joins, AKickedPlayerHearsWhyAndSystemsSeeItLeave) {
  Peer& ann = connect();
  const Peer& bob = connect(as_player("bob"));
  ask(ann, {"Expel", {{"player", bob.entity().id()}}});
  step();
  EXPECT_THAT(bob.goodbye, ended_with(Reason::kicked, "expelled"));
  ASSERT_EQ(ann.events.size(), 1U);
  EXPECT_EQ(ann.events[0].second.text("name"), "bob");
  EXPECT_THAT(connect({.resume = bob.client.participant().resume_token()}).goodbye,
              ended_with(Reason::expired));
}

TEST_F(Joins, AnAdminsKickFollowsTheAnswersAndEventsThatThePlayerIsOwed) {
  Peer& ann = connect();
  ann->send({"Shout"});
  step(1);
  ASSERT_EQ(ann->unanswered(), 1U);
  const std::string path = "clients/" + std::to_string(ann.server->id()) + "/kick";
  host.state().admin_queue.submit({"POST", path, {}, R"({"reason": "too loud"})", true});
  step();
  EXPECT_THAT(ann.goodbye, ended_with(Reason::kicked, "too loud"));
  EXPECT_EQ(ann.answers.size(), 1U);
  ASSERT_FALSE(ann.events.empty());
  EXPECT_EQ(ann.events[0].second.name, "Heard");
}

TEST_F(Joins, AnAdminsKickFollowsTheAnswersThatAServiceIsOwed) {
  Peer& feed = connect(as_service());
  feed->send({"Add"});
  step(1);
  ASSERT_EQ(feed->unanswered(), 1U);
  const std::string path = "clients/" + std::to_string(feed.server->id()) + "/kick";
  host.state().admin_queue.submit({"POST", path, {}, "", true});
  step();
  EXPECT_THAT(feed.goodbye, ended_with(Reason::kicked));
  EXPECT_EQ(feed.answers.size(), 1U);
}

TEST_F(Joins, ALeaveFollowsThePlayersCommandsAndTakesItsGroupAtOnce) {
  Peer& ann = connect();
  ann->send({"Spawn"});
  ann->leave();
  step();
  ASSERT_EQ(ann.answers.size(), 1U);
  EXPECT_NE(ann.answers[0].entity, 0U);
  EXPECT_THAT(ann.goodbye, ended_with(Reason::other, "has left"));
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(Joins, WithinTheGracePeriodAPlayerGetsItsEntitiesBack) {
  Peer& ann = connect();
  const Entity before = ann.entity();
  const std::uint64_t unit = ask(ann, {"Spawn"}).entity;
  ann.cut();
  step(48);
  EXPECT_FALSE(world.get<Player>(before).connected);
  link(ann);
  step(6);
  EXPECT_EQ(ann.entity(), before);
  EXPECT_TRUE(world.get<Player>(before).connected);
  EXPECT_TRUE(ann.client.replica().find(unit)) << "only its team sees that";
  EXPECT_EQ(ask(ann, {"Order", {{"unit", unit}}}).outcome, Outcome::accepted);
}

TEST_F(Joins, AfterTheGracePeriodThePlayerLeaves) {
  Peer& ann = connect();
  const Peer& spectator = connect({});
  ann.cut();
  step(66);
  EXPECT_EQ(spectator.events.size(), 1U);
  EXPECT_EQ(players_in(world), 0U);
  link(ann);
  step();
  EXPECT_THAT(ann.goodbye, ended_with(Reason::expired));
}

TEST_F(Joins, APlayerThatHasReconnectedStaysWhenItsOldSocketCloses) {
  Peer& ann = connect();
  auto old = ann.cut();
  link(ann);
  step();
  Transcript last_words;
  last_words.receive(drain(*old));
  EXPECT_EQ(last_words.farewell(), Reason::replaced);
  old.reset();
  step(90);
  EXPECT_TRUE(world.get<Player>(ann.entity()).connected);
  EXPECT_EQ(ask(ann, {"Add"}).outcome, Outcome::accepted);
}

TEST_F(Joins, APublicIdResumesNothingAndNorDoesTheStoredHash) {
  Peer& ann = connect();
  ann.cut();
  for (const std::string& guess : {std::to_string(ann.entity().id()), std::string(128, '0'),
                                   simulation.applier().tickets().at(ann.entity()).current}) {
    EXPECT_THAT(connect({.resume = guess}).goodbye, ended_with(Reason::expired)) << guess;
  }
}

TEST_F(Joins, TheTokenRotatesAndTheOldOneEndsOnceTheNewOneIsHeard) {
  Peer& ann = connect();
  const std::string first = ann->resume_token();
  ann.cut();
  link(ann);
  exchange(ann);
  ann.reads = false;
  step();
  ann.cut();
  ann.reads = true;
  ASSERT_EQ(ann->resume_token(), first);

  link(ann);
  step(6);
  EXPECT_TRUE(ann.client.ready());
  EXPECT_NE(ann->resume_token(), first);
  EXPECT_THAT(connect({.resume = first}).goodbye, ended_with(Reason::expired));
}

TEST_F(Joins, TheTokenIsNoPartOfTheWorld) {
  std::vector<server::Entry> entries;
  simulation.on_entry = [&](const server::Entry& entry) { entries.push_back(entry); };
  const std::string token = connect()->resume_token();
  ASSERT_EQ(entries.size(), 1U);
  EXPECT_THAT(entries[0].text, testing::Not(testing::HasSubstr(token)));

  server::Simulation twin(server::find_scene("", application.scenes), application.modules, {});
  entries[0].text = "another";
  twin.apply(entries[0]);
  twin.tick();
  EXPECT_EQ(twin.world().hash(), world.hash());
}

TEST_F(Joins, WhileCommandsAreRefusedNoPlayerIsAddedOrLostAndOneMayComeBack) {
  Peer& ann = connect();
  host.sessions().refuse_commands("the disk is full");
  ann.cut();
  EXPECT_THAT(connect(as_player("bob")).goodbye, ended_with(Reason::other, "the disk is full"));
  step(90);
  link(ann);
  step();
  EXPECT_EQ(ask(ann, {"Add"}).reason, "the disk is full");
}

class FullWorld : public PlayFixture {
 protected:
  FullWorld()
      : PlayFixture(
            {.network = {}, .replication = {}, .play = {.max_players = 1}, .token_verifier = {}}) {}
};

TEST_F(FullWorld, ItTakesNoNewPlayerButKeepsThePlaceOfOneThatIsAway) {
  Peer& ann = connect();
  ann.cut();
  EXPECT_THAT(connect().goodbye, ended_with(Reason::server_full, "limit of 1 players"));
  link(ann);
  step();
  EXPECT_TRUE(ann.client.ready());
}

}  // namespace
}  // namespace orrery::test
