"""A real server beside a mock of Agones' sidecar."""

import http.server
import json
import os
import threading

from harness import PATIENCE
from matches.bazaar import end_of
from operations.site import SiteCase, until


class Sidecar(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.answer({})

    def do_GET(self):
        self.answer({"object_meta": {"labels": {"state": "Allocated"}},
                     "status": {"state": self.server.state}})

    def answer(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())
        self.server.paths.append(self.path)

    def log_message(self, *_):
        pass


class UnderAgones(SiteCase):
    def setUp(self):
        super().setUp()
        self.sidecar = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Sidecar))
        self.sidecar.paths, self.sidecar.state = [], "Ready"
        self.sidecar.handle_error = lambda *_: None  # The server hangs up once it has the status.
        threading.Thread(target=self.sidecar.serve_forever).start()
        self.addCleanup(self.sidecar.shutdown)
        self.env = {"AGONES_SDK_HTTP_PORT": str(self.sidecar.server_port)}

    def test_a_world_that_is_loading_is_healthy_but_not_ready(self):
        os.mkfifo(self.folder / "slow.toml")
        self.launch("slow.toml", env=self.env)
        until("a ping", lambda: self.sidecar.paths)
        self.assertEqual(set(self.sidecar.paths), {"/health"})
        self.write("slow.toml", "modules = []")
        until("readiness", lambda: "/ready" in self.sidecar.paths)

    def test_a_server_whose_match_has_ended_shuts_down(self):
        site = self.start("--queue", "solo=arena:1-1", program="bazaar-server", env=self.env)
        ann = site.join(queue="solo")
        self.addCleanup(ann.close)
        ann.wait(lambda: ann.connected)
        self.assertNotIn("/shutdown", self.sidecar.paths)
        ann.command("End")
        end_of(ann)
        self.assertEqual(site.process.wait(PATIENCE), 0)
        self.assertEqual(self.sidecar.paths[-1], "/shutdown")

    def test_no_world_ticks_until_the_server_is_allocated(self):
        def ticks():
            return [world["tick"] for world in site.worlds().values()]

        site = self.start("--wait-for-allocation", env=self.env)
        site.add("b")
        until("two pings", lambda: self.sidecar.paths.count("/health") >= 2)
        self.assertIn("/gameserver", self.sidecar.paths)
        self.assertEqual(ticks(), [0, 0])
        self.assertEqual(site.ask("GET /livez")[0], 200)
        self.sidecar.state = "Allocated"
        until("ticks", lambda: min(ticks()) > 0)

    def test_waiting_needs_agones(self):
        self.assertIn("needs Agones", self.refusal("--wait-for-allocation"))
