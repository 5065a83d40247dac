"""A player and a service in each language. Each program takes an address and a service's token."""

import io
import os
import subprocess
from pathlib import Path

import orrery
from orchard_case import BUILD, OrchardCase

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


class ClientCase(OrchardCase):
    def setUp(self):
        super().setUp()
        self.serve(anonymous="player")
        self.token = self.output("orchard-server", "token", "--role", "service").strip()

    def succeed(self, *command, **options):
        done = subprocess.run(command, text=True, timeout=150, capture_output=True, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def assert_passes(self, *program, **options):
        self.assertEqual(self.succeed(*program, self.address, self.token, **options), "passed\n")


class CompatibleC(ClientCase):
    def test_its_program_passes(self):
        self.assert_passes(BUILD / "bin/orchard-picker")


class CompatibleCSharp(ClientCase):
    def test_its_program_passes(self):
        self.assert_passes("mono", BUILD / "tests/compatibility/picker.exe",
                           env=os.environ | {"LD_LIBRARY_PATH": str(BUILD / "lib")})


class CompatibleTypeScript(ClientCase):
    def test_its_program_fits_the_packages_types_and_passes(self):
        out = BUILD / "tests/compatibility/typescript"
        self.succeed("npm", "run", "build", "-w", "@orrery/client", cwd=ROOT)
        self.succeed(ROOT / "node_modules/.bin/tsc", "--strict", "--target", "es2022", "--module",
                     "esnext", "--moduleResolution", "bundler", "--types", "node",
                     "--skipLibCheck", "--outDir", out, HERE / "picker.ts", cwd=ROOT)
        self.assert_passes("node", "--input-type=module", "-", cwd=ROOT,
                           input=(out / "picker.js").read_text())


class CompatiblePython(ClientCase):
    def test_it_plays(self):
        changes, events, answered = [], [], []
        view = orrery.View(x=0, z=0, width=9, depth=9, follow=None, tier=1, components=())
        with orrery.Client(
                self.address, views=[view], join=orrery.Player(payload={"name": "ann"}, resume=""),
                token="", world="orchard", tls=False, ca_file=None, name="compatible", retry_for=0,
                max_memory=1 << 24, on_snapshot=changes.append, on_event=events.append,
                on_answer=answered.append) as client:
            server, replica = client.server, client.replica
            self.assertEqual((server.application, server.application_version, server.scene,
                              server.tick_rate, server.ticks_per_snapshot, server.durable),
                             ("orchard", "1", "orchard", 60, 3, True))
            client.set_token("")
            client.set_views([orrery.View(width=200, depth=200)])
            client.wait(lambda: client.in_step and client.entity in replica, timeout=60)
            (pear,) = [tree for tree in replica.having("Tree") if tree["Tree"]["fruit"] == "pear"]
            self.assertEqual((pear["Tree"]["rings"], pear["Position"]["x"]), ([3, 4], 5))
            self.assertFalse(pear.disabled)
            replica.dump(dump := io.StringIO())
            self.assertIn(pear.to_json(), dump.getvalue())
            self.assertTrue(any(pear.id in own.entered for own in changes))
            self.assertFalse(any(pear.id in own.left + own.destroyed for own in changes))

            command = client.command("Pick", {"tree": pear.id})
            client.flush(timeout=60)
            answer = command.answer
            self.assertEqual((answered, answer.sequence, answer.outcome, answer.reason),
                             ([command], 1, orrery.Outcome.ACCEPTED, ""))
            self.assertTrue(answer.entity and answer.tick <= replica.tick)
            client.wait(lambda: events)
            self.assertEqual((events[0].name, events[0].tick, events[0].fields, events[0].data),
                             ("Picked", answer.tick, {"fruit": "pear"}, b""))
            while replica[client.entity]["Position"]["x"] == 0:
                client.input({"Stride": {"x": 1}})
                client.poll(seconds=0.02)
            self.assertTrue(any(client.entity in own.changed for own in changes))
            self.assertTrue(client.connected and client.resume_token and client.desyncs == 0)
            client.leave(timeout=60)

    def test_it_is_a_service_and_can_be_refused(self):
        feed = orrery.Client(self.address, join=orrery.Service(name="feed"), token=self.token)
        self.addCleanup(feed.close)
        feed.command("Survey", fields={"key": "plot"}, data=b"12", sequence=7)
        feed.flush()
        self.assertEqual(feed.last_command, 7)
        with self.assertRaises(orrery.OrreryError) as refusal:
            orrery.Client(self.address, join=orrery.Player({"name": "wasp"}))
        self.assertIsInstance(refusal.exception, orrery.Disconnected)
        self.assertEqual(refusal.exception.reason, orrery.Reason.REFUSED)
