"""The shared library as other languages load it: from a C program, and from C# on Mono."""

import os
import re
import subprocess
import unittest

from harness import (
    BUILD, GOLDEN, PATIENCE, ROOT, Replay, Server, game, json_lines, run, secure_game, token)


class CLibrary(unittest.TestCase):
    def test_it_exports_its_header_and_nothing_else(self):
        header = (ROOT / "clients/c/include/orrery/client.h").read_text()
        symbols = subprocess.check_output(
            ["nm", "-D", "--defined-only", "-j", BUILD / "lib/liborrery.so"], text=True)
        self.assertCountEqual(symbols.split(), re.findall(r"(orrery_\w+)\(", header))

    def test_the_example_plays(self):
        with Server("orrery-server", "heroes", "--set", "targets=100") as server:
            said = run("orrery-c-example", server.address)
        start, end = map(float, re.fullmatch(r"walked from (.*) to (.*)\n", said).groups())
        self.assertGreater(end, start + 0.9)


def flat(value, name=""):
    """Nested values by the names of their fields, as the binding gives them."""
    if isinstance(value, dict):
        parts = [flat(inner, f"{name}.{key}".lstrip(".")) for key, inner in value.items()]
    elif isinstance(value, list):
        parts = [flat(inner, f"{name}[{index}]") for index, inner in enumerate(value)]
    else:
        return {name: value}
    return {key: leaf for part in parts for key, leaf in part.items()}


class CSharp(unittest.TestCase):
    def mono(self, *arguments: str) -> str:
        return subprocess.run(
            ["mono", "--debug", BUILD / "tests/languages/csharp_tests.exe", *arguments],
            env={**os.environ, "LD_LIBRARY_PATH": str(BUILD / "lib")}, stdout=subprocess.PIPE,
            text=True, check=True, timeout=2 * PATIENCE).stdout

    def test_it_decodes_the_golden_streams(self):
        expected = json_lines((GOLDEN / "zoo.heard.jsonl").read_text("utf-8"))
        for line in json_lines((GOLDEN / "zoo.jsonl").read_text("utf-8")):
            for name in filter(lambda key: key[0].isupper(), line):
                elements = line[name] if isinstance(line[name], list) else [line[name]]
                line[name] = [flat(element) for element in elements]
            expected.append(line)
        for encoding in "plain", "packed", "compact":
            with self.subTest(encoding), Replay(f"zoo.{encoding}.bin") as replay:
                self.assertEqual(json_lines(self.mono("golden", replay.address)), expected)

    def test_it_plays(self):
        with game() as server:
            self.assertEqual(self.mono("play", server.address), "passed\n")

    def test_it_is_a_service_over_tls(self):
        with secure_game() as (server, ca_file):
            said = self.mono("serve", server.address, token("service"), ca_file)
        self.assertEqual(said, "passed\n")
