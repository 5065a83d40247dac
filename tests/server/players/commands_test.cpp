// Commands: what is checked, what is answered, and that each is applied once.
#include <cmath>

#include "server/players/play_fixture.hpp"

namespace orrery::test {
namespace {

class PlayerCommands : public PlayFixture {
 protected:
  /// Past the client library, which would not send it.
  Transcript send_raw(const protocol::Frame& frame) {
    ann.server->receive(frame, now);
    for (int ticks = 0; ticks < 3; ++ticks) {
      tick();
    }
    Transcript transcript;
    transcript.receive(drain(*ann.server));
    return transcript;
  }

  protocol::Value value_of(const protocol::Struct& command,
                           protocol::Use use = protocol::Use::command) {
    return protocol::to_value(command, use, simulation.applier().structs());
  }

  Peer& ann = connect();
};

TEST_F(PlayerCommands, TheAnswerHasTheEntityThatWasMadeAndComesAfterItsSnapshot) {
  const std::uint64_t next = world.time().tick + 1;
  const protocol::Answer answer = ask(ann, {"Spawn", {{"x", 7.5}, {"size", "large"}}});
  EXPECT_EQ(answer.outcome, Outcome::accepted);
  EXPECT_EQ(answer.tick, next);
  EXPECT_THAT(ann.client.replica().find(answer.entity),
              testing::Optional(testing::ResultOf(
                  [](client::EntityView unit) { return unit.number("Position", "x"); }, 7.5)));
}

TEST_F(PlayerCommands, OneThatIsNotValidIsRejectedWithItsReasonAndChangesNothing) {
  Peer& bob = connect(as_player("bob", 1));
  const std::uint64_t others = ask(bob, {"Spawn"}).entity;
  const auto spawn_with = [&](std::size_t field, protocol::Word word) {
    protocol::Value value = value_of({"Spawn"});
    value.words.at(field) = word;
    return value;
  };
  const std::vector<std::pair<protocol::Value, std::string>> cases{
      {{999}, "players have no command of type 999"},
      {value_of({"Report"}, protocol::Use::service_command), "players have no command"},
      {value_of({"Push"}, protocol::Use::input), "players have no command"},
      {{value_of({"Spawn"}).type, {1}}, "Spawn has 4 words, and not 1"},
      {value_of({"Spawn", {{"x", std::nan("")}}}), "Spawn.x is not finite"},
      {value_of({"Order", {{"x", -INFINITY}}}), "Order.x is not finite"},
      {value_of({"Order", {{"x", 1e300}}}), "Order.x is not finite"},
      {value_of({"Spawn", {{"x", -1001}}}), "Spawn.x is -1001, and must be at least -1000"},
      {spawn_with(1, 4), "Spawn.size has no enumerator for 4"},
      {spawn_with(2, 2), "Spawn.armed cannot hold 2"},
      {value_of({"Spawn", {{"label", "sixsix"}}}), "Spawn.label may have at most 5 bytes"},
      {value_of({"Add", {{"amount", 1LL << 32}}}), "Add.amount cannot hold 4294967296"},
      {value_of({"Add", {}, {std::byte{1}}}), "Add takes no data"},
      {value_of({"Order", {{"unit", others}}}), "Order.unit names an entity that is not yours"},
      {value_of({"Order", {{"unit", bob.entity().id()}}}),
       "Order.unit names an entity that is not yours"},
      {value_of({"Order", {{"unit", others + 77}}}),
       "Order.unit names an entity that is not yours"},
      {value_of({"Add", {{"amount", 13}}}), "unlucky"},
      {value_of({"Add", {{"amount", std::uint64_t{UINT32_MAX}}}}),
       "the server could not carry it out"},
      {value_of({"Order"}), "the server could not carry it out"},
  };
  const std::uint64_t before = world.hash();
  for (std::uint64_t sequence = 1; const auto& [value, reason] : cases) {
    const auto answers =
        send_raw(encode(protocol::Commands{sequence, {value}})).all<protocol::Answers>();
    ASSERT_EQ(answers.size(), 1U) << reason;
    EXPECT_THAT(answers[0].answers,
                testing::ElementsAre(testing::FieldsAre(sequence++, Outcome::rejected, testing::_,
                                                        0U, testing::HasSubstr(reason))));
    EXPECT_EQ(world.hash(), before) << reason;
  }
}

TEST_F(PlayerCommands, AFieldMayAllowAnothersEntity) {
  const std::uint64_t own = ask(ann, {"Spawn"}).entity;
  const Entity bob = connect(as_player("bob", 1)).entity();
  EXPECT_EQ(ask(ann, {"Order", {{"unit", own}, {"x", 3}, {"target", bob.id()}}}).outcome,
            Outcome::accepted);
  EXPECT_EQ(world.get<Position>(std::bit_cast<Entity>(own)).x, 3);
}

TEST_F(PlayerCommands, TheLibraryNamesAMistakeBeforeItSendsAnything) {
  EXPECT_THROWS(ann->send({"Spwan"}),
                "no command named 'Spwan' (it has Add, Expel, Order, Shout, Spawn)");
  EXPECT_THROWS(ann->send({"Spawn", {{"y", 1}}}), "Spawn has no field named 'y'");
  EXPECT_THROWS(ann->send({"Add", {{"amount", -1}}}), "Add.amount cannot hold that value");
  EXPECT_THROWS(ann->send({"Add", {{"amount", 1.5}}}), "Add.amount cannot hold that value");
  EXPECT_THROWS(ann->send({"Spawn", {{"size", "huge"}}}), "Spawn.size cannot hold that value");
  EXPECT_THROWS(connect({})->send({"Add"}), "not a player");
  EXPECT_EQ(ann->last_command(), 0U);
}

TEST_F(PlayerCommands, IfTheLinkDropsBeforeTheAnswerItComesAfterwardsAndNothingIsAppliedTwice) {
  ann->send({"Spawn"});
  ann->send({"Add", {{"amount", 13}}});
  ann.reads = false;
  step();
  ASSERT_EQ(world.size(), 2U);
  ann.cut();
  ann.reads = true;
  link(ann);
  step(6);
  EXPECT_EQ(world.size(), 2U);
  ASSERT_EQ(ann.answers.size(), 2U);
  EXPECT_TRUE(world.alive(std::bit_cast<Entity>(ann.answers[0].entity)));
  EXPECT_EQ(ann.answers[1].reason, "unlucky");
}

TEST_F(PlayerCommands, PastTheRateTheyWaitAndNoneIsLost) {
  for (int count = 0; count < 300; ++count) {
    ann->send({"Add"});
  }
  step(60);
  EXPECT_NEAR(static_cast<double>(world.get<game::Tally>(ann.entity()).count), 105, 5);
  step(123);
  EXPECT_EQ(world.get<game::Tally>(ann.entity()).count, 300U);
  EXPECT_EQ(ann.answers.size(), 300U);
}

TEST_F(PlayerCommands, AFloodPastTheWindowEndsTheConnection) {
  const std::vector<protocol::Value> flood(protocol::max_unanswered + 1, value_of({"Add"}));
  EXPECT_EQ(send_raw(encode(protocol::Commands{1, flood})).farewell(), Reason::too_large);
  EXPECT_FALSE(world.has<game::Tally>(ann.entity()));
}

TEST_F(PlayerCommands, NumbersThatDoNotRiseEndTheConnection) {
  send_raw(encode(protocol::Commands{5, {value_of({"Add"})}}));
  EXPECT_EQ(send_raw(encode(protocol::Commands{5, {value_of({"Add"})}})).farewell(),
            Reason::malformed);
  EXPECT_EQ(world.get<game::Tally>(ann.entity()).count, 1U);
}

TEST_F(PlayerCommands, ASpectatorThatSendsOneIsTurnedOut) {
  Peer& spectator = connect({});
  spectator.server->receive(encode(protocol::Commands{1, {value_of({"Add"})}}), now);
  step();
  EXPECT_THAT(spectator.goodbye, ended_with(Reason::malformed, "Admitted"));
}

class RoughLinks : public PlayFixture, public testing::WithParamInterface<std::uint64_t> {
 protected:
  struct Subject {
    Peer* peer;
    game::Tally expected{};
    std::vector<std::byte> up{};
    std::vector<std::byte> down{};
    /// The server has not noticed that it is dead.
    std::unique_ptr<server::Session> stale{};
  };

  RoughLinks()
      : PlayFixture(
            {.network = {}, .replication = {}, .play = {}, .token_verifier = {token_secret}}) {}

  std::vector<std::byte> some_of(std::vector<std::byte>& queue, const std::vector<std::byte>& more,
                                 bool all) {
    queue.insert(queue.end(), more.begin(), more.end());
    const std::size_t size =
        all ? queue.size() : random.below(static_cast<std::uint32_t>(queue.size()) + 200);
    std::vector<std::byte> part(
        queue.begin(), queue.begin() + static_cast<std::ptrdiff_t>(std::min(size, queue.size())));
    queue.erase(queue.begin(), queue.begin() + std::ssize(part));
    return part;
  }

  void act(Subject& subject, bool calm) {
    Peer& peer = *subject.peer;
    for (std::uint32_t count = calm ? 0 : random.below(3); count > 0; --count) {
      const std::uint32_t amount = random.below(20);
      peer->send({"Add", {{"amount", std::uint64_t{amount}}}});
      if (amount != 13) {
        subject.expected = {subject.expected.count + 1,
                            game::digest_after(subject.expected.digest, amount)};
      }
    }
    if (!calm && peer.server && random.below(15) == 0) {
      subject.stale = peer.cut();
      subject.up.clear();
      subject.down.clear();
      ++cuts;
    }
    if (random.below(4) == 0) {
      subject.stale.reset();
    }
    if (!peer.server && (calm || random.below(3) == 0)) {
      link(peer);
    }
    if (peer.server) {
      peer.server->receive(some_of(subject.up, peer.client.take_output(), calm), now);
      peer.client.receive(some_of(subject.down, drain(*peer.server), calm), now);
    }
  }

  Random random{GetParam()};
  int cuts = 0;
};

TEST_P(RoughLinks, EachCommandIsAppliedExactlyOnceInOrderAndTheEntriesGiveTheSameWorldAgain) {
  std::multimap<std::uint64_t, server::Entry> entries;
  simulation.on_entry = [&](const server::Entry& entry) {
    entries.emplace(world.time().tick, entry);
  };
  std::vector<Subject> subjects;
  for (const client::Options& options : {as_player(), as_player("bob"), as_service()}) {
    subjects.push_back({&connect(options)});
  }
  for (int round = 0; round < 900; ++round) {
    for (Subject& subject : subjects) {
      act(subject, round >= 500);
    }
    tick();
  }

  EXPECT_GT(cuts, 40);
  for (const Subject& subject : subjects) {
    const auto& tally = world.get<game::Tally>(subject.peer->entity());
    EXPECT_EQ(tally.count, subject.expected.count);
    EXPECT_EQ(tally.digest, subject.expected.digest);
    ASSERT_EQ(subject.peer->answers.size(), (*subject.peer)->last_command());
    for (std::uint64_t sequence = 1; const protocol::Answer& answer : subject.peer->answers) {
      EXPECT_EQ(answer.sequence, sequence++);
    }
  }

  server::Simulation twin(server::find_scene("", application.scenes), application.modules, {});
  for (auto next = entries.begin(); twin.world().time().tick < world.time().tick; twin.tick()) {
    for (; next != entries.end() && next->first == twin.world().time().tick; ++next) {
      twin.apply(next->second);
    }
  }
  EXPECT_EQ(twin.world().hash(), world.hash());
}

INSTANTIATE_TEST_SUITE_P(Seeds, RoughLinks, testing::Range<std::uint64_t>(1, 7));

}  // namespace
}  // namespace orrery::test
