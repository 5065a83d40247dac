"""Turns the server's bytes into messages. Field positions are those of orrery.fbs."""

import enum
from collections.abc import Callable, Sequence
from typing import TypeVar

from . import messages
from .errors import ProtocolError, Reason
from .schema import Component, Field, Kind, Layout, Struct
from .tables import IDENTIFIER, OUT_OF_BOUNDS, Table

MAX_FRAME = 256 << 20

_Enum = TypeVar("_Enum", bound=enum.IntEnum)


class FrameReader:
    """Takes bytes in pieces of any size."""

    def __init__(self, limit: int = MAX_FRAME) -> None:
        self._limit = min(limit, MAX_FRAME)
        self._bytes = bytearray()

    def add(self, data: bytes) -> None:
        self._bytes += data

    def next(self) -> messages.ServerMessage | None:
        """The next message of a known kind, or None if more bytes are needed."""
        while len(self._bytes) >= 12:
            if self._bytes[8:12] != IDENTIFIER:
                raise ProtocolError("this is not an Orrery server, or it expects TLS")
            size = int.from_bytes(self._bytes[:4], "little")
            if size > self._limit:
                raise ProtocolError(f"a frame has {size} bytes, and the limit is {self._limit}")
            if len(self._bytes) < 4 + size:
                break
            frame = bytes(self._bytes[4:4 + size])
            del self._bytes[:4 + size]
            if message := _message(frame):
                return message
        return None


def _message(frame: bytes) -> messages.ServerMessage | None:
    try:
        root = Table.root(frame)
        read = _READERS.get(root.integer(0, "B"))
        return read(root.table(1)) if read else None
    except OUT_OF_BOUNDS as error:
        raise ProtocolError("a frame has an offset that leads outside it") from error


def _known(number: int, otherwise: _Enum) -> _Enum:
    try:
        return type(otherwise)(number)
    except ValueError:
        return otherwise


def _counter(table: Table, field: int) -> int:
    """A number that the client adds to and sends back."""
    number = table.integer(field, "Q")
    if number >= 2**63:
        raise ProtocolError(f"{number} is too large for a tick or a command's number")
    return number


def _name(table: Table) -> str:
    name = table.text(0)
    if len(name) > 256:
        raise ProtocolError("a name has more than 256 bytes")
    return name


def _field(table: Table) -> Field:
    named = {_name(entry): entry.integer(1, "q") for entry in table.tables(3, 256)}
    enumerators = {value: name for name, value in reversed(named.items())}
    kind = _known(table.integer(1, "B"), Kind.SIGNED)
    return Field(_name(table), kind, table.double(2), enumerators, named)


def _layout(table: Table, field: int) -> Layout:
    return Layout([_field(entry) for entry in table.tables(field, 256)])


def _component(position: int, table: Table) -> Component:
    return Component(_name(table), position, _layout(table, 1), buffer=table.flag(2),
                     enableable=table.flag(3), singleton=table.flag(4), part=table.integer(6, "B"))


def _struct(position: int, table: Table) -> Struct:
    layout, defaults = _layout(table, 2), table.integers(3, "q")
    if len(defaults) != len(layout.fields):
        raise ProtocolError("a struct needs one default for each field")
    return Struct(_name(table), position, table.integer(1, "B"), layout, defaults)


def _asset(table: Table) -> messages.PublicAsset:
    return messages.PublicAsset(_name(table), table.text(1), table.integer(2, "Q"), table.text(3))


def _welcome(table: Table) -> messages.Welcome:
    return messages.Welcome(
        version=table.integer(0, "H"), epoch=table.integer(1, "Q"), application=table.text(2),
        application_version=table.text(3), scene=table.text(4), tick_rate=table.integer(5, "I"),
        ticks_per_snapshot=table.integer(6, "I"),
        components=[_component(*entry) for entry in enumerate(table.tables(7, 4096))],
        max_view=table.double(9), extent=table.inline(10, "d", 4),
        structs=[_struct(*entry) for entry in enumerate(table.tables(11, 1024))],
        durable=table.flag(12), assets=[_asset(entry) for entry in table.tables(13, 4096)])


def _goodbye(table: Table) -> messages.Goodbye:
    reason = _known(table.integer(0, "B"), Reason.OTHER)
    destination = _destination(table.table(2)) if reason == Reason.MOVED else None
    return messages.Goodbye(reason, table.text(1), destination)


def _key(table: Table, field: int) -> str:
    key = table.text(field)
    if len(key.encode()) > 64:
        raise ProtocolError("a ticket or a code has more than 64 bytes")
    return key


def _destination(table: Table) -> messages.Destination:
    return messages.Destination(world=_name(table), ticket=_key(table, 1), host=table.text(2),
                                port=table.integer(3, "H"))


def _waiting(table: Table) -> messages.Waiting:
    return messages.Waiting(table.integer(0, "I"), table.integer(1, "I"), _key(table, 2))


def _pong(table: Table) -> messages.Pong:
    return messages.Pong(token=table.integer(0, "Q"), clock=table.integer(1, "Q"))


def _snapshot(table: Table) -> messages.Snapshot:
    return messages.Snapshot(
        tick=_counter(table, 0), blocks=table.integer(1, "I"), lag=table.integer(2, "Q"),
        echo=table.flag(3), views_serial=table.integer(4, "I"), dropped=table.integers(5, "Q"),
        durable_tick=table.integer(8, "Q"), paused=table.flag(9),
        tightest_input=table.integer(14, "Q"), tightest_lead=table.integer(15, "i"),
        input_tick=table.integer(6, "Q"), missed_deaths=table.integers(16, "Q"))


def _column(table: Table) -> tuple[int, Sequence[int]]:
    # The last two are f32 and f64, read as the words that their bits are.
    vectors = (table.integers(field, code) for field, code in enumerate("bhiqIq", start=1))
    return table.integer(0, "H"), next(filter(None, vectors), ())


def _changes(table: Table) -> messages.ComponentChanges:
    return messages.ComponentChanges(
        component=table.integer(0, "H"), lost=table.integers(1, "I"), slots=table.integers(2, "I"),
        disabled=table.integers(3, "I"), lengths=table.integers(4, "I"),
        columns=[_column(column) for column in table.tables(5, 256)])


def _block(table: Table) -> messages.Block:
    return messages.Block(
        stream=table.integer(0, "Q"), part=table.integer(1, "B"), tick=table.integer(2, "Q"),
        keyframe=table.flag(3), baseline=table.integer(4, "Q"), left=table.integers(5, "I"),
        destroyed=table.integers(6, "I"), entered=table.integers(7, "I"),
        ids=table.integers(8, "Q"), components=[_changes(entry) for entry in table.tables(9, 4096)],
        checksum=table.integer(10, "I"))


def _packed_block(table: Table) -> messages.Block:
    raise ProtocolError("the server sent a packed block, and this client reads only plain ones")


def _admitted(table: Table) -> messages.Admitted:
    return messages.Admitted(entity=table.integer(0, "Q"), resume=table.text(1),
                             last_command=_counter(table, 2))


def _answer(table: Table) -> messages.Answer:
    return messages.Answer(
        sequence=table.integer(0, "Q"),
        outcome=_known(table.integer(1, "B"), messages.Outcome.REJECTED),
        tick=table.integer(2, "Q"), entity=table.integer(3, "Q") or None, reason=table.text(4))


def _answers(table: Table) -> messages.Answers:
    return messages.Answers([_answer(entry) for entry in table.tables(0, 16384)])


def _event(table: Table) -> messages.EventValue:
    value = table.table(1)
    return messages.EventValue(
        table.integer(0, "Q"),
        messages.Value(value.integer(0, "H"), value.integers(1, "q"), value.blob(2)))


def _asset_piece(table: Table) -> messages.AssetPiece:
    return messages.AssetPiece(sha256=table.text(0), unknown=table.flag(1),
                               offset=table.integer(2, "Q"), data=table.blob(3), last=table.flag(4))


_READERS: dict[int, Callable[[Table], messages.ServerMessage]] = {
    1: _welcome, 2: _goodbye, 3: _pong, 4: _snapshot, 5: _block, 6: _packed_block, 7: _admitted,
    8: _answers, 9: _event, 10: _asset_piece, 12: _waiting,
}
