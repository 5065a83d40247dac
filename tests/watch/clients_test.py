"""Each client goes on as the same player when the server comes back with another schema.

The clients for the web are in tests/web/reload.test.ts.
"""

import os
import pty
import select
import subprocess
import unittest

from harness import BUILD, PATIENCE
from operations.site import until
from watch.watched import WatchCase, version

CSHARP = BUILD / "tests/languages/csharp_tests.exe"
BOT = """
bot.connect{join = {}}
local me = bot.entity()
local function await(condition)
  repeat
    bot.input("Walk", {x = 1})
    bot.snapshot()
  until condition()
end
await(function() return bot.get(me, "Score") end)
bot.command("Earn", {points = 1})
await(function() return (bot.get(me, "Score") or {}).bonus end)
local x = bot.get(me, "Position").x
await(function() return bot.get(me, "Position").x > x + 1 end)
bot.command("Arm", {})
bot.command("Earn", {points = 2})
await(function() return false end)
"""


class ClientsAcrossAReload(WatchCase):
    def run_client(self, *command, **options):
        process = self.enterContext(subprocess.Popen(command, cwd=self.folder, **options))
        self.addCleanup(process.kill)
        return process

    def guests(self):
        return self.entities("Score")

    def await_points(self, points):
        return until(f"{points} points", lambda: {
            key: guest for key, guest in self.guests().items()
            if guest["Score"]["points"] == points})

    def test_python(self):
        self.watch()
        client = self.player()
        me = client.entity
        client.command("Earn", {"points": 1})
        client.flush()
        self.reload("tiny", version(2))
        client.command("Earn", {"points": 2})
        client.flush()
        client.command("Arm")
        client.wait(lambda: client.input({"Walk": {"x": 1}}) or
                    client.replica.get(me, {}).get("Position", {}).get("x", 0) > 1)
        client.wait(lambda: "Armour" in client.replica[me])
        self.assertEqual((client.entity, client.replica[me]["Score"]),
                         (me, {"bonus": 7, "points": 3}))

    def test_a_player_outlasts_reloads_of_a_paused_world(self):
        site = self.watch()
        client = self.player()
        me = client.entity
        site.must("POST /api/pause")
        for program in version(2), version(2) + b"and a little more":
            epoch = client.server.epoch
            self.reload("tiny", program)
            client.wait(lambda: client.server.epoch != epoch)
        site.must("POST /api/resume")
        client.command("Earn", {"points": 4})
        client.flush()
        self.assertEqual(list(self.await_points(4)), [str(me)])

    @unittest.skipUnless(CSHARP.exists(), "Mono cannot load a library with a sanitizer")
    def test_csharp_and_so_c_and_cpp(self):
        site = self.watch()
        mono = self.run_client("mono", "--debug", CSHARP, "reload", site.address, text=True,
                               stdout=subprocess.PIPE,
                               env=os.environ | {"LD_LIBRARY_PATH": str(BUILD / "lib")})
        self.assertEqual(mono.stdout.readline(), "ready\n")
        self.reload("tiny", version(2))
        self.assertEqual(mono.communicate("", PATIENCE)[0], "passed\n")

    def test_bots(self):
        site = self.watch()
        self.run_client(BUILD / "bin/orrery-bots", site.address, "--count", "1", "--duration",
                        "1000", "--script", self.write("bot.lua", BOT), stderr=subprocess.DEVNULL)
        [me] = self.await_points(1)
        self.reload("tiny", version(2))
        self.assertIn("Armour", self.await_points(3)[me])

    def test_the_terminal_viewer_as_a_player_and_as_a_spectator(self):
        def open_viewer(*flags):
            ours, theirs = pty.openpty()
            self.addCleanup(os.close, ours)
            self.addCleanup(os.close, theirs)
            terminals.append(ours)
            return self.run_client(BUILD / "bin/orrery-viewer", site.address, *flags, stdin=theirs,
                                   stdout=theirs, env=os.environ | {"TERM": "xterm"})

        def watching(condition):
            for terminal in select.select(terminals, [], [], 0)[0]:
                os.read(terminal, 1 << 16)
            return condition()

        def x():
            return self.guests()[me]["Position"]["x"]

        site, terminals = self.watch(), []
        viewers = open_viewer("--play"), open_viewer()
        until("both", lambda: watching(lambda: site.must("GET /api/status")["clients"] == 2))
        [me] = self.await_points(0)
        until("a step", lambda: watching(lambda: os.write(terminals[0], b"d") and x() > 0))
        self.reload("tiny", version(2))
        until("both", lambda: watching(lambda: site.must("GET /api/status")["clients"] == 2))
        start = x()
        until("a walk", lambda: watching(lambda: x() > start + 10))
        self.assertEqual((list(self.guests()), [viewer.poll() for viewer in viewers]),
                         ([me], [None, None]))
