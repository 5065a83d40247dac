"""The programs, as scripts use them: flags, exit codes, JSON, routes, metrics and exports."""

import json
import re
import subprocess
import urllib.request

import orrery
from orchard_case import BUILD, SCENE, SECRETS, OrchardCase

WORLD = "tick-rate seed threads simd set"
SERVING = """bind port http-port snapshot-rate max-view cell-size log-format max-clients
    max-per-address handshake-timeout max-frame view-rate max-request http-timeout tls-cert tls-key
    token-secret-file anonymous admin-token-file read-token-file allow-host allow-origin"""
CONNECTING = "version world token-file tls tls-ca encoding"
FLAGS = {
    "orrery-server run": f"""{WORLD} {SERVING} max-players grace command-rate service-rate outbox
        data-dir checkpoint-interval keep-checkpoints sync-interval hash-interval drop force-replay
        replace-scene paused max-worlds config print-config""",
    "orrery-server simulate": f"{WORLD} ticks dump",
    "orrery-server check": WORLD,
    "orrery-server verify": f"{WORLD} ticks",
    "orrery-server replay": f"""{SERVING} to-tick from-tick dump save serve list threads simd drop
        force-replay""",
    "orrery-server token": "role subject world expires-in claim token-secret-file",
    "orrery-viewer": f"{CONNECTING} dump play",
    "orrery-bots": f"""{CONNECTING} count duration stage wait threads script set seed view latency
        jitter threshold json junit html""",
    "orrery-bots merge": "threshold json junit html",
}
METRICS = """world_up tick entities clients players tick_seconds system_seconds_total
    system_runs_total dropped_ticks_total sent_bytes_total resyncs_total journal_lag_seconds"""
C_FUNCTIONS = """close component_name connect connected desyncs elements entities error field_name
    find_component find_field flush get has in_step last_command leave next_notice options_free
    options_new options_set_interpolation options_set_max_memory options_set_name
    options_set_notices options_set_player options_set_resume options_set_retry_ms
    options_set_service options_set_tls options_set_token options_set_views options_set_world poll
    poses resume_token self send send_input server_tick set_views struct_field struct_free
    struct_get struct_name struct_new struct_set struct_set_data struct_set_number struct_set_text
    tick tick_rate ticks_per_snapshot"""
PYTHON_NAMES = """Answer Busy Changes Client Command Disconnected Entity Event OrreryError Outcome
    Player ProtocolError Reason Replica Service View Welcome"""


class CompatiblePrograms(OrchardCase):
    def assert_has(self, found, names):
        self.assertEqual(set(names.split()) - set(found), set())

    def ask(self, method, path, body=None):
        request = urllib.request.Request(
            self.site + path, body and json.dumps(body).encode(), method=method,
            headers={"Authorization": "Bearer " + SECRETS["ORRERY_ADMIN_TOKEN"]})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            text = reply.read().decode()
        return json.loads(text) if path.startswith("/api/") else text

    def test_every_flag_and_exported_name_is_there(self):
        for command, flags in FLAGS.items():
            self.assert_has(re.findall(r"--([a-z-]+)", self.output(*command.split(), "--help")),
                            flags)
        self.assert_has(re.findall(r"^[a-z-]+", self.output("orrery-server", "scenes"), re.M),
                        "heroes rotation spawn-and-remove hello-cube swarm")
        symbols = subprocess.check_output(["nm", "-D", BUILD / "lib/liborrery.so"], text=True)
        self.assert_has(re.findall(r" T orrery_(\w+)", symbols), C_FUNCTIONS)
        self.assert_has(dir(orrery), PYTHON_NAMES)

    def test_the_scene_gives_the_world_that_it_always_gave(self):
        self.output("orchard-server", "check", SCENE)
        self.output("orchard-server", "check", SCENE, "--set", "nothing=1", code=2)
        self.output("orchard-server", "verify", SCENE, "--ticks", "3")
        report = json.loads(self.output("orchard-server", "simulate", SCENE, "--ticks", "5",
                                        "--set", "open=true", "--dump", "dump"))
        self.assertEqual((report["tick"], report["entities"], report["hash"]),
                         (5, 20, "a16cffa371fb6ae2"))
        self.assert_has(report["tick_ms"], "p50 p99 max")
        lines = [json.loads(line) for line in (self.folder / "dump").read_text().splitlines()]
        self.assertEqual(lines[0], {"tick": 5})
        self.assertEqual(lines[1]["Tree"], {"fruit": "pear", "height": 12, "rings": [3, 4]})

    def test_every_route_answers(self):
        self.serve()
        made = self.ask("POST", "/api/entities", {"Tree": {"height": 3}})
        self.assert_has(made, "id tick")
        entity = f"/api/entities/{made['id']}"
        self.ask("PATCH", entity, {"Tree": {"fruit": "pear"}, "Position": {"x": 1}})
        copy = self.ask("POST", entity + "/copy")["id"]
        self.ask("DELETE", entity)
        self.assertEqual(self.ask("GET", f"/api/entities/{copy}")["Tree"]["fruit"], "pear")
        self.ask("PATCH", "/api/systems/stride", {"enabled": False})
        self.ask("POST", "/api/worlds", {"name": "second", "seed": 7, "set": {"rows": 1}})
        for path, keys in {
            "status?world=second": """world scene tick tick_rate dropped_ticks entities clients
                players bytes_sent paused durable_tick""",
            "schema": "access components",
            "entities?with=Tree&without=Prefab&from=0&limit=1": "entities total next",
            "systems": "systems", "archetypes": "archetypes next", "ticks": "milliseconds",
            "worlds": "worlds", "trace?ticks=1": "traceEvents",
        }.items():
            self.assert_has(self.ask("GET", "/api/" + path), keys)
        self.ask("DELETE", "/api/worlds/second")
        for action, paused in ("pause", True), ("step", True), ("resume", False):
            self.ask("POST", "/api/" + action)
            self.assertEqual(self.ask("GET", "/api/status")["paused"], paused)
        self.assertTrue(self.ask("GET", "/healthz") and self.ask("GET", "/readyz"))
        self.assert_has(re.findall(r"# TYPE orrery_(\w+)", self.ask("GET", "/metrics")), METRICS)

    def test_clients_connect_and_a_stopped_world_replays(self):
        self.serve()
        token = self.output("orchard-server", "token", "--role", "service").strip()
        with orrery.Client(self.address, join=orrery.Service("feed"), token=token) as feed:
            command = feed.command("Survey", {"key": "plot"})
        self.assertEqual(command.answer.outcome, orrery.Outcome.ACCEPTED)
        self.output("orrery-viewer", self.address, "--encoding", "plain", "--dump", "seen")
        self.assertIn('"pear"', (self.folder / "seen").read_text())
        report = json.loads(self.output("orrery-bots", self.address, "--count", "2", "--duration",
                                        "1", "--view", "32"))
        self.assert_has(report, "connected failed disconnects desyncs snapshots bytes")
        self.assert_has(report["snapshot_interval_ms"].keys() & report["rtt_ms"].keys(), "p50 p99")
        self.server.terminate()
        self.assertEqual(self.server.wait(), 0)
        self.assert_has(json.loads(self.output("orchard-server", "replay", "world")),
                        "tick entities hash tick_ms")
