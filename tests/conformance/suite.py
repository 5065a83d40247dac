"""The rules that every client follows."""

import base64
import json
import math
import signal
import struct
import time

from conformance.lab_case import Hosts, LabCase, token
from conformance.remote import Ended, Invalid
from harness import certificate, free_port

ACCEPTED, REJECTED = 0, 1
MARK = "\ufeff"


class ValueRules(LabCase):
    def assert_kept(self, client, **fields):
        """They come back unchanged, both in a component and in an event."""
        answer = client.command("Keep", **fields)
        self.assertEqual((answer.outcome, answer.reason), (ACCEPTED, ""))
        client.reach(answer.tick)
        name, heard = client.until(
            lambda: next((own[1:] for own in client.events if own[0] == answer.tick), None))
        self.assertEqual(name, "Kept")
        for field, value in fields.items():
            read = int if isinstance(value, bool) else type(value)
            self.assertEqual(read(heard[field]), value, field)
            self.assertEqual(read(client.get(client.state.entity, "Values", field)), value, field)

    def test_every_kind_of_value_goes_there_and_back_exactly(self):
        self.serve()
        client = self.connect(player="Ann")
        (tenth,) = struct.unpack("f", struct.pack("f", 0.1))
        self.assert_kept(client, flag=True, tiny=-128, large=-2**63, huge=2**64 - 1, single=tenth,
                         twice=1e300, colour="green", other=client.state.entity, text="crème 🐟")
        self.assert_kept(client, flag=False, tiny=127, large=2**63 - 1, huge=2**53 + 1,
                         single=-0.5, twice=math.pi, colour="red", other=0, text="x" * 24)
        # A whole number may come as a float, and what is left out has its default.
        client.reach(client.command("Keep", large=3.0, twice=2, colour=5).tick)
        self.assertEqual([client.get(client.state.entity, "Values", field)
                          for field in ("large", "tiny", "colour", "text", "absent")],
                         ["3", "7", "green", "", None])
        client.reach(client.command("Keep", large=4, colour="verdant").tick)
        self.assertEqual(client.get(client.state.entity, "Values", "colour"), "green", "first name")

    def test_text_keeps_a_leading_byte_order_mark_wherever_it_goes(self):
        self.serve()
        client = self.connect(player=MARK + "Ann")
        self.assert_kept(client, text=MARK + "a")
        self.assertEqual(client.get(client.state.entity, "Guest", "name"), MARK + "Ann")
        self.assertEqual(client.command("Refuse", reason=MARK + "nö").reason, MARK + "nö")

    def test_a_value_that_its_field_cannot_hold_is_refused_at_once(self):
        self.serve()
        client = self.connect(player="Ann")
        for field, value in [
                ("huge", -1), ("huge", -1.0), ("other", -1), ("large", 2**63), ("large", 1.5),
                ("flag", 2), ("flag", -1), ("twice", "many"), ("large", "many"), ("colour", "blue"),
                ("text", 5), ("text", "x" * 25), ("text", "é" * 12 + "x"), ("misspelt", 1)]:
            with self.subTest(field=field, value=value), self.assertRaisesRegex(Invalid, field):
                client.send("Keep", **{field: value})
        self.assertRaisesRegex(Invalid, "Misspelt", client.send, "Misspelt")
        self.assertRaisesRegex(Invalid, "Misspelt", client.pace, "Misspelt")
        self.assertRaisesRegex(Invalid, "Steer", client.pace, "Steer", x=0.5)
        self.assertEqual(client.state.last_command, 0)
        # Only the server knows how narrow an integer is.
        self.assertEqual(client.command("Keep", tiny=128).outcome, REJECTED)


class ChangeRules(LabCase):
    def test_it_is_told_exactly_what_became_of_an_entity(self):
        self.serve()
        director, client = self.director(), self.connect()
        thing = director.order("Make", x=1).entity

        def after(name, **fields):
            client.reach(director.order(name, **fields).tick + 6)
            return client.take_changes(thing)

        self.assertEqual(after("Add"), ["entered"])
        self.assertEqual(after("Move", thing=thing, x=2), ["changed Position"])
        self.assertEqual(after("Move", thing=thing, x=2), [])
        self.assertEqual(after("Move", thing=thing, x=100), ["changed Position"], "another cell")
        self.assertEqual(after("Paint", thing=thing), ["changed Painted"])
        client.order("view", 100, 50)
        self.assertEqual(after("Add"), [], "another view that has it too")
        self.assertEqual(after("Move", thing=thing, x=900), ["left"])
        self.assertIsNone(client.get(thing, "Position", "x"))
        client.order("view", 900, 50)
        self.assertEqual(after("Add"), ["entered"])
        self.assertEqual(after("Kill", thing=thing), ["destroyed"])

    def test_far_behind_it_still_tells_the_dead_from_those_that_left_or_stayed(self):
        self.serve("--snapshot-rate", "60")
        director, link = self.director(), self.link()
        victim, walker, stayer, *noises = (
            director.order("Make", x=1, noisy=index > 2).entity for index in range(9))
        client = self.connect(link.address)
        client.order("view", 0, 50)
        client.reach(director.let_pass(6))
        link.stalled = True
        # By now the server has stopped sending, and by the end it has forgotten the deltas.
        director.let_pass(90)
        director.order("Kill", thing=victim)
        director.order("Move", thing=walker, x=900)
        end = director.let_pass(70)
        for thing in victim, walker, stayer, *noises:
            client.take_changes(thing)
        link.stalled = False
        client.reach(end)
        self.assertEqual([client.take_changes(thing) for thing in (victim, walker, stayer)],
                         [["destroyed"], ["left"], []])
        self.assertEqual(client.state.desyncs, 0)

    def test_with_a_new_connection_everything_leaves_and_enters_anew(self):
        self.serve()
        thing, link = self.director().order("Make").entity, self.link()
        client = self.connect(link.address, player="Ann")
        client.until(lambda: client.take_changes(thing))
        link.cut()
        heard = []
        client.until(lambda: heard.extend(client.take_changes(thing)) or "entered" in heard)
        self.assertEqual(heard, ["left", "entered"])


class CommandRules(LabCase):
    def test_each_is_answered_in_order_and_may_have_a_number_of_the_callers(self):
        self.serve()
        for role in {"player": "Ann"}, {"service": "feed", "token": token("service")}:
            client = self.connect(**role)
            self.assertEqual([client.send("Add", sequence) for sequence in (0, 0, 2**40, 0)],
                             [1, 2, 2**40, 2**40 + 1])
            self.assertRaises(Invalid, client.send, "Add", 2**40 + 1)
            client.answer_to(2**40 + 1)
            self.assertEqual([own[:2] for own in client.answers],
                             [(number, ACCEPTED) for number in (1, 2, 2**40, 2**40 + 1)])
            self.assertEqual(client.state[5:7], (2**40 + 1, 0), "no journal, so none is durable")
        client.close()
        self.assertEqual(self.connect(**role).state.last_command, 2**40 + 1)
        self.assertRaises(Invalid, self.connect().send, "Add")

    def test_one_whose_answer_is_lost_counts_once(self):
        self.serve()
        director, link = self.director(), self.link()
        total = director.order("Add").entity
        client = self.connect(link.address, player="Ann")
        entity, link.stalled = client.state.entity, True
        sequence = client.send("Add", amount=5)
        client.until(lambda: director.poll() or director.replica.get(total, {}).get("Total")
                     == {"sum": 5})
        link.cut()
        self.assertEqual(client.answer_to(sequence).outcome, ACCEPTED)
        client.reach(client.command("Add", amount=1).tick)
        self.assertEqual((client.get(total, "Total", "sum"), client.state.entity), ("6", entity))

    def test_one_is_durable_only_once_it_is_on_disk_and_is_sent_again_after_a_crash(self):
        flags = "--port", str(free_port()), "--data-dir", self.folder
        self.serve(*flags)
        client = self.connect(service="feed", token=token("service"))
        total = client.command("Add", amount=1).entity
        client.until(lambda: client.state.durable_command == 1)
        self.server.crash()
        self.serve(*flags, "--sync-interval", "10000")
        self.assertEqual(client.command("Add", amount=10).sequence, 2)
        self.assertEqual(client.state.durable_command, 1)
        self.server.crash()
        self.serve(*flags)
        client.until(lambda: client.state.durable_command == 2)
        client.until(lambda: client.get(total, "Total", "sum") == "11")


class InputRules(LabCase):
    def test_each_tick_has_one_input_which_is_kept_until_the_replica_shows_it(self):
        self.serve()
        link = self.link()
        client = self.connect(link.address, player="Ann")
        entity = client.state.entity
        client.until(lambda: client.pace("Steer", x=2) and client.state.confirmed_input_tick)
        client.until(lambda: int(client.get(entity, "Walked", "x") or 0) > 0)
        link.stalled = True
        client.until(lambda: client.pace("Steer", x=3) and len(client.order("unconfirmed")) > 9)
        confirmed = client.state.confirmed_input_tick
        ticks, values = zip(*(map(int, own.split("=")) for own in client.order("unconfirmed")))
        self.assertEqual(ticks, tuple(range(ticks[0], ticks[-1] + 1)))
        self.assertGreater(ticks[0], confirmed)
        self.assertEqual(values[-1], 3)
        link.stalled = False
        client.until(lambda: not client.order("unconfirmed"))
        self.assertEqual(client.state.confirmed_input_tick, ticks[-1])

    def test_it_knows_when_the_world_is_paused(self):
        self.serve()
        client = self.connect()
        self.assertFalse(client.state.paused)
        self.admin("pause")
        client.until(lambda: client.state.paused)
        self.admin("resume")
        client.until(lambda: not client.state.paused)


class ConnectionRules(LabCase):
    def test_a_refusal_says_why(self):
        self.serve(anonymous="none")
        for why, options in [("token", {"token": "nonsense"}),
                             ("nowhere", {"token": token("player"), "world": "nowhere"}),
                             (".", {"token": token("player"), "resume": "stale"})]:
            with self.subTest(why), self.assertRaisesRegex(Ended, why):
                self.driver().connect(self.server.address, **options)

    def test_tls_checks_the_authority_and_the_name(self):
        hosts = Hosts(self.folder)
        with certificate("IP:127.0.0.1") as (cert, key), certificate("IP:127.0.0.1") as (other, _):
            self.serve("--tls-cert", cert, "--tls-key", key)
            self.assertEqual(self.connect(player="Ann", ca=cert).command("Add").outcome, ACCEPTED)
            for host, ca in ("127.0.0.1", other), (Hosts.NAME, cert):
                with self.subTest(host), self.assertRaisesRegex(Ended, "(?i)certificate"):
                    self.driver(hosts.env).connect(f"{host}:{self.server.port}", ca=ca)

    def test_another_client_takes_the_player_over_by_its_resume_token(self):
        self.serve()
        first = self.connect(player="Ann")
        first.command("Add")
        second = self.connect(resume=first.state.resume_token)
        self.assertEqual((second.state.entity, second.send("Add")), (first.state.entity, 2))
        self.assertRaises(Ended, first.until, lambda: False)

    def test_it_finds_a_server_that_comes_back_at_another_address(self):
        hosts, port = Hosts(self.folder), free_port()
        flags = "--port", str(port), "--data-dir", f"{self.folder}/data"
        self.serve(*flags)
        client = self.driver(hosts.env).connect(f"{Hosts.NAME}:{port}", player="Ann")
        entity = client.state.entity
        client.command("Add")
        hosts.point_at("127.0.0.2")
        self.server.stop()
        # A stranger takes the old address.
        self.serve("--port", str(port))
        self.serve(*flags, "--bind", "127.0.0.2")
        self.assertEqual((client.command("Add").outcome, client.state.entity), (ACCEPTED, entity))

    def test_it_comes_back_with_a_renewed_token_and_not_with_one_that_has_expired(self):
        self.serve(anonymous="none")
        links, clients = [self.link(), self.link()], [self.driver(), self.driver()]
        # A slow start must not use the token's time up.
        for client in clients:
            self.assertRaises(Ended, client.connect, self.server.address)
        brief = token("player", "--expires-in", "3")
        expiry = json.loads(base64.urlsafe_b64decode(brief.split(".")[1] + "=="))["exp"]
        renewing, forgetful = (client.connect(link.address, player="Ann", token=brief)
                               for client, link in zip(clients, links))
        entity = renewing.state.entity
        renewing.until(lambda: time.time() > expiry)
        renewing.order("token", token("player"))
        for link in links:
            link.cut()
        self.assertRaisesRegex(Ended, "expired", forgetful.until, lambda: False)
        self.assertEqual((renewing.command("Add").outcome, renewing.state.entity),
                         (ACCEPTED, entity))

    def test_leaving_ends_the_player_after_all_its_commands(self):
        self.serve("--grace", "3600", "--command-rate", "1000")
        client, watcher = self.connect(player="Ann"), self.connect()
        entity, total = client.state.entity, client.command("Add").entity
        watcher.until(lambda: watcher.get(entity, "Guest", "name"))
        self.admin("pause")
        for _ in range(150):
            client.send("Add", amount=1)
        self.admin("resume")
        client.order("leave")
        client.close()
        watcher.until(lambda: "destroyed" in watcher.take_changes(entity))
        self.assertEqual(watcher.get(total, "Total", "sum"), "150")

    def test_leaving_does_not_wait_out_a_stalled_server_which_still_hears_of_it(self):
        self.serve("--grace", "3600")
        client, watcher = self.connect(player="Ann"), self.connect()
        entity = client.state.entity
        watcher.until(lambda: watcher.get(entity, "Guest", "name"))
        self.server.process.send_signal(signal.SIGSTOP)
        try:
            # A client takes 15 s of silence for a loss.
            client.order("leave", patience=10)
            client.close()
        finally:
            self.server.process.send_signal(signal.SIGCONT)
        watcher.until(lambda: "destroyed" in watcher.take_changes(entity))


class Conforms(ValueRules, ChangeRules, CommandRules, InputRules, ConnectionRules):
    pass
