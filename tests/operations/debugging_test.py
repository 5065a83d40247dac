"""What a programmer sees when a system goes wrong, and a library's state across a kill."""

import json
import os
import shlex
import signal
import subprocess

from harness import PATIENCE
from operations.site import SiteCase, until
from orrery import Disconnected


class ClumsyCase(SiteCase):
    def scene(self, system="peek"):
        return self.write("my scene.toml", f"""modules = ["clumsy"]
            parameters.count = 3
            systems.{system} = true
            prefabs.thing.Position = {{}}
            spawners = [{{ prefab = "thing", count = "= count" }}]""")


class Crashes(ClumsyCase):
    def crash(self, *flags, number=signal.SIGSEGV):
        return self.refusal(*flags, program="clumsy-server", code=-number)

    def follow_advice(self, log):
        done = subprocess.run(shlex.split(log.splitlines()[-1]), cwd=self.folder, text=True,
                              capture_output=True, timeout=PATIENCE, check=True)
        return json.loads(done.stdout)

    def test_a_crash_names_the_system_the_tick_and_the_stack_once_and_can_be_replayed(self):
        log = self.crash(self.scene("crash"), "--set", "count=50000", "--data-dir", "it's here",
                         "--sync-interval", "5000")
        self.assertEqual(log.count("crashed with"), 1)
        self.assertRegex(log, r"crashed with SIGSEGV.*, in system 'crash' at tick 20\n")
        self.assertRegex(log, r"fall_over.*clumsy-server 0x[0-9a-f]+")
        self.assertEqual(self.follow_advice(log)["tick"], 19)

    def test_a_stack_overflow_is_reported_and_with_no_recording_the_advice_is_to_simulate(self):
        log = self.crash(self.scene("overflow"), "--set", "count=50000", "--seed", "7")
        self.assertIn("in system 'overflow' at tick 20", log)
        self.assertIn("descend", log)
        self.assertIn("--seed 7", log)
        report = self.follow_advice(log)
        self.assertEqual((report["tick"], report["entities"]), (19, 50000))

    def test_a_handler_that_crashes_is_named_and_does_not_stop_the_next_start(self):
        site = self.start(self.scene(), "--data-dir", "world", program="clumsy-server")
        with site.join() as client, self.assertRaises(Disconnected):
            client.command("Knock", {})
            client.flush()
        self.assertEqual(site.process.wait(PATIENCE), -signal.SIGABRT)
        self.assertIn("in the handler of 'Knock' at tick", site.log())
        self.start("--data-dir", "world", program="clumsy-server")


class SharedThreads(ClumsyCase):
    def test_worlds_that_overrun_or_hang_are_lowered_and_the_others_go_on(self):
        site = self.start(self.scene(), program="clumsy-server")
        self.addCleanup(site.kill)
        for number, system in enumerate(["dawdle", "dawdle", "hang", "hang"]):
            self.write(f"{system}.toml", f'modules = ["clumsy"]\nsystems.{system} = true')
            site.add(f"slow-{number}", scene=f"{system}.toml")
        lowered = min(os.getpriority(os.PRIO_PROCESS, 0) + 10, 19)
        until("four lowered threads", lambda: site.threads().count(("orrery-tick", lowered)) >= 4)
        site.add("late")
        until("the others' ticks", lambda: site.worlds()["late"]["tick"] > 30)
        self.assertEqual(site.worlds()["slow-3"]["tick"], 19)
        site.must("DELETE /api/worlds/slow-0")

    def test_many_saved_worlds_share_their_threads_and_all_come_back(self):
        flags = self.scene(), "--data-dir", "world", "--max-worlds", "101", "--tick-rate", "10"
        site = self.start(*flags, program="clumsy-server")
        for number in range(100):
            site.add(f"room-{number}")
        until("few threads", lambda: len(site.threads()) < 50)
        site.await_durable("room-99")
        ticks = {name: world["tick"] for name, world in site.worlds().items()}
        site.stop()
        worlds = self.start(*flags, program="clumsy-server").worlds()
        self.assertEqual([name for name in ticks if worlds[name]["tick"] < ticks[name]], [])


class Debugging(ClumsyCase):
    def test_check_finite_names_the_writer_and_without_it_the_world_goes_on(self):
        arguments = "clumsy-server", "simulate", self.scene("spoil"), "--ticks", "30"
        self.run_program(*arguments)
        failure = r"system 'spoil' wrote a NaN to Position.z \(at tick 20, on entity \d+\)"
        self.assertRegex(self.run_program(*arguments, "--check-finite", code=1).stderr, failure)
        self.assertRegex(self.refusal(self.scene("spoil"), "--check-finite", code=1,
                                      program="clumsy-server"), failure)

    def test_check_warns_of_a_hidden_member_and_of_a_copy(self):
        said = self.run_program("clumsy-server", "check", self.scene()).stderr
        self.assertIn("Door has more members than the 2 that it declares", said)
        self.assertIn("system 'peek' takes Door by value", said)

    def test_a_systems_line_is_one_line_and_a_recovery_does_not_repeat_it_but_a_replay_does(self):
        flags = self.scene("chatter"), "--data-dir", "world"
        line = r"warning tick 20, system 'chatter': a line.+and 1 more\n"
        first = self.start(*flags, program="clumsy-server")
        first.await_log(line)
        first.await_durable()
        first.kill()
        second = self.start(*flags, program="clumsy-server")
        second.await_log("system 'chatter'")
        self.assertIn("from the checkpoint of tick 0", second.log())
        self.assertNotIn("tick 20,", second.log())
        self.assertRegex(
            self.run_program("clumsy-server", "replay", "world", "--from-tick", "0").stderr, line)

    def test_verify_plays_a_recording_with_its_players(self):
        site = self.start("--data-dir", "world")
        with site.join() as client:
            client.command("Add", {"amount": 5})
            client.flush()
        site.stop()
        report = json.loads(
            self.run_program("test-game-server", "verify", "--recording", "world").stdout)
        self.assertGreaterEqual(report["entries"], 2)
        replayed = json.loads(self.run_program("test-game-server", "replay", "world").stdout)
        self.assertEqual((report["tick"], report["hash"]), (replayed["tick"], replayed["hash"]))
        self.assertIn("a scene is required",
                      self.run_program("test-game-server", "verify", code=2).stderr)
        self.run_program("test-game-server", "verify", "game", "--recording", "world", code=2)


class Box2D(SiteCase):
    def hash_at(self, tick):
        done = self.run_program("box2d-example", "simulate", "crates", "--ticks", str(tick))
        return json.loads(done.stdout)["hash"]

    def test_the_example_passes_verify_with_crates_that_come_and_go(self):
        report = json.loads(
            self.run_program("box2d-example", "verify", "crates", "--ticks", "700").stdout)
        self.assertEqual((report["entities"], report["restores"]), (60, 5))

    def test_the_example_goes_on_after_a_kill_as_if_there_had_been_none(self):
        flags = "--data-dir", "world", "--checkpoint-interval", "0.55", "--hash-interval", "0"
        site = self.start(*flags, program="box2d-example")
        until("a heap of crates",
              lambda: any(int(path.stem.split("-")[1]) > 120
                          for path in self.folder.glob("world/*.checkpoint")))
        site.kill()
        site = self.start(*flags, program="box2d-example")
        tick, resumed = site.await_log(r"resumed at tick (\d+) with the hash (\w+)").groups()
        self.assertEqual(resumed, self.hash_at(tick))
        until("more ticks", lambda: site.must("GET /api/status")["tick"] > int(tick) + 20)
        site.stop()
        last = json.loads(self.run_program("box2d-example", "replay", "world").stdout)
        self.assertEqual(last["hash"], self.hash_at(last["tick"]))
