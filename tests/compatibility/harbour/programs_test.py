"""The programs, as scripts use them: flags, JSON, routes, metrics and the bots' Lua."""

import json
import re
import shutil
import urllib.error

import orrery
from harbour_case import BUILD, HERE, PREDICTOR, HarbourCase

SERVING = """io-threads check-finite trusted-proxy token-jwks-file token-audience token-issuer
    token-leeway token-default-role"""
FLAGS = {
    "orrery-server run": f"""{SERVING} udp queue empty-world-timeout keep-finished store-file
        advertise advertise-url lease-timeout wait-for-allocation watch reload-timeout""",
    "orrery-server replay": SERVING,
    "orrery-server simulate": "check-finite",
    "orrery-server verify": "recording from-tick",
    "orrery-server bake": "output tick-rate seed threads simd set",
    "orrery-server token": "audience issuer",
    "orrery-viewer": "queue",
    "orrery-bots": "queue udp predictor decode",
}
METRICS = """datagram_clients datagrams_received_total datagrams_sent_total
    datagram_sent_bytes_total datagrams_lost_total datagrams_refused_total store_up
    store_requests_total unconfirmed_accounts queue_waiting_clients draining"""


class CompatibleHarbourPrograms(HarbourCase):
    def refusal(self, status, *request):
        with self.assertRaises(urllib.error.HTTPError) as error:
            self.ask(*request)
        with error.exception as reply:
            self.assertEqual(reply.code, status)
            return json.load(reply)

    def test_every_flag_and_scene_is_there(self):
        for command, flags in FLAGS.items():
            program, *arguments = command.split()
            manual = self.output(BUILD / "bin" / program, *arguments, "--help")
            self.assert_has(re.findall(r"--([a-z-]+)", manual), flags)
        scenes = self.output(BUILD / "bin/orrery-server", "scenes")
        self.assert_has(re.findall(r"^[a-z-]+", scenes, re.M), "pyramid pile crowd skirmish")

    def test_the_scenes_give_the_worlds_that_they_always_gave(self):
        for scene, ticks, expected in (("harbour", 300, "420d0fbb375e80e4"),
                                       ("island", 600, "2aa168378cc0cc28")):
            report = self.command("simulate", scene, "--ticks", ticks, "--check-finite")
            self.assertEqual(json.loads(report)["hash"], expected)
        self.command("bake", HERE / "island.toml", "--output", "island.nav")
        self.assertGreater((self.folder / "island.nav").stat().st_size, 100)

    def test_every_route_of_a_world_answers(self):
        self.serve("harbour", "--udp")
        ann = self.join("ann")
        self.ask("POST", "/api/worlds", {"name": "cove", "scene": "island"})
        self.assertTrue(self.ask("GET", "/livez"))
        self.assert_has(re.findall(r"# TYPE orrery_(\w+)", self.ask("GET", "/metrics")), METRICS)
        self.assert_has(self.ask("GET", "/api/status"), "silent_seconds")
        self.assert_has(self.ask("GET", "/api/extent")["extent"], "min_x min_z max_x max_z")

        found = self.ask("GET", "/api/entities?text=ANN")["entities"][0]
        self.assertEqual((found["id"], found["text"]), (str(ann.entity), "ann"))
        index = ann.entity & 0xffffffff
        for query in f"id={ann.entity}", f"index={index}", f"id=%23{index}.{ann.entity >> 32}":
            self.assertEqual(self.ask("GET", "/api/entities?" + query)["entities"], [found])

        costs = self.ask("GET", "/api/systems")
        self.assert_has(costs, "ticks overheads")
        self.assert_has(costs["overheads"][0], "name per_tick")
        systems = {system["name"]: system for system in costs["systems"]}
        self.assert_has(systems, "physics physics.characters navigation rewind.record")
        self.assert_has(systems["walk"]["per_tick"], "run index playback")

        sent = self.ask("GET", "/api/bandwidth")
        self.assert_has(sent, "seconds bytes_per_second other_bytes_per_second")
        self.assert_has(sent["components"][0], "name bytes_per_second")

        def drawn():
            answer = self.ask("GET", "/api/drawings?near=0,0,0&systems=sound")
            self.assert_has(answer, "tick since")
            return [each for each in answer["systems"] if each["name"] == "sound" and each["drawn"]]
        (drawing,) = self.until(drawn)
        self.assertEqual((drawing["drawn"], drawing["left_out"]), (5, 0))
        shapes = {shape["kind"]: shape for shape in drawing["shapes"]}
        self.assert_has(shapes["line"], "from to colour")
        self.assert_has(shapes["box"], "centre size rotation colour")
        self.assert_has(shapes["sphere"], "centre radius colour")
        self.assert_has(drawing["labels"][0], "text place colour")

        ground = self.ask("GET", "/api/ground")
        self.assert_has(ground["grid"], "origin cell columns rows step runs")
        self.assertTrue(self.ask("GET", "/api/ground?known=" + ground["fingerprint"])["unchanged"])
        (mesh,) = self.ask("GET", "/api/ground?world=cove")["meshes"]
        self.assert_has(mesh, "radius triangles walls links left_out")
        agent = self.ask("GET", "/api/entities?with=Patrol&without=Prefab")["entities"][0]["id"]
        self.assert_has(self.ask("GET", f"/api/entities/{agent}/path"), "tick points left_out")

        page = self.ask("GET", "/api/clients?from=0&limit=5")
        self.assert_has(page, "total next")
        (client,) = page["clients"]
        self.assert_has(client, """name address subject role entity seconds bytes_per_second
            round_trip_milliseconds bytes_sent lag_ticks""")
        self.assert_has(client["views"][0], "min_x min_z max_x max_z tier")
        self.ask("POST", f"/api/clients/{client['id']}/kick", {"reason": "ashore"})
        self.until(lambda: not self.ask("GET", "/api/status")["players"])

        self.assertEqual(self.refusal(404, "GET", "/api/systems?world=nowhere")["world_state"],
                         "missing")
        # A buoy with no chart makes a system throw.
        failed = self.refusal(503, "POST", "/api/entities?world=cove", {"Position": {}, "Buoy": {}})
        self.assertEqual((failed["world_state"], failed["failure"]["system"]), ("failed", "sound"))
        self.assert_has(failed["failure"], "message tick edit_tick")

    def test_it_lists_open_matches_and_serves_the_predictor_that_is_beside_it(self):
        (self.folder / "lib").mkdir()
        (self.folder / "lib/harbour_predictor.wasm").write_text("\0asm")
        self.serve("harbour", "--queue", "open=island:1-3",
                   program=shutil.copy(BUILD / "bin/harbour-server", self.folder))
        self.assertEqual(self.ask("GET", "/predictor.wasm?world=harbour"), "\0asm")
        ann = self.join("ann", queue="open")
        (match,) = self.until(lambda: self.ask("GET", "/api/matches?queue=open")["matches"])
        self.assertEqual((match["world"], match["queue"], match["capacity"]),
                         (ann.world, "open", 3))
        self.assert_has(match, "players")

    def test_a_backend_reserves_a_seat_and_drains_the_server(self):
        self.serve("harbour")
        match = self.ask("POST", "/api/matches", {"queue": "race", "accounts": ["ann", ""]})
        self.assert_has(match, "host port http_port url")
        self.assertEqual(match["seats"][0]["account"], "ann")
        ann = self.join("ann", world=match["world"], ticket=match["seats"][0]["ticket"])
        self.assertEqual(self.ask("POST", "/api/drain")["running_matches"], 1)
        ann.command("Win")
        with self.assertRaises(orrery.MatchFinished):
            ann.wait(lambda: False)
        self.assertEqual(self.server.wait(60), 0)

    def test_bots_predict_travel_and_finish_matches(self):
        self.serve("harbour", "--udp")
        report = json.loads(self.output(
            BUILD / "bin/orrery-bots", self.address, "--count", "1", "--duration", "120",
            "--script", HERE / "sailor.lua", "--udp", "--predictor", PREDICTOR, "--decode", "1",
            "--threshold", "world_moves==1"))
        self.assertEqual((report["world_moves"], report["matches_finished"]), (1, 1))
        self.assertGreater(report["udp_datagrams"], 0)
        self.assertGreaterEqual(report["prediction_checked"], report["prediction_corrected"])
