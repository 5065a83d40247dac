"""A sailor in each language."""

import os

import orrery
from harbour_case import BUILD, HERE, PREDICTOR, HarbourCase, own

ROOT = HERE.parents[2]


class ClientCase(HarbourCase):
    def setUp(self):
        super().setUp()
        self.serve("harbour", "--udp")

    def assert_passes(self, *program, **options):
        self.assertEqual(self.output(*program, self.address, PREDICTOR, **options), "passed\n")


class CompatibleHarbourC(ClientCase):
    def test_its_program_passes(self):
        self.assert_passes(BUILD / "bin/harbour-sailor")


class CompatibleHarbourCSharp(ClientCase):
    def test_its_program_passes(self):
        self.assert_passes("mono", BUILD / "tests/compatibility/harbour/sailor.exe",
                           env=os.environ | {"LD_LIBRARY_PATH": str(BUILD / "lib")})


class CompatibleHarbourTypeScript(ClientCase):
    def test_its_program_passes(self):
        # The tsc of .ci/lint checks its types.
        program = self.output(ROOT / "node_modules/.bin/esbuild", HERE / "sailor.ts")
        self.assert_passes("node", "--input-type=module", "-", cwd=ROOT, input=program)


class CompatibleHarbourPython(ClientCase):
    def test_it_fetches_an_asset_walks_and_sails(self):
        changes = []
        ann = self.join("ann", on_snapshot=changes.append)
        (asset,) = ann.server.assets
        self.assertIsInstance(asset, orrery.PublicAsset)
        chart = (HERE / "harbour.map").read_bytes()
        self.assertEqual((asset.name, asset.size, asset.sub_scene), ("map", len(chart), ""))
        self.assertEqual(ann.fetch_asset(asset.sha256, timeout=60), chart)

        while not (ann.pace_input({"Stick": {"x": 1}}, seen=None) and ann.confirmed_input_tick):
            ann.poll(0.01)
        tick, inputs = ann.unconfirmed_inputs[-1]
        self.assertEqual(inputs, {"Stick": {"x": 1}})
        self.assertGreater(tick, ann.confirmed_input_tick)
        ann.wait(lambda: any("Position" in each.components.get(ann.entity, ()) for each in changes))
        ann.command("Earn", {"coins": 3})
        ann.wait(lambda: ann.durable_command == 1)
        self.assertFalse(ann.paused)

        ann.command("Sail", {"world": "cove"})
        ann.wait(lambda: ann.moves == 1 and own(ann, "Purse"))
        self.assertEqual((ann.world, own(ann, "Purse")), ("cove", {"coins": 3}))
        self.assertEqual(self.ask("GET", "/api/entities?with=Follow&without=Prefab&world=cove")
                         ["total"], 2)

    def test_a_party_waits_for_a_match_and_hears_of_its_end(self):
        party = {"queue": "race", "party": "friends", "party_size": 2, "is_private": False,
                 "code": "", "ticket": ""}
        ann = orrery.Client(self.address, **party)
        self.addCleanup(ann.close)
        ann.wait(lambda: ann.waiting)
        self.assertIsInstance(ann.waiting, orrery.Waiting)
        self.assertEqual((ann.waiting.needed, ann.waiting.code, ann.code), (2, "", ""))
        bob = orrery.Client(self.address, **party)
        self.addCleanup(bob.close)
        while not (own(ann, "Purse") and own(bob, "Purse")):
            ann.poll(0.01)
            bob.poll()
        self.assertEqual(next(ann.replica.having("Match"))["Match"],
                         {"queue": "race", "min_players": 2, "max_players": 2})
        ann.command("Win")
        with self.assertRaises(orrery.MatchFinished) as end:
            ann.wait(lambda: False)
        self.assertEqual((end.exception.reason, end.exception.detail, ann.finished),
                         (orrery.Reason.FINISHED, "won", "won"))
        self.assertEqual((orrery.Reason.RELOADING, orrery.Reason.MOVED, orrery.Reason.FINISHED),
                         (15, 16, 17))
