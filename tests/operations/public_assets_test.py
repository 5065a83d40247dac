"""Public assets, fetched from real servers by the clients in Python and C#, and so in C and C++.

The client for TypeScript is in tests/web/assets.test.ts.
"""

import hashlib
import os
import random
import socket
import subprocess
import unittest

from harness import BUILD, PATIENCE, ROOT, WITH_SECRET, Proxy, kind_of, split_frames, token
from operations.site import SiteCase
from orrery import Client, Disconnected, PublicAsset
from orrery._internal import writing
from watch.watched import MODULES, WatchCase

CSHARP = BUILD / "tests/languages/csharp_tests.exe"
# It takes three requests.
LEVEL = random.Random(1).randbytes(2_500_000)
SECRET = b"where the treasure is"
ASSETS = """
[assets]
level = { file = "level.bin", public = true }
treasure = "secret.bin"
nothing = { file = "empty.bin", public = true }
hoard = { file = "secret.bin", public = false }
"""


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def listed(name, data, sub_scene=""):
    return PublicAsset(name, sha256(data), len(data), sub_scene)


def all_of(client):
    return {asset.name: client.fetch_asset(asset.sha256, PATIENCE)
            for asset in client.server.assets}


class PublicAssets(SiteCase):
    def scene(self, text=ASSETS):
        for name, data in ("level.bin", LEVEL), ("secret.bin", SECRET), ("empty.bin", b""):
            self.write(name, data)
        return self.write("yard.toml", 'modules = ["game"]\n' + text)

    def watch(self, site, **options):
        return self.enterContext(Client(site.address, **options))

    def test_a_client_lists_and_fetches_them_also_while_the_world_is_paused(self):
        site = self.start(self.scene())
        client = self.watch(site)
        self.assertEqual(client.server.assets, [listed("level", LEVEL), listed("nothing", b"")])
        self.assertEqual(all_of(client), {"level": LEVEL, "nothing": b""})
        site.must("POST /api/pause")
        self.assertEqual(all_of(self.watch(site))["level"], LEVEL)
        self.assertRaisesRegex(KeyError, "no public asset", client.fetch_asset, sha256(SECRET))

    def test_nothing_of_a_private_one_is_sent_and_its_hash_is_like_any_other(self):
        site = self.start(self.scene())

        def heard(asked):
            with socket.create_connection(("127.0.0.1", site.port), PATIENCE) as link:
                link.sendall(writing.hello("test", [], "", "") + writing.ack(0)
                             + writing.fetch_asset(asked, 0))
                data = b""
                while not (pieces := [each for each in split_frames(data) if kind_of(each) == 10]):
                    data += (more := link.recv(1 << 16))
                    self.assertTrue(more)
                return data, pieces[0].replace(asked.encode(), b"")

        everything, answer = heard(sha256(b"unknown"))
        for word in b"treasure", b"hoard", b"secret.bin", b"level.bin", sha256(SECRET).encode():
            self.assertNotIn(word, everything)
        self.assertEqual(heard(sha256(SECRET))[1], answer)

    def test_they_need_the_worlds_join_token(self):
        site = self.start(self.scene(), env=WITH_SECRET)
        self.assertRaisesRegex(Disconnected, "UNAUTHORISED", Client, site.address)
        self.assertEqual(all_of(self.watch(site, token=token("spectator")))["level"], LEVEL)

    def test_each_world_has_its_own(self):
        site = self.start(self.scene())
        self.write("b.toml", 'modules = []\nassets.level = { file = "secret.bin", public = true }')
        site.add("other", scene="b.toml")
        site.await_log(r"(?s)scene b:")
        self.assertEqual(all_of(self.watch(site, world="other")), {"level": SECRET})
        self.assertEqual(all_of(self.watch(site))["level"], LEVEL)

    def test_sub_scenes_list_their_own_files_unless_the_outer_scene_has_the_last_word(self):
        inner = 'assets.map = { file = "%s", public = %s }\nassets.sky = { file = "empty.bin", %s }'
        self.write("west.toml", inner % ("secret.bin", "false", "public = true"))
        self.write("east.toml", inner % ("level.bin", "true", "public = true"))
        site = self.start(self.scene('assets.sky = "empty.bin"\nscenes.west.file = "west.toml"\n'
                                     'scenes.east.file = "east.toml"'))
        self.assertEqual(self.watch(site).server.assets, [listed("map", LEVEL, "east")])

    def test_a_saved_world_and_its_recording_serve_them(self):
        site = self.start(self.scene(), "--data-dir", "world")
        site.await_durable()
        site.stop()
        site = self.start("--data-dir", "world")
        self.assertEqual(all_of(self.watch(site))["level"], LEVEL)
        site.stop()
        site = self.start("world", "--serve", command="replay")
        self.assertEqual(all_of(self.watch(site))["level"], LEVEL)

    def test_built_in_ones_need_no_file_to_start_to_resume_or_to_be_watched(self):
        self.write("models/hills.glb", "not the hills")
        models = ROOT / "server/simulations/models"
        files = {name: (models / f"{name}.glb").read_bytes() for name in ("hills", "rock")}
        for flags in ("pile", "--set", "bodies=4", "--watch"), ():
            site = self.start(*flags, "--data-dir", "world", program="orrery-server")
            self.assertEqual(all_of(self.watch(site)), files)
            if flags:
                site.await_log(r"watching \S*orrery-server\n")
            site.stop()

    def test_a_fetch_goes_on_after_a_lost_connection(self):
        site = self.start(self.scene())
        with Proxy(site.port) as proxy, Client(proxy.address) as client:
            proxy.deaf = True
            self.assertRaises(TimeoutError, client.fetch_asset, sha256(LEVEL), 0)
            proxy.cut()
            self.assertEqual(client.fetch_asset(sha256(LEVEL), PATIENCE), LEVEL)

    def test_a_mistake_is_refused_with_its_line(self):
        for line, problem in [
                ('a = { file = "level.bin", pubic = true }', "did you mean 'public'"),
                ("a = { public = true }", "file"),
                ('a = { file = "level.bin", public = 1 }', "public must be"),
                ("a" * 256 + ' = { file = "level.bin", public = true }', "1 to 255 bytes")]:
            self.assertRegex(self.refusal(self.scene("[assets]\n" + line)),
                             f"yard.toml:3:.*{problem}")

    @unittest.skipUnless(CSHARP.exists(), "Mono cannot load a library with a sanitizer")
    def test_csharp_fetches_them_by_waiting_and_by_polling(self):
        site = self.start(self.scene())
        said = subprocess.check_output(
            ["mono", "--debug", CSHARP, "assets", site.address], text=True, timeout=2 * PATIENCE,
            env={**os.environ, "LD_LIBRARY_PATH": str(BUILD / "lib")})
        self.assertEqual(said.splitlines(), [f"level {len(LEVEL)} {sha256(LEVEL)}",
                                             f"nothing 0 {sha256(b'')}", "passed"])


class PublicAssetsAcrossAReload(WatchCase):
    def test_a_client_gets_the_new_file_and_loses_one_that_is_made_private(self):
        scene = MODULES + 'assets.map = { file = "map.bin", public = %s }'
        self.write("map.bin", "flat")
        self.watch(self.write("yard.toml", scene % "true"))
        client = self.player()
        self.assertEqual(all_of(client), {"map": b"flat"})
        self.reload("map.bin", "hilly")
        client.wait(lambda: client.server.assets == [listed("map", b"hilly")], PATIENCE)
        self.assertEqual(all_of(client), {"map": b"hilly"})
        self.assertRaises(KeyError, client.fetch_asset, sha256(b"flat"))
        self.reload("yard.toml", scene % "false")
        client.wait(lambda: not client.server.assets, PATIENCE)
