"""The datagram lane in the real programs, over real sockets."""

import json
import os
import re
import socket
import subprocess

from operations.site import BUILD, SiteCase, until
from watch.watched import WatchCase, version

WALKER = """
bot.connect{join = {}}
while true do
  bot.input("%s", {x = 1})
  bot.snapshot()
end
"""


def metric(site, name, world=None):
    labels = f'{{world="{world}"}}' if world else "(?:{.*})?"
    page = site.must("GET /metrics")
    return sum(map(int, re.findall(rf"(?m)^orrery_{name}{labels} (\d+)$", page)))


def start_walkers(case, site, struct, *flags):
    bots = case.enterContext(subprocess.Popen(
        [BUILD / "bin/orrery-bots", site.address, "--udp", "--duration", "1000", "--script",
         case.write("walker.lua", WALKER % struct), *flags],
        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
    case.addCleanup(bots.kill)
    return bots


class DatagramLane(SiteCase):
    def play(self, site):
        return self.run_program("orrery-bots", site.address, "--udp", "--script", "fighter",
                                "--count", "2", "--duration", "2", "--latency", "40",
                                "--predictor", BUILD / "lib/libskirmish_predictor.so").stdout

    def test_bots_count_their_datagrams(self):
        site = self.start("skirmish", "--udp", program="orrery-server")
        self.assertIn("travels in the clear", site.log())
        said = self.play(site)
        count = json.loads(said)["udp_datagrams"]
        self.assertGreater(count, 0)
        self.assertGreaterEqual(metric(site, "datagrams_sent_total"), count)
        report = self.write("report.json", said)
        merged = self.run_program("orrery-bots", "merge", report, report).stdout
        self.assertEqual(json.loads(merged)["udp_datagrams"], 2 * count)

    def test_a_server_with_no_udp_serves_them_over_tcp(self):
        report = json.loads(self.play(self.start("skirmish", program="orrery-server")))
        self.assertEqual(report["udp_datagrams"], 0)
        self.assertGreater(report["prediction_checked"], 0)

    def test_one_port_serves_added_worlds_and_several_threads(self):
        site = self.start("--udp", "--io-threads", "2")
        site.add("second")
        start_walkers(self, site, "Push", "--count", "2")
        second = start_walkers(self, site, "Push", "--count", "3", "--world", "second")
        until("five lanes", lambda: metric(site, "datagram_clients") == 5)
        self.assertEqual(metric(site, "datagram_clients", "second"), 3)
        second.kill()
        until("two lanes", lambda: metric(site, "datagram_clients") == 2)

    def test_junk_is_counted(self):
        site = self.start("--udp")
        with socket.socket(type=socket.SOCK_DGRAM) as stranger:
            for junk in b"", b"hello", bytes(2000):
                stranger.sendto(junk, ("127.0.0.1", site.port))
        until("a count", lambda: metric(site, "datagrams_refused_total") == 3)

    def test_a_port_that_is_taken_for_udp_is_refused(self):
        with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
            tcp.bind(("127.0.0.1", 0))
            udp.bind(tcp.getsockname())
            tcp.close()
            log = self.refusal("--udp", "--port", str(udp.getsockname()[1]), code=1)
        self.assertIn("cannot listen for UDP", log)


class DatagramsAcrossAReload(WatchCase):
    def test_the_new_program_has_the_port_and_clients_shake_hands_again(self):
        site = self.watch("--udp")
        start_walkers(self, site, "Walk", "--count", "1")
        until("a lane", lambda: metric(site, "datagram_clients") == 1)
        self.reload("tiny", version(2))
        until("a new lane", lambda: metric(site, "datagram_clients") == 1)


class DatagramsInCSharp(SiteCase):
    def test_it_says_which_lane_is_in_use(self):
        said = subprocess.check_output(
            ["mono", "--debug", BUILD / "tests/languages/csharp_tests.exe", "udp",
             self.start("--udp").address],
            env=os.environ | {"LD_LIBRARY_PATH": str(BUILD / "lib")}, text=True, timeout=120)
        self.assertEqual(said, "passed\n")
