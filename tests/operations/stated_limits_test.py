"""The limits that the docs state for files, flags and HTTP: just at each, and one past it.

Every program runs under a cap on its memory and its processor time, which is tighter for a refusal.
"""

import os
import re
import resource
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BIN = Path(os.environ["ORRERY_BUILD"]) / "bin"
MIB = 1 << 20
TOKEN = "the admin's own token"
SCENE = "modules = []\n"


def capped(mebibytes, seconds):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (mebibytes * MIB, mebibytes * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    return cap


def padded(text, size):
    return text + "#" * (size - len(text))


class StatedLimits(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def assert_says(self, command, complaint, cap=capped(1024, 20)):
        """With no complaint, it must succeed."""
        program, *arguments = map(str, command)
        done = subprocess.run([BIN / program, *arguments], cwd=self.folder, text=True,
                              capture_output=True, preexec_fn=cap)
        self.assertEqual(done.returncode, 2 if complaint else 0, done.stderr[:300])
        self.assertIn(complaint, done.stderr)
        self.assertLess(len(done.stderr), 2000)

    def assert_limit(self, most, command, complaint, next_complaint=""):
        """`command` takes a count, and gives a program and its arguments. If something else is
        wrong with it, `next_complaint` shows that the limit was passed without one."""
        with self.subTest(complaint=complaint, count=most):
            self.assert_says(command(most), next_complaint, capped(4096, 60))
        with self.subTest(complaint=complaint, count=most + 1):
            self.assert_says(command(most + 1), complaint)

    def check(self, text, program="orrery-server"):
        return [program, "check", self.write("scene.toml", text)]

    def assert_scene_limit(self, most, text, *complaints, program="orrery-server"):
        self.assert_limit(most, lambda count: self.check(text(count), program), *complaints)

    def test_the_text_of_a_scene(self):
        self.assert_scene_limit(16 * MIB, lambda n: padded(SCENE, n), "16")
        self.assert_scene_limit(
            1000, lambda n: f"{SCENE}parameters.a = '={'1'.rjust(n)}'", "1000")
        self.assert_scene_limit(
            16, lambda n: f"{SCENE}entities.e{'.children.c' * 6}.Position.x{'.y' * (n - 16)} = 1",
            "16 parts")
        self.assert_scene_limit(256, lambda n: f"{SCENE}parameters.a = {'[' * n}{']' * n}",
                                "depth of 256", "not an array")

    def test_an_error_quotes_only_the_ends_of_a_long_text(self):
        for text in "é" * MIB, "x" + "é" * MIB + "x":
            self.assert_says(self.check(f"{SCENE}parameters.a = '={text}'"), "at most 1000 bytes")
            self.assert_says(self.check(f"{SCENE}entities.e.'{text}' = 1"), "unknown component")
            self.assert_says(self.check(f"{SCENE}entities.e.Position.x = '{text}'"), "finite")
            self.assert_says(self.check(f"{SCENE}assets.a = '{text}'"), "cannot read the asset")
            self.assert_says(self.check(f"{SCENE}scenes.s.file = '{text}'"), "built-in scene")

    def test_the_bytes_of_a_scene(self):
        def meals(count):  # of 16 bytes each
            return f"modules = ['zoo']\nprefabs.p.Meal = [{'{},' * count}]\n"

        self.assert_scene_limit(4 * MIB, meals, "64 MiB", program="test-zoo-server")
        # Each copy takes a little more than its buffer's 1 MiB.
        self.assert_scene_limit(
            255,
            lambda n: meals(65536) + "".join(f"entities.{i}.prefab = 'p'\n" for i in range(1, n)),
            "256 MiB", program="test-zoo-server")

    def test_too_many_bytes_of_assets_are_refused_before_any_is_read(self):
        os.truncate(self.folder / self.write("vast", ""), 4096 * MIB)
        self.write("byte", "1")
        self.assert_says(self.check(f"{SCENE}assets = {{ a = 'vast', b = 'byte' }}"), "4 GiB")

    def test_the_flags_and_files_of_bots(self):
        bots, unplanned = ["orrery-bots", "127.0.0.1:1"], "give --count and --duration"
        for flag, most in (("--count", 100_000), ("--threads", 256), ("--latency", 2000),
                           ("--jitter", 2000)):
            self.assert_limit(most, lambda n, flag=flag: [*bots, flag, n], f"to {most}", unplanned)
        self.assert_limit(MIB, lambda n: [*bots, "--script", self.write("bot.lua", "-" * n)],
                          "1 MiB", unplanned)

    def test_the_entities_of_a_scene(self):
        self.assert_scene_limit(
            (1 << 25) - 1,
            lambda n: f"{SCENE}prefabs.p = {{}}\nspawners = [{{ prefab = 'p', count = {n} }}]",
            "33554432")
        self.assert_scene_limit(
            1 << 19, lambda n: f"{SCENE}[entities]\n" + "".join(f"{i}={{}}\n" for i in range(n)),
            "524288")
        self.assert_scene_limit(
            64, lambda n: SCENE + "entities.e = " + "{ children.c = " * (n - 1) + "{}"
            + "}" * (n - 1), "64 deep")

    def test_sub_scenes_and_assets(self):
        self.write("empty.toml", "")
        self.assert_scene_limit(
            4096, lambda n: SCENE + "".join(f"scenes.{i}.file = 'empty.toml'\n" for i in range(n)),
            "4096 sub-scenes")
        self.assert_scene_limit(64, lambda n: f"{SCENE}scenes.{'s' * n}.file = 'empty.toml'", "64")
        self.assert_scene_limit(
            4096, lambda n: SCENE + "".join(f"assets.{i} = 'empty.toml'\n" for i in range(n)),
            "4096 assets")
        for depth in range(17):
            self.write(f"{depth + 1}.toml", f"scenes.s.file = '{depth}.toml'" if depth else "")
        self.assert_scene_limit(16, lambda n: f"{SCENE}scenes.s.file = '{n}.toml'", "16 deep")
        self.write("large.toml", padded("", 16 * MIB))
        self.assert_scene_limit(
            3, lambda n: SCENE + "".join(f"scenes.{i}.file = 'large.toml'\n" for i in range(n)),
            "64 MiB")

    def test_flags_and_settings(self):
        run = ["orrery-server", "run", "hello-cube", "--print-config"]
        for flag, most in (("--tick-rate", 1000), ("--threads", 256), ("--cell-size", 1_000_000),
                           ("--max-frame", 65536), ("--port", 65535)):
            self.assert_limit(most, lambda n, flag=flag: [*run, flag, n], flag)
        self.assert_limit(
            MIB, lambda n: [*run, "--config", self.write("settings.toml", padded("", n))], "1 MiB")
        self.assert_limit(
            64, lambda n: ["orrery-server", "token", "--subject", "s" * n, "--token-secret-file",
                           self.write("secret", "s" * 32)], "64")

    def test_http(self):
        log = self.folder / "log"
        server = self.enterContext(subprocess.Popen(
            [BIN / "orrery-server", "run", "hello-cube", "--port", "0", "--http-port", "0",
             "--max-worlds", "2"], env=os.environ | {"ORRERY_ADMIN_TOKEN": TOKEN},
            stderr=self.enterContext(log.open("w")), preexec_fn=capped(4096, 60)))
        self.addCleanup(server.terminate)
        while not (port := re.search(r"HTTP on \S+:(\d+)\n", log.read_text())):
            self.assertIsNone(server.poll(), log.read_text())
            time.sleep(0.01)

        def status(line, body="", head_bytes=0):
            head = (f"{line} HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\n"
                    f"Content-Length: {len(body)}\r\nPadding: ")
            with socket.create_connection(("127.0.0.1", int(port[1])), timeout=60) as link:
                link.sendall(f"{head.ljust(head_bytes - 4, 'a')}\r\n\r\n{body}".encode())
                with link.makefile("rb") as reply:
                    return int(reply.readline().split()[1])

        for most, ask, answers in (
            (16384, lambda n: status("GET /healthz", head_bytes=n), (200, 431)),
            (65536, lambda n: status("POST /api/entities", "{}".ljust(n)), (200, 413)),
            (500, lambda n: status(f"GET /api/entities?limit={n}"), (200, 400)),
            (60, lambda n: status(f"GET /api/trace?ticks={n}"), (200, 400)),
            (64, lambda n: status("POST /api/worlds", f'{{"name": "{"w" * n}"}}'), (201, 400)),
        ):
            self.assertEqual((ask(most), ask(most + 1)), answers, most)
        self.assertEqual(status("POST /api/worlds", '{"name": "third"}'), 503)
