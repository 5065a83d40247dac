"""Typed reading and writing of FlatBuffers tables, by the position of each field in orrery.fbs.

The protocol never moves a field, so this needs no generated code, and installing needs no flatc.
Python's runtime has no verifier. Instead each read is checked as it is made.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Union

import flatbuffers

from .errors import ProtocolError

IDENTIFIER = b"ORRY"
# What the runtime raises for an offset that leads outside the buffer.
OUT_OF_BOUNDS = (struct.error, TypeError, IndexError)

_MAX_STRING = 4096
# More than the protocol's limits allow in any one message.
_MAX_TABLES = 1 << 17


class _Frame:
    """Bounds the work of reading, because many offsets may lead to the same large vector."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._allowance = 4 * len(data)
        self._tables = 0

    def claim(self, start: int, size: int) -> None:
        self._allowance -= size
        if start + size > len(self.data) or self._allowance < 0:
            raise ProtocolError("a frame holds less than it says")

    def count_tables(self, count: int) -> None:
        self._tables += count
        if self._tables > _MAX_TABLES:
            raise ProtocolError(f"a frame has more than {_MAX_TABLES} tables")


class Table:
    """A table to read. Each `code` is a format character of the `struct` module."""

    def __init__(self, frame: _Frame, position: int) -> None:
        self._frame = frame
        self._table = flatbuffers.Table(frame.data, position)

    @staticmethod
    def root(data: bytes) -> "Table":
        if data[4:8] != IDENTIFIER:
            raise ProtocolError("this is not an Orrery server")
        return Table(_Frame(data), int.from_bytes(data[:4], "little"))

    def inline(self, field: int, code: str, count: int) -> tuple[Any, ...]:
        offset = self._offset(field)
        if not offset:
            return (0,) * count
        return struct.unpack_from(f"<{count}{code}", self._frame.data, self._table.Pos + offset)

    def integer(self, field: int, code: str) -> int:
        return int(self.inline(field, code, 1)[0])

    def flag(self, field: int) -> bool:
        return self.integer(field, "B") != 0

    def double(self, field: int) -> float:
        return float(self.inline(field, "d", 1)[0])

    def integers(self, field: int, code: str) -> tuple[int, ...]:
        start, count = self._vector(field, struct.calcsize(code))
        return struct.unpack_from(f"<{count}{code}", self._frame.data, start)

    def blob(self, field: int) -> bytes:
        start, count = self._vector(field, 1)
        return self._frame.data[start:start + count]

    def text(self, field: int) -> str:
        data = self.blob(field)
        if len(data) > _MAX_STRING:
            raise ProtocolError(f"a string has {len(data)} bytes, and the limit is {_MAX_STRING}")
        return data.decode(errors="replace")

    def table(self, field: int) -> "Table":
        offset = self._offset(field)
        if not offset:
            raise ProtocolError("a message lacks a table that it needs")
        return self._follow(self._table.Pos + offset)

    def tables(self, field: int, limit: int) -> list["Table"]:
        start, count = self._vector(field, 4)
        if count > limit:
            raise ProtocolError(f"a list has {count} entries, and the limit is {limit}")
        self._frame.count_tables(count)
        return [self._follow(start + 4 * index) for index in range(count)]

    def _offset(self, field: int) -> int:
        return int(self._table.Offset(4 + 2 * field))

    def _follow(self, position: int) -> "Table":
        return Table(self._frame, self._table.Indirect(position))

    def _vector(self, field: int, width: int) -> tuple[int, int]:
        offset = self._offset(field)
        if not offset:
            return 0, 0
        start, count = self._table.Vector(offset), self._table.VectorLen(offset)
        self._frame.claim(start, count * width)
        return start, count


@dataclass(frozen=True)
class Scalar:
    code: str
    value: float


@dataclass(frozen=True)
class Vector:
    code: str
    values: Sequence[int]


# To write: a tuple is a table's fields in order, a list is a vector of tables or of strings,
# and None is a field that is left out.
Node = Union[None, Scalar, Vector, str, tuple["Node", ...], list["Node"]]

_TYPES = {"B": "Uint8", "H": "Uint16", "I": "Uint32", "Q": "Uint64", "q": "Int64", "d": "Float64"}


def build(root: Node) -> bytes:
    builder = flatbuffers.Builder(256)
    builder.Finish(_write(builder, root), IDENTIFIER)
    return bytes(builder.Output())


def _write(builder: Any, node: Node) -> Any:
    if isinstance(node, str):
        return builder.CreateString(node)
    if isinstance(node, tuple):
        return _write_table(builder, node)
    if isinstance(node, list):
        offsets = [_write(builder, element) for element in node]
        return _write_vector(builder, 4, builder.PrependUOffsetTRelative, offsets)
    if not isinstance(node, Vector) or not node.values:
        return None
    if node.code == "B":
        return builder.CreateByteVector(bytes(node.values))
    prepend = getattr(builder, f"Prepend{_TYPES[node.code]}")
    return _write_vector(builder, struct.calcsize(node.code), prepend, node.values)


def _write_vector(builder: Any, width: int, prepend: Any, values: Sequence[int]) -> Any:
    builder.StartVector(width, len(values), width)
    for value in reversed(values):
        prepend(value)
    return builder.EndVector()


def _write_table(builder: Any, fields: tuple[Node, ...]) -> Any:
    offsets = [_write(builder, field) for field in fields]
    builder.StartObject(len(fields))
    for position, (field, offset) in enumerate(zip(fields, offsets)):
        if isinstance(field, Scalar):
            getattr(builder, f"Prepend{_TYPES[field.code]}Slot")(position, field.value, 0)
        elif offset is not None:
            builder.PrependUOffsetTRelativeSlot(position, offset, 0)
    return builder.EndObject()
