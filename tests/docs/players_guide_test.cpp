// The code of docs/players.md, compiled and played.
#include <gtest/gtest.h>

#include <orrery/protocol/play.hpp>

#include "simulation/entry_applier.hpp"
#include "simulation/simulation.hpp"
#include "support/scratch.hpp"

// It brings its own includes.
#include "players_guide.inc"

namespace {

TEST(PlayersGuide, ACaptainDropsABuoyAndAFeedRaisesAnAlarm) {
  using Kind = server::Entry::Kind;
  using protocol::Use;
  const test::Scratch scratch;
  const std::string scene =
      "modules = ['sea']\nassets.chart = '" + scratch.write("chart", "1234") + "'";
  const std::array<NamedModule, 1> modules{{{"sea", install_sea}}};
  server::Simulation sea({"sea", "sea.toml", scene}, modules, {});
  auto next = [&, sequence = 0U](Kind kind, Entity who, Use use,
                                 const protocol::Struct& named) mutable {
    const protocol::Answer answer =
        sea.apply({.kind = kind,
                   .who = who,
                   .sequence = ++sequence,
                   .values = {to_value(named, use, sea.applier().structs())}});
    sea.tick();
    return std::bit_cast<Entity>(answer.entity);
  };

  const Entity captain = next(Kind::join, {}, Use::join, {"Captain", {{"name", "Nemo"}}});
  EXPECT_FALSE(next(Kind::command, captain, Use::command, {"Drop", {{"x", 11}}}));
  EXPECT_TRUE(
      sea.world().has<Buoy>(next(Kind::command, captain, Use::command, {"Drop", {{"x", 9}}})));
  EXPECT_EQ(sea.applier().events().size(), 1U);

  const auto feed =
      std::bit_cast<Entity>(sea.apply({.kind = Kind::enlist, .name = "radar"}).entity);
  next(Kind::command, feed, Use::service_command, {"Sighting", {{"ship", "Hesperus"}, {"x", 5}}});
  ASSERT_EQ(sea.applier().events().size(), 1U);
  EXPECT_EQ(sea.applier().events()[0].to.kind, detail::Recipients::Kind::outbox);
}

}  // namespace
