"""Players that systems send to other worlds, on the same server and on others."""

from unittest import mock

from harness import PATIENCE
from matches import stores
from matches.bazaar import BazaarCase, end_of, own, pets_of
from operations.site import until
from orrery import Player, Reason
from orrery._internal import writing


def await_arrival(client, journeys):
    client.wait(lambda: own(client).get("Diary", {}).get("journeys") == journeys
                and pets_of(client), PATIENCE)


def problem_after(client, command, fields):
    before = own(client)["Diary"]["problem"]
    client.command(command, fields)
    client.wait(lambda: own(client)["Diary"]["problem"] != before, PATIENCE)
    return own(client)["Diary"]["problem"]


class TransfersInSqlite(BazaarCase):
    def traveller(self, site, account=""):
        client = self.join(site, account)
        client.wait(lambda: pets_of(client), PATIENCE)
        return client

    def test_a_player_takes_its_group_and_its_commands_to_another_server_and_back(self):
        saved = "--hash-interval", "0.1", "--data-dir"
        lobby = self.serve(*saved, "a")
        arena = self.serve("arena", "--tick-rate", "40", *saved, "b")
        self.await_servers(2)
        for account in "ann", "":
            client = self.traveller(lobby, account)
            client.command("Go", {"world": "arena"})
            for _ in range(10):
                client.command("Earn", {"coins": 1})
                client.poll(0.03)
            await_arrival(client, 1)
            client.flush()
            client.wait(lambda: own(client)["Purse"]["coins"] >= 15, PATIENCE)
            self.assertEqual((client.world, own(client)["Diary"]["came_from"]), ("arena", "lobby"))
            self.assertEqual(own(client)["Name"]["name"], account or "guest")
            pet, = pets_of(client)
            seconds_left = (pet["nap"]["ready_at"] - client.replica.tick) / 40
            self.assertAlmostEqual(seconds_left, 980, delta=20)
            self.assertEqual(lobby.worlds()["lobby"]["entities"], 1)
            client.command("Go", {"world": "lobby"})
            await_arrival(client, 2)
            self.assertEqual(own(client)["Purse"]["coins"], 15)
            client.leave()
        until("no traveller", lambda: not self.store.rows("SELECT 1 FROM orrery_transfers"))
        for site, folder in (lobby, "a"), (arena, "b"):
            site.stop()
            self.assert_replays(folder)

    def test_a_system_opens_a_world_and_sends_a_player_there(self):
        site = self.serve()
        ann, bob = self.traveller(site, "ann"), self.traveller(site, "bob")
        self.assertIn("depth", problem_after(ann, "Open", {"scene": "arena", "set": "deep=3"}))
        self.assertIn("scene", problem_after(ann, "Open", {"scene": "../secret.toml"}))
        self.assertIn("no world named 'x'", problem_after(ann, "Go", {"world": "x"}))
        self.assertIn("already", problem_after(ann, "Go", {"world": "lobby"}))
        ann.command("Open", {"scene": "arena", "set": "depth=3"})
        await_arrival(ann, 1)
        self.assertEqual([one["Place"]["depth"] for one in ann.replica.having("Place")], [3])
        self.assertEqual(self.refused(site, "eve", world=ann.world).reason, Reason.REFUSED)
        for client in ann, bob:
            client.command("Open", {"scene": "arena", "name": "town"})
            client.poll()
        await_arrival(ann, 2)
        await_arrival(bob, 1)
        until("both", lambda: site.worlds()["town"]["players"] == 2)

        ann.command("End", {"world": "lobby", "score": 1})
        await_arrival(ann, 3)
        await_arrival(bob, 2)
        self.assertEqual((bob.world, own(bob)["Purse"]["coins"]), ("lobby", 6))
        until("the end", lambda: "town" not in site.worlds())

    def test_a_draining_server_sends_its_players_to_another_servers_world(self):
        old = self.serve("--queue", "duel=arena:1-1")
        new = self.serve()
        self.await_servers(2)
        ann = self.join(old, "ann", queue="duel")
        old.must("POST /api/drain")
        ann.command("End", {"world": "lobby"})
        await_arrival(ann, 1)
        until("the player", lambda: new.worlds()["lobby"]["players"] == 1)
        self.assertEqual(old.process.wait(PATIENCE), 0)

    def test_a_saved_world_of_a_drained_server_is_not_made_again(self):
        old = self.serve("--data-dir", "world")
        old.add("cave")
        until("its row", lambda: self.store.rows(
            "SELECT 1 FROM orrery_worlds WHERE name = 'cave' AND saved = 1"))
        old.must("POST /api/drain")
        self.assertEqual(old.process.wait(PATIENCE), 0)
        ann = self.traveller(self.serve(), "ann")
        self.assertEqual(problem_after(ann, "Open", {"name": "cave"}),
                         "the server that has it is down")

    def send_off(self, site, account, world):
        """Its client is gone before it hears where to go."""
        client = self.traveller(site, account)
        site.must("POST /api/pause")
        client.command("Go", {"world": world})
        client.poll(0.1)
        client.close()
        count = len(self.store.rows("SELECT 1 FROM orrery_transfers"))
        site.must("POST /api/resume")
        until("the parcel", lambda: len(self.store.rows("SELECT 1 FROM orrery_transfers")) > count)
        return client.resume_token

    def test_a_player_whose_client_missed_the_move_is_found_again(self):
        lobby, _ = self.serve(), self.serve("arena")
        self.await_servers(2)
        self.send_off(lobby, "ann", "arena")
        secret = self.send_off(lobby, "", "arena")
        self.assertEqual(self.refused(lobby, join=Player(resume="0" * 64)).reason, Reason.EXPIRED)
        for client in self.connect(lobby, "ann"), self.connect(lobby, join=Player(resume=secret)):
            await_arrival(client, 1)
            self.assertEqual(client.world, "arena")

    def test_a_player_whose_destination_is_gone_comes_out_where_it_joins(self):
        lobby, arena = self.serve(), self.serve("arena")
        self.await_servers(2)
        self.send_off(lobby, "ann", "arena")
        arena.stop()
        await_arrival(self.connect(lobby, "ann"), 1)

    def test_a_destination_that_will_not_take_a_player_does_not_keep_it_from_every_world(self):
        lobby, _, _ = self.serve(), self.serve("arena", "--max-players", "0"), self.serve("plain")
        self.await_servers(3)
        self.assertIn("takes no transfers",
                      problem_after(self.traveller(lobby), "Go", {"world": "plain"}))
        self.send_off(lobby, "ann", "arena")
        with mock.patch.object(writing, "_ASSETS_TIMING_AND_MATCHES", writing.Scalar("Q", 0)):
            for _ in range(3):
                self.assertEqual(self.refused(lobby, "ann").reason, Reason.KICKED)
            await_arrival(self.connect(lobby, "ann"), 1)

    def test_a_player_that_is_turned_away_goes_back(self):
        site = self.serve()
        site.add("vault", set={"closed": True})
        until("the vault", lambda: self.store.rows(
            "SELECT 1 FROM orrery_worlds WHERE name = 'vault' AND state = 'running'"))
        ann = self.traveller(site, "ann")
        ann.command("Go", {"world": "vault"})
        self.assertIn("closed", str(end_of(ann)))
        until("the way back", lambda: self.store.rows("SELECT destination FROM orrery_transfers")
              == [["lobby"]])
        await_arrival(self.connect(site, "ann"), 2)


class TransfersInPostgres(TransfersInSqlite):
    make_store = stores.Postgres
