"""Profiles and leases, on real servers."""

import shutil
import os
import signal
from concurrent.futures import ThreadPoolExecutor

from matches import stores
from matches.bazaar import BazaarCase, await_confirmed, end_of, own, settle
from matches.stores import profiles
from operations.site import until
from orrery import Disconnected, Reason


class ProfilesInSqlite(BazaarCase):
    def test_a_profile_follows_its_account_and_sql_can_read_it(self):
        first, second = self.serve(), self.serve("arena")
        name = "Bobby'); DROP TABLE x;-- é"
        ann = self.join(first, name)
        self.assertEqual(own(ann)["Purse"]["coins"], 5)
        ann.command("Mint", {"id": 9})
        await_confirmed(ann, ann.command("Earn", {"coins": 10, "motto": "\"'$1\\"}))
        self.assertEqual(profiles(self.store, "Purse"), {name: {"coins": 15, "motto": "\"'$1\\"}})
        self.assertEqual(self.store.rows("SELECT value->>'coins' FROM orrery_profiles "
                                         "WHERE component = 'Purse'"), [["15"]])
        ann.command("Earn", {"coins": 1})
        ann.leave()
        ann = self.join(second, name)
        self.assertEqual(own(ann)["Purse"]["coins"], 16)
        self.assertEqual(own(ann)["Item"], [{"id": 9, "trades": 0}])
        self.assertNotIn("hunter2", first.log())

    def test_one_account_that_joins_two_servers_ends_with_one_player(self):
        sites = self.serve(), self.serve()
        old = self.join(sites[0], "ann")
        old.command("Earn", {"coins": 1})
        old.flush()
        new = self.join(sites[1], "ann")
        self.assertEqual(end_of(old).reason, Reason.REPLACED)
        self.assertEqual(own(new)["Purse"]["coins"], 6)
        until("one player", lambda: [site.worlds()["lobby"]["players"] for site in sites] == [0, 1])

    def test_so_does_one_that_joins_both_at_the_same_moment(self):
        def try_to_join(site, account):
            try:
                return self.connect(site, account)
            except Disconnected as error:
                self.assertEqual(error.reason, Reason.REPLACED)

        def is_in(client):
            try:
                client.poll()
            except Disconnected as error:
                self.assertEqual(error.reason, Reason.REPLACED)
            return client.connected

        sites = self.serve(), self.serve()
        for number in range(1, 6):
            with ThreadPoolExecutor(2) as pool:
                clients = list(filter(None, pool.map(try_to_join, sites, [f"ann{number}"] * 2)))
            until("one client", lambda: sum(map(is_in, clients)) == 1)
            until("one player for each account", lambda: number == sum(
                site.worlds()["lobby"]["players"] for site in sites))

    def test_a_server_that_was_presumed_dead_overwrites_nothing_and_undoes_the_whole_trade(self):
        frozen, other = self.serve(), self.serve()
        ann, bob = self.join(frozen, "ann"), self.join(frozen, "bob")
        await_confirmed(ann, ann.command("Mint", {"id": 1}))
        self.addCleanup(frozen.process.send_signal, signal.SIGCONT)
        # Or it might stop within a transaction, and keep the other out of an SQLite file.
        self.store.freeze()
        frozen.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, frozen.process.pid, os.WSTOPPED)
        self.store.revive()
        ann.command("Give", {"to": bob.entity, "id": 1})
        ann.poll(0.1)
        again = self.join(other, "ann")
        # So that it learns of the loss from its write.
        self.store.rows("DELETE FROM orrery_recalls")
        frozen.process.send_signal(signal.SIGCONT)
        self.assertEqual([end_of(client).reason for client in (ann, bob)], [Reason.KICKED] * 2)
        self.assertEqual(own(again)["Item"], [{"id": 1, "trades": 0}])
        self.assertEqual(own(self.join(other, "bob"))["Item"], [])

    def test_matches_go_on_without_the_store_and_a_recovery_sends_what_waited(self):
        site = self.serve("--data-dir", "world", "--hash-interval", "0.1")
        ann = self.join(site, "ann")
        self.store.kill()
        ann.command("Earn", {"coins": 3})
        ann.flush()
        error = self.refused(site, "bob")
        self.assertEqual(error.reason, Reason.OTHER)
        self.assertIn("cannot reach its store", str(error))
        ann.poll(0.1)
        self.assertEqual(own(ann)["Purse"]["coins"], 8)
        self.assertEqual(own(ann)["ProfileStatus"]["confirmed_tick"], 0)
        metrics = site.must("GET /metrics")
        self.assertIn("orrery_store_up 0", metrics)
        self.assertIn('orrery_unconfirmed_accounts{world="lobby"} 1', metrics)
        site.kill()
        self.store.revive()
        self.assertEqual(profiles(self.store, "Purse"), {})
        site = self.serve("--data-dir", "world")
        until("the write", lambda: profiles(self.store, "Purse"))
        self.assertEqual(profiles(self.store, "Purse")["ann"]["coins"], 8)
        site.stop()
        self.assert_replays("world")

    def test_a_recovered_world_evicts_those_whose_leases_have_moved(self):
        site, other = self.serve("--data-dir", "world"), self.serve("arena")
        self.join(site, "ann")
        bob = self.join(site, "bob")
        site.await_durable()
        site.kill()
        self.join(other, "ann")
        site = self.serve("--data-dir", "world")
        until("the eviction", lambda: site.worlds()["lobby"]["players"] == 1)
        self.assertEqual(self.join(site, "bob").entity, bob.entity)

    def test_a_world_from_a_backup_does_not_turn_profiles_back(self):
        site = self.serve("--data-dir", "world")
        ann = self.join(site, "ann")
        site.await_durable()
        shutil.copytree(self.folder / "world", self.folder / "backup")
        ann.poll(0.2)
        await_confirmed(ann, ann.command("Earn", {"coins": 1}))
        site.kill()
        site = self.serve("--data-dir", "backup")
        site.await_log("evicted 1 players")
        self.assertEqual(own(self.join(site, "ann"))["Purse"]["coins"], 6)

    def test_a_server_with_no_journal_saves_and_lets_go_as_it_stops(self):
        site = self.serve()
        ann = self.join(site, "ann")
        ann.command("Earn", {"coins": 2})
        ann.flush()
        site.stop()
        self.assertEqual(profiles(self.store, "Purse")["ann"]["coins"], 7)
        self.assertEqual(self.store.rows("SELECT server FROM orrery_leases"), [[""]])

    def test_fields_migrate_as_in_checkpoints_and_an_older_game_loses_none(self):
        old, new = self.serve("old"), self.serve()
        ann = self.join(old, "ann")
        ann.command("Earn", {"coins": 3})
        ann.leave()
        ann = self.join(new, "ann")
        self.assertEqual(own(ann)["Purse"]["coins"], 300)
        self.assertEqual(own(ann)["Item"], [{"id": 7, "trades": 0}])
        ann.command("Earn", {"coins": 1})
        ann.leave()
        self.assertEqual(self.refused(old, "ann").reason, Reason.REFUSED)
        old.await_log("saved data would be lost: .*Item.trades")
        self.assertEqual(own(self.join(new, "ann"))["Purse"]["coins"], 301)

    def test_a_new_version_that_keeps_more_overwrites_nothing_of_those_who_were_playing(self):
        lobby = self.serve()
        ann = self.join(lobby, "ann")
        ann.command("Earn", {"coins": 1000})
        ann.leave()
        for before in "plain", "old":
            flags = "--data-dir", before, "--replace-scene", "--drop", "Item"
            site = self.serve(self.write("hall.toml", f"modules = ['{before}']"), *flags)
            self.join(site, "ann")
            site.stop()
            site = self.serve(self.write("hall.toml", "modules = ['bazaar']"), *flags)
            until("the eviction", lambda: site.worlds()["hall"]["tick"] and not self.store.rows(
                "SELECT 1 FROM orrery_leases WHERE server <> ''"))
            until("no player", lambda: site.worlds()["hall"]["players"] == 0)
            self.assertEqual(profiles(self.store, "Purse")["ann"]["coins"], 1005)

    def test_a_damaged_profile_keeps_only_its_own_account_out(self):
        site = self.serve()
        ann = self.join(site, "ann")
        await_confirmed(ann, ann.command("Earn", {"coins": 1}))
        ann.leave()
        self.store.rows("UPDATE orrery_profiles SET parcel = substr(parcel, 1, 20)")
        self.assertIn("cannot read", str(self.refused(site, "ann")))
        site.await_log("store has for it: it is damaged")
        self.join(site, "bob")

    def test_a_removed_world_saves_its_players_first(self):
        site = self.serve("--data-dir", "world")
        site.add("b")
        ann = self.join(site, "ann", world="b")
        ann.command("Earn", {"coins": 2})
        settle(ann, until_that=lambda: own(ann)["Purse"]["coins"] == 7)
        site.must("POST /api/pause?world=b")
        site.must("DELETE /api/worlds/b")
        self.assertEqual(profiles(self.store, "Purse")["ann"]["coins"], 7)
        self.assertEqual(self.store.rows("SELECT server FROM orrery_leases"), [[""]])

    def test_a_store_of_a_later_version_is_refused(self):
        self.serve().stop()
        self.store.rows("UPDATE orrery_schema SET version = 99")
        self.assertIn("version 99", self.refusal(program="bazaar-server",
                                                 env={"ORRERY_STORE": self.store.address}))


class ProfilesInPostgres(ProfilesInSqlite):
    make_store = stores.Postgres

    def test_a_frozen_database_is_noticed_and_then_caught_up_with(self):
        site = self.serve()
        ann = self.join(site, "ann")
        self.store.freeze()
        command = ann.command("Earn", {"coins": 1})
        self.assertIn("cannot reach its store", str(self.refused(site, "bob")))
        self.store.revive()
        await_confirmed(ann, command)
        self.assertEqual(profiles(self.store, "Purse")["ann"]["coins"], 6)


class StoreSettings(BazaarCase):
    def test_with_nothing_set_up_it_is_in_memory_and_says_so(self):
        site = self.serve(shared=False)
        ann = self.join(site, "ann")
        ann.command("Earn", {"coins": 1})
        ann.leave()
        self.assertEqual(own(self.join(site, "ann"))["Purse"]["coins"], 6)
        self.assertIn("profiles are kept in memory", site.log())

    def test_with_a_data_directory_it_is_there(self):
        site = self.serve("--data-dir", "world", shared=False)
        ann = self.join(site, "ann")
        ann.command("Earn", {"coins": 1})
        ann.leave()
        site.stop()
        self.run_program("bazaar-server", "replay", "world", "--to-tick", "0", "--save", "rewound")
        for folder in "world", "rewound":
            site = self.serve("--data-dir", folder, shared=False)
            self.assertEqual(own(self.join(site, "ann"))["Purse"]["coins"], 6)
            self.assertNotIn("in memory", site.log())

    def test_a_game_with_no_use_for_it_never_opens_it(self):
        site = self.serve("plain", "--data-dir", "world", shared=False)
        self.join(site, "ann")
        site.stop()
        self.assertEqual(list(self.folder.glob("world/store*")), [])

    def test_its_address_may_be_in_a_file_as_an_editor_saves_it(self):
        address = self.write("address", f"\ufeff{self.store.address}\r\n")
        self.serve("--store-file", address, shared=False)
        self.await_servers(1)

    def test_a_bad_address_is_refused_and_no_password_is_shown(self):
        self.write("notes.txt", "This is no database, and it is long enough to show that. " * 20)
        for address, cause in [("mysql://a:hunter2@db/game", "must be postgresql://"),
                               ("host=db password=hunter2", "must be postgresql://"),
                               ("postgresql://a:hunter2@[db/game", "no valid PostgreSQL URL"),
                               ("postgresql://localhost:hunter2/x@127.0.0.1:1/a", "%2F"),
                               ("sqlite:notes.txt", "not a database"),
                               ("sqlite:no/such/folder", "unable to open"), ("", "is empty")]:
            with self.subTest(address):
                log = self.refusal(program="bazaar-server", env={"ORRERY_STORE": address})
                self.assertIn(cause, log)
                self.assertNotIn("hunter2", log)

    def test_bad_flags_are_refused(self):
        for *flags, cause in [("--queue", "duel", "NAME=SCENE:MIN-MAX"),
                              ("--queue", "duel=arena:3-2", "from 3 to"),
                              ("--queue", "duel=arena:0-2", "from 1 to"),
                              ("--queue", "a.b=arena:1-2", "a queue's name"),
                              ("--queue", "duel=arean:1-2", "arena"),
                              ("--queue", "a=arena:1", "--queue", "a=lobby:1", "already"),
                              ("--queue", "a=arena:2-4", "--max-players", "3", "--max-players"),
                              ("--advertise", "http://b", "expected HOST"),
                              ("--advertise", "b:70000", "from 1 to 65535"),
                              ("--advertise-url", "b.example", "wss://")]:
            with self.subTest(flags):
                self.assertIn(cause, self.refusal(*flags, program="bazaar-server"))
