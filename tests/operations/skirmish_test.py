"""Matches of skirmish between predicting bots, and their recordings."""

import json
import subprocess

from harness import PATIENCE
from matches.bazaar import SECRET, end_of, own, token_for
from operations.site import BUILD, SiteCase, until


class Skirmish(SiteCase):
    def test_a_match_with_rewound_shots_replays_to_the_same_hashes(self):
        site = self.start("skirmish", "--data-dir", "world", "--hash-interval", "0.2",
                          "--checkpoint-interval", "1", program="orrery-server")
        bots = self.run_program("orrery-bots", f"127.0.0.1:{site.port}", "--script", "fighter",
                                "--count", "4", "--duration", "4", "--latency", "100",
                                "--predictor", BUILD / "lib/libskirmish_predictor.so")
        site.stop()
        report = json.loads(bots.stdout)
        self.assertGreater(report["counts"]["hits"], 0)
        self.assertGreater(report["prediction_checked"], 0)
        self.run_program("orrery-server", "verify", "--recording", "world")

    def test_a_queued_match_over_datagrams_ends_with_a_win_in_a_profile(self):
        site = self.start("skirmish", "--queue", "duel=skirmish:2-2", "--udp", "--data-dir",
                          "world", "--anonymous", "player", "--hash-interval", "0.2",
                          program="orrery-server", env={"ORRERY_TOKEN_SECRET": SECRET})
        bots = self.enterContext(subprocess.Popen(
            [BUILD / "bin/orrery-bots", site.address, "--script", "fighter", "--count", "1",
             "--duration", "600", "--queue", "duel", "--udp", "--predictor",
             BUILD / "lib/libskirmish_predictor.so"],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        self.addCleanup(bots.kill)
        for wins in 0, 1:
            ann = site.join(queue="duel", token=token_for("ann"))
            self.addCleanup(ann.close)
            ann.wait(lambda: own(ann), PATIENCE)
            self.assertEqual(own(ann)["Career"]["wins"], wins)
            lane = f'orrery_datagram_clients{{world="{ann.world}"}} 1'
            until("the bot's lane", lambda: lane in site.must("GET /metrics"))
            site.must(f"PATCH /api/entities/{ann.entity}?world={ann.world}",
                      {"Score": {"kills": 40}})
            self.assertEqual(end_of(ann).detail, "the round is over")
        until("the end", lambda: len(site.worlds()) == 1)
        bots.terminate()
        report = json.loads(bots.communicate(timeout=PATIENCE)[0])
        self.assertEqual((report["matches_finished"], report["problems"]), (2, []))
        self.assertGreater(report["udp_datagrams"], 0)
        for match in self.folder.glob("world/finished/*"):
            self.run_program("orrery-server", "verify", "--recording", match)
