"""Records a new golden stream from the zoo: record.py ENCODING FILE. See README.md."""

import socket
import sys
from collections.abc import Iterator

from harness import Server
from orrery import View
from orrery._internal import writing
from orrery._internal.messages import Value, find_struct
from orrery._internal.reading import FrameReader
from orrery._internal.schema import Use
from orrery._internal.tables import Scalar, Table

SNAPSHOT = 4
CAPABILITIES = {"plain": 0, "packed": 1, "compact": 3}
HOME = View(0, 0, 60, 20)


def frames(connection: socket.socket) -> Iterator[bytes]:
    with connection.makefile("rb") as stream:
        while length := stream.read(4):
            yield length + stream.read(int.from_bytes(length, "little"))


def script(welcome_frame: bytes) -> dict[int, bytes]:
    """What to send after the snapshot of each tick."""
    reader = FrameReader()
    reader.add(welcome_frame)
    adopt = find_struct(reader.next(), "Adopt", Use.COMMAND)
    names = ["emu", "lion", "yak"]
    values = [Value(adopt.position, adopt.words_for({"name": name})) for name in names]
    return {
        5: writing.join(),
        9: writing.commands(1, values),
        20: writing.set_views(1, [HOME, View(408, 8, 4, 4, tier=2)]),
        30: writing.set_views(2, [HOME, View(408, 8, 4, 4)]),
    }


def record(encoding: str) -> bytes:
    version, wanted = Scalar("H", 1), Scalar("Q", CAPABILITIES[encoding])
    hello = (version, version, "record", wanted, writing._views([HOME, View(200, 8, 4, 4)]))
    server = Server("test-zoo-server", "zoo", "--tick-rate", "4", "--snapshot-rate", "4")
    with server, socket.create_connection(("127.0.0.1", server.port), 30) as connection:
        connection.sendall(writing._frame(1, hello) + writing.ack(0))
        received = []
        for frame in frames(connection):
            received.append(frame)
            if frame[4] % 2 == 1:
                continue
            root = Table.root(frame[4:])
            if len(received) == 1:
                cues = script(frame)
            elif root.integer(0, "B") == SNAPSHOT:
                tick, echo = root.table(1).integer(0, "Q"), root.table(1).flag(3)
                connection.sendall((writing.ack(tick) if echo else b"") + cues.get(tick, b""))
                if tick == 37:
                    server.process.terminate()
        server.process.wait(30)
    return b"".join(received)


if __name__ == "__main__":
    with open(sys.argv[2], "xb") as file:
        file.write(record(sys.argv[1]))
