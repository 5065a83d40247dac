"""Runs the programs, and serves the harbour on free ports of the loopback address."""

import json
import os
import re
import subprocess
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path

import orrery

BUILD = Path(os.environ["ORRERY_BUILD"])
HERE = Path(__file__).resolve().parent
PREDICTOR = BUILD / "lib/libharbour_predictor.so"
SECRETS = {"ORRERY_ADMIN_TOKEN": "the admin's own token", "ORRERY_TOKEN_SECRET": "s" * 32}
QUEUES = ["--queue", "solo=island:1-1", "--queue", "race=island:2-2"]


class HarbourCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def output(self, program, *arguments, **options):
        options = {"cwd": self.folder, "env": os.environ | SECRETS} | options
        done = subprocess.run([program, *map(str, arguments)], text=True, timeout=150,
                              capture_output=True, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def command(self, *arguments):
        return self.output(BUILD / "bin/harbour-server", *arguments)

    def serve(self, *flags, program=BUILD / "bin/harbour-server", queues=QUEUES):
        log = self.folder / "log"
        self.server = self.enterContext(subprocess.Popen(
            [program, "run", "--port", "0", "--http-port", "0", "--threads", "2", "--data-dir",
             "world", "--anonymous", "player", *queues, *flags],
            stderr=self.enterContext(log.open("w")), env=os.environ | SECRETS, cwd=self.folder))
        self.addCleanup(self.server.terminate)
        while not (found := re.search(r"clients on (\S+), .* (http\S+)\n", log.read_text())):
            self.assertIsNone(self.server.poll(), log.read_text())
            time.sleep(0.01)
        self.address, self.site = found.groups()

    def stop(self):
        self.server.terminate()
        self.assertEqual(self.server.wait(), 0)

    def ask(self, method, path, body=None):
        request = urllib.request.Request(
            self.site + path, body and json.dumps(body).encode(), method=method,
            headers={"Authorization": "Bearer " + SECRETS["ORRERY_ADMIN_TOKEN"]})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            text = reply.read().decode()
        return json.loads(text) if path.startswith("/api/") else text

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not (found := condition()):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
        return found

    def join(self, account, **options):
        """Gives the account's client, once it sees its own profile."""
        token = self.command("token", "--role", "player", "--subject", account).strip()
        client = orrery.Client(self.address, join=orrery.Player({"name": account}), token=token,
                               retry_for=30, **options)
        self.addCleanup(client.close)
        client.wait(lambda: own(client, "Purse"))
        return client

    def assert_has(self, found, names):
        self.assertEqual(set(names.split()) - set(found), set())


def own(client, component):
    """Gives a component of the client's player, or None while the client does not see that."""
    if client.connected and client.entity in client.replica:
        return client.replica[client.entity].get(component)
    return None
