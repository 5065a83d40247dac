"""Three servers and their store are killed and frozen, while bots queue, trade and travel.

ORRERY_BLOWS says how many times, and ORRERY_SEED picks them.
"""

import collections
import itertools
import os
import random
import signal
import threading
import time

from matches import stores
from matches.bazaar import BazaarCase, own, pets_of, token_for
from matches.stores import profiles
from operations.site import until
from orrery import Client, Disconnected, Player

BLOWS = int(os.environ.get("ORRERY_BLOWS", 8))
SEED = int(os.environ.get("ORRERY_SEED", 1))
HOMES = "north", "south", "west"


class Bot(threading.Thread):
    """It notes the least number of trades that each item must have in the store."""

    def __init__(self, number, ports):
        super().__init__(daemon=True)
        self.account = f"bot{number}"
        self.random = random.Random(SEED * 1000 + number)
        self.ports = ports
        self.ids = itertools.count(number * 1_000_000)
        self.confirmed = {}
        self.counts = collections.Counter()
        self.faults = []
        self.stopping = False

    def run(self):
        while not self.stopping:
            try:
                client = Client(f"127.0.0.1:{self.random.choice(self.ports)}", retry_for=2,
                                token=token_for(self.account), join=Player({"name": self.account}),
                                queue=self.random.choice(["duel", ""]))
                try:
                    self.play(client)
                finally:
                    client.close()
            except (Disconnected, TimeoutError):
                time.sleep(0.1)
            except Exception as error:
                self.faults.append(repr(error))

    def play(self, client):
        client.wait(lambda: "Diary" in own(client), 4)
        self.counts["matches"] += client.world.startswith("duel.")
        # Closing without a word leaves a player behind, whose lease the next join must recall.
        while not self.stopping and self.random.random() > 0.02:
            moves = client.moves
            client.poll(0.15)
            self.counts["transfers"] += client.moves - moves
            if "Diary" in own(client):
                self.look(client)
                self.act(client)

    def look(self, client):
        player, status = own(client), own(client)["ProfileStatus"]
        if client.in_step and len(pets_of(client)) != 1:
            self.faults.append(f"{self.account} has {len(pets_of(client))} pets in {client.world}")
        if status["confirmed_tick"] >= status["changed_tick"]:
            for item in player["Item"]:
                self.confirmed[item["id"]] = max(item["trades"], self.confirmed.get(item["id"], 0))

    def act(self, client):
        items = own(client)["Item"]
        others = [one.id for one in client.replica.having("Name") if one.id != client.entity]
        roll = self.random.random()
        if roll < 0.1 and len(items) < 20:
            client.command("Mint", {"id": next(self.ids)})
        elif roll < 0.5 and items and others:
            client.command("Give", {"to": self.random.choice(others),
                                    "id": self.random.choice(items)["id"]})
        elif 0.9 < roll < 0.98:
            client.command("Go", {"world": self.random.choice(HOMES)})
        elif roll > 0.98 and client.world.startswith("duel."):
            client.command("End", {"world": self.random.choice(["", *HOMES])})


class ChaosInSqlite(BazaarCase):
    def start_server(self, index):
        self.sites[index] = self.serve(
            f"{HOMES[index]}.toml", "--port", str(self.ports[index]), "--data-dir", HOMES[index],
            "--queue", "duel=arena:2-4", "--lease-timeout", "0.5", "--empty-world-timeout", "2",
            "--grace", "3", "--hash-interval", "0.5", "--checkpoint-interval", "20",
            "--keep-checkpoints", "10000", "--keep-finished", "10000")

    def strike(self, chance):
        index = chance.randrange(3)
        victim = self.sites[index]
        kind = chance.choice(["kill"] * 3 + ["freeze"] * 2 + ["kill store", "freeze store"])
        # Some are longer than a lease lasts, and a few than the store is waited for.
        seconds = chance.choices([0, 0.3, 1, 3.5], [6, 6, 7, 1])[0]
        if kind == "kill":
            victim.kill()
            time.sleep(seconds)
            self.start_server(index)
        elif kind == "freeze":
            victim.process.send_signal(signal.SIGSTOP)
            time.sleep(seconds)
            victim.process.send_signal(signal.SIGCONT)
        else:
            self.store.kill() if kind == "kill store" else self.store.freeze()
            time.sleep(seconds)
            self.store.revive()

    def check_items(self, bots):
        confirmed = [pair for bot in bots for pair in list(bot.confirmed.items())]
        stored = [item for items in profiles(self.store, "Item").values() for item in items]
        counts = collections.Counter(item["id"] for item in stored)
        self.assertEqual([item for item, count in counts.items() if count > 1], [], "duplicated")
        trades = {item["id"]: item["trades"] for item in stored}
        lost = [(item, least) for item, least in confirmed if trades.get(item, -1) < least]
        self.assertEqual(lost, [], "confirmed, and then lost")
        return trades

    def test_nothing_is_duplicated_and_nothing_confirmed_is_lost(self):
        self.sites, self.ports = {}, {}
        for index, home in enumerate(HOMES):
            self.write(f"{home}.toml", "modules = ['bazaar']\nentities.place.Place = {}")
            self.ports[index] = stores.free_port()
            self.start_server(index)
        bots = [Bot(number, list(self.ports.values())) for number in range(8)]
        for bot in bots:
            self.addCleanup(setattr, bot, "stopping", True)
            bot.start()

        def total(name):
            return sum(bot.counts[name] for bot in bots)

        chance = random.Random(SEED)
        for _ in range(BLOWS):
            time.sleep(chance.uniform(0.2, 1))
            self.strike(chance)
            self.check_items(bots)
        until("trades, matches and transfers", lambda: sum(self.check_items(bots).values())
              and total("matches") and total("transfers"))
        for bot in bots:
            bot.stopping = True
        for bot in bots:
            bot.join()
        self.assertEqual([fault for bot in bots for fault in bot.faults], [])

        def is_quiet(site):
            return [world.get("players") for world in site.worlds().values()] == [0]

        for site in self.sites.values():
            until("the last match to end", lambda: is_quiet(site))
            site.stop()
        trades = self.check_items(bots)
        worlds = [*HOMES, *self.folder.glob("*/finished/*")]
        for folder in worlds:
            self.assert_replays(folder)
        print(f"{BLOWS} blows: {len(trades)} items, {sum(trades.values())} trades, "
              f"{total('matches')} seats, {total('transfers')} transfers, {len(worlds)} replays")


class ChaosInPostgres(ChaosInSqlite):
    make_store = stores.Postgres
