"""Runs matches of skirmish on two servers that share a store, for bots that queue, predict and use
datagrams. One server is killed or restarted again and again, and the other runs throughout.

It fails on a desync, if the lasting server's memory or descriptors grow, if a thread or a match is
left behind, or if a finished match does not replay. Run `./dev build` first.
"""

import argparse
import collections
import json
import os
import random
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from served import BIN, BUILD, Server, Usage, by_quarter, replays

# A match takes up to 180 s. Each wave of bots ends by leaving some matches half played.
WAVE_SECONDS = 240
GRACE_SECONDS = 15
# The pools for loading, encoding, disks and closing grow to their limits, and keep their threads.
POOLED_THREADS = 2 * (os.cpu_count() or 1) + 2 + 16 + 16


class Soak:
    def __init__(self, folder: Path, bots: int) -> None:
        self.bots = bots
        self.folder = folder
        self.problems: list[str] = []
        self.counts: collections.Counter[str] = collections.Counter()
        self.samples: list[Usage] = []
        env = {"ORRERY_STORE": f"sqlite:{folder}/store", "ORRERY_TOKEN_SECRET": secrets.token_hex()}
        self.lasting, self.battered = (
            Server(folder / name, "skirmish", "--queue", "duel=skirmish:2-4", "--udp", "--grace",
                   str(GRACE_SECONDS), "--checkpoint-interval", "20", **env)
            for name in ("lasting", "battered"))
        (folder / "tokens").write_text("".join(
            subprocess.check_output([BIN / "orrery-server", "token", "--subject", f"bot{number}",
                                     "--expires-in", "86400"], env=os.environ | env, text=True)
            for number in range(bots)))

    def strike(self) -> None:
        if random.random() < 0.5:
            self.battered.process.kill()
            self.battered.process.wait()
            self.counts["kills"] += 1
        else:
            self.problems += self.battered.stop()
            self.counts["restarts"] += 1
        time.sleep(random.uniform(0, 3))
        self.battered.start()

    def wave(self, seconds: int) -> None:
        report = self.folder / "report"
        with subprocess.Popen(
                [BIN / "orrery-bots", f"127.0.0.1:{self.lasting.port}", "--queue", "duel",
                 "--script", "fighter", "--count", str(self.bots), "--duration", str(seconds),
                 "--udp", "--latency", "40", "--jitter", "20", "--threads", "1",
                 "--predictor", BUILD / "lib/libskirmish_predictor.so",
                 "--token-file", self.folder / "tokens", "--json", report],
                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as bots:
            try:
                next_strike = time.monotonic() + random.uniform(10, 40)
                while bots.poll() is None:
                    time.sleep(0.5)
                    self.samples.append(self.lasting.usage())
                    if time.monotonic() > next_strike:
                        self.strike()
                        next_strike = time.monotonic() + random.uniform(10, 40)
            finally:
                bots.terminate()
        # The strikes count as disconnects, so the exit code says nothing.
        totals = json.loads(report.read_text())
        self.counts.update({name: totals[name] for name in (
            "desyncs", "script_errors", "failed", "starved", "disconnects", "resumes",
            "matches_finished", "udp_datagrams", "prediction_checked", "prediction_corrected")})

    def matches_left(self) -> list[str]:
        def listed() -> list[str]:
            return [world["name"] for server in (self.lasting, self.battered)
                    for world in server.ask("GET", "worlds")["worlds"]
                    if world["name"].startswith("duel.")]

        deadline = time.monotonic() + GRACE_SECONDS + 90
        while listed() and time.monotonic() < deadline:
            time.sleep(1)
        return listed()

    def run(self, seconds: int) -> None:
        at_rest = self.lasting.usage()
        for start in range(0, seconds, WAVE_SECONDS):
            self.wave(min(WAVE_SECONDS, seconds - start))
        left, after = self.matches_left(), self.lasting.usage()
        print(", ".join(f"{name} {count}" for name, count in self.counts.items()))
        memory = by_quarter("MB", [each.megabytes for each in self.samples])
        print(f"at rest before: {at_rest}\nat rest after: {after}")
        self.problems += [f"there were {name}" for name in ("desyncs", "script_errors", "starved")
                          if self.counts[name] != 0]
        self.problems += [f"there were no {name}" for name in (
            "matches_finished", "udp_datagrams", "prediction_checked", "resumes")
            if self.counts[name] == 0]
        self.problems += [problem for problem, holds in (
            ("memory grew by over a tenth after the second quarter", memory[3] <= 1.1 * memory[1]),
            ("threads were left behind", after.threads <= at_rest.threads + POOLED_THREADS),
            ("descriptors were left open", after.descriptors <= at_rest.descriptors + 4),
            (f"matches were left behind: {left}", not left)) if not holds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=1200)
    parser.add_argument("--bots", type=int, default=24)
    options = parser.parse_args()
    if options.seconds < WAVE_SECONDS:
        parser.error(f"--seconds must be at least {WAVE_SECONDS}")
    with tempfile.TemporaryDirectory() as folder:
        soak = Soak(Path(folder), options.bots)
        try:
            soak.run(options.seconds)
        finally:
            problems = soak.problems + soak.lasting.stop() + soak.battered.stop()
        finished = sorted(Path(folder).glob("*/data/finished/*"))
        problems += [f"{match.name} does not replay" for match in finished if not replays(match)]
        print(f"replayed {len(finished)} finished matches")
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
