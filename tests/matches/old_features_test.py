"""Matches beside what was there before them."""

from unittest import mock

from harness import PATIENCE
from matches.bazaar import BazaarCase, await_confirmed, end_of, own, pets_of
from operations.site import until
from orrery import Reason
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
