"""A server that watches a copy of the tiny game, and the ways in which files get replaced."""

import re
import shutil

from harness import BUILD
from operations.site import SiteCase, until
from orrery import Client, Player

STARTED = "listening for clients"
REFUSED = "not reloaded, so the old version goes on: (.*)\n"
MODULES = 'modules = ["tiny"]\n'


def version(number):
    return (BUILD / f"bin/test-tiny-{number}").read_bytes()


def script(text):
    return f"#!/bin/sh\n{text}\n".encode()


class WatchCase(SiteCase):
    def watch(self, *flags, **options):
        self.program = self.folder / "tiny"
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir(exist_ok=True)
        if not self.program.exists():
            shutil.copy(BUILD / "bin/test-tiny-1", self.program)
        self.site = self.start("--watch", *flags, program=self.program,
                               env={"TMPDIR": str(self.temporary)}, **options)
        return self.site

    def replace(self, name, content):
        """As `mv`, `install` and most editors do."""
        self.write("new", content)
        (self.folder / "new").chmod(0o755)
        (self.folder / "new").rename(self.folder / name)

    def after(self, pattern, change):
        """Gives the first match that the log gains."""
        before = len(self.site.log())
        change()

        def search():
            log = self.site.log()
            assert self.site.process.poll() is None, log
            return re.search(pattern, log[before:])

        try:
            return until(pattern, search)
        except AssertionError as error:
            raise AssertionError(self.site.log()) from error

    def reload(self, name, content):
        """Gives what the log says of it."""
        return self.after(f"(?s).*{STARTED}", lambda: self.replace(name, content))[0]

    def refused(self, name, content):
        """Gives the reason."""
        return self.after(REFUSED, lambda: self.replace(name, content))[1]

    def player(self, **options):
        client = Client(self.site.address, join=Player(), **options)
        self.addCleanup(client.close)
        client.wait(lambda: "Score" in client.replica.get(client.entity, {}))
        return client

    def entities(self, component="Stats", world=""):
        """All that have it, prefabs left out, by id."""
        found = self.site.must(f"GET /api/entities?with={component}&world={world}")["entities"]
        whole = {each["id"]: self.site.must(f"GET /api/entities/{each['id']}?world={world}")
                 for each in found}
        return {key: entity for key, entity in whole.items() if "Prefab" not in entity}

    def speeds(self, world=""):
        return sorted(entity["Stats"]["speed"] for entity in self.entities(world=world).values())
