"""docker/nginx.conf, in the real nginx that .ci/nginx unpacks into NGINX_ROOT."""

import contextlib
import json
import os
import socket
import subprocess
from pathlib import Path

from harness import ROOT, free_port
from operations.exposure_test import NONSENSE, ConnectingCase, text_header
from operations.site import until


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def read_to_end_or_reset(link):
    """nginx resets a connection if the server has said goodbye before the client's bytes came."""
    received = b""
    with contextlib.suppress(ConnectionResetError):
        while data := link.recv(4096):
            received += data
    return received


class Nginx(ConnectingCase):
    def setUp(self):
        super().setUp()
        self.site = self.start("--max-per-address", "8", "--handshake-timeout", "600",
                               "--trusted-proxy", "127.0.0.1", "--allow-host", "play.example.com")
        self.port, self.http_port = free_port(), free_port()
        root = Path(os.environ["NGINX_ROOT"])
        config = (ROOT / "docker/nginx.conf").read_text()
        folders = "".join(f"{kind}_temp_path {self.folder}/{kind};" for kind in
                          ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        for old, new in {"listen 8777": f"listen 127.0.0.1:{self.port}",
                         "listen 8778": f"listen 127.0.0.1:{self.http_port}",
                         "127.0.0.1:7777": self.site.address,
                         "127.0.0.1:7778": f"127.0.0.1:{self.site.http_port}",
                         "/usr/lib/nginx": f"{root}/usr/lib/nginx",
                         "http {": "http { access_log off;" + folders}.items():
            self.assertIn(old, config)
            config = config.replace(old, new)
        nginx = self.enterContext(subprocess.Popen(
            [root / "usr/sbin/nginx", "-e", "stderr", "-c", self.write("nginx.conf", config),
             "-g", f"daemon off; master_process off; pid {self.folder}/pid;"]))
        self.addCleanup(nginx.terminate)
        until("nginx", lambda: is_listening(self.port) and is_listening(self.http_port))

    def test_each_client_has_a_limit_of_its_own_on_both_ports(self):
        def upgrade(source):
            return self.upgrade(self.http_port, source=source, headers=(
                b"Host: play.example.com:8778\r\nOrigin: http://play.example.com:8778\r\n"
                b"X-Forwarded-For: 192.0.2.1\r\n"))

        def is_crowded(source, before=b""):
            link = self.connect(self.port, before + NONSENSE, source)
            return b"one address" in read_to_end_or_reset(link)

        self.assertEqual([upgrade(f"127.0.0.{number}") for number in range(10, 22)], [101] * 12)
        self.assertEqual([upgrade("127.0.0.2") for _ in range(9)], [101] * 8 + [429])
        self.assertTrue(is_crowded("127.0.0.2"))
        self.assertTrue(is_crowded("127.0.0.2", text_header("192.0.2.1")))
        self.assertFalse(is_crowded("127.0.0.3"))

    def test_bots_play_and_an_admin_is_answered_through_it(self):
        report = self.run_program("orrery-bots", f"127.0.0.1:{self.port}", "--count", "4",
                                  "--duration", "1")
        self.assertEqual(json.loads(report.stdout)["connected"], 4)
        self.site.http_port = self.http_port
        self.site.add("b")
