"""Each language's client, and the bots, from a queue to another server to the end of a world."""

import matches_test as languages
from matches.bazaar import BazaarCase
from operations.site import until
from stand_in import Follower


class TwoServers(BazaarCase):
    def setUp(self):
        super().setUp()
        self.lobby, self.arena = self.serve("--queue", "duel=arena:2-2"), self.serve("arena")
        self.await_servers(2)


class Travels:
    program: list

    def test_it_queues_plays_goes_to_another_server_and_hears_the_end(self):
        with Follower(self.program, self.lobby.address, queue="duel",
                      send="Go:world:arena,End:reason:a draw") as client:
            def news():
                while (line := client.said()).startswith(("answer", "waiting")):
                    pass
                return line

            self.assertRegex(client.said(), "^waiting . of 2$")
            self.connect(self.lobby, queue="duel")
            self.assertRegex(news(), r"^in 'duel\.\w+' as \d+ after 0 moves$")
            self.assertRegex(news(), r"^in 'arena' as \d+ after 1 moves$")
            self.assertEqual(news(), "finished a draw")


class PythonTravels(Travels, TwoServers):
    program = languages.PythonFollows.program


class CppTravels(Travels, TwoServers):
    program = languages.CppFollows.program


class CTravels(Travels, TwoServers):
    program = languages.CFollows.program


class CSharpTravels(Travels, TwoServers):
    program = languages.CSharpFollows.program


class TypeScriptTravels(Travels, TwoServers):
    program = languages.TypeScriptFollows.program


class BotsTravel(TwoServers):
    SCRIPT = """
        bot.connect{join = {name = "bot " .. bot.id}}
        local match = bot.world()
        local function await(condition) while not condition() do bot.snapshot() end end
        local function visit(world)
          bot.send("Go", {world = world})
          assert(bot.command("Earn", {coins = 1}).accepted)
          await(function() return bot.world() == world and bot.get(bot.entity(), "Purse") end)
          assert(bot.get(bot.entity(), "Name").name == "bot " .. bot.id)
        end
        if bot.id == 1 then
          visit("arena")
          visit(match)
          assert(bot.get(bot.entity(), "Purse").coins == 7)
          await(function() return #bot.entities("Name") == 2 end)
          bot.send("End", {reason = "a draw"})
        end
        bot.wait(math.huge)
    """

    def test_they_travel_and_play_one_match_after_another(self):
        with languages.bots(self.lobby.address, self.SCRIPT, "--count", "2", "--queue",
                            "duel") as report:
            until("two results", lambda: len(self.store.rows("SELECT 1 FROM orrery_results")) >= 2)
            got = report()
        self.assertEqual(got["problems"], [])
        self.assertGreaterEqual(got["matches_finished"], 2)
        self.assertGreaterEqual(got["world_moves"], 4)
