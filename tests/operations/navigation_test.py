"""Navigation in a real server: a map from a file, a kill and a replay."""

import json

from operations.site import SiteCase, until

# A gate sweeps round for ever, and the budget keeps searches waiting.
SCENE = """
modules = ["navigation", "hello-cube"]
assets = { map = "maze.map" }
entities.ground = { NavGrid = { asset = "map" }, NavigationSettings = { search_budget = 1 } }
entities.gate = { Position = [10, 0, 4], Spin = { degrees_per_second = 90 }, Rotation = {}, \
NavObstacle = { size = [3, 1, 1] } }
prefabs.near = { Position = {}, Agent = { speed = 1 }, Destination = [18.5, 0, 0.5] }
prefabs.far = { Position = {}, Agent = { speed = 1 }, Destination = [79.5, 0, 78.5] }
spawners = [{ prefab = "near", count = 20, centre = [2, 0, 4], random_area = { x = 3, z = 7 } },
            { prefab = "far", count = 12, centre = [2, 0, 4], random_area = { x = 3, z = 7 } }]
"""
# The pillars make each search for the far corner cost the budget of many seconds.
ROWS = ["." * 80, ".@" * 40] * 40


class Navigation(SiteCase):
    def write(self, rows):
        lines = ["type octile", "height 80", "width 80", "map", *rows, ""]
        (self.folder / "maze.map").write_bytes("\r\n".join(lines).encode())
        (self.folder / "maze.toml").write_text(SCENE)

    def report(self, *arguments):
        return json.loads(self.run_program("orrery-server", *arguments).stdout)

    def hash_at(self, tick):
        return self.report("simulate", "maze.toml", "--ticks", str(tick))["hash"]

    def test_a_malformed_map_is_refused_with_its_line(self):
        self.write([*ROWS[:3], "..?", *ROWS[4:]])
        refusal = self.run_program("orrery-server", "check", "maze.toml", code=2)
        self.assertIn("line 8: column 3 has '?'", refusal.stderr)

    def test_the_crowd_passes_verify(self):
        report = self.report("verify", "crowd", "--set", "agents=300", "--ticks", "100")
        self.assertEqual(report["restores"], 5)

    def test_a_world_that_is_killed_while_searches_wait_goes_on_as_if_it_had_not_been(self):
        self.write(ROWS)
        flags = "maze.toml", "--data-dir", "world", "--checkpoint-interval", "0.3"
        site = self.start(*flags, program="orrery-server")
        until("a checkpoint", lambda: any(int(path.stem.split("-")[1]) > 20
                                          for path in self.folder.glob("world/*.checkpoint")))
        last = site.must("GET /api/entities?with=Agent")["entities"][-1]["id"]
        self.assertIn("searching", json.dumps(site.must(f"GET /api/entities/{last}")))
        site.kill()
        site = self.start(*flags, program="orrery-server")
        tick, resumed = site.await_log(r"resumed at tick (\d+) with the hash (\w+)").groups()
        self.assertEqual(resumed, self.hash_at(tick))
        until("more ticks", lambda: site.must("GET /api/status")["tick"] > int(tick) + 20)
        site.stop()
        last = self.report("replay", "world")
        self.assertEqual(last["hash"], self.hash_at(last["tick"]))
