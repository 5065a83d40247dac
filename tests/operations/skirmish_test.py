"""A match of skirmish between predicting bots, and its recording."""

import json

from operations.site import BUILD, SiteCase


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
        self.assertGreater(report["prediction"]["checked"], 0)
        self.run_program("orrery-server", "verify", "--recording", "world")
