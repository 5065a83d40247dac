// Join tokens: who is let in, as what, and what of a token reaches the world.
#include "server/players/play_fixture.hpp"

namespace orrery::test {
namespace {

using server::Role;

class Tokens : public PlayFixture {
 protected:
  Tokens()
      : PlayFixture({.network = {},
                     .replication = {},
                     .play = {},
                     .token_verifier = {token_secret, Role::none}}) {}

  Peer& show(const std::string& token, client::Options options = as_player()) {
    options.token = token;
    return connect(std::move(options));
  }
};

TEST_F(Tokens, EachKindOfBadOneIsTurnedAwayWithItsReasonBeforeTheWelcome) {
  const std::string good = token_for({});
  const std::string service = token_for({Role::service});
  const std::size_t signature = good.rfind('.');
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "needs a join token"},
      {token_for({}, -1), "has expired"},
      {token_for({}, 600, std::string(32, 'x')), "not signed with"},
      {service.substr(0, service.rfind('.')) + good.substr(signature), "not signed with"},
      // Its header says that the algorithm is "none".
      {"eyJhbGciOiJub25lIn0" + good.substr(good.find('.'), signature + 1 - good.find('.')),
       "not signed with"},
      {"nonsense", "not signed with"},
      {token_for({.world = "another"}), "for another world"},
      {token_for({Role::none}), "role must be"},
  };
  for (const auto& [token, reason] : cases) {
    const Peer& peer = show(token);
    EXPECT_THAT(peer.goodbye, ended_with(Reason::unauthorised, reason));
    EXPECT_FALSE(peer.client.welcomed());
  }
  EXPECT_TRUE(show(token_for({.world = "game"})).client.ready());
}

TEST_F(Tokens, OneFromAnotherImplementationIsAcceptedAndItsClaimsReachTheJoin) {
  // {"sub": "ann", "role": "player", "exp": 32503680000, "level": 7, "iss": "lobby"}, by PyJWT.
  const Entity ann = show(
                         "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9."
                         "eyJzdWIiOiJhbm4iLCJyb2xlIjoicGxheWVyIiwiZXhwIjozMjUwMzY4MDAwMCwibGV2ZWwiO"
                         "jcsImlzcyI6ImxvYmJ5In0.JbqGv61FMnbq4Q-r0L-a759Q7Ea7vDix8M-aBHo9qck")
                         .entity();
  EXPECT_EQ(world.get<Player>(ann).account, "ann");
  EXPECT_EQ(world.get<game::Rank>(ann).level, 7);
}

TEST_F(Tokens, APlayerCannotWriteItsOwnClaims) {
  const auto rank = protocol::to_value({"Rank", {{"level", 99}}}, protocol::Use::claims,
                                       simulation.applier().structs());
  Peer& cheat = show(token_for({}), {});
  cheat.server->receive(encode(protocol::Join{rank}), now);
  step();
  EXPECT_THAT(cheat.goodbye, ended_with(Reason::refused, "not this world's join payload"));
  EXPECT_THAT(show(token_for({.claims = {{"level", "high"}}})).goodbye,
              ended_with(Reason::unauthorised, "Rank.level"));
}

TEST_F(Tokens, TheRoleBoundsWhatAClientMayJoinAs) {
  EXPECT_TRUE(show(token_for({Role::spectator}), {}).client.in_step());
  EXPECT_THAT(show(token_for({Role::spectator})).goodbye,
              ended_with(Reason::unauthorised, "role player"));
  EXPECT_THAT(show(token_for({}), as_service()).goodbye,
              ended_with(Reason::unauthorised, "role service"));
  EXPECT_THAT(show(token_for({Role::service, "trams"}), as_service()).goodbye,
              ended_with(Reason::unauthorised, "another service"));
  EXPECT_TRUE(show(token_for({Role::service, "feed"}), as_service()).client.ready());
}

TEST_F(Tokens, APlayersTokenGivesNothingOfWhatSpectatorsSee) {
  world.create(Spectators{}, Seat{~Teams{0}});
  const Entity secret = world.create(Position{}, Audience{8});
  EXPECT_TRUE(show(token_for({Role::spectator}), {}).client.replica().find(secret.id()));
  EXPECT_FALSE(show(token_for({}), {}).client.replica().find(secret.id()));
}

TEST_F(Tokens, AnAccountHasOnePlayerWhichNoOtherAccountCanResume) {
  const std::string token = token_for({.subject = "ann"});
  const Peer& first = show(token);
  Peer& second = show(token);
  EXPECT_EQ(second.entity(), first.entity());
  EXPECT_THAT(first.goodbye, ended_with(Reason::replaced));
  EXPECT_THAT(show(token_for({.subject = "bob"}), {.resume = second->resume_token()}).goodbye,
              ended_with(Reason::expired));
}

using Anonymous = PlayFixture;

TEST_F(Anonymous, AServiceAlwaysNeedsAToken) {
  EXPECT_THAT(connect({.service = "feed"}).goodbye,
              ended_with(Reason::unauthorised, "role service"));
  EXPECT_THROWS(static_cast<void>(server::TokenVerifier{}.check(
                    token_for({Role::service}, 600, ""), "", std::chrono::system_clock::now())),
                "takes no tokens");
}

}  // namespace
}  // namespace orrery::test
