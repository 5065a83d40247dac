"""Another build of orrery-server computes the same worlds as the x86-64 g++ one, and goes on from
what that one saved. `.ci/full hashes` runs this, with the other program in ORRERY_OTHER_SERVER."""

import contextlib
import json
import math
import os
import re
import subprocess
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path

from harness import BUILD, ROOT, Server
from orrery import Client, Player

USUAL = str(BUILD / "bin/orrery-server")
OTHER = os.environ["ORRERY_OTHER_SERVER"]
HILLS = str(ROOT / "tests/platforms/hills.toml")
# qemu is some twenty times slower.
PATIENCE = 1800
# By then bodies have landed, crowds have met, and the first cubes have expired.
TICKS = 720
# A scene that is not named here runs at its full size.
SMALLER = {"crowd": "agents=2000", "pile": "bodies=600", "pyramid": "layers=8",
           "rotation": "cubes=10000", "swarm": "movers=10000"}


def output_of(program: str, *arguments: str) -> subprocess.CompletedProcess:
    done = subprocess.run([program, *arguments], text=True, capture_output=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done


def state_of(done: subprocess.CompletedProcess) -> tuple[int, str]:
    report = json.loads(done.stdout)
    return report["tick"], report["hash"]


def scenes() -> list[str]:
    names = re.findall(r"^([\w-]+)(?: \(default\))?:", output_of(USUAL, "scenes").stdout, re.M)
    files = (ROOT / "server/simulations").glob("*.toml")
    assert sorted(names) == sorted(file.stem for file in files), names
    return [*names, HILLS]


def flags_of(scene: str) -> list[str]:
    return [scene, "--set", SMALLER[scene]] if scene in SMALLER else [scene]


def simulate(program: str, scene: str, ticks: int) -> tuple[int, str]:
    return state_of(output_of(program, "simulate", *flags_of(scene), "--ticks", str(ticks)))


def tick_of(server: Server) -> int:
    address = re.search(r"http://127\.0\.0\.1:\d+", server.log())[0]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"{address}/api/status", timeout=PATIENCE) as answer:
        return json.load(answer)["tick"]


def run_until(program: str, tick: int, *flags: str) -> str:
    """Gives its log."""
    deadline = time.monotonic() + PATIENCE
    with Server(program, *flags) as server:
        while tick_of(server) < tick:
            assert time.monotonic() < deadline, server.log()
            time.sleep(0.05)
        return server.log()


class OneHash(unittest.TestCase):
    def folder(self) -> str:
        return self.enterContext(tempfile.TemporaryDirectory())

    def test_each_scene_has_the_same_hash(self):
        for scene in scenes():
            with self.subTest(scene):
                expected = simulate(USUAL, scene, TICKS)
                self.assertEqual(simulate(OTHER, scene, TICKS), expected)
                print(Path(scene).stem, *expected, flush=True)

    def test_the_large_scenes_start_alike_at_their_full_size(self):
        for scene in SMALLER:
            with self.subTest(scene):
                flags = "simulate", scene, "--ticks", "90"
                self.assertEqual(state_of(output_of(OTHER, *flags)),
                                 state_of(output_of(USUAL, *flags)))

    def test_each_scene_goes_on_from_a_checkpoint(self):
        for scene in scenes():
            with self.subTest(scene):
                data = self.folder()
                run_until(USUAL, 90, *flags_of(scene), "--data-dir", data)
                saved, _ = state_of(output_of(USUAL, "replay", data))
                log = run_until(OTHER, saved + 60, *flags_of(scene), "--data-dir", data)
                self.assertRegex(log, rf"checkpoint of tick {saved}\b")
                tick, reached = state_of(output_of(OTHER, "replay", data))
                self.assertEqual((tick, reached), simulate(USUAL, scene, tick))

    def test_a_mesh_is_baked_to_the_same_bytes(self):
        for scene in ("skirmish", HILLS):
            with self.subTest(scene):
                usual, other = Path(self.folder(), "usual"), Path(self.folder(), "other")
                output_of(USUAL, "bake", scene, "--output", str(usual))
                output_of(OTHER, "bake", scene, "--output", str(other))
                self.assertTrue(other.read_bytes() == usual.read_bytes(), "the meshes differ")

    def test_a_journal_of_players_who_fight_replays_to_the_same_hash(self):
        data = self.folder()
        with Server(USUAL, "skirmish", "--data-dir", data, "--hash-interval", "0.5") as server, \
                contextlib.ExitStack() as stack:
            players = [stack.enter_context(Client(server.address, join=Player({"name": name})))
                       for name in ("Ann", "Bob", "Cy")]
            while (tick := tick_of(server)) < TICKS:
                for number, player in enumerate(players):
                    yaw = (tick / 70 + 2 * number) % math.tau
                    player.input({"Controls": {
                        "x": math.sin(yaw), "z": math.cos(yaw), "yaw": yaw, "fire": True,
                        "jump": tick % 90 < 9, "grenade": tick % 150 < 9}})
                    player.poll(0.02)
        replayed = output_of(OTHER, "replay", data, "--from-tick", "0")
        self.assertRegex(replayed.stderr, r"checkpoint of tick 0\b")
        self.assertEqual(state_of(replayed), state_of(output_of(USUAL, "replay", data)))
