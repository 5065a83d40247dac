"""What a reload keeps, and what one that fails leaves alone."""

import os
import socket
import subprocess
import threading
from pathlib import Path

from harness import BUILD, PATIENCE
from operations.site import until
from watch.watched import MODULES, REFUSED, STARTED, WatchCase, script, version


def scene(speed):
    return f"""{MODULES}parameters = {{ health = 1 }}
entities.post.Stats = {{ speed = {speed}, health = "= health" }}
"""


class Reloads(WatchCase):
    def test_a_program_is_taken_once_a_linker_has_finished_it(self):
        site = self.watch()
        whole = version(2)
        self.program.unlink()
        with open(self.program, "wb") as output:
            self.after("waiting for .*tiny", lambda: output.write(whole[:100_000]))
            output.write(whole[100_000:])
            output.flush()
            self.after("trying the new", lambda: self.program.chmod(0o755))
        until("the reload", lambda: site.log().count(STARTED) == 2)
        self.assertNotRegex(site.log(), REFUSED)
        self.assertEqual(self.speeds(), [2])
        self.assertEqual(os.readlink(f"/proc/{site.process.pid}/exe"), str(self.program))

    def test_a_link_may_be_pointed_at_a_new_program(self):
        (self.folder / "tiny").symlink_to(BUILD / "bin/test-tiny-1")
        self.watch()
        (self.folder / "next").symlink_to(BUILD / "bin/test-tiny-2")
        self.after(STARTED, lambda: (self.folder / "next").rename(self.program))
        self.assertEqual(self.speeds(), [2])

    def test_only_a_file_whose_contents_are_new_counts(self):
        path = Path(self.write("yard.toml", scene(1)))
        self.watch("yard.toml")
        self.replace("tiny", version(1))
        tried = self.after(f"(?s).*{STARTED}", lambda: path.write_text(scene(5)))[0]
        self.assertRegex(tried, r"trying the new \S*yard.toml\n")
        self.assertEqual(self.speeds(), [5])
        path.touch()
        self.assertRegex(self.reload("tiny", version(2)), r"trying the new \S*tiny\n")
        self.assertEqual(self.site.log().count(STARTED), 3)

    def test_sub_scenes_and_assets_are_watched_and_so_is_an_asset_that_is_yet_to_be_made(self):
        outer = MODULES + 'scenes.inner.file = "inner.toml"\nassets.map = "map.bin"\n'
        self.write("inner.toml", "entities.post.Stats.speed = 1")
        self.write("map.bin", "flat")
        self.watch(self.write("yard.toml", outer))
        self.assertIn("1 sub-scenes loaded again",
                      self.reload("inner.toml", "entities.post.Stats.speed = 4"))
        self.assertEqual(self.speeds(), [4])
        self.assertIn("map.bin", self.reload("map.bin", "hilly"))
        self.assertIn("cannot read the asset",
                      self.refused("yard.toml", outer + 'assets.more = "more.bin"'))
        self.reload("more.bin", "here")

    def test_no_connection_is_refused_and_nothing_is_left_behind(self):
        def footprint():
            folder = Path(f"/proc/{site.process.pid}")
            return (len(list((folder / "fd").iterdir())), len(list((folder / "task").iterdir())),
                    len((folder / f"task/{site.process.pid}/children").read_text()))

        def knock():
            while not done.wait(0.005):
                try:
                    socket.create_connection(("127.0.0.1", site.port), PATIENCE).close()
                    answers.add(site.ask("GET /api/status")[0])
                except OSError as error:
                    answers.add(repr(error))

        site = self.watch(self.write("yard.toml", scene(0)))
        first, answers, done = footprint(), set(), threading.Event()
        knocker = threading.Thread(target=knock)
        knocker.start()
        try:
            for speed in range(1, 9):
                self.reload("yard.toml", scene(speed))
        finally:
            done.set()
            knocker.join()
        self.assertEqual(answers, {200})
        until("no more descriptors, threads or children than at first",
              lambda: all(now <= then for now, then in zip(footprint(), first)))
        self.assertLessEqual(len(list(self.temporary.rglob("*.checkpoint"))), 6)
        site.stop()
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_worlds_keep_their_parameters_and_their_pauses(self):
        def standing():
            return {name: site.must(f"GET /api/status?world={name}")["paused"]
                    for name in site.worlds()}

        self.write("pit.toml", scene(20))
        site = self.watch(self.write("yard.toml", scene(1)), "--set", "health=9", "--paused")
        site.add("held", set={"health": 4})
        site.add("other", scene="pit.toml")
        site.must("POST /api/pause?world=held")
        self.reload("yard.toml", scene(2))
        self.assertEqual(standing(), {"yard": True, "held": True, "other": False})
        self.assertEqual(site.must("GET /api/status")["tick"], 0)
        site.must("POST /api/resume")
        self.reload("pit.toml", scene(21))
        self.assertEqual(standing(), {"yard": False, "held": True, "other": False})
        stats = {name: [(entity["Stats"]["speed"], entity["Stats"]["health"])
                        for entity in self.entities(world=name).values()]
                 for name in site.worlds()}
        self.assertEqual(stats, {"yard": [(2, 9)], "held": [(2, 4)], "other": [(21, 1)]})

    def test_tls_and_a_token_that_was_made_up_go_on(self):
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
             "-keyout", "key", "-out", "cert"], cwd=self.folder, check=True, capture_output=True)
        site = self.watch("--tls-cert", "cert", "--tls-key", "key",
                          wrapper=["env", "-u", "ORRERY_ADMIN_TOKEN"])
        bearer = {"Authorization": "Bearer " + site.await_log(r"admin=(\w+)")[1]}
        client = self.player(ca_file=str(self.folder / "cert"))
        self.reload("tiny", version(2))
        client.wait(lambda: "bonus" in client.replica.get(client.entity, {}).get("Score", {}))
        self.assertEqual(site.ask("GET /api/worlds", headers=bearer)[0], 200)

    def test_a_data_directory_outlasts_the_watching_and_takes_the_edits_made_meanwhile(self):
        self.watch(self.write("yard.toml", scene(1)), "--data-dir", "data", "--set", "health=9")
        self.reload("yard.toml", scene(1) + "entities.gate.Stats.speed = 30")
        before = self.entities()
        self.site.stop()
        self.start("--data-dir", "data", program=self.program).stop()
        self.run_program(self.program, "replay", "data")
        self.write("yard.toml", scene(1) + "entities.gate.Stats.speed = 31")
        self.watch("--data-dir", "data")
        self.assertEqual(self.entities().keys(), before.keys())
        self.assertEqual([(each["Stats"]["speed"], each["Stats"]["health"])
                          for each in self.entities().values()], [(1, 9), (31, 0)])

    def test_after_a_kill_the_journal_is_replayed_first_and_then_the_edits_are_taken(self):
        self.watch(self.write("yard.toml", scene(1)), "--data-dir", "data")
        [key] = self.entities()
        for speed in (1, 2, 3):
            self.site.must(f"PATCH /api/entities/{key}", {"Stats": {"health": 10 * speed}})
            self.site.await_durable()
            self.site.kill()
            self.write("yard.toml", scene(speed))
            self.watch("--data-dir", "data")
            self.assertEqual(self.entities()[key]["Stats"],
                             {"speed": speed, "health": 10 * speed, "rival": None})

    def test_it_refuses_to_start_with_what_it_could_not_read_again(self):
        os.mkfifo(self.folder / "yard.toml")
        self.assertIn("must be a file", self.refusal("yard.toml", "--watch"))
        self.assertIn("not for Agones", self.refusal("--watch", env={"AGONES_SDK_HTTP_PORT": "1"}))


class FailedReloads(WatchCase):
    def test_the_reason_is_logged_and_the_clients_and_the_files_stay(self):
        site = self.watch(self.write("yard.toml", scene(1)), "--data-dir", "data")
        client = self.player(retry_for=0)
        files = sorted(os.listdir(self.folder / "data"))
        for name, content, reason in [
                ("yard.toml", "", "modules"),
                ("yard.toml", scene(1) + "entities.post.Stast = {}", r"yard.toml:4:15: .*Stast"),
                ("yard.toml", scene(1) + "entities.post.Bomb = {}", "explode.*the bomb went off"),
                ("yard.toml", scene(1) + 'scenes.more.file = "field"', "sub-scenes"),
                ("tiny", version(2)[:5000], "crashed|exited|cannot start"),
                ("tiny", b"not a program", "cannot start .*Exec format"),
                ("tiny", script("ulimit -c 0; echo oh dear; kill -SEGV $$"), "crashed.*oh dear"),
                ("tiny", script("exit 0"), "exited with 0")]:
            with self.subTest(reason):
                self.assertRegex(self.refused(name, content), reason)
                client.command("Earn", {"points": 1})
                client.flush()
        self.assertEqual(sorted(os.listdir(self.folder / "data")), files)
        self.assertEqual(site.log().count(STARTED), 1)
        self.replace("yard.toml", scene(1))
        self.reload("tiny", version(2))

    def test_a_migration_that_would_lose_data_is_tried_again_at_the_next_save(self):
        self.replace("tiny", version(2))
        self.watch("--config", self.write("run.toml", ""))
        client = self.player(retry_for=0)
        self.assertRegex(self.refused("tiny", version(1)), "would be lost: Aim .* Score.bonus")
        client.command("Earn", {"points": 1})
        client.flush()
        self.write("run.toml", 'drop = ["Aim", "Score.bonus"]')
        self.after(f"(?s)dropped Score.bonus.*{STARTED}", self.program.touch)

    def test_a_program_that_hangs_is_given_up(self):
        self.watch("--reload-timeout", "0.2")
        self.assertIn("after 0.2 s", self.refused("tiny", script("exec sleep 1000")))

    def test_a_newer_save_or_a_stop_ends_a_trial(self):
        def hang():
            marker.unlink(missing_ok=True)
            self.replace("tiny", script("echo $$ > pid; mv pid hanging; exec sleep 1000"))
            until("the trial", marker.exists)
            return Path("/proc", marker.read_text().strip())

        marker = self.folder / "hanging"
        site = self.watch("--reload-timeout", "1000")
        trial = hang()
        self.reload("tiny", version(2))
        self.assertFalse(trial.exists())
        trial = hang()
        site.stop()
        self.assertFalse(trial.exists())

    def test_the_old_version_comes_back_if_the_last_checkpoint_is_refused(self):
        site = self.watch(self.write("yard.toml", scene(1)))
        client = self.player()
        me, epoch = client.entity, client.server.epoch
        second_time_fails = f'mkdir once 2>/dev/null || exit 3\nexec {BUILD}/bin/test-tiny-2 "$@"'
        self.assertIn("exited with 3", self.refused("tiny", script(second_time_fails)))
        client.wait(lambda: client.server.epoch != epoch and client.connected)
        client.command("Earn", {"points": 2})
        client.wait(lambda: client.replica.get(me, {}).get("Score") == {"points": 2})
        until("the start", lambda: site.log().count(STARTED) == 2)
        self.reload("tiny", version(2))

    def test_the_saved_scene_stays_if_its_file_goes_bad_at_the_last_moment(self):
        self.watch(self.write("yard.toml", scene(1)))
        spoil = '[ -n "$ORRERY_TRIAL" ] || echo "[" > yard.toml'
        said = self.reload("tiny", script(f'{spoil}\nexec {BUILD}/bin/test-tiny-2 "$@"'))
        self.assertRegex(said, "not reloaded.*yard.toml:1")
        self.assertEqual(self.speeds(), [1])
