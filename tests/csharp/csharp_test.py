"""The C# client and the Unity package, on Mono. `.ci/dotnet` runs the same tests on .NET."""

import json
import os
import re
import signal
import subprocess
import time
import unittest
import urllib.request

from harness import BUILD, PATIENCE, ROOT, WITH_SECRET, Proxy, Replay, Server, token

ADMIN_TOKEN = "a token that only these tests use"
PREDICTOR = str(BUILD / "lib/libyard_predictor.so")


class Host(Server):
    """A server that does what the C# test asks for with `Check.Ask`."""

    def __init__(self, program: str, *flags: str) -> None:
        super().__init__(program, *flags, "--anonymous", "player",
                         env={**WITH_SECRET, "ORRERY_ADMIN_TOKEN": ADMIN_TOKEN})

    def admin(self, method: str, path: str, body: str = "") -> dict:
        deadline = time.monotonic() + PATIENCE
        while not (site := re.search(r"(http://127\.0\.0\.1:\d+)\D", self.log())):
            assert time.monotonic() < deadline, self.log()
            time.sleep(0.01)
        request = urllib.request.Request(
            f"{site[1]}/api/{path}", body.encode() or None, method=method,
            headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(request, timeout=PATIENCE) as reply:
            return json.load(reply)

    def answer(self, request: str, _: subprocess.Popen) -> int:
        if request.startswith("count "):
            return self.admin("GET", "status")[request.split()[1]]
        if request == "kick the client":
            request = f"POST clients/{self.admin('GET', 'clients')['clients'][0]['id']}/kick"
        return self.admin(*request.split(" ", 2)).get("id", 0)


def game(*flags: str) -> Host:
    return Host("test-game-server", "game", *flags)


def empty_heroes() -> Host:
    return Host("orrery-server", "heroes", "--set", "heroes=0", "--set", "targets=0",
                "--set", "respawn=false", "--grace", "600")


class Case(unittest.TestCase):
    def passes(self, test: str, *arguments: str, answer=None) -> None:
        with subprocess.Popen(
                ["mono", "--debug", BUILD / "tests/csharp/client_tests.exe", test, *arguments],
                env={**os.environ, "LD_LIBRARY_PATH": str(BUILD / "lib")}, text=True, bufsize=1,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            try:
                while (line := process.stdout.readline().strip()) not in ("passed", ""):
                    process.stdin.write(f"{answer(line, process)}\n")
                self.assertEqual((line, process.wait(PATIENCE)), ("passed", 0))
            finally:
                process.kill()

    def passes_with(self, host: Host, test: str, *arguments: str) -> None:
        with host:
            self.passes(test, host.address, *arguments, answer=host.answer)


class CSharpClient(Case):
    def test_typed_structs_read_every_kind_of_field(self):
        with Replay("zoo.packed.bin") as replay:
            self.passes("TypedTests.EveryKindOfFieldIsRead", replay.address)

    def test_a_player_sends_and_hears_typed_structs(self):
        self.passes_with(game(), "TypedTests.APlayerSendsAndHears")

    def test_a_typed_command_takes_data(self):
        self.passes_with(game(), "TypedTests.ACommandTakesData", token("service"))

    def test_text_comes_back_exactly(self):
        self.passes_with(game(), "TypedTests.TextComesBackExactly")

    def test_connecting_in_the_background_gives_the_client_or_the_error(self):
        self.passes_with(game(), "ConnectTests.ATaskGivesTheClientOrTheError")

    def test_a_cancelled_connect_leaves_no_player_and_no_connection(self):
        self.passes_with(game("--grace", "600"), "ConnectTests.ACancelledOneLeavesNothing")

    def test_a_frame_makes_no_garbage(self):
        self.passes_with(game(), "GarbageTests.AFrameMakesNone")

    def test_a_predicted_frame_makes_no_garbage(self):
        self.passes_with(
            Host("test-yard-server"), "GarbageTests.APredictedFrameMakesNone", PREDICTOR)

    def test_only_blittable_values_cross_to_the_library(self):
        self.passes("MarshallingTests.OnlyBlittableValuesCross",
                    str(ROOT / "clients/c/include/orrery/client.h"))


class CSharpKeepsAlive(Case):
    def test_an_absent_game_keeps_its_player_and_its_events(self):
        self.passes_with(
            game("--grace", "0.2"), "KeepAliveTests.AnAbsentGameKeepsItsPlayerAndItsEvents")

    def test_a_full_backlog_ends_the_client_after_its_events(self):
        self.passes_with(game(), "KeepAliveTests.AFullBacklogEndsTheClientAfterItsEvents")

    def test_what_nobody_listens_for_is_not_kept(self):
        self.passes_with(game(), "KeepAliveTests.WhatNobodyListensForIsNotKept")

    def test_a_long_handler_does_not_stop_the_polling(self):
        self.passes_with(game(), "KeepAliveTests.ALongHandlerDoesNotStopThePolling")

    def test_a_game_that_was_suspended_is_told_and_joins_again(self):
        with game("--grace", "0.2") as host, Proxy(host.port) as proxy:
            # Cutting the connection saves the 10 s that the server would wait.
            def suspend(_: str, process: subprocess.Popen) -> int:
                process.send_signal(signal.SIGSTOP)
                proxy.cut()
                deadline = time.monotonic() + PATIENCE
                while host.admin("GET", "entities?with=Player")["entities"]:
                    self.assertLess(time.monotonic(), deadline)
                    time.sleep(0.02)
                process.send_signal(signal.SIGCONT)
                return 0

            self.passes("KeepAliveTests.AGameThatWasSuspendedIsToldAndJoinsAgain", proxy.address,
                        answer=suspend)


class CSharpInUnity(Case):
    def test_a_mirror_image_keeps_up_and_forward(self):
        self.passes("UnityTests.AMirrorImageKeepsUpAndForward")

    def test_objects_follow_their_entities(self):
        self.passes_with(empty_heroes(), "UnityTests.ObjectsFollowTheirEntities")

    def test_predicted_entities_are_shown_once_and_ahead(self):
        self.passes_with(
            Host("test-yard-server"), "UnityTests.PredictedEntitiesAreShownOnceAndAhead", PREDICTOR)

    def test_a_failure_is_logged_if_nobody_listens(self):
        self.passes_with(empty_heroes(), "UnityTests.AFailureIsLoggedIfNobodyListens")

    def test_the_sample_plays(self):
        self.passes_with(empty_heroes(), "UnityTests.TheSamplePlays")
