"""A server for a soak, and what it uses of the machine."""

import json
import os
import re
import secrets
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

BUILD = Path(os.environ.get("ORRERY_BUILD", Path(__file__).resolve().parents[2] / "build/release"))
BIN = BUILD / "bin"


class Usage(NamedTuple):
    megabytes: float
    descriptors: int
    threads: int


class Server:
    """It keeps its world in the folder, and comes back on the same ports."""

    def __init__(self, folder: Path, *flags: str, **env: str) -> None:
        self.token = secrets.token_hex(16)
        self.data = folder / "data"
        self.log = folder / "log"
        self.port = self.http_port = 0
        self._flags = flags
        self._env = {**os.environ, **env, "ORRERY_ADMIN_TOKEN": self.token}
        folder.mkdir(exist_ok=True)
        self.start()

    def start(self) -> None:
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [BIN / "orrery-server", "run", *self._flags, "--port", str(self.port),
                 "--http-port", str(self.http_port), "--data-dir", self.data],
                stderr=log, env=self._env)
        while not (ports := re.search(r"clients on \S+:(\d+)\D.*:(\d+)\n", self.log.read_text())):
            if self.process.poll() is not None:
                sys.exit(self.log.read_text())
            time.sleep(0.05)
        self.port, self.http_port = map(int, ports.groups())

    def stop(self) -> list[str]:
        """Returns what went wrong."""
        self.process.terminate()
        failed = self.process.wait() != 0
        return [f"a server failed: {self.log.read_text()[-2000:]}"] if failed else []

    def ask(self, method: str, path: str, body: object = None) -> Any:
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.http_port}/api/{path}", json.dumps(body or {}).encode(),
            {"Authorization": f"Bearer {self.token}"}, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def usage(self) -> Usage:
        own = Path(f"/proc/{self.process.pid}")
        pages = int((own / "statm").read_text().split()[1])
        return Usage(pages * os.sysconf("SC_PAGESIZE") / 1e6, len(list((own / "fd").iterdir())),
                     len(list((own / "task").iterdir())))


def by_quarter(what: str, values: Sequence[float]) -> list[float]:
    """Prints and returns the median of each quarter of a run."""
    size = len(values) // 4
    medians = [statistics.median(values[start:start + size]) for start in range(0, 4 * size, size)]
    print(f"median {what} in each quarter of the run:", *(f"{each:.1f}" for each in medians))
    return medians


def replays(data: Path) -> bool:
    return subprocess.run([BIN / "orrery-server", "replay", data, "--from-tick", "0"],
                          capture_output=True).returncode == 0
