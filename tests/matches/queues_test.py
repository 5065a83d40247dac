"""Queues, the ends of matches, and servers that share them."""

import json
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

from harness import PATIENCE
from matches import stores
from matches.bazaar import BazaarCase, end_of, own, settle, token_for
from matches.stores import profiles
from operations.site import until
from orrery import MatchFinished, Reason

DUEL = "--queue", "duel=arena:2-3"


def matches_on(site):
    return [name for name in site.worlds() if name.startswith("duel.")]


class QueuesInSqlite(BazaarCase):
    def queue(self, site, *accounts, **options):
        return [self.connect(site, account, queue="duel", **options) for account in accounts]

    def test_a_match_starts_with_enough_players_is_filled_and_ends_with_its_result(self):
        site = self.serve(*DUEL, "--data-dir", "world", "--hash-interval", "0.1")
        ann, = self.queue(site, "ann")
        ann.poll(0.3)
        self.assertEqual((ann.waiting.waiting, ann.waiting.needed, matches_on(site)), (1, 2, []))
        guest, = self.queue(site, "")
        self.await_seats(ann, guest)
        self.assertEqual([dict(one["Match"]) for one in ann.replica.having("Match")],
                         [{"queue": "duel", "min_players": 2, "max_players": 3}])
        listed = [{"world": ann.world, "queue": "duel", "players": 2, "capacity": 3}]

        def listing():
            with urllib.request.urlopen(f"http://127.0.0.1:{site.http_port}/api/matches") as answer:
                return json.load(answer)["matches"]

        until("the listing", lambda: listing() == listed)
        cat, = self.queue(site, "cat", world=ann.world)
        self.await_seats(ann, guest, cat)
        self.assertEqual(self.refused(site, "dan", queue="duel", world=ann.world).reason,
                         Reason.REFUSED)
        self.assertIn("takes a ticket", str(self.refused(site, "dan", world=ann.world)))

        ann.command("End", {"reason": "ann has won", "score": 4})
        for client in ann, guest, cat:
            ended = end_of(client)
            self.assertIsInstance(ended, MatchFinished)
            self.assertEqual(ended.detail, "ann has won")
        until("the end", lambda: not matches_on(site))
        self.assertEqual({name: purse["coins"] for name, purse in
                          profiles(self.store, "Purse").items()}, {"ann": 9, "cat": 9})
        self.assertEqual(self.store.rows("SELECT world, queue, reason, result->'Outcome'->>'score' "
                                         "FROM orrery_results"),
                         [[ann.world, "duel", "ann has won", "4"]])
        kept, = self.folder.glob("world/finished/duel.*")
        self.assert_replays(kept)

    def test_servers_share_a_queue_and_the_least_loaded_gets_the_match(self):
        busy, idle = self.serve(*DUEL), self.serve(*DUEL)
        crowd = [self.join(busy) for _ in range(3)]
        until("the load", lambda: self.store.rows("SELECT load FROM orrery_servers ORDER BY load")
              == [["1"], ["4"]])
        players = self.queue(busy, "ann") + self.queue(idle, "bob")
        self.await_seats(*players, *crowd)
        self.assertEqual((matches_on(busy), matches_on(idle)), ([], [players[0].world]))
        self.assertEqual(players[0].world, players[1].world)

    def test_a_party_stays_together_and_a_locked_match_takes_nobody(self):
        site = self.serve(*DUEL)
        pair = self.queue(site, "ann", "bob")
        self.await_seats(*pair)
        party = self.queue(site, "cat", "dan", party="us", party_size=2)
        self.await_seats(*party)
        self.assertEqual(party[0].world, party[1].world)
        self.assertNotEqual(party[0].world, pair[0].world)
        pair[0].command("Lock")
        pair[0].flush()
        until("the lock", lambda: self.store.rows("SELECT 1 FROM orrery_worlds WHERE locked = 1"))
        eve, = self.queue(site, "eve")
        self.await_seats(eve)
        self.assertEqual(eve.world, party[0].world)
        self.assertEqual(self.refused(site, queue="duel", party="x", party_size=4).reason,
                         Reason.REFUSED)

    def test_a_paused_match_takes_nobody(self):
        site = self.serve(*DUEL)
        pair = self.queue(site, "ann", "bob")
        self.await_seats(*pair)
        site.must(f"POST /api/pause?world={pair[0].world}")
        later = self.queue(site, "cat", "dan")
        self.await_seats(*later)
        self.assertNotIn(pair[0].world, [client.world for client in later])

    def test_a_private_match_takes_only_those_who_have_its_code(self):
        site, other = self.serve(*DUEL), self.serve(*DUEL)
        host, = self.queue(site, "ann", is_private=True)
        stranger, = self.queue(site, "eve")
        until("the tickets", lambda: len(self.store.rows("SELECT 1 FROM orrery_tickets")) == 2)
        friend, = self.queue(other, "bob", code=f"{host.code[:4].lower()}-{host.code[4:]} ")
        self.await_seats(host, friend)
        late, = self.queue(site, "cat", code=host.code)
        self.await_seats(late)
        stranger.poll()
        self.assertEqual({host.world, friend.world, late.world}, {host.world})
        self.assertTrue(stranger.waiting)
        self.assertEqual(site.must("GET /api/matches?queue=duel"), {"matches": []})
        self.assertEqual(site.ask("GET /api/matches?qeueu=duel")[0], 400)
        self.assertEqual(self.refused(site, queue="duel", code="22222222").reason, Reason.NO_WORLD)

    def test_an_account_waits_once_and_one_who_hangs_up_is_forgotten(self):
        site = self.serve(*DUEL)
        first, = self.queue(site, "ann")
        until("a ticket", lambda: self.store.rows("SELECT 1 FROM orrery_tickets"))
        second, = self.queue(site, "ann")
        self.assertEqual(end_of(first).reason, Reason.REPLACED)
        second.close()
        until("no ticket", lambda: not self.store.rows("SELECT 1 FROM orrery_tickets"))
        self.assertEqual(matches_on(site), [])
        self.assertIn("duel", str(self.refused(site, queue="dual")))
        self.assertEqual(self.refused(site, queue="duel", token=token_for("bob", world="x")).reason,
                         Reason.UNAUTHORISED)

    def test_of_two_requests_within_one_round_the_later_waits(self):
        site = self.serve("--queue", "duel=arena:20-20")
        pairs = [self.queue(site, f"ann{number}", f"ann{number}") for number in range(8)]
        for first, _ in pairs:
            self.assertEqual(end_of(first).reason, Reason.REPLACED)
        later = [second for _, second in pairs]
        settle(*later, until_that=lambda: all(one.waiting.waiting == 8 for one in later))

    def test_a_backend_reserves_seats_whose_tickets_work_once(self):
        site = self.serve("--queue", "duel=plain:2-3")
        match = site.must("POST /api/matches", {"queue": "duel", "accounts": ["ann", ""]})
        self.assertEqual(match["port"], site.port)
        anns, anyones = ({"world": match["world"], "ticket": seat["ticket"]}
                         for seat in match["seats"])
        self.assertEqual(self.refused(site, "eve", **anns).reason, Reason.EXPIRED)
        self.join(site, "ann", token=token_for("ann", world="duel"), **anns)
        self.join(site, **anyones)
        self.assertEqual(self.refused(site, **anyones).reason, Reason.EXPIRED)
        more = {"queue": "duel", "world": match["world"], "accounts": ["cat"]}
        site.must("POST /api/matches", more)
        self.assertEqual(site.ask("POST /api/matches", more)[0], 409)
        for body, status in [({"queue": "x", "accounts": ["a"]}, 404), ({"queue": "duel"}, 400),
                             ({"queue": "duel", "accounts": ["a"] * 4}, 400),
                             ({"queue": "duel", "accounts": ["a\0"]}, 400)]:
            self.assertEqual(site.ask("POST /api/matches", body)[0], status, body)
        self.assertEqual(site.ask("POST /api/matches", more, {"Authorization": ""})[0], 401)

    def test_a_match_keeps_its_queue_through_a_crash(self):
        port = str(stores.free_port())
        site = self.serve(*DUEL, "--data-dir", "world", "--port", port)
        pair = self.queue(site, "ann", "bob", retry_for=PATIENCE)
        self.await_seats(*pair)
        entities = [client.entity for client in pair]
        site.await_durable(pair[0].world)
        site.kill()
        site = self.serve(*DUEL, "--data-dir", "world", "--port", port)
        cat, = self.queue(site, "cat")
        settle(*pair, cat, until_that=lambda: all(
            own(client) and len(list(client.replica.having("Name"))) == 3 for client in pair))
        self.assertEqual([client.entity for client in pair], entities)

    def test_a_guest_who_waits_through_a_crash_counts_once(self):
        def waiters():
            return self.store.rows("SELECT server FROM orrery_tickets WHERE world = ''")

        flags = *DUEL, "--port", str(stores.free_port()), "--lease-timeout", "60"
        site = self.serve(*flags)
        guest, = self.queue(site, "", retry_for=PATIENCE)
        before = until("its ticket", waiters)
        site.kill()
        site = self.serve(*flags)
        settle(guest, until_that=lambda: waiters() not in ([], before) or own(guest))
        guest.poll(0.3)
        self.assertEqual((len(waiters()), matches_on(site)), (1, []))

    def test_a_draining_server_takes_no_new_match_and_exits_after_its_last(self):
        old = self.serve(*DUEL)
        pair = self.queue(old, "ann", "bob")
        self.await_seats(*pair)
        new = self.serve(*DUEL)
        self.assertEqual(old.must("POST /api/drain"), {"running_matches": 1})
        self.assertEqual(old.ask("GET /readyz")[0], 503)
        later = self.queue(old, "cat", "dan")
        self.await_seats(*later)
        self.assertEqual(matches_on(new), [later[0].world])
        self.assertIsNone(old.process.poll())
        pair[0].command("End")
        end_of(pair[0])
        self.assertEqual(old.process.wait(PATIENCE), 0)

    def test_nobody_who_comes_after_the_drain_is_seated_while_the_store_is_slow(self):
        old = self.serve(*DUEL, "--lease-timeout", "10")
        pair = self.queue(old, "ann", "bob")
        self.await_seats(*pair)
        new = self.serve(*DUEL, "--lease-timeout", "10")
        self.store.freeze()
        time.sleep(1.1)  # A heartbeat from before the drain is now waiting for the store.
        old.must("POST /api/drain")
        later = self.queue(old, "cat", "dan")
        with ThreadPoolExecutor() as pool:
            seat = {"queue": "duel", "world": pair[0].world, "accounts": ["eve"]}
            reservation = pool.submit(old.ask, "POST /api/matches", seat)
            time.sleep(0.1)
            self.store.revive()
        self.assertEqual(reservation.result()[0], 409)
        seated = settle(*later, until_that=lambda: [one.world for one in later if own(one)])
        self.assertEqual(matches_on(new), seated[:1])

    def test_a_match_gets_the_parameters_if_it_has_the_servers_scene_by_any_path(self):
        text = ("modules = ['bazaar']\nparameters.depth = 0\n"
                "entities.place.Place.depth = '= depth'")
        self.write("other.toml", text)
        site = self.serve(self.write("own.toml", text), "--set", "depth=3", "--queue",
                          "own=./own.toml:1-1", "--queue", "other=other.toml:1-1")
        for queue, depth in ("own", 3), ("other", 0):
            client = self.connect(site, queue=queue)
            self.await_seats(client)
            place, = client.replica.having("Place")
            self.assertEqual(place["Place"]["depth"], depth, queue)

    def test_a_match_that_cannot_be_opened_is_refused_and_leaves_nothing(self):
        site = self.serve("--queue", f"duel={self.write('bad.toml', 'modules = []')}:1-1")
        self.write("bad.toml", "modules = ['missing']")
        self.assertIn("could not be opened", str(self.refused(site, queue="duel")))
        until("no match", lambda: not matches_on(site))


class QueuesInPostgres(QueuesInSqlite):
    make_store = stores.Postgres


class Endings(BazaarCase):
    def test_empty_worlds_end_and_only_so_many_are_kept(self):
        site = self.serve("--data-dir", "world", "--empty-world-timeout", "1",
                          "--keep-finished", "2")
        site.add("used")
        ann = self.join(site, "ann", world="used")
        for name in "a", "b", "c":
            site.add(name, scene="plain")
        settle(ann, until_that=lambda: set(site.worlds()) == {"lobby", "used"})
        self.assertEqual(len(list(self.folder.glob("world/finished/*"))), 2)
        self.assertEqual([path.name for path in self.folder.glob("world/worlds/*")], ["used"])

    def test_a_server_whose_first_world_has_finished_stops(self):
        site = self.serve()
        ann = self.join(site, "ann")
        ann.command("End", {"reason": "time", "score": 1})
        self.assertEqual(end_of(ann).detail, "time")
        self.assertEqual(site.process.wait(PATIENCE), 0)
        self.assertEqual(profiles(self.store, "Purse")["ann"]["coins"], 6)

    def test_flushing_the_command_that_ends_the_match_is_no_error(self):
        site = self.serve("--data-dir", "world", "--sync-interval", "10000")
        ann = self.join(site, "ann")
        command = ann.command("End", {"reason": "time"})
        ann.flush(PATIENCE)
        self.assertEqual(command.answer.reason, "")
        self.assertEqual(end_of(ann).detail, "time")

    def test_a_match_that_ends_at_once_is_not_opened_again(self):
        scene = self.write("brief.toml", "modules = ['bazaar']\nentities.end.Finish = {}")
        site = self.serve("--queue", f"duel={scene}:1-1", "--tick-rate", "200")
        site.ask("POST /api/matches", {"queue": "duel", "accounts": [""]})
        until("the end", lambda: self.store.rows("SELECT 1 FROM orrery_results") and not
              self.store.rows("SELECT 1 FROM orrery_worlds WHERE queue <> '' AND locked = 0"))
        self.assertEqual(site.log().count("the world has finished"), 1)

    def test_a_name_is_free_again_once_its_world_is_removed_also_after_a_crash(self):
        site = self.serve("--data-dir", "world")
        site.add("town")
        query = "SELECT 1 FROM orrery_worlds WHERE name = 'town' AND saved = 1"
        until("its row", lambda: self.store.rows(query))
        site.kill()
        site = self.serve("--data-dir", "world")
        until("the old server to run out, and the new to beat", lambda: self.store.rows(
            f"SELECT expires > {int(time.time() * 1000)} FROM orrery_servers ORDER BY expires")
            == [["0"], ["1"]])
        until("its new row", lambda: self.store.rows(
            f"{query} AND server = (SELECT id FROM orrery_servers ORDER BY expires DESC LIMIT 1)"))
        site.must("DELETE /api/worlds/town")
        until("no row", lambda: not self.store.rows(query))

    def test_a_match_waits_for_the_store_before_it_is_gone(self):
        site = self.serve("--queue", "duel=arena:1-1")
        ann = self.join(site, "ann", queue="duel")
        self.store.kill()
        ann.command("End", {"score": 1})
        self.assertIsInstance(end_of(ann), MatchFinished)
        site.await_log("the store is away")
        self.assertEqual(len(matches_on(site)), 1)
        self.store.revive()
        until("the end", lambda: not matches_on(site))
        self.assertEqual(profiles(self.store, "Purse")["ann"]["coins"], 6)
        self.assertEqual(len(self.store.rows("SELECT 1 FROM orrery_results")), 1)
