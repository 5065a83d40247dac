"""Matches beside what was there before them."""

from unittest import mock

from harness import PATIENCE
from matches import stores
from matches.bazaar import BazaarCase, await_confirmed, end_of, own, pets_of, settle, token_for
from operations.site import until
from orrery import MatchFinished, Reason
from orrery._internal import writing


class MatchesWithOldFeatures(BazaarCase):
    def test_a_client_that_knows_no_matches_gets_only_reasons_that_it_knows(self):
        site = self.serve()
        site.add("b")
        until("the world", lambda: self.store.rows(
            "SELECT 1 FROM orrery_worlds WHERE name = 'b' AND state = 'running'"))
        with mock.patch.object(writing, "_ASSETS_TIMING_AND_MATCHES", writing.Scalar("Q", 0)):
            ann = self.join(site, "ann")
            ann.command("Go", {"world": "b"})
            moved = end_of(ann)
            self.assertEqual((moved.reason, str(moved)),
                             (Reason.KICKED, "the player has gone to b (KICKED)"))
            ann = self.join(site, "ann", world="b")
            ann.wait(lambda: own(ann)["Diary"]["journeys"] == 1, PATIENCE)
            ann.command("End", {"reason": "time"})
            self.assertEqual(str(end_of(ann)), "time (SHUTTING_DOWN)")

    def test_a_reload_keeps_the_players_and_their_leases(self):
        scene = "modules = ['bazaar']\nentities.place.Place.depth = "
        site = self.serve(self.write("hall.toml", scene + "1"), "--watch", shared=False)
        ann = self.join(site, "ann", retry_for=PATIENCE)
        entity = ann.entity
        self.write("hall.toml", scene + "2")
        ann.wait(lambda: own(ann) and [one["Place"]["depth"] for one in ann.replica.having("Place")]
                 == [2], PATIENCE)
        await_confirmed(ann, ann.command("Earn", {"coins": 1}))
        self.assertEqual((ann.entity, own(ann)["Purse"]["coins"]), (entity, 6))

    def test_an_admins_edit_of_a_profile_is_saved_and_verify_agrees_with_the_recording(self):
        site = self.serve("--data-dir", "world", "--hash-interval", "0.1",
                          "--checkpoint-interval", "0.5")
        ann = self.join(site, "ann")
        site.must(f"PATCH /api/entities/{ann.entity}", {"Purse": {"coins": 70}})
        until("the write", lambda: self.store.rows(
            "SELECT 1 FROM orrery_profiles WHERE value->>'coins' = 70"))
        ann.command("Open", {"scene": "arena"})
        ann.wait(lambda: ann.moves == 1 and own(ann), PATIENCE)
        ann.command("Go", {"world": "lobby"})
        ann.wait(lambda: ann.moves == 2 and own(ann) and pets_of(ann), PATIENCE)
        site.stop()
        self.run_program("bazaar-server", "verify", "--recording", "world")
        listed = self.run_program("bazaar-server", "replay", "world", "--list").stdout
        for kind in "arrive", "confirm", "opened", "depart":
            self.assertIn(f'"kind": "{kind}"', listed)
        self.assertNotRegex(listed, "[0-9a-f]{64}")

    def test_a_profile_is_saved_though_an_admin_has_removed_its_status(self):
        site = self.serve()
        ann = self.join(site, "ann")
        site.must(f"PATCH /api/entities/{ann.entity}", {"ProfileStatus": None})
        await_confirmed(ann, ann.command("Earn", {"coins": 100}))
        self.assertEqual(stores.profiles(self.store, "Purse")["ann"]["coins"], 105)

    def test_a_transfer_forgets_since_when_each_of_the_group_can_be_rewound(self):
        def group():
            return [ann.entity, *(key for key in ann.replica if "Pet" in ann.replica[key])]

        site = self.serve()
        ann = self.join(site, "ann")
        ann.wait(lambda: pets_of(ann), PATIENCE)
        for key in group():
            site.must(f"PATCH /api/entities/{key}", {"Rewindable": {"since": 5000}})
        ann.command("Open", {"scene": "arena"})
        ann.wait(lambda: ann.moves == 1 and own(ann) and pets_of(ann), PATIENCE)
        self.assertEqual([site.must(f"GET /api/entities/{key}?world={ann.world}")["Rewindable"]
                          for key in group()], [{"since": 0}] * 2)

    def test_the_players_of_a_match_that_is_removed_hear_that_it_is_over(self):
        site = self.serve("--queue", "arena=arena:1-1", "--queue", "plain=plain:1-1")
        for queue in "arena", "plain":
            ann = self.join(site, "ann", queue=queue, retry_for=PATIENCE)
            site.must(f"DELETE /api/worlds/{ann.world}")
            ended = end_of(ann)
            self.assertIsInstance(ended, MatchFinished, queue)
            self.assertEqual(ended.detail, "the match has been removed")

    def test_a_drain_outlasts_a_reload(self):
        scene = "modules = ['bazaar']\nentities.place.Place.depth = "
        site = self.serve(self.write("hall.toml", scene + "1"), "--watch", "--queue",
                          "duel=hall.toml:1-2", shared=False)
        ann = self.join(site, "ann", queue="duel", retry_for=PATIENCE)
        site.must("POST /api/drain")
        self.write("hall.toml", scene + "2")
        ann.wait(lambda: own(ann) and [one["Place"]["depth"] for one in ann.replica.having("Place")]
                 == [2], PATIENCE)
        self.assertEqual(site.ask("GET /readyz"), (503, "the server is draining\n"))
        ann.command("End")
        end_of(ann)
        self.assertEqual(site.process.wait(PATIENCE), 0)

    def test_a_private_code_outlasts_a_restart_whoever_is_back_first(self):
        flags = "--queue", "duel=arena:3-3", "--port", str(stores.free_port())
        site = self.serve(*flags)
        host = self.connect(site, queue="duel", is_private=True, retry_for=PATIENCE)
        friend = self.connect(site, queue="duel", code=host.code, retry_for=PATIENCE)
        settle(host, friend, until_that=lambda: friend.waiting.waiting == 2)
        site.stop()
        self.store.clear()
        site = self.serve(*flags)
        settle(friend, until_that=lambda: self.store.rows(
            "SELECT 1 FROM orrery_tickets WHERE problem = 0"))
        self.await_seats(host, friend, self.connect(site, queue="duel", code=host.code))

    def test_a_reload_is_refused_while_a_queues_scene_is_missing(self):
        scene = "modules = ['bazaar']\nentities.place.Place.depth = "
        self.write("duel.toml", scene + "1")
        site = self.serve(self.write("hall.toml", scene + "1"), "--watch", "--queue",
                          "duel=duel.toml:2-2", shared=False)
        ann = self.join(site, "ann")
        (self.folder / "duel.toml").unlink()
        self.write("hall.toml", scene + "2")
        site.await_log("the old version goes on: the queue duel")
        await_confirmed(ann, ann.command("Earn", {"coins": 1}))

    def test_a_match_gets_the_saved_parameters_after_a_start_that_names_no_scene(self):
        scene = self.write("hall.toml", "modules = ['bazaar']\nparameters.depth = 0\n"
                                        "entities.place.Place.depth = '= depth'")
        flags = "--data-dir", "world", "--queue", "duel=hall.toml:1-1"
        self.serve(scene, "--set", "depth=3", *flags).stop()
        ann = self.join(self.serve(*flags), "ann", queue="duel")
        self.assertEqual([one["Place"]["depth"] for one in ann.replica.having("Place")], [3])

    def test_a_transfer_fails_if_the_token_is_for_another_world(self):
        site = self.serve("--queue", "duel=arena:1-1")
        ann = self.join(site, "ann", queue="duel", token=token_for("ann", world="duel"))
        ann.command("Go", {"world": "lobby"})
        ann.wait(lambda: own(ann).get("Diary", {}).get("problem"), PATIENCE)
        self.assertEqual(own(ann)["Diary"]["problem"], "the player's token is not for that world")

    def test_a_transfer_leaves_an_agents_plan_and_a_joint_to_an_outsider_behind(self):
        def having(component, world):
            found = site.must(f"GET /api/entities?with={component}&world={world}")["entities"]
            return [site.must(f"GET /api/entities/{each['id']}?world={world}") for each in found]

        level = """modules = ["bazaar", "physics", "navigation"]
            entities.ground = { Place = {}, NavMesh = {} }
            entities.near = { Position = [0, -0.5, 0], Collider.size = [10, 1, 10] }
            """
        self.write("ledge.toml", level)
        site = self.serve(self.write("gap.toml", level + """
            entities.far = { Position = [200, -0.5, 0], Collider.size = [10, 1, 10] }
            entities.rope.NavLink = { from = [4, 0, 0], to = [196, 0, 0] }
            entities.dog = { Position = [4, 0, 0], Agent.speed = 0.1, Destination = [200, 0, 0] }
            entities.lamp = { Position = [0, 5, 0], RigidBody = {}, Joint.base = "near" }
            entities.shade = { Position = [0, 6, 0], RigidBody = {}, Joint.base = "lamp" }"""))
        site.add("ledge", scene="ledge.toml")
        until("the world", lambda: self.store.rows(
            "SELECT 1 FROM orrery_worlds WHERE name = 'ledge' AND state = 'running'"))
        until("the crossing", lambda: having("Agent", "gap")[0]["Agent"]["link"])
        ann = self.join(site, "ann")
        members = having("Agent", "gap") + having("Joint", "gap")
        group = [ann.entity, *(one["id"] for one in members)]
        site.must(f"PATCH /api/entities/{ann.entity}", {
            "Linked": [{"entity": str(key)} for key in group], "Transfer": {"world": "ledge"}})
        ann.wait(lambda: ann.moves == 1 and own(ann), PATIENCE)
        self.assertEqual(len(having("RigidBody", "ledge")), 2)
        self.assertEqual([bool(one["Joint"]["base"]) for one in having("Joint", "ledge")], [True])
        dog, = having("Agent", "ledge")
        self.assertFalse(dog["Wayfinding"]["crossing"])

    def test_a_transfer_does_not_free_a_players_views_from_their_anchor(self):
        site = self.serve()
        for account, inside, side in ("ann", False, 0), ("bob", True, 20):
            client = self.join(site, account)
            base, = site.must("GET /api/entities?with=Place")["entities"]
            anchor = str(client.entity if inside else base["id"])
            site.must(f"PATCH /api/entities/{client.entity}",
                      {"ViewLimit": {"side": 20, "anchor": anchor}})
            client.command("Open", {"scene": "arena"})
            settle(client, until_that=lambda one=client: one.moves == 1 and own(one))
            player = site.must(f"GET /api/entities/{client.entity}?world={client.world}")
            self.assertEqual(player["ViewLimit"]["side"], side)
