"""A server behind proxies, and under the names by which it is reached."""

import socket
import struct

from harness import PATIENCE
from operations.site import SiteCase

UPGRADE = (b"GET /ws HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
           b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: a\r\n")
# A frame that is too long is refused at once, if the connection has not been already.
NONSENSE = b"\xff\xff\xff\x7f"


def text_header(source):
    family, own = ("TCP6", "::1") if ":" in source else ("TCP4", "127.0.0.1")
    return f"PROXY {family} {source} {own} 4711 7777\r\n".encode()


def binary_header(source):
    family, code = (socket.AF_INET6, 0x21) if ":" in source else (socket.AF_INET, 0x11)
    body = socket.inet_pton(family, source) * 2 + struct.pack("!HH", 4711, 7777) + b"\x04\0\1x"
    return b"\r\n\r\n\0\r\nQUIT\n" + struct.pack("!BBH", 0x21, code, len(body)) + body


def read_to_end(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read()


class ConnectingCase(SiteCase):
    def connect(self, port, data, source="127.0.0.1"):
        connection = self.enterContext(
            socket.create_connection(("127.0.0.1", port), PATIENCE, (source, 0)))
        connection.sendall(data)
        return connection

    def upgrade(self, port, before=b"", headers=b"", source="127.0.0.1"):
        """Gives the status. The WebSocket, if there is one, stays open."""
        return int(self.connect(port, before + UPGRADE + headers + b"\r\n", source).recv(12)[9:])


class Proxies(ConnectingCase):
    def start_behind(self, proxies):
        return self.start("--max-per-address", "1", "--handshake-timeout", "600",
                          "--trusted-proxy", proxies)

    def is_crowded(self, site, header, source="127.0.0.1"):
        return b"one address" in read_to_end(self.connect(site.port, header + NONSENSE, source))

    def test_each_client_counts_by_its_own_address_in_either_version(self):
        site = self.start_behind("10.0.0.0/8, 127.0.0.0/31")
        self.assertEqual(self.upgrade(site.http_port, text_header("192.0.2.1")), 101)
        self.assertEqual(self.upgrade(site.http_port, binary_header("2001:db8::1")), 101)
        for header in text_header, binary_header:
            self.assertTrue(self.is_crowded(site, header("192.0.2.1")))
            self.assertTrue(self.is_crowded(site, header("2001:db8::2")))
        self.assertFalse(self.is_crowded(site, text_header("192.0.2.2")))
        self.assertFalse(self.is_crowded(site, binary_header("2001:db8:1::1")))
        site.await_log(r"closed 192\.0\.2\.1:4711: ")
        site.join().close()

    def test_forwarded_for_is_believed_only_as_far_as_the_proxies_are_trusted(self):
        def status(chain, **more):
            return self.upgrade(site.http_port, headers=f"X-Forwarded-For: {chain}\r\n".encode(),
                                **more)

        site = self.start_behind("127.0.0.1,10.0.0.0/8")
        self.assertEqual([status("192.0.2.1"), status("[2001:db8::1]:80")], [101, 101])
        for chain in "192.0.2.1:80", "192.0.2.9, 192.0.2.1", "192.0.2.1, 10.1.1.1", "2001:db8::2":
            self.assertEqual(status(chain), 429, chain)
        # Where the proxy only passes bytes on, the header is the client's own work.
        self.assertEqual(status("192.0.2.1", before=text_header("192.0.2.7")), 101)
        self.assertTrue(self.is_crowded(site, text_header("192.0.2.7")))

    def test_a_stranger_cannot_choose_its_address(self):
        site = self.start_behind("127.0.0.1")
        self.assertEqual(self.upgrade(site.http_port, text_header("192.0.2.1"), source="127.0.0.2"),
                         400)
        self.assertEqual(self.upgrade(site.http_port, headers=b"X-Forwarded-For: 192.0.2.1\r\n",
                                      source="127.0.0.3"), 101)
        self.assertFalse(self.is_crowded(site, text_header("192.0.2.1")))
        self.assertTrue(self.is_crowded(site, b"", "127.0.0.3"))

    def test_a_header_that_is_malformed_or_too_long_ends_the_connection(self):
        site = self.start_behind("127.0.0.1")
        binary = binary_header("192.0.2.1")
        for header in (b"PROXY TCP4 nowhere\r\n", b"PROXY " + b"x" * 101,
                       binary[:14] + b"\x10\x00", binary[:14] + b"\0\1x",
                       binary[:12] + b"\x31" + binary[13:]):
            self.assertEqual(read_to_end(self.connect(site.port, header)), b"")
        site.await_log("its PROXY header is malformed")
        for proxies in "proxy.test", "10.0.0.0/33", "10.0.0.0/", "abcd":
            self.assertIn("expected an IP address", self.refusal("--trusted-proxy", proxies))


class Exposure(ConnectingCase):
    def test_hosts_and_origins_match_as_people_type_them(self):
        site = self.start("--allow-host", "D.test:7778", "--allow-host", "https://e.test./",
                          env={"ORRERY_ALLOW_HOST": "a.test, b.test ,",
                               "ORRERY_ALLOW_ORIGIN": "https://b.test/, HTTP://c.test:80/play"})
        for host in "a.test", "b.test:1", "d.test", "e.test", "e.test.":
            self.assertEqual(site.ask("GET /api/status", headers={"Host": host})[0], 200, host)
        self.assertEqual(site.ask("GET /api/status", headers={"Host": "c.test"})[0], 403)
        self.assertEqual([self.upgrade(site.http_port, headers=f"Origin: {origin}\r\n".encode())
                          for origin in ("https://b.test", "http://c.test", "http://b.test")],
                         [101, 101, 403])

    def test_one_that_could_never_match_is_warned_of_and_lets_nobody_in(self):
        site = self.start("--allow-host", "*.b.test", "--allow-host", "a.test c.test",
                          "--allow-origin", "b.test")
        for warning in ("*.b.test: expected one whole name, with no wildcard",
                        "a.test c.test: expected one whole name", "as in https://b.test"):
            self.assertEqual(site.log().count(warning), 1, site.log())
        for host in "x.b.test", "a.test":
            self.assertEqual(site.ask("GET /api/status", headers={"Host": host})[0], 403)
        self.assertEqual(self.upgrade(site.http_port, headers=b"Origin: https://b.test\r\n"), 403)

    def test_a_server_that_others_can_reach_names_the_flags_that_it_lacks(self):
        def warnings(*flags):
            site = self.start(*flags)
            site.stop()
            return [[flag for flag in ("--max-view", "--token-secret-file") if flag in line]
                    for line in site.log().splitlines() if "other machines" in line]

        # A proxy lets others in, as a public address does. That is tried where none can come.
        public = "--trusted-proxy", "127.0.0.1"
        secret = "--token-secret-file", self.write("secret", "s" * 32)
        self.assertEqual(warnings(), [])
        self.assertEqual(warnings(*public), [["--max-view", "--token-secret-file"]])
        self.assertEqual(warnings(*public, *secret), [["--max-view"]])
        self.assertEqual(warnings(*public, *secret, "--max-view", "100"), [])

        alone = self.launch("--bind", "0.0.0.0", wrapper=["unshare", "--map-root-user", "--net"])
        if alone.await_log("unshare:|listening")[0] == "unshare:":
            self.skipTest(alone.log())
        self.assertEqual(alone.log().count("set --max-view"), 1)
