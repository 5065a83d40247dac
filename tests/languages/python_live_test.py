"""The Python client against real servers."""

import io
import logging
import re
import subprocess
import sys
import tempfile
import unittest
from unittest import mock

from harness import PATIENCE, ROOT, Proxy, Server, game, json_lines, run, secure_game, token
from orrery import Client, Disconnected, OrreryError, Outcome, Player, Reason, Service, View
from orrery._internal import writing

logging.getLogger("orrery").addHandler(logging.NullHandler())


def digest_of(amounts) -> int:
    digest = 0
    for amount in amounts:
        digest = (digest * 1_000_003 + amount) % 2**64
    return digest


def await_own(client: Client, component: str, condition=lambda value: True):
    def own():
        return client.replica.get(client.entity, {}).get(component)

    client.wait(lambda: own() is not None and condition(own()), PATIENCE)
    return own()


class PythonWatches(unittest.TestCase):
    SCENE = "heroes", "--set", "heroes=20", "--set", "targets=200"

    def test_its_replica_equals_the_simulated_world(self):
        with Server("orrery-server", *self.SCENE) as server, Client(server.address) as client:
            client.wait(lambda: client.in_step and client.replica.tick > 60, PATIENCE)
        seen = io.StringIO()
        client.replica.dump(seen)
        with tempfile.NamedTemporaryFile("r") as dump:
            run("orrery-server", "simulate", *self.SCENE, "--ticks", str(client.replica.tick),
                "--dump", dump.name)
            truth = {line.get("id"): line for line in json_lines(dump.read())}
        placed = [line for line in json_lines(seen.getvalue()) if "Position" in line]
        self.assertEqual((len(placed), client.desyncs), (220, 0))
        for line in placed:
            real = truth[line["id"]]
            self.assertEqual(line["Appearance"], real["Appearance"])
            for axis, value in line["Position"].items():
                self.assertAlmostEqual(value, real["Position"][axis], delta=0.000503)

    def test_it_gets_only_its_views(self):
        with Server("orrery-server", *self.SCENE) as server:
            with Client(server.address, views=[]) as client:
                client.wait(lambda: client.in_step, PATIENCE)
                self.assertEqual(list(client.replica.having("Position")), [])
                client.set_views([View(components=["Position"])])
                client.wait(lambda: client.in_step, PATIENCE)
                self.assertEqual([list(each) for each in client.replica.having("Position")],
                                 [["Position"]] * 220)

    def test_it_finds_a_server_that_restarted(self):
        left = []
        with Server("orrery-server", *self.SCENE) as first, Proxy(first.port) as proxy:
            with Client(proxy.address, on_snapshot=lambda now: left.extend(now.left)) as client:
                client.wait(lambda: client.in_step, PATIENCE)
                with Server("orrery-server", "hello-cube") as second:
                    proxy.port = second.port
                    first.stop()
                    client.wait(lambda: client.server.scene == "hello-cube" and client.in_step,
                                PATIENCE)
                self.assertGreaterEqual(len(left), 220)
                self.assertEqual(list(client.replica.having("Hero")), [])

    def test_it_gives_up_after_the_time_it_was_given(self):
        with game() as server, Client(server.address, retry_for=0.2) as client:
            server.stop()
            with self.assertRaises(Disconnected):
                client.poll(PATIENCE)

    def test_it_notices_a_link_that_has_gone_silent(self):
        with game() as server, Proxy(server.port) as proxy, Client(proxy.address) as client:
            proxy.deaf = True
            with mock.patch("orrery._internal.client._SILENCE_SECONDS", 0.3):
                client.wait(lambda: not client.connected, PATIENCE)
            client.wait(lambda: client.in_step, PATIENCE)


class PythonPlays(unittest.TestCase):
    def test_it_joins_steers_commands_hears_and_leaves(self):
        events = []
        with game() as server, Client(server.address, on_event=events.append) as spectator:
            player = Client(server.address, join=Player({"name": "Zoë", "team": 2}),
                            token=token("player", "--claim", "level=7"))
            self.assertEqual(await_own(player, "Badge"), {"name": "Zoë", "team": 2})
            self.assertEqual(await_own(player, "Rank"), {"level": 7})
            await_own(player, "Position", lambda at: player.input({"Push": {"x": -1}})
                      or at["x"] < -3)
            spawn = player.command("Spawn", {"x": 4.5, "size": "large", "armed": True})
            unlucky = player.command("Add", {"amount": 13})
            player.flush(PATIENCE)
            self.assertEqual((unlucky.answer.outcome, unlucky.answer.reason),
                             (Outcome.REJECTED, "unlucky"))
            player.wait(lambda: spawn.answer.entity in player.replica, PATIENCE)
            self.assertEqual(player.replica[spawn.answer.entity]["Position"]["x"], 4.5)
            player.command("Shout", {"about": player.entity})
            player.leave(PATIENCE)
            spectator.wait(lambda: len(events) == 2, PATIENCE)
        self.assertEqual([(event.name, event.fields) for event in events],
                         [("Heard", {"about": player.entity, "number": 0}),
                          ("Gone", {"name": "Zoë"})])

    def test_paced_input_names_each_tick_once_and_steers(self):
        with game() as server, mock.patch.object(writing, "inputs", wraps=writing.inputs) as sent:
            player = Client(server.address, join=Player({"name": "Ann"}), token=token("player"))
            await_own(player, "Position", lambda at: (
                player.pace_input({"Push": {"x": -1}}, seen=2.5), at["x"] < -3)[1])
            self.assertRaises(ValueError, player.pace_input, {}, seen=-1)
            player.close()
        ticks = [call.args[0] for call in sent.call_args_list]
        self.assertEqual(ticks, sorted(set(ticks)))
        self.assertEqual({call.args[1] for call in sent.call_args_list}, {2.5})

    def test_each_command_is_applied_once_though_the_answers_are_lost(self):
        amounts = range(100, 300)
        with game("--command-rate", "1000") as server, Proxy(server.port) as proxy:
            spectator, player = Client(server.address), Client(proxy.address, join=Player())
            with spectator, player:
                entity = player.entity
                proxy.deaf = True
                sent = [player.command("Add", {"amount": amount}) for amount in amounts]
                player.poll()
                spectator.wait(lambda: list(spectator.replica.having("Tally")), PATIENCE)
                proxy.cut()
                player.flush(PATIENCE)
                tally = await_own(player, "Tally", lambda tally: tally["count"] >= len(amounts))
        self.assertEqual(player.entity, entity)
        self.assertEqual(tally, {"count": len(amounts), "digest": digest_of(amounts)})
        self.assertEqual({command.answer.outcome for command in sent}, {Outcome.ACCEPTED})

    def test_a_player_that_is_replaced_does_not_fight_back(self):
        with game() as server, Client(server.address, join=Player()) as first:
            with Client(server.address, join=Player(resume=first.resume_token)) as second:
                self.assertEqual(second.entity, first.entity)
                with self.assertRaises(Disconnected) as caught:
                    first.poll(PATIENCE)
        self.assertEqual(caught.exception.reason, Reason.REPLACED)

    def test_mistakes_are_explained_before_anything_is_sent(self):
        with game() as server, Client(server.address, join=Player()) as player:
            for name, fields, data, message in [
                ("Ad", {}, b"", "no command 'Ad' among.*'Add'"),
                ("Add", {"amuont": 1}, b"", "Add: there is no field 'amuont'"),
                ("Add", {"amount": -1}, b"", "does not fit"),
                ("Add", {"amount": 1.5}, b"", "does not fit"),
                ("Spawn", {"size": "huge"}, b"", "does not fit"),
                ("Spawn", {"label": "far too long"}, b"", "does not fit"),
                ("Add", {}, bytes(5000), "at most 4096 bytes"),
            ]:
                with self.assertRaisesRegex(ValueError, message):
                    player.command(name, fields, data)
            with self.assertRaisesRegex(Disconnected, "no villains"):
                Client(server.address, join=Player({"name": "villain"}))
            with Client(server.address) as spectator, self.assertRaisesRegex(OrreryError, "join="):
                spectator.command("Add")


class PythonServes(unittest.TestCase):
    def test_a_feed_goes_on_where_the_last_process_stopped(self):
        options = {"join": Service("feed"), "token": token("service")}
        with game() as server:
            with Client(server.address, **options) as feed:
                for number in range(2000):
                    feed.command("Report", {"key": f"bus {number % 50}", "x": number})
            with Client(server.address, **options) as feed:
                self.assertEqual(feed.last_command, 2000)
                with self.assertRaisesRegex(ValueError, "above the last, 2000"):
                    feed.command("Report", sequence=2000)
                large = [feed.command("Report", {"key": "map"}, bytes(1 << 20), sequence=number)
                         for number in (None, 3000, None, None, None)]
            with Client(server.address) as spectator:
                spectator.wait(lambda: spectator.in_step and len(spectator.replica) > 50, PATIENCE)
        self.assertEqual([each.answer.sequence for each in large], [2001, 3000, 3001, 3002, 3003])
        places = [each["Position"] for each in spectator.replica.having("Position")]
        self.assertCountEqual([(place["x"], place["z"]) for place in places],
                              [(0, 1 << 20), *((x, 0) for x in range(1950, 2000))])

    def test_commands_wait_while_the_server_is_away(self):
        with game() as first, Proxy(first.port) as proxy:
            with Client(proxy.address, join=Service("feed"), token=token("service")) as feed:
                first.stop()
                feed.wait(lambda: not feed.connected, PATIENCE)
                feed.command("Add", {"amount": 5})
                with game() as second:
                    proxy.port = second.port
                    self.assertEqual(await_own(feed, "Tally"), {"count": 1, "digest": 5})
                    feed.flush(PATIENCE)

    def test_a_crash_of_a_server_with_a_journal_loses_and_repeats_nothing(self):
        amounts = range(100, 1100)
        folder = self.enterContext(tempfile.TemporaryDirectory())
        flags = "--data-dir", folder, "--service-rate", "1000"
        with game(*flags) as first, Proxy(first.port) as proxy:
            with Client(proxy.address, join=Service("feed"), token=token("service")) as feed:
                sent = [feed.command("Add", {"amount": amount}) for amount in amounts]
                feed.wait(lambda: sent[300].answer, PATIENCE)
                first.crash()
                with game(*flags) as second:
                    proxy.port = second.port
                    feed.wait(lambda: not feed.connected, PATIENCE)
                    feed.wait(lambda: feed.connected, PATIENCE)
                    feed.flush(PATIENCE)
                    tally = await_own(feed, "Tally", lambda tally: tally["count"] >= len(amounts))
        self.assertEqual(tally, {"count": len(amounts), "digest": digest_of(amounts)})

    def test_it_needs_a_token_for_its_role_and_its_world(self):
        with game() as server:
            for wrong in "", token("player"), token("service", "--world", "another"):
                with self.assertRaises(Disconnected) as caught:
                    Client(server.address, join=Service("feed"), token=wrong)
                self.assertEqual(caught.exception.reason, Reason.UNAUTHORISED)
            with self.assertRaises(Disconnected) as caught:
                Client(server.address, world="nowhere")
            self.assertEqual(caught.exception.reason, Reason.NO_WORLD)


class PythonTls(unittest.TestCase):
    def test_it_talks_through_a_certificate_that_it_trusts(self):
        with secure_game() as (server, ca_file):
            with Client(server.address, ca_file=ca_file, join=Service("feed"),
                        token=token("service")) as feed:
                report = feed.command("Report", {"key": "map"}, bytes(1 << 20))
        self.assertEqual(report.answer.outcome, Outcome.ACCEPTED)

    def test_it_refuses_an_unknown_authority_another_name_and_no_tls(self):
        with secure_game("DNS:other.invalid") as (server, ca_file):
            with self.assertRaisesRegex(Disconnected, "self.signed"):
                Client(server.address, tls=True)
            with self.assertRaisesRegex(Disconnected, "mismatch"):
                Client(server.address, ca_file=ca_file)
        with game() as server, self.assertRaisesRegex(Disconnected, "cannot connect"):
            Client(server.address, tls=True)


class PythonGuide(unittest.TestCase):
    def test_the_examples_in_the_manual_run(self):
        manual = (ROOT / "docs/clients.md").read_text("utf-8")
        player, feed = re.findall(r"```python\n(.*?)```", manual, re.S)
        with Server("orrery-server", "heroes", "--set", "targets=100") as server:
            self.assertIn("points", self.run_example(player, server))
        with game() as server:
            given = f"token = {token('service')!r}; readings = [('bus 1', 2.5)]\n"
            self.assertEqual(self.run_example(given + feed, server), "")
            with Client(server.address) as spectator:
                spectator.wait(lambda: list(spectator.replica.having("Position")), PATIENCE)

    def run_example(self, code: str, server: Server) -> str:
        code = code.replace("127.0.0.1:7777", server.address)
        return subprocess.run([sys.executable, "-B", "-c", code], check=True, text=True,
                              stdout=subprocess.PIPE, timeout=PATIENCE).stdout
