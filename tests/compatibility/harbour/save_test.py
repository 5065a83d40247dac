"""A data directory that the second release wrote. Each test opens a copy of it."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from harbour_case import HERE, HarbourCase, own

# For each world: its folder, the tick and the hash at which it was left, and its hash 90 ticks on.
WORLDS = {
    "harbour": ("world", 231, "47a79f097d2a3c55", "700f89fb2d1eeebb"),
    "cove": ("world/worlds/cove", 173, "337be08b87bb3963", "76c5f811af664ad2"),
}


class CompatibleHarbourSave(HarbourCase):
    def setUp(self):
        super().setUp()
        shutil.copytree(HERE / "save", self.folder / "world")

    def replay(self, folder, *flags):
        report = json.loads(self.command("replay", folder, *flags))
        return report["tick"], report["hash"]

    def select(self, query):
        with closing(sqlite3.connect(self.folder / "world/store.sqlite")) as store:
            return store.execute(query).fetchall()

    def test_its_journals_replay_from_each_checkpoint(self):
        for folder, tick, left, _ in WORLDS.values():
            self.assertEqual(self.replay(folder), (tick, left))
            self.assertEqual(self.replay(folder, "--from-tick", 0), (tick, left))
        self.command("verify", "--recording", "world", "--from-tick", 180, "--ticks", 10)
        (match,) = (self.folder / "world/finished").iterdir()
        self.assertEqual(self.replay(match, "--from-tick", 0), (21, "30711213c00c2115"))

    def test_its_checkpoint_holds_a_world_in_motion(self):
        self.replay("world", "--to-tick", 180, "--dump", "dump")
        entities = [json.loads(line) for line in (self.folder / "dump").read_text().splitlines()]

        def values(component, field):
            return {entity[component][field] for entity in entities if component in entity}
        self.assertEqual(values("RigidBody", "asleep"), {True, False})
        self.assertEqual(values("Joint", "attached"), {True})
        self.assertEqual(values("Agent", "state"), {"searching", "moving"})
        self.assertEqual(values("Purse", "coins"), {5})

    def test_it_resumes_and_runs_on(self):
        self.serve("--grace", "600")

        def step(name):
            status = self.ask("GET", "/api/status?world=" + name)
            self.assertEqual((status["tick"], status["paused"]), (WORLDS[name][1], True))
            for _ in range(90):
                self.ask("POST", "/api/step?world=" + name)
        with ThreadPoolExecutor() as pool:
            list(pool.map(step, WORLDS))
        self.stop()
        for folder, tick, _, later in WORLDS.values():
            self.assertEqual(self.replay(folder, "--to-tick", tick + 90), (tick + 90, later))

    def test_its_players_get_their_profiles_back(self):
        self.serve()
        self.ask("POST", "/api/resume")
        # Ann is still in the saved world, which has her lease. Bob and Cat had left.
        for account, coins in ("ann", 5), ("bob", 8), ("cat", 13):
            self.assertEqual(own(self.join(account), "Purse"), {"coins": coins})
        self.assertEqual(self.select("""SELECT account, value->>'coins' FROM orrery_profiles
                                        WHERE component = 'Purse' ORDER BY account"""),
                         [("ann", 5), ("bob", 8), ("cat", 13), ("dan", 21)])
        self.assertEqual(self.select("""SELECT substr(world, 1, 5), queue, scene, reason,
            result->>'$.Podium.winner', finished > 0 FROM orrery_results"""),
                         [("solo.", "solo", "island", "won", "bob", 1)])

    def test_a_new_server_takes_over_its_store_and_a_lease(self):
        (self.folder / "world").rename(self.folder / "lost")
        (self.folder / "address").write_text("sqlite:lost/store.sqlite")
        self.serve("harbour", "--store-file", "address", "--lease-timeout", "1")
        self.assertEqual(own(self.join("dan"), "Purse"), {"coins": 21})
