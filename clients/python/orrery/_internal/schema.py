"""What a server says about its components and structs, and how words become Python values."""

import array
import enum
import itertools
import math
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .errors import ProtocolError

Fields = Mapping[str, Any]

MASK = 2**64 - 1
_NOT_FINITE = {-2**63: math.nan, 2**63 - 1: math.inf, 1 - 2**63: -math.inf}


class Kind(enum.IntEnum):
    BOOL = 0
    SIGNED = 1
    UNSIGNED = 2
    FLOAT32 = 3
    FLOAT64 = 4
    ENTITY = 5
    TEXT = 6


class Part(enum.IntEnum):
    MAIN = 0
    TEAM = 1
    OWNER = 2


class Use(enum.IntEnum):
    JOIN = 0
    INPUT = 1
    COMMAND = 2
    SERVICE_COMMAND = 3
    EVENT = 4
    CLAIMS = 5


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    step: float
    enumerators: Mapping[int, str]
    """A value that has several names has the first here."""
    named: Mapping[str, int]


@dataclass(frozen=True)
class Member:
    """One value: a field, or the run of fields that makes a string."""

    field: Field
    start: int
    count: int
    path: tuple[str | int, ...]

    def read(self, words: Sequence[int]) -> Any:
        field, word = self.field, words[self.start]
        match field.kind:
            case Kind.BOOL:
                return word != 0
            case Kind.ENTITY:
                return (word & MASK) or None
            case Kind.TEXT:
                data = struct.pack(f"<{self.count}q", *words[self.start:self.start + self.count])
                return data.partition(b"\0")[0].decode(errors="replace")
            case Kind.FLOAT32 | Kind.FLOAT64 if 0 < field.step < math.inf:
                return _NOT_FINITE.get(word, word / (1 / field.step))
            case Kind.FLOAT32 | Kind.FLOAT64:
                code = "<f" if field.kind == Kind.FLOAT32 else "<d"
                return struct.unpack_from(code, struct.pack("<q", word))[0]
        return field.enumerators.get(word, word & MASK if field.kind == Kind.UNSIGNED else word)

    def words_for(self, value: Any) -> tuple[int, ...]:
        try:
            return struct.unpack(f"<{self.count}q", self._pack(value))
        except (struct.error, OverflowError, KeyError):
            raise ValueError(f"{value!r:.80} does not fit the field {self.field.name!r}") from None

    def _pack(self, value: Any) -> bytes:
        kind = self.field.kind
        if kind == Kind.TEXT:
            if not isinstance(value, str) or "\0" in value:
                raise KeyError(value)
            return value.encode().ljust(8 * self.count, b"\0")
        if isinstance(value, str):
            return struct.pack("<q", self.field.named[value])
        if kind == Kind.BOOL and value not in (False, True):
            raise KeyError(value)
        if kind == Kind.ENTITY and value is None:
            value = 0
        if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
            value = value if kind in (Kind.FLOAT32, Kind.FLOAT64) else int(value)
        codes = {Kind.FLOAT32: "<f4x", Kind.FLOAT64: "<d", Kind.UNSIGNED: "<Q", Kind.ENTITY: "<Q"}
        return struct.pack(codes.get(kind, "<q"), value)


class Layout:
    """Turns the words of some fields into nested dictionaries and lists, and back."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self.fields = tuple(fields)
        self.members: dict[str, Member] = {}
        start = 0
        for name, group in itertools.groupby(fields, lambda field: field.name):
            run = list(group)
            count = len(run) if run[0].kind == Kind.TEXT else 1
            self.members[name] = Member(run[0], start, count, _path(name))
            start += len(run)
        self._shape = _nest(list(self.members.values()), 0)

    def read(self, words: Sequence[int], for_json: bool = False) -> Any:
        return _fill(self._shape, words, for_json)

    def write(self, words: list[int], values: Fields) -> None:
        for name, value in _flatten("", values):
            member = self.members.get(name)
            if member is None:
                raise ValueError(f"there is no field {name!r} among {list(self.members)}")
            words[member.start:member.start + member.count] = member.words_for(value)


@dataclass(frozen=True)
class Component:
    name: str
    position: int
    layout: Layout
    buffer: bool
    enableable: bool
    singleton: bool
    part: int

    def read(self, words: Sequence[int], for_json: bool = False) -> Any:
        if not self.buffer:
            return self.layout.read(words, for_json)
        width = len(self.layout.fields) or 1
        return [self.layout.read(words[start:start + width], for_json)
                for start in range(0, len(words), width)]


@dataclass(frozen=True)
class Struct:
    name: str
    position: int
    use: int
    layout: Layout
    defaults: tuple[int, ...]

    def words_for(self, values: Fields) -> list[int]:
        words = list(self.defaults)
        try:
            self.layout.write(words, values)
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None
        return words


def plain_copy(value: Any) -> Any:
    """Takes any kind of mapping, such as a read-only one, which `copy.deepcopy` does not."""
    if isinstance(value, Mapping):
        return {key: plain_copy(inner) for key, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return (list if isinstance(value, list) else tuple)(map(plain_copy, value))
    return value


def _path(name: str) -> tuple[str | int, ...]:
    return tuple(int(index) if index else key
                 for index, key in re.findall(r"\[([0-9]{1,9})\]|([^.\[]+)", name))


def _nest(members: list[Member], depth: int) -> Any:
    """The shape of a value, with a member at each leaf."""
    if any(len(member.path) == depth for member in members):
        if len(members) > 1:
            raise ProtocolError(f"the field {members[0].field.name!r} clashes with another")
        return members[0]
    groups: dict[str | int, list[Member]] = {}
    for member in members:
        groups.setdefault(member.path[depth], []).append(member)
    shape = {key: _nest(group, depth + 1) for key, group in groups.items()}
    return list(shape.values()) if shape and list(shape) == list(range(len(shape))) else shape


def _fill(shape: Any, words: Sequence[int], for_json: bool) -> Any:
    if isinstance(shape, dict):
        return {key: _fill(inner, words, for_json) for key, inner in shape.items()}
    if isinstance(shape, list):
        return [_fill(inner, words, for_json) for inner in shape]
    value = shape.read(words)
    return _for_json(value, shape.field) if for_json and value is not None else value


def _for_json(value: Any, field: Field) -> Any:
    if field.kind == Kind.ENTITY or isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if field.kind == Kind.FLOAT32 and field.step == 0:
        shortest_first = (float(f"{value:.{digits}g}") for digits in range(1, 10))
        return next(each for each in shortest_first if array.array("f", [each])[0] == value)
    return value


def _flatten(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flatten(f"{name}.{key}" if name else key, inner)
    elif isinstance(value, (list, tuple)):
        for index, inner in enumerate(value):
            yield from _flatten(f"{name}[{index}]", inner)
    else:
        yield name, value
