"""Runs the programs, and serves the orchard on free ports of the loopback address."""

import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ["ORRERY_BUILD"])
SCENE = str(Path(__file__).with_name("orchard.toml"))
SECRETS = {"ORRERY_ADMIN_TOKEN": "the admin's own token", "ORRERY_TOKEN_SECRET": "s" * 32}


class OrchardCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def output(self, program, *arguments, code=0):
        done = subprocess.run([BUILD / "bin" / program, *arguments], text=True, timeout=120,
                              capture_output=True, env=os.environ | SECRETS, cwd=self.folder)
        self.assertEqual(done.returncode, code, done.stderr)
        return done.stdout

    def serve(self, anonymous="spectator"):
        log = self.folder / "log"
        self.server = self.enterContext(subprocess.Popen(
            [BUILD / "bin/orchard-server", "run", SCENE, "--port", "0", "--http-port", "0",
             "--data-dir", "world", "--anonymous", anonymous],
            stderr=self.enterContext(log.open("w")), env=os.environ | SECRETS, cwd=self.folder))
        self.addCleanup(self.server.terminate)
        while not (found := re.search(r"clients on (\S+), .* (http\S+)\n", log.read_text())):
            self.assertIsNone(self.server.poll(), log.read_text())
            time.sleep(0.01)
        self.address, self.site = found.groups()
