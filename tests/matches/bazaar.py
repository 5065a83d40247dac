"""Servers of the game in bazaar.cpp that share a store, and its players."""

import base64
import hmac
import json
import time

from harness import PATIENCE
from matches import stores
from operations.site import SiteCase, until
from orrery import Client, Disconnected, Player

SECRET = "a secret that only these tests use"


def token_for(account, **claims):
    def part(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    claims = {"role": "player", "sub": account, "exp": int(time.time()) + 3600} | claims
    body = part(b'{"alg":"HS256"}') + b"." + part(json.dumps(claims).encode())
    return (body + b"." + part(hmac.digest(SECRET.encode(), body, "sha256"))).decode()


def own(client):
    """The client's player, or nothing while it sees none."""
    return client.replica.get(client.entity, {}) if client.connected else {}


def pets_of(client):
    return [pet["Pet"] for pet in client.replica.having("Pet")
            if pet["Pet"]["master"] == client.entity]


def settle(*clients, until_that):
    """Polls them all."""
    def look():
        for client in clients:
            client.poll()
        return until_that()

    return until("the clients", look)


def await_confirmed(client, command):
    client.wait(lambda: command.answer and own(client).get("ProfileStatus", {}).get(
        "confirmed_tick", 0) >= command.answer.tick, PATIENCE)


def end_of(client):
    try:
        client.wait(lambda: False, PATIENCE)
    except Disconnected as error:
        return error


class BazaarCase(SiteCase):
    """A subclass names its kind of store."""

    make_store = stores.Sqlite

    @classmethod
    def setUpClass(cls):
        cls.store = cls.make_store()
        cls.addClassCleanup(cls.store.close)

    def setUp(self):
        super().setUp()
        self.store.clear()

    def serve(self, *flags, shared=True, env=None):
        env = {"ORRERY_TOKEN_SECRET": SECRET} | (env or {})
        if shared:
            env["ORRERY_STORE"] = self.store.address
        site = self.start("--tick-rate", "20", "--anonymous", "player", "--lease-timeout", "1.5",
                          "--sync-interval", "10", *flags, program="bazaar-server", env=env)
        # Or a server that is stopped first would wait for it.
        self.addCleanup(self.store.revive)
        return site

    def await_servers(self, count):
        query = "SELECT DISTINCT server FROM orrery_worlds WHERE state = 'running'"
        until("the servers", lambda: len(self.store.rows(query)) >= count)

    def connect(self, site, account="", **options):
        options = {"join": Player({"name": account or "guest"}), "retry_for": 0,
                   "token": token_for(account) if account else ""} | options
        client = Client(site.address, **options)
        self.addCleanup(client.close)
        return client

    def join(self, site, account="", **options):
        client = self.connect(site, account, **options)
        client.wait(lambda: own(client), PATIENCE)
        return client

    def refused(self, site, account="", **options):
        try:
            return end_of(self.connect(site, account, **options))
        except Disconnected as error:
            return error

    def await_seats(self, *clients):
        settle(*clients, until_that=lambda: all(own(client) for client in clients))

    def assert_replays(self, folder):
        """With no store, and checking each hash that was recorded."""
        self.run_program("bazaar-server", "replay", folder, "--from-tick", "0")
