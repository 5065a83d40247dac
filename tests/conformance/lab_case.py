"""What the rules of the suite stand on: the lab's server, a name that can move, and a link that
can stall."""

import contextlib
import os
import re
import tempfile
import urllib.request
from pathlib import Path

import orrery
from conformance.remote import Remote
from harness import PATIENCE, WITH_SECRET, Proxy, Server, run

ADMIN = "an admin token that only these tests use"


def token(role: str, *flags: str) -> str:
    return run("test-lab-server", "token", "--role", role, *flags, env=WITH_SECRET).strip()


class Hosts:
    """A hosts file that only the programs with its `env` see."""

    NAME = "lab.test"

    def __init__(self, folder: str) -> None:
        self._file = Path(folder) / "hosts"
        self._written = 0
        # As it starts, nss_wrapper unlocks two mutexes of its own that it has not locked.
        suppressions = Path(folder) / "tsan.supp"
        suppressions.write_text("mutex:libnss_wrapper.so\n")
        self.env = {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTS": str(self._file),
                    "NSS_WRAPPER_DISABLE_DEEPBIND": "1",
                    "TSAN_OPTIONS": f"suppressions={suppressions}"}
        self.point_at("127.0.0.1")

    def point_at(self, ip: str) -> None:
        # nss_wrapper keeps the file open, and reads it again if its time differs by a second.
        self._file.write_text(f"{ip} {self.NAME}\n")
        self._written += 1
        os.utime(self._file, (self._written, self._written))


class LabCase:
    """Mix it with unittest.TestCase, and give it the `command` that starts a driver."""

    command: list
    env: dict[str, str] = {}

    def setUp(self):
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)
        self.folder = self.stack.enter_context(tempfile.TemporaryDirectory())

    def serve(self, *flags: str, anonymous: str = "player", env: dict = WITH_SECRET) -> Server:
        self.server = self.stack.enter_context(
            Server("test-lab-server", "lab", "--anonymous", anonymous, "--threads", "1", *flags,
                   env=env | {"ORRERY_ADMIN_TOKEN": ADMIN}))
        return self.server

    def admin(self, route: str) -> None:
        http = re.search(r"http://127\.0\.0\.1:\d+", self.server.log())[0]
        request = urllib.request.Request(f"{http}/api/{route}", method="POST",
                                         headers={"Authorization": f"Bearer {ADMIN}"})
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            request, timeout=PATIENCE).close()

    def link(self) -> Proxy:
        link = self.stack.enter_context(Proxy(self.server.port))
        self.stack.callback(link.cut)
        return link

    def driver(self, env: dict[str, str] | None = None) -> Remote:
        return self.stack.enter_context(Remote(self.command, os.environ | self.env | (env or {})))

    def connect(self, address: str = "", **options: str) -> Remote:
        """It returns once the client has the world."""
        client = self.driver().connect(address or self.server.address, **options)
        client.reach(0)
        return client

    def director(self) -> "Director":
        director = Director(self.server.address, join=orrery.Player(), views=[])
        self.stack.callback(director.close)
        return director


class Director(orrery.Client):
    """Changes the world from outside, while the client that is being tested looks on."""

    def order(self, name: str, **fields) -> orrery.Answer:
        command = self.command(name, fields)
        self.wait(lambda: command.answer, PATIENCE)
        assert command.answer.outcome == orrery.Outcome.ACCEPTED, command.answer
        return command.answer

    def let_pass(self, ticks: int) -> int:
        tick = self.order("Add").tick + ticks
        self.wait(lambda: self.replica.tick >= tick, PATIENCE)
        return tick
