"""What a restart brings back, for the first world and for those that were added."""

import fcntl
import json
import os
import signal
import time
from pathlib import Path

from harness import PATIENCE
from operations.site import SiteCase, until
from orrery import Disconnected

KEPT = "--data-dir", "data"
ARENA = """modules = ["game"]
parameters = { posts = 2 }
prefabs.post = { Position = {} }
spawners = [{ prefab = "post", count = "= posts" }]
"""


def switches(site, world):
    systems = site.must(f"GET /api/systems?world={world}")["systems"]
    return {system["name"]: system["enabled"] for system in systems}


class AddedWorlds(SiteCase):
    def test_one_that_was_killed_before_its_first_checkpoint_is_not_there(self):
        self.start(*KEPT).stop()
        self.write("data/worlds/half/00000001-0.checkpoint.tmp", "half of it")
        self.write("data/worlds/half/lock", "")
        self.write("data/worlds/odd/notes.txt", "mine")
        site = self.start(*KEPT)
        self.assertEqual({name: world["state"] for name, world in site.worlds().items()},
                         {"game": "running", "odd": "failed"})
        self.assertIn("has no checkpoint", site.worlds()["odd"]["error"])
        site.add("half")

    def test_a_new_one_is_the_same_after_a_restart_that_names_nothing(self):
        def figures(site, name, **more):
            site.add(name, **more)
            return [site.worlds()[name][key] for key in ("scene", "tick_rate", "entities")]

        self.write("scenes/pit.toml", ARENA)
        site = self.start(self.write("scenes/arena.toml", ARENA), *KEPT, "--tick-rate", "30",
                          "--set", "posts=5")
        self.assertEqual(figures(site, "a"), ["arena", 30, 5])
        self.assertEqual(figures(site, "b", scene="pit.toml"), ["pit", 30, 2])
        site.stop()
        site = self.start("scenes/arena.toml", *KEPT)
        self.assertEqual(figures(site, "c"), ["arena", 30, 5])
        site.stop()
        (self.folder / "scenes/arena.toml").unlink()
        site = self.start(*KEPT)
        self.assertEqual(figures(site, "d"), ["arena", 30, 5])
        self.assertEqual(figures(site, "e", scene="pit.toml"), ["pit", 30, 2])

    def test_each_has_a_seed_of_its_own_unless_it_is_given_one(self):
        def first_hash(folder):
            done = self.run_program("orrery-server", "replay", folder, "--to-tick", "0")
            return json.loads(done.stdout)["hash"]

        site = self.start("swarm", "--set", "movers=5", "--seed", "9", *KEPT,
                          program="orrery-server")
        for name, more in ("a", {}), ("b", {}), ("c", {"seed": 9}):
            site.add(name, **more)
        first, a, b, c = map(first_hash, ["data", *(f"data/worlds/{name}" for name in "abc")])
        self.assertEqual(len({first, a, b}), 3)
        self.assertEqual(c, first)

    def test_each_has_its_own_scene_replaced_and_keeps_the_parameters_that_remain(self):
        self.write("v1/pit.toml", ARENA)
        site = self.start(self.write("v1/arena.toml", ARENA), *KEPT)
        site.add("same", set={"posts": 3})
        site.add("sibling", scene="pit.toml", set={"posts": 4})
        site.stop()
        self.write("v2/arena.toml", ARENA + "systems = { push = false }")
        self.write("v2/pit.toml", 'modules = ["game"]\nsystems = { depart = false }')
        for flags in ("v2/arena.toml", "--replace-scene"), ():
            site = self.start(*KEPT, *flags)
            self.assertEqual([[name for name, on in switches(site, world).items() if not on]
                              for world in ("arena", "same", "sibling")],
                             [["push"], ["push"], ["depart"]])
            self.assertEqual(site.worlds()["same"]["entities"], 3)
            site.stop()

    def test_a_rewind_takes_them_along_as_they_are(self):
        site = self.start(*KEPT)
        site.add("match", tick_rate=50)
        tick = site.must("POST /api/pause?world=match")["tick"]
        said = self.run_program("test-game-server", "replay", "data", "--to-tick", "0", "--save",
                                "new").stderr
        self.assertIn("copied the added world match", said)
        match = self.start("--data-dir", "new").worlds()["match"]
        self.assertEqual([match["tick"], match["tick_rate"], match["paused"]], [tick, 50, True])

    def test_the_players_of_one_that_is_removed_have_their_last_tick(self):
        site = self.start(*KEPT, "--outbox", "out.jsonl")
        for world in "running", "paused":
            site.add(world)
            site.join("saver", world=world).close()
            with site.join("saver", world=world) as player:
                if world == "paused":
                    site.must("POST /api/pause?world=paused")
                site.must(f"DELETE /api/worlds/{world}")
                with self.assertRaisesRegex(Disconnected, "shutting down this world"):
                    player.poll(PATIENCE)
            lines = (self.folder / f"out.{world}.jsonl").read_text().splitlines()
            self.assertEqual([json.loads(line)["Gone"] for line in lines], [{"name": "saver"}] * 2)


class Restarts(SiteCase):
    def test_a_world_that_an_admin_paused_stays_so_until_one_resumes_it(self):
        def paused(site):
            return {name: world["paused"] for name, world in site.worlds().items()}

        site = self.start(*KEPT, "--sync-interval", "10000")
        site.add("b")
        tick = site.must("POST /api/pause?world=b")["tick"]
        site.kill()
        site = self.start(*KEPT)
        self.assertEqual(paused(site), {"game": False, "b": True})
        self.assertEqual(site.worlds()["b"]["tick"], tick)
        site.must("POST /api/resume?world=b")
        site.must("POST /api/step")
        site.kill()
        self.assertEqual(paused(self.start(*KEPT)), {"game": True, "b": False})

    def test_the_flag_pauses_for_one_start(self):
        self.start(*KEPT, "--paused").stop()
        self.assertFalse(self.start(*KEPT).must("GET /api/status")["paused"])

    def test_an_edited_scene_is_named_and_the_saved_one_runs(self):
        room = self.write("room.toml", "")
        site = self.start(self.write("arena.toml", ARENA + 'scenes.room.file = "room.toml"'), *KEPT)
        site.add("b")
        site.stop()
        site = self.start(*KEPT)
        site.stop()
        self.assertNotIn("differs", site.log())
        self.write("room.toml", "systems = { push = false }")
        site = self.start(*KEPT)
        for prefix in "warning ", "warning b: ":
            self.assertIn(f"{prefix}{room} differs from the scene that the world was saved with",
                          site.log())
        self.assertTrue(switches(site, "arena")["push"])

    def test_sigterm_ends_a_recovery_and_no_file_changes(self):
        def files():
            return {path: path.read_bytes() for path in (self.folder / "data").iterdir()}

        def catches_sigterm():
            status = Path(f"/proc/{site.process.pid}/status").read_text()
            return int(status.split("SigCgt:")[1].split()[0], 16) >> (signal.SIGTERM - 1) & 1

        site = self.start("swarm", "--set", "movers=50000", "--tick-rate", "1000", *KEPT,
                          program="orrery-server")
        until("a long journal", lambda: site.must("GET /api/status")["durable_tick"] > 200)
        site.kill()
        before = files()
        site = self.launch(*KEPT, program="orrery-server")
        until("its handler", catches_sigterm)
        site.stop()
        self.assertIn("of the recovery", site.log())
        self.assertEqual(files(), before)

    def test_the_lock_is_on_a_file_too_as_nfs_needs(self):
        site = self.start(*KEPT)
        with open(self.folder / "data/lock", "w") as lock:
            with self.assertRaises(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            site.stop()
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self.assertIn("is held by another server", self.refusal(*KEPT, code=1))

    def test_the_outbox_starts_on_a_new_line_and_follows_a_rotation(self):
        def shout_and_read():
            player.command("Shout", {"to": "outbox"})
            player.flush(PATIENCE)
            until("an event", lambda: outbox.exists() and "Heard" in outbox.read_text())
            return outbox.read_text().splitlines()

        outbox = Path(self.write("out.jsonl", '{"tick": 3, "He'))
        with self.start("--outbox", outbox).join() as player:
            self.assertIn("Heard", json.loads(shout_and_read()[1]))
            outbox.rename(self.folder / "out.1")
            self.assertEqual(len(shout_and_read()), 1)

    def test_a_second_sigterm_ends_the_first_process_of_a_container(self):
        os.mkfifo(self.folder / "never.toml")
        site = self.launch("never.toml", wrapper=["unshare", "--map-root-user", "--pid", "--fork",
                                                  "--kill-child"])
        until("it to hang", lambda: "still loading" in site.log() or site.process.poll())
        if "unshare:" in site.log():
            self.skipTest(site.log())
        outer = site.process.pid
        server = int(Path(f"/proc/{outer}/task/{outer}/children").read_text())
        os.kill(server, signal.SIGTERM)
        time.sleep(0.2)  # Two that come together count as one.
        self.assertIsNone(site.process.poll())
        os.kill(server, signal.SIGTERM)
        self.assertEqual(site.process.wait(PATIENCE), 128 + signal.SIGTERM)
