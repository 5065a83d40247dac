"""Physics in a real server, across a kill and a replay."""

import json

from operations.site import SiteCase, until

PILE = "pile", "--set", "bodies=60"


class Physics(SiteCase):
    def report(self, *arguments):
        return json.loads(self.run_program("orrery-server", *arguments).stdout)

    def hash_at(self, tick):
        return self.report("simulate", *PILE, "--ticks", str(tick))["hash"]

    def test_a_falling_pile_passes_verify(self):
        self.assertEqual(self.report("verify", *PILE, "--ticks", "150")["restores"], 5)

    def test_a_pile_that_is_killed_as_it_lands_goes_on_as_if_it_had_not_been(self):
        flags = *PILE, "--data-dir", "world", "--checkpoint-interval", "0.3", "--hash-interval", "0"
        site = self.start(*flags, program="orrery-server")
        until("a checkpoint of bodies that are colliding",
              lambda: any(int(path.stem.split("-")[1]) > 70
                          for path in self.folder.glob("world/*.checkpoint")))
        site.kill()
        site = self.start(*flags, program="orrery-server")
        tick, resumed = site.await_log(r"resumed at tick (\d+) with the hash (\w+)").groups()
        self.assertEqual(resumed, self.hash_at(tick))
        until("more ticks", lambda: site.must("GET /api/status")["tick"] > int(tick) + 20)
        site.stop()
        last = self.report("replay", "world")
        self.assertEqual(last["hash"], self.hash_at(last["tick"]))
