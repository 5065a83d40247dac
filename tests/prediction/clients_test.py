"""The yard's predictor in the real programs: the bots, and C# over the C interface."""

import json
import os
import re
import subprocess
import tempfile
import unittest
import urllib.error
import urllib.request

from harness import BUILD, PATIENCE, ROOT, Server, game

PREDICTOR = str(BUILD / "lib/libyard_predictor.so")


def bots(*arguments: str) -> subprocess.CompletedProcess:
    return subprocess.run([BUILD / "bin/orrery-bots", *arguments], text=True, capture_output=True,
                          timeout=PATIENCE)


def play(server: Server, predictor: str, seconds: int) -> subprocess.CompletedProcess:
    return bots(server.address, "--count", "2", "--duration", str(seconds), "--latency", "100",
                "--script", str(ROOT / "tests/prediction/runner.lua"), "--predictor", predictor)


class PredictingBots(unittest.TestCase):
    def test_they_report_what_was_checked_and_corrected(self):
        with Server("test-yard-server") as server:
            done = play(server, PREDICTOR, 4)
        # Code 4 says that the bots were slow, as they may be on a busy machine.
        self.assertIn(done.returncode, (0, 4), done.stderr)
        report = json.loads(done.stdout)
        self.assertGreater(report["counts"]["predicted_frames"], 0)
        self.assertLess(report["prediction_corrected"], report["prediction_checked"])
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(done.stdout)
            file.flush()
            merged = json.loads(bots("merge", file.name, file.name).stdout)
        for name in "prediction_checked", "prediction_corrected":
            self.assertEqual(merged[name], 2 * report[name])

    def test_a_predictor_that_does_not_fit_fails_the_run(self):
        with game() as server:
            done = play(server, PREDICTOR, 30)
            self.assertEqual(done.returncode, 1)
            self.assertIn("has no predicted systems", done.stderr)
            done = play(server, str(BUILD / "lib/liborrery.so"), 30)
            self.assertEqual(done.returncode, 2)
            self.assertIn("is not a predictor", done.stderr)

    def test_a_world_that_predicts_nothing_serves_no_predictor(self):
        with game() as server, self.assertRaises(urllib.error.HTTPError) as refusal:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.log())[0]
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"{address}/predictor.wasm", timeout=PATIENCE)
        with refusal.exception as answer:
            self.assertEqual(answer.code, 404)


class PredictingCSharp(unittest.TestCase):
    def test_it_draws_its_player_and_its_rocket(self):
        with Server("test-yard-server") as server:
            said = subprocess.run(
                ["mono", "--debug", BUILD / "tests/languages/csharp_tests.exe", "predict",
                 server.address, PREDICTOR],
                env={**os.environ, "LD_LIBRARY_PATH": str(BUILD / "lib")}, stdout=subprocess.PIPE,
                text=True, check=True, timeout=2 * PATIENCE).stdout
        self.assertEqual(said, "passed\n")
