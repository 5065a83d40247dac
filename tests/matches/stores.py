"""The two kinds of store, as a test starts, reads and disturbs them."""

import contextlib
import glob
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
from pathlib import Path

from harness import PATIENCE
from operations.site import until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Sqlite:
    """It has no process, so to be down is to be locked by somebody else."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._lock = None
        self.clear()

    def clear(self):
        self._path = Path(tempfile.mkdtemp(dir=self._folder.name)) / "store.sqlite"
        self.address = f"sqlite:{self._path}"

    def rows(self, query):
        with contextlib.closing(sqlite3.connect(self._path, PATIENCE)) as connection, connection:
            return [[str(value) for value in row] for row in connection.execute(query)]

    def freeze(self):
        self._lock = sqlite3.connect(self._path, PATIENCE, isolation_level=None)
        self._lock.execute("BEGIN IMMEDIATE")

    def revive(self):
        if self._lock:
            self._lock.close()
        self._lock = None

    kill = freeze

    def close(self):
        self.revive()
        self._folder.cleanup()


class Postgres:
    """A server of the test's own, on a free port of the loopback address."""

    def __init__(self):
        found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"))
        self._programs = Path(found).resolve().parent
        self._folder = tempfile.TemporaryDirectory()
        # It refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder.name, self._user)
        subprocess.run([self._programs / "initdb", "--no-sync", "--auth=trust", "--encoding=UTF8",
                        "--no-locale", "--username=game", "data"], cwd=self._folder.name,
                       user=self._user, check=True, capture_output=True, timeout=PATIENCE)
        self._port = free_port()
        self.address = f"postgresql://game:hunter2@127.0.0.1:{self._port}/postgres"
        self._process = None
        self._frozen = []
        self.revive()

    def _psql(self, query):
        return subprocess.run([self._programs / "psql", "-XAtq", "-F\t", self.address, "-c", query],
                              text=True, capture_output=True, timeout=PATIENCE)

    def clear(self):
        self.revive()
        self.rows("DROP SCHEMA public CASCADE; CREATE SCHEMA public")

    def rows(self, query):
        done = self._psql(query)
        assert done.returncode == 0, done.stderr
        return [line.split("\t") for line in done.stdout.splitlines()]

    def _signal_frozen(self, number):
        for process in self._frozen:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, number)

    def freeze(self):
        first = self._process.pid
        os.kill(first, signal.SIGSTOP)
        os.waitid(os.P_PID, first, os.WSTOPPED)
        children = subprocess.run(["pgrep", "-P", str(first)], text=True, capture_output=True)
        self._frozen = [*map(int, children.stdout.split()), first]
        self._signal_frozen(signal.SIGSTOP)

    def kill(self):
        self.freeze()
        self._signal_frozen(signal.SIGKILL)
        self._frozen = []
        self._process.wait(PATIENCE)

    def revive(self):
        def answers():
            # After a kill it refuses to start until the last of its old processes has gone.
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    [self._programs / "postgres", "-D", "data", "-p", str(self._port),
                     "-h", "127.0.0.1", "-k", "", "-c", "shared_buffers=16MB",
                     # Tests kill processes and not the machine, and a busy disk would end leases.
                     "-c", "fsync=off"],
                    cwd=self._folder.name, user=self._user, stderr=subprocess.DEVNULL)
            return self._psql("SELECT 1").returncode == 0

        self._signal_frozen(signal.SIGCONT)
        self._frozen = []
        until("PostgreSQL", answers)

    def close(self):
        self._signal_frozen(signal.SIGCONT)
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait(PATIENCE)
        self._folder.cleanup()


def profiles(store, component):
    """The values of one component, by account."""
    query = f"SELECT account, value FROM orrery_profiles WHERE component = '{component}'"
    return {account: json.loads(value) for account, value in store.rows(query)}
