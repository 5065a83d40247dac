"""A server that is short of descriptors or of disk, and one that has every trouble at once."""

import contextlib
import ctypes
import json
import os
import random
import shutil
import socket
import subprocess
import threading
import time
import unittest
from pathlib import Path

from harness import BUILD, PATIENCE
from operations.site import SiteCase, until
from orrery import Client, Disconnected, Player

KEPT = "--data-dir", "disk/data"
BUSY = "--checkpoint-interval", "0.05", "--sync-interval", "5", "--tick-rate", "200"
SWARM = "swarm", "--set", "movers=5000"
CLONE_NEWNS, CLONE_NEWUSER, MNT_DETACH = 0x20000, 0x10000000, 2
libc = ctypes.CDLL(None)


def crowd(site):
    """Takes every descriptor that clients may have, until the result is closed."""
    sockets = contextlib.ExitStack()
    for _ in range(150):
        sockets.enter_context(socket.create_connection(("127.0.0.1", site.port), PATIENCE))
    site.await_log("at its limit of 128 open files")
    return sockets


class Descriptors(SiteCase):
    def test_clients_leave_enough_for_saving_the_probes_and_a_new_world(self):
        def checkpoints():
            return set((self.folder / "disk/data").glob("*.checkpoint"))

        site = self.start(*KEPT, *BUSY, "--outbox", "out.jsonl", descriptors=128)
        with subprocess.Popen([BUILD / "bin/orrery-bots", site.address, "--count", "150",
                               "--duration", "60"], stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as bots:
            try:
                site.await_log("at its limit of 128 open files")
                until("the greetings", lambda: site.must("GET /api/status")["clients"] > 64)
                before = checkpoints()
                until("three more checkpoints", lambda: len(checkpoints() - before) >= 3)
                self.assertGreater(site.must("GET /api/status")["clients"], 64)
                with self.assertRaisesRegex(Disconnected, "limit of 128 open files"):
                    site.join()
                until("a new world", lambda: site.ask("POST /api/worlds", {"name": "b"})[0] == 201)
                site.await_durable("b")
                status, answer = site.ask("POST /api/worlds", {"name": "c"})
                self.assertEqual((status, answer["error"]),
                                 (503, "the server is at its limit of 128 open files"))
                self.assertEqual(site.ask("GET /healthz"), (200, "ok\n"))
            finally:
                bots.kill()
        self.assertNotIn("Too many open files", site.log())


class SmallDiskCase(SiteCase):
    """`disk` is a real file system of 16 MiB, in a mount namespace of this process's own."""

    @classmethod
    def setUpClass(cls):
        user, group = os.geteuid(), os.getegid()
        if libc.unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0:
            raise unittest.SkipTest("this system allows no user namespaces")
        for name, text in ("setgroups", "deny"), ("uid_map", f"0 {user} 1"), (
                "gid_map", f"0 {group} 1"):
            Path("/proc/self", name).write_text(text)

    def setUp(self):
        super().setUp()
        self.disk = self.folder / "disk"
        self.disk.mkdir()
        if libc.mount(b"none", bytes(self.disk), b"tmpfs", 0, b"size=16m,nr_inodes=1000") != 0:
            self.skipTest("this system allows no mounts in a user namespace")
        self.addCleanup(libc.umount2, bytes(self.disk), MNT_DETACH)

    def fill(self, name="filler", leaving=0):
        with contextlib.suppress(OSError), open(self.disk / name, "ab", buffering=0) as file:
            file.write(bytes(max(0, shutil.disk_usage(self.disk).free - leaving)))
        return self.disk / name


class FullDisk(SmallDiskCase):
    def gather_checkpoints(self, site, folder):
        until("checkpoints", lambda: len(list((self.disk / folder).glob("*.checkpoint"))) > 8)
        site.stop()

    def test_what_a_kill_left_half_written_is_removed_first_whichever_world_it_is_of(self):
        site = self.start(*KEPT)
        site.add("b")
        site.stop()
        for folder in "data", "data/worlds/b":
            unfinished = self.fill(f"{folder}/00000099-5.checkpoint.tmp")
            site = self.start(*KEPT)
            self.assertEqual(site.ask("GET /healthz"), (200, "ok\n"))
            self.assertFalse(unfinished.exists())
            site.stop()

    def test_a_lower_limit_on_checkpoints_makes_room(self):
        self.gather_checkpoints(self.start(*SWARM, *KEPT, *BUSY, program="orrery-server"), "data")
        self.fill()
        self.assertIn("No space left on device; make room, or lower --keep-checkpoints",
                      self.refusal(*KEPT, "--keep-checkpoints", "1000", code=1,
                                   program="orrery-server"))
        self.start(*KEPT, "--keep-checkpoints", "2", program="orrery-server").await_durable()

    def test_so_it_does_when_the_checkpoints_are_an_added_worlds(self):
        site = self.start("hello-cube", *KEPT, *BUSY, "--paused", program="orrery-server")
        site.add("b", scene="swarm", set={"movers": 5000})
        self.gather_checkpoints(site, "data/worlds/b")
        self.fill()
        site = self.start(*KEPT, "--keep-checkpoints", "3", program="orrery-server")
        self.assertEqual(site.ask("GET /healthz"), (200, "ok\n"))

    def test_an_added_world_that_found_no_room_is_unhealthy_and_opens_once_there_is_some(self):
        site = self.start("hello-cube", *KEPT, program="orrery-server")
        site.add("big", scene="swarm", set={"movers": 50000})
        site.stop()
        big = self.disk / "data/worlds/big"
        journals = len(list(big.glob("*.journal")))
        filler = self.fill(leaving=200_000)
        site = self.start(*KEPT, program="orrery-server")
        self.assertEqual(site.ask("GET /healthz"),
                         (503, "big: the world is saved, but could not be opened\n"))
        self.assertEqual(site.ask("GET /livez"), (200, "ok\n"))
        site.await_log("will be tried again")
        until("no empty segment", lambda: len(list(big.glob("*.journal"))) == journals)
        status, answer = site.ask("POST /api/worlds", {"name": "c", "scene": "swarm"})
        self.assertEqual(status, 503, answer)
        filler.unlink()
        until("it to open", lambda: site.worlds()["big"]["state"] == "running")
        self.assertEqual(site.ask("GET /healthz"), (200, "ok\n"))

    def test_a_world_that_holds_on_is_alive_and_is_not_removed_with_its_last_events_unsent(self):
        # A quiet journal meets a full disk only once it has filled its last page.
        site = self.start(*KEPT, "--outbox", "out.jsonl", "--sync-interval", "2")
        site.add("b")
        site.join("saver", world="b").close()
        site.await_durable("b")
        filler = self.fill()
        until("trouble", lambda: "No space left" in site.ask("GET /healthz")[1])
        self.assertEqual(site.ask("GET /livez"), (200, "ok\n"))
        until("b's trouble", lambda: site.ask("GET /healthz?world=b")[0] == 503)
        self.assertEqual(site.ask("DELETE /api/worlds/b")[0], 503)
        filler.unlink()
        until("health", lambda: site.ask("GET /healthz")[0] == 200)
        site.must("DELETE /api/worlds/b")
        self.assertEqual((self.folder / "out.b.jsonl").read_text().count("Gone"), 1)

    def test_the_last_events_are_sent_if_only_the_checkpoint_finds_no_room(self):
        scene = self.write("arena.toml", """modules = ["game"]
            prefabs.post.Position = {}
            spawners = [{ prefab = "post", count = 50000, random_area = { x = 99, z = 99 } }]""")
        site = self.start(scene, *KEPT, "--outbox", "out.jsonl")
        site.add("b")
        site.join("saver", world="b", views=[]).close()
        filler = self.fill(leaving=100_000)
        site.must("DELETE /api/worlds/b")
        site.await_log("b: cannot write a checkpoint")
        self.assertEqual((self.folder / "out.b.jsonl").read_text().count("Gone"), 1)
        filler.unlink()

    def test_an_outbox_that_has_filled_the_disk_can_be_removed_and_no_new_event_is_lost(self):
        site = self.start("--outbox", "disk/out")
        outbox = self.fill("out", leaving=4096)
        with site.join() as player:
            player.command("Shout", {"to": "outbox", "times": 200})
            player.flush(PATIENCE)
            site.await_log("cannot write the outbox")
        written = outbox.read_bytes().count(b"\n")
        outbox.unlink()
        until("the rest", lambda: outbox.exists() and "199}}" in outbox.read_text())
        self.assertEqual([json.loads(line)["Heard"]["number"] for line in
                          outbox.read_text().splitlines()], list(range(written, 200)))

    def test_a_save_with_no_lock_file_starts_although_no_file_can_be_made(self):
        self.start(*KEPT).stop()
        (self.disk / "data/lock").unlink()
        with contextlib.suppress(OSError):
            for serial in range(100, 2000):
                (self.disk / f"data/{serial:08}-5.checkpoint.tmp").touch()
        self.assertEqual(os.statvfs(self.disk).f_ffree, 0)
        self.start(*KEPT)
        self.assertTrue((self.disk / "data/lock").exists())

    def test_a_rewind_that_found_no_room_can_be_tried_again(self):
        site = self.start("hello-cube", *KEPT, program="orrery-server")
        site.add("a")
        site.add("big", scene="swarm", set={"movers": 50000})
        site.stop()
        filler = self.fill(leaving=200_000)
        rewind = "orrery-server", "replay", "disk/data", "--save", "disk/new"
        self.assertIn("No space left", self.run_program(*rewind, code=1).stderr)
        filler.unlink()
        self.assertIn("copied the added world big", self.run_program(*rewind).stderr)


class EveryTrouble(SmallDiskCase):
    """ORRERY_KILLS says how often the server is killed, and ORRERY_KILL_SEED what happens when."""

    def start_again(self, version, *more):
        site = self.start(*more, *KEPT, *BUSY, "--keep-checkpoints", "4", "--grace", "3600",
                          "--handshake-timeout", "600", descriptors=128,
                          env={"TEST_GAME_VERSION": str(version)})
        self.assertEqual(site.ask("GET /healthz"), (200, "ok\n"), site.log())
        return site

    def check(self, site, known, in_doubt):
        """Each world that was promised is there, as it was left, and no other but a whole one."""
        worlds = site.worlds()
        self.assertEqual(set(worlds) - {in_doubt}, set(known))
        if in_doubt in worlds:
            self.assertEqual([worlds[in_doubt][key] for key in ("scene", "tick_rate", "entities")],
                             ["arena", 100, 3000])
            site.must(f"DELETE /api/worlds/{in_doubt}")
        for name, world in known.items():
            self.assertEqual(worlds[name]["paused"], world["paused"], name)
            if "entity" in world:
                entity = site.must(f"GET /api/entities/{world['entity']}?world={name}")
                self.assertGreaterEqual(int(entity["Tally"]["count"]), world["durable"], name)

    def play(self, site, name, world):
        site.must(f"POST /api/resume?world={name}")
        with Client(site.address, world=name, join=Player(resume=world.get("token", "")),
                    retry_for=0) as player:
            player.command("Add")
            player.flush(PATIENCE)
            site.await_durable(name)
            world.update(entity=player.entity, token=player.resume_token, paused=False,
                         durable=world.get("durable", 0) + 1)

    def kill_while_adding(self, site, name, delay):
        def add():
            with contextlib.suppress(Exception):
                site.add(name, tick_rate=100, set={"posts": 3000})

        adding = threading.Thread(target=add)
        adding.start()
        time.sleep(delay)
        site.kill()
        adding.join()

    def test_nothing_that_was_promised_is_lost(self):
        dice = random.Random(int(os.environ.get("ORRERY_KILL_SEED", "1")))
        scene = ('modules = ["game"]\nparameters = { posts = 1 }\nprefabs.post.Position = {}\n'
                 'spawners = [{ prefab = "post", count = "= posts" }]\n')
        version = 1
        site = self.start_again(version, self.write("arena.toml", scene))
        site.add("a")
        site.add("b")
        known = {name: {"paused": False} for name in ("arena", "a", "b")}
        for turn in range(int(os.environ.get("ORRERY_KILLS", "8"))):
            for name, world in known.items():
                self.play(site, name, world)
            with crowd(site):
                for name in dice.sample(sorted(known), 2):
                    site.must(f"POST /api/pause?world={name}")
                    known[name]["paused"] = True
                filler = self.fill(leaving=0 if turn % 2 else 1 << 30)
                self.kill_while_adding(site, f"new-{turn}", dice.uniform(0, 0.02))
            filler.unlink()
            site = self.start_again(version)
            self.check(site, known, f"new-{turn}")
            if turn % 3 == 0:
                site.stop()
                version += 1
                self.write("arena.toml", f"{scene}# version {version}")
                site = self.start_again(version, "arena.toml", "--replace-scene")
                self.assertNotIn("differs", site.log())
                self.check(site, known, None)
        site.stop()
        for folder in "disk/data", "disk/data/worlds/a":
            report = self.run_program("test-game-server", "replay", folder,
                                      env={"TEST_GAME_VERSION": str(version)})
            self.assertGreater(json.loads(report.stdout)["tick"], 0)
