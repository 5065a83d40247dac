"""Runs a server that keeps its world, under restless bots, reset connections and admin edits.

It fails on a desync, if the server's memory or descriptors grow, or if the journal does not replay.
Run `./dev build` first.
"""

import argparse
import json
import os
import random
import re
import secrets
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
BIN = Path(os.environ.get("ORRERY_BUILD", HERE.parents[1] / "build/release")) / "bin"
GOLDEN = dict(line.split(" ", 1)
              for line in (HERE.parent / "protocol/golden.txt").read_text().splitlines())


class Server:
    def __init__(self, folder: Path) -> None:
        self.token = secrets.token_hex(16)
        self.log = folder / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [BIN / "orrery-server", "run", "heroes", "--port", "0", "--http-port", "0",
                 "--data-dir", folder / "world", "--checkpoint-interval", "10",
                 "--keep-checkpoints", "5", "--grace", "10"],
                stderr=log, env={**os.environ, "ORRERY_ADMIN_TOKEN": self.token})
        while not (ports := re.search(r"clients on \S+:(\d+),.*:(\d+)\n", self.log.read_text())):
            if self.process.poll() is not None:
                sys.exit(self.log.read_text())
            time.sleep(0.05)
        self.port, self.http_port = map(int, ports.groups())

    def ask(self, method: str, path: str, body: object = None) -> Any:
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.http_port}/api/{path}", json.dumps(body or {}).encode(),
            {"Authorization": f"Bearer {self.token}"}, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def usage(self) -> tuple[float, int]:
        """Resident megabytes, and open descriptors."""
        own = Path(f"/proc/{self.process.pid}")
        pages = int((own / "statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") / 1e6, len(list((own / "fd").iterdir()))


def edit(server: Server) -> None:
    made = server.ask("POST", "entities", {"Position": {"x": random.uniform(-30, 30)}})["id"]
    copy = server.ask("POST", f"entities/{made}/copy")["id"]
    server.ask("PATCH", f"entities/{copy}", {"Parent": {"entity": made}, "Scale": {"x": 2}})
    server.ask("DELETE", f"entities/{made}")
    server.ask("DELETE", f"entities/{copy}")


def reset_connections(server: Server) -> None:
    """Each ends with a TCP reset: before, inside or after its first message."""
    for port, opening in ((server.port, bytes.fromhex(GOLDEN["hello"])),
                          (server.http_port, b"GET /metrics HTTP/1.1\r\n\r\n")):
        for length in (0, len(opening) // 2, len(opening)):
            with socket.create_connection(("127.0.0.1", port), timeout=10) as link:
                link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                link.sendall(opening[:length])
                if length == len(opening):
                    link.recv(1)


def soak(server: Server, seconds: int, count: int) -> list[str]:
    """Returns what went wrong."""
    at_rest = server.usage()[1]
    samples = []
    with subprocess.Popen(
            [BIN / "orrery-bots", f"127.0.0.1:{server.port}", "--count", str(count), "--duration",
             str(seconds), "--view", "32", "--script", f"{HERE / 'restless.lua'}:3", "--script",
             "wanderer", "--script", "slow-reader", "--json", server.log.with_name("report")],
            stdout=subprocess.DEVNULL) as bots:
        try:
            while bots.poll() is None:
                edit(server)
                reset_connections(server)
                time.sleep(0.5)
                samples.append(server.usage())
        finally:
            bots.terminate()
    deadline = time.monotonic() + 30
    while server.ask("GET", "status")["players"] and time.monotonic() < deadline:
        time.sleep(0.5)

    quarter = len(samples) // 4
    memory = [statistics.median(megabytes for megabytes, _ in samples[start:start + quarter])
              for start in range(0, 4 * quarter, quarter)]
    left_open = server.usage()[1]
    print("median MB in each quarter of the run:", *(f"{each:.1f}" for each in memory))
    print(f"descriptors: {at_rest} before, {max(fds for _, fds in samples)} at most, "
          f"{left_open} after")
    return [problem for problem, holds in (
        (f"the bots exited with {bots.returncode}", bots.returncode == 0),
        ("memory grew by over a tenth after the second quarter", memory[3] <= 1.1 * memory[1]),
        ("descriptors were left open", left_open <= at_rest + 2),
        ("players were left behind", server.ask("GET", "status")["players"] == 0),
    ) if not holds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=1200)
    parser.add_argument("--bots", type=int, default=100)
    options = parser.parse_args()
    if options.seconds < 10:
        parser.error("--seconds must be at least 10")
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        try:
            problems = soak(server, options.seconds, options.bots)
        finally:
            server.process.terminate()
        if server.process.wait() != 0:
            problems.append(f"the server failed: {server.log.read_text()[-2000:]}")
        replay = [str(BIN / "orrery-server"), "replay", f"{folder}/world", "--from-tick", "0"]
        if subprocess.run(replay).returncode != 0:
            problems.append("the journal does not replay")
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
