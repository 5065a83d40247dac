"""Wrote save/, once. It is kept to show what that holds, and is not a test."""

import json
import shutil
import sqlite3
from contextlib import closing, suppress

import orrery
from harbour_case import HERE, HarbourCase, own


class Recording(HarbourCase):
    def earn(self, client, coins):
        client.command("Earn", {"coins": coins})
        client.wait(lambda: own(client, "Purse")["coins"] == coins)
        client.wait(lambda: (status := own(client, "ProfileStatus"))
                    and 0 < status["changed_tick"] <= status["confirmed_tick"])

    def walk_until(self, client, tick):
        while client.replica.tick < tick:
            client.pace_input({"Stick": {"x": 1, "toot": True}})
            client.poll(0.01)

    def pause(self, world):
        self.ask("POST", "/api/pause?world=" + world)
        self.until(lambda: (status := self.ask("GET", "/api/status?world=" + world))["tick"]
                   == status["durable_tick"])

    def runTest(self):
        self.assertFalse((HERE / "save").exists(), "the save is never written again")
        self.serve("harbour", "--checkpoint-interval", "3", "--hash-interval", "0.25")
        ann = self.join("ann")
        self.earn(ann, 5)
        bob = self.join("bob", queue="solo")
        self.earn(bob, 8)
        bob.command("Win")
        with suppress(orrery.MatchFinished):
            bob.wait(lambda: False)
        cat = self.join("cat")
        self.earn(cat, 13)
        cat.command("Sail", {"world": "cove"})
        cat.wait(lambda: cat.moves and own(cat, "Purse"))
        cat.leave()

        self.walk_until(ann, 190)
        ann.command("Harpoon", {"at": {"x": 8, "y": 18}, "seen": 185})
        dan = self.join("dan")
        self.earn(dan, 21)
        self.walk_until(ann, 230)
        for world in "harbour", "cove":
            self.pause(world)
        # A crash leaves a journal to replay, and the leases of ann and dan.
        self.server.kill()
        self.server.wait()

        shutil.copytree(self.folder / "world", HERE / "save",
                        ignore=shutil.ignore_patterns("lock", "store.sqlite*"))
        with closing(sqlite3.connect(self.folder / "world/store.sqlite")) as store, \
                closing(sqlite3.connect(HERE / "save/store.sqlite")) as backup:
            store.backup(backup)
            # Most of its pages are nearly empty.
            backup.executescript("PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM")
        reports = {name: json.loads(self.command("replay", folder))
                   for name, folder in (("harbour", "world"), ("cove", "world/worlds/cove"))}
        print({name: (report["tick"], report["hash"]) for name, report in reports.items()})
