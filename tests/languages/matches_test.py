"""Each client waits in a queue and follows a server's directions, in the same way."""

import contextlib
import json
import ssl
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, PATIENCE, certificate
from orrery import Reason
from stand_in import Follower, Hello, Peer, StandIn

DUEL = ("duel", "", 0, False, "")


class Follows:
    program: list

    def setUp(self):
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)
        self.first, self.second = self.server(), self.server()

    def server(self, **options) -> StandIn:
        return self.stack.enter_context(StandIn(**options))

    def start(self, **options) -> None:
        self.client = self.stack.enter_context(
            Follower(self.program, self.first.address, hat=7, **options))

    def hears(self, line: str) -> None:
        self.assertEqual(self.client.said(), line)

    def greeted(self, server: StandIn, *hello, **more) -> Peer:
        peer = server.accept()
        self.assertEqual(peer.hello, Hello(*hello, **more))
        return peer

    def playing(self, **options) -> Peer:
        self.start(world="town", **options)
        peer = self.greeted(self.first, "town")
        self.assertEqual(peer.welcome(), 7)
        peer.admit(5, "secret")
        self.hears("in 'town' as 5 after 0 moves")
        self.assertEqual(peer.next_follows(), (0, 5, 999))
        return peer

    def test_it_waits_takes_its_seat_and_hears_why_the_match_ended(self):
        self.start(queue="duel", party="us", party_size=2, token="pass")
        peer = self.greeted(self.first, match=("duel", "us", 2, False, ""), token="pass")
        for count in 1, 2:
            peer.waiting(count, 3)
            self.hears(f"waiting {count} of 3")
        peer.move("duel.1", "ticket", self.second.port)
        # It keeps the ticket until it is admitted, and from then on resumes.
        self.greeted(self.second, "duel.1", "ticket", token="pass").close()
        peer = self.greeted(self.second, "duel.1", "ticket", token="pass")
        self.assertEqual(peer.welcome(), 7)
        peer.admit(5, "secret")
        self.hears("in 'duel.1' as 5 after 0 moves")
        peer.next_follows()
        peer.close()
        peer = self.greeted(self.second, "duel.1", token="pass", follows=(0, 5, 999))
        self.assertEqual(peer.welcome(), "secret")
        peer.admit(5, "another")
        peer.goodbye(Reason.FINISHED, "Ann won")
        self.hears("finished Ann won")

    def test_a_transfer_takes_its_commands_and_its_own_view_along(self):
        peer = self.playing(send="Wave,Wave", retry=0)
        self.assertEqual(peer.next_command(), (1, 1))
        peer.move("cave", port=self.second.port)
        peer = self.greeted(self.second, "cave")
        self.assertEqual(peer.welcome(commands=("Dig", "Wave")), "secret")
        peer.admit(8, "another")
        self.hears("in 'cave' as 8 after 1 moves")
        self.assertEqual(peer.next_follows(), (0, 8))
        self.assertEqual(peer.next_command(), (1, 2))
        peer.answer(1)
        self.hears("answer 1")

    def test_it_joins_with_its_payload_where_its_join_is_sent_on_to(self):
        self.start()
        peer = self.greeted(self.first)
        peer.welcome()
        peer.move("cave")
        peer = self.greeted(self.first, "cave")
        self.assertEqual(peer.welcome(), 7)
        peer.admit(8, "secret")
        self.hears("in 'cave' as 8 after 0 moves")

    def test_a_ticket_makes_a_new_player_of_one_that_was_playing(self):
        self.playing().move("duel.1", "ticket")
        self.assertEqual(self.greeted(self.first, "duel.1", "ticket").welcome(), 7)

    def test_it_queues_again_with_its_code_if_its_seat_is_gone(self):
        self.start(queue="duel", is_private=1, retry=0)
        peer = self.greeted(self.first, match=("duel", "", 0, True, ""))
        peer.waiting(1, 2, "K7QX")
        self.hears("waiting 1 of 2 K7QX")
        for reason in Reason.EXPIRED, Reason.NO_WORLD:
            peer.move("duel.1", "ticket", self.second.port)
            self.greeted(self.second, "duel.1", "ticket").goodbye(reason)
            peer = self.greeted(self.first, match=("duel", "", 0, True, "K7QX"))
        peer.goodbye(Reason.NO_WORLD, "no match has that code")
        self.assertRegex(self.client.said(), "^error .*no match has that code")

    def test_it_asks_again_while_the_store_is_down(self):
        self.start(queue="duel", world="duel.1")
        self.greeted(self.first, "duel.1", match=DUEL).goodbye(Reason.OTHER, "the store is down")
        peer = self.greeted(self.first, "duel.1", match=DUEL)
        peer.waiting(1, 2)
        self.hears("waiting 1 of 2")
        peer.goodbye(Reason.REPLACED, "it has queued again")
        self.assertRegex(self.client.said(), "^error .*it has queued again")

    def test_it_goes_back_if_the_world_that_it_is_sent_to_is_gone(self):
        self.playing(retry=0).move("cave", port=self.second.port)
        self.greeted(self.second, "cave").goodbye(Reason.NO_WORLD)
        peer = self.greeted(self.first, "town")
        self.assertEqual(peer.welcome(), "secret")
        peer.admit(6, "another")
        self.hears("in 'town' as 6 after 1 moves")

    def test_it_finds_another_host_by_its_name(self):
        self.playing().move("cave", port=self.second.port, host="localhost")
        self.greeted(self.second, "cave").move("pit", port=self.first.port, host="127.0.0.1")
        self.assertEqual(self.greeted(self.first, "pit").welcome(), "secret")

    def test_it_is_not_sent_on_for_ever(self):
        peer = self.playing()
        for hop in range(8):
            peer.move(f"room.{hop}")
            peer = self.greeted(self.first, f"room.{hop}")
        peer.move("one more")
        self.assertRegex(self.client.said(), "^error .*sent on 8 times in a row")

    def test_a_ticket_from_a_backend_that_has_expired_is_an_error(self):
        self.start(world="duel.1", ticket="ticket")
        peer = self.greeted(self.first, "duel.1", "ticket")
        self.assertEqual(peer.welcome(), 7)
        peer.goodbye(Reason.EXPIRED, "that ticket is used")
        self.assertRegex(self.client.said(), "^error .*that ticket is used")

    def test_it_notices_a_server_that_has_no_queues(self):
        self.start(queue="duel")
        with contextlib.suppress(AssertionError, ConnectionError):
            self.first.accept().welcome()
        self.assertRegex(self.client.said(), "^error .*has no queues")

    def test_it_refuses_options_that_make_no_sense(self):
        for options, why in [({"code": "K7QX"}, "need a queue"), ({"queue": "q" * 65}, "64"),
                             ({"queue": "duel", "is_private": 1, "code": "K7QX"}, "only one"),
                             ({"ticket": "ticket"}, "needs a world")]:
            with self.subTest(options):
                self.start(**options)
                self.assertRegex(self.client.said(), f"^error .*{why}")

    def test_it_keeps_to_tls_and_checks_the_name_of_each_host(self):
        cert, key = self.stack.enter_context(certificate("IP:127.0.0.1"))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(cert, key)
        self.first, self.second = self.server(tls=context), self.server(tls=context)
        self.playing(ca_file=cert).move("cave", port=self.second.port)
        self.greeted(self.second, "cave").move("pit", port=self.first.port, host="localhost")
        with self.assertRaises((OSError, AssertionError)):
            self.first.accept()


class FollowsOnItsOwn(Follows):
    """This takes seconds, so it is left out for the bindings, which have the C++ library's code."""

    def test_it_gives_up_a_server_that_is_out_of_reach(self):
        nowhere = self.server(listens=False)
        self.playing(retry=0).move("cave", port=nowhere.port)
        with Follower(self.program, self.second.address, queue="duel", retry=0):
            self.greeted(self.second, match=DUEL).move("duel.1", "ticket", nowhere.port)
            self.assertEqual(self.greeted(self.first, "town").welcome(), "secret")
            self.greeted(self.second, match=DUEL)


class PythonFollows(FollowsOnItsOwn, unittest.TestCase):
    program = [sys.executable, "-B", Path(__file__).with_name("follower.py")]


class CppFollows(FollowsOnItsOwn, unittest.TestCase):
    program = [BUILD / "bin/test-cpp-follower"]


class CFollows(Follows, unittest.TestCase):
    program = [BUILD / "bin/test-c-follower"]


class CSharpFollows(Follows, unittest.TestCase):
    program = ["mono", BUILD / "tests/languages/follower.exe"]


class TypeScriptFollows(FollowsOnItsOwn, unittest.TestCase):
    program = ["node", BUILD / "tests/web/follower.mjs"]


@contextlib.contextmanager
def bots(address: str, script: str, *flags: str):
    """Gives a function that ends the run, and returns its report."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as file:
        file.write(script)
        file.flush()
        with subprocess.Popen(
                [BUILD / "bin/orrery-bots", address, "--duration", "600", "--threads", "1",
                 "--script", file.name, *flags],
                stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:

            def report() -> dict:
                process.terminate()
                return json.loads(process.communicate(timeout=PATIENCE)[0])

            try:
                yield report
            finally:
                process.kill()


class BotsFollow(unittest.TestCase):
    SCRIPT = """
        bot.connect{join = {hat = 7}}
        assert(bot.world() == "duel.1" and bot.moves() == 0)
        bot.send("Wave")
        while bot.moves() == 0 do
          assert(bot.entity() == 5)
          bot.wait(0)
        end
        assert(bot.world() == "cave" and bot.entity() == 8 and bot.tick() == 3)
        bot.count("moves")
        bot.send("Dig")
        bot.wait(math.huge)
    """

    def test_a_script_goes_on_in_the_next_world_and_starts_again_for_the_next_match(self):
        with StandIn() as server, bots(server.address, self.SCRIPT, "--count", "1", "--queue",
                                       "duel") as report:
            for _ in range(2):
                peer = server.accept()
                self.assertEqual(peer.hello, Hello(match=DUEL))
                peer.move("duel.1", "ticket")
                peer = server.accept()
                self.assertEqual(peer.welcome(), 7)
                peer.admit(5, "secret")
                peer.snapshot(9000)
                self.assertEqual(peer.next_command(), (1, 1))
                peer.answer(1)
                peer.move("cave")
                peer = server.accept()
                self.assertEqual(peer.welcome(commands=("Dig",)), "secret")
                peer.admit(8, "another", last_command=1)
                peer.snapshot(3)
                self.assertEqual(peer.next_command(), (2, 1))
                peer.goodbye(Reason.FINISHED, "a draw")
            server.accept().waiting(1, 2)
            got = report()
        self.assertEqual(got["problems"], [])
        expected = {"exit_code": 0, "matches_finished": 2, "world_moves": 2, "resumes": 0,
                    "counts": {"moves": 2}}
        self.assertEqual({key: got[key] for key in expected}, expected)
