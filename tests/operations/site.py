"""A real server as its operator sees it: its files, its log and its HTTP port."""

import contextlib
import http.client
import json
import logging
import os
import re
import resource
import signal
import ssl
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from harness import BUILD, PATIENCE
from orrery import Client, Player

ADMIN_TOKEN = "the admin's own token"
logging.getLogger("orrery").addHandler(logging.NullHandler())


def until(what, condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result


class Site:
    """It is given no time to start: `ready` waits for that."""

    def __init__(self, folder, *flags, program="test-game-server", env=None, descriptors=None,
                 wrapper=(), command="run"):
        def limit():
            if descriptors:
                resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors))

        self._log = tempfile.NamedTemporaryFile()
        self.tls = "--tls-cert" in flags
        self.process = subprocess.Popen(
            [*wrapper, BUILD / "bin" / program, command, "--port", "0", "--http-port", "0",
             "--threads", "2", *flags],
            cwd=folder, stderr=self._log, preexec_fn=limit,
            env=os.environ | {"ORRERY_ADMIN_TOKEN": ADMIN_TOKEN} | (env or {}))

    def log(self):
        return Path(self._log.name).read_text(errors="replace")

    def await_log(self, pattern):
        def search():
            ended = self.process.poll() is not None
            found = re.search(pattern, self.log())
            assert found or not ended, f"no '{pattern}' in: {self.log()}"
            return found

        return until(pattern, search)

    def ready(self):
        found = self.await_log(r"clients on [\d.]+:(\d+), .* on https?://[\d.]+:(\d+)\D")
        self.port, self.http_port = int(found[1]), int(found[2])
        self.address = f"127.0.0.1:{self.port}"
        return self

    def ask(self, line, body=None, headers=None, source="127.0.0.1"):
        """Gives the status, and the body as JSON or text."""
        place = {"host": "127.0.0.1", "port": self.http_port, "timeout": PATIENCE,
                 "source_address": (source, 0)}
        connection = (http.client.HTTPSConnection(**place, context=ssl._create_unverified_context())
                      if self.tls else http.client.HTTPConnection(**place))
        try:
            connection.request(*line.split(), body=None if body is None else json.dumps(body),
                               headers={"Authorization": f"Bearer {ADMIN_TOKEN}"} | (headers or {}))
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(text) if is_json else text

    def must(self, line, body=None):
        status, answer = self.ask(line, body)
        assert status in (200, 201), (line, status, answer)
        return answer

    def add(self, name, **more):
        self.must("POST /api/worlds", {"name": name, **more})

    def worlds(self):
        return {world["name"]: world for world in self.must("GET /api/worlds")["worlds"]}

    def await_durable(self, world=""):
        """Waits until all that has happened so far would outlast a kill."""
        def status():
            return self.must(f"GET /api/status?world={world}")

        tick = status()["tick"]
        until("a durable tick", lambda: status()["durable_tick"] >= tick)

    def threads(self):
        """The name and the niceness of each."""
        found = []
        for folder in Path(f"/proc/{self.process.pid}/task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                name, rest = (folder / "stat").read_text().split("(", 1)[1].rsplit(")", 1)
                found.append((name, int(rest.split()[16])))
        return found

    def join(self, name="ann", **options):
        return Client(self.address, join=Player({"name": name}), retry_for=0, **options)

    def kill(self):
        self.process.kill()
        assert self.process.wait(PATIENCE) == -signal.SIGKILL, self.log()

    def stop(self):
        """It must stop cleanly, which is also how a sanitizer's report is noticed."""
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0, self.log()

    def close(self):
        with self._log:
            try:
                if self.process.poll() is None:
                    self.stop()
            finally:
                self.process.kill()
                self.process.wait()


class SiteCase(unittest.TestCase):
    """Programs run in a folder of the test's own."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    def launch(self, *flags, **options):
        site = Site(self.folder, *flags, **options)
        self.addCleanup(site.close)
        return site

    def start(self, *flags, **options):
        return self.launch(*flags, **options).ready()

    def refusal(self, *flags, code=2, **options):
        site = self.launch(*flags, **options)
        self.assertEqual(site.process.wait(PATIENCE), code, site.log())
        return site.log()

    def run_program(self, program, *arguments, code=0, env=None):
        done = subprocess.run([BUILD / "bin" / program, *arguments], cwd=self.folder, text=True,
                              capture_output=True, timeout=PATIENCE, env=os.environ | (env or {}))
        self.assertEqual(done.returncode, code, done.stderr)
        return done
