"""The programs' side of the suite's rules. The bots find a server that has moved and renew their
tokens, as the libraries do, and the server hears a client that does not wait for its answer."""

import os
import signal
import socket
import struct
import subprocess
import time
import unittest
from pathlib import Path

import orrery
from conformance.lab_case import Hosts, LabCase, token
from harness import BUILD, PATIENCE, WITH_SECRET, free_port, run
from orrery._internal import writing

# It says when it has played, before the move and after it, and then as a new player.
SCRIPT = """
local function play(word)
  assert(bot.command("Add").accepted)
  print(word)
end
bot.connect{join = {}, token = bot.params.first}
if bot.params.second then bot.set_token(bot.params.second) end
play("before")
while bot.entities("Painted")[1] == nil do bot.wait(0.05) end
play("after")
bot.leave()
bot.connect{join = {}, token = bot.params.second}
play("anew")
bot.wait()
"""
OTHER_SECRET = WITH_SECRET | {"ORRERY_TOKEN_SECRET": "the secret of the server that comes back"}


class BotsConform(LabCase, unittest.TestCase):
    def follow_the_server(self, *flags, renew=lambda: None):
        """It comes back elsewhere, and takes none of the tokens that it took before."""
        hosts, port = Hosts(self.folder), free_port()
        script = Path(self.folder) / "mover.lua"
        script.write_text(SCRIPT)
        same = "--port", str(port), "--data-dir", f"{self.folder}/data"
        self.serve(*same)
        bots = self.stack.enter_context(subprocess.Popen(
            [BUILD / "bin/orrery-bots", f"{Hosts.NAME}:{port}", "--count", "1", "--duration",
             str(PATIENCE), "--script", script, *flags],
            env=os.environ | hosts.env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
            text=True))
        self.stack.callback(bots.terminate)
        said = (line.split()[-1] for line in bots.stderr if line.startswith("bot 1:"))
        self.assertEqual(next(said), "before")
        self.server.stop()
        renew()
        hosts.point_at("127.0.0.2")
        self.serve(*same, "--bind", "127.0.0.2", env=OTHER_SECRET)
        director = self.director()
        # The bots' threads look the name up once a second.
        director.let_pass(120)
        director.order("Paint", thing=director.order("Make").entity)
        self.assertEqual([next(said, None), next(said, None)], ["after", "anew"])

    def setUp(self):
        super().setUp()
        self.second = run("test-lab-server", "token", env=OTHER_SECRET).strip()

    def test_they_read_the_token_file_again(self):
        file = Path(self.folder) / "tokens"
        file.write_text(token("player"))
        self.follow_the_server("--token-file", file, renew=lambda: file.write_text(self.second))

    def test_a_script_renews_its_own_token(self):
        self.follow_the_server("--set", f"first={token('player')}",
                               "--set", f"second={self.second}")


class LastWords(LabCase, unittest.TestCase):
    def test_a_player_that_leaves_and_resets_its_connection_has_left(self):
        self.serve("--grace", "3600")
        watcher = self.stack.enter_context(orrery.Client(self.server.address))
        for _ in range(3):
            players = [orrery.Client(self.server.address, join=orrery.Player(), views=[])
                       for _ in range(20)]
            watcher.wait(lambda: len(list(watcher.replica.having("Guest"))) == 20, PATIENCE)
            self.server.process.send_signal(signal.SIGSTOP)
            try:
                # A write falls due meanwhile, so the server may try that before it reads.
                time.sleep(0.3)
                for player in players:
                    link = player._link._socket
                    link.sendall(writing.leave())
                    link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    player.close()
            finally:
                self.server.process.send_signal(signal.SIGCONT)
            watcher.wait(lambda: not list(watcher.replica.having("Guest")), PATIENCE)
