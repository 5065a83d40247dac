"""A server that says only what a test tells it to, and a client program for it to talk to."""

import os
import queue
import socket
import ssl
import subprocess
import threading
from dataclasses import dataclass

from harness import BUILD, PATIENCE, kind_of, split_frames
from orrery import Reason
from orrery._internal.tables import Node, Scalar, Table, Vector, build

HELLO, SET_VIEWS, JOIN, COMMANDS = 1, 5, 6, 7
MATCHES = 32


@dataclass
class Hello:
    world: str = ""
    ticket: str = ""
    # The queue, the party and its size, is_private and the code.
    match: tuple | None = None
    token: str = ""
    follows: tuple = (0,)


def _follows(message: Table, field: int) -> tuple:
    return tuple(view.integer(4, "Q") for view in message.tables(field, 8))


def _optional(message: Table, field: int) -> Table | None:
    return message.table(field) if message._offset(field) else None


class Peer:
    """The server's end of one connection."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._frames: list[bytes] = []
        self._rest = b""
        hello = self.next(HELLO)
        assert hello.integer(3, "Q") & MATCHES
        match = _optional(hello, 7)
        self.hello = Hello(
            hello.text(6), hello.text(8),
            match and (match.text(0), match.text(1), match.integer(2, "H"), match.flag(3),
                       match.text(4)),
            hello.text(5), _follows(hello, 4))

    def next(self, kind: int) -> Table:
        """The first message of this kind that has not been taken yet."""
        while not (found := [frame for frame in self._frames if kind_of(frame) == kind]):
            data = self._socket.recv(1 << 16)
            assert data, "the client hung up"
            frames = split_frames(self._rest + data)
            self._rest = (self._rest + data)[sum(map(len, frames)):]
            self._frames += frames
        self._frames.remove(found[0])
        return Table.root(found[0][4:]).table(1)

    def next_follows(self) -> tuple:
        return _follows(self.next(SET_VIEWS), 1)

    def next_command(self) -> tuple[int, int]:
        """Its number, and the position of its struct."""
        while not (values := (commands := self.next(COMMANDS)).tables(1, 64)):
            pass
        return commands.integer(0, "Q"), values[0].integer(0, "H")

    def send(self, kind: int, *fields: Node) -> None:
        data = build((Scalar("B", kind), fields))
        self._socket.sendall(len(data).to_bytes(4, "little") + data)

    def waiting(self, waiting: int, needed: int, code: str = "") -> None:
        self.send(12, Scalar("I", waiting), Scalar("I", needed), code or None)

    def welcome(self, commands: tuple = ("Wave",)) -> str | int:
        """Gives the resume token of the join that follows, or else the `hat` in its payload."""
        join: Node = ("Entry", Scalar("B", 0), [("hat", Scalar("B", 1))], Vector("q", [0]))
        structs = [join, *((name, Scalar("B", 2)) for name in commands)]
        self.send(1, Scalar("H", 1), Scalar("Q", 1), "stand-in", "1", "scene", Scalar("I", 60),
                  Scalar("I", 3), [], None, Scalar("d", 100), None, structs)
        asked = self.next(JOIN)
        return asked.text(1) or asked.table(0).integers(1, "q")[0]

    def admit(self, entity: int, resume: str, last_command: int = 0) -> None:
        self.send(7, Scalar("Q", entity), resume, Scalar("Q", last_command), Scalar("I", 30000))

    def snapshot(self, tick: int) -> None:
        self.send(4, Scalar("Q", tick))

    def answer(self, sequence: int) -> None:
        self.send(8, [(Scalar("Q", sequence),)])

    def goodbye(self, reason: Reason, detail: str = "", destination: Node = None) -> None:
        self.send(2, Scalar("B", reason), detail, destination)
        # Closing with bytes unread would reset the connection, and the goodbye could be lost.
        try:
            while self._socket.recv(1 << 16):
                pass
        except (ConnectionError, ssl.SSLError):
            pass
        self.close()

    def move(self, world: str, ticket: str = "", port: int = 0, host: str = "") -> None:
        self.goodbye(Reason.MOVED, "", (world, ticket, host, Scalar("H", port), Scalar("H", port)))

    def close(self) -> None:
        self._socket.close()


class StandIn:
    """Unless it `listens`, it only holds a port at which connections are refused."""

    def __init__(self, listens: bool = True, tls: ssl.SSLContext | None = None) -> None:
        self._socket = socket.socket()
        self._socket.bind(("127.0.0.1", 0))
        self._socket.settimeout(PATIENCE)
        if listens:
            self._socket.listen()
        self._tls = tls
        self._connections: list[socket.socket] = []
        self.port = self._socket.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"

    def __enter__(self) -> "StandIn":
        return self

    def __exit__(self, *_: object) -> None:
        for each in self._socket, *self._connections:
            each.close()

    def accept(self) -> Peer:
        connection, _ = self._socket.accept()
        connection.settimeout(PATIENCE)
        if self._tls:
            connection = self._tls.wrap_socket(connection, server_side=True)
        self._connections.append(connection)
        return Peer(connection)


class Follower:
    """Runs one language's program. follower.py says what they all take, and what they print."""

    def __init__(self, program: list, address: str, **options: object) -> None:
        self._process = subprocess.Popen(
            [*program, address, *(f"{key}={value}" for key, value in options.items())],
            env={**os.environ, "LD_LIBRARY_PATH": str(BUILD / "lib")}, stdout=subprocess.PIPE,
            text=True)
        self._lines: queue.Queue[str] = queue.Queue()
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def __enter__(self) -> "Follower":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._reader.join()
        self._process.__exit__(None, None, None)

    def said(self) -> str:
        return self._lines.get(timeout=PATIENCE)

    def _read(self) -> None:
        for line in self._process.stdout:
            self._lines.put(line.strip())
        self._lines.put("nothing more")
