"""Runs a server that keeps its world, under restless bots, reset connections and admin edits.

It fails on a desync, if the server's memory or descriptors grow, or if the journal does not replay.
Run `./dev build` first.
"""

import argparse
import random
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from served import BIN, Server, by_quarter, replays

HERE = Path(__file__).resolve().parent
GOLDEN = dict(line.split(" ", 1)
              for line in (HERE.parent / "protocol/golden.txt").read_text().splitlines())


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
    at_rest = server.usage().descriptors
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

    memory = by_quarter("MB", [each.megabytes for each in samples])
    left_open = server.usage().descriptors
    print(f"descriptors: {at_rest} before, {max(each.descriptors for each in samples)} at most, "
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
        server = Server(Path(folder), "heroes", "--checkpoint-interval", "10",
                        "--keep-checkpoints", "5", "--grace", "10")
        try:
            problems = soak(server, options.seconds, options.bots)
        finally:
            failure = server.stop()
        problems += failure
        if not replays(server.data):
            problems.append("the journal does not replay")
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
