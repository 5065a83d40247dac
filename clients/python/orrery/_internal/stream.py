"""One stream's slots, and how a block changes them. The checksum is kept current as they change."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .errors import ProtocolError
from .messages import Block, ComponentChanges
from .schema import MASK, Component

_K = 0x9E3779B97F4A7C15
# About what CPython needs for each.
_WORD_BYTES = 40
_OBJECT_BYTES = 400


class Budget:
    """Bounds the memory that a server can make a client use."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._used = 0

    def charge(self, objects: int, words: int = 0) -> None:
        self._used += objects * _OBJECT_BYTES + words * _WORD_BYTES
        if self._used > self._limit:
            raise ProtocolError(f"the views need more than max_memory, {self._limit} bytes")


@dataclass(slots=True)
class Held:
    """A component in a slot. `term` is its share of the checksum."""

    words: list[int]
    on: bool = True
    term: int = 0


@dataclass(slots=True, eq=False)
class Record:
    """What one stream says about one entity, by the position of each component."""

    id: int
    stream: "Stream"
    components: dict[int, Held] = field(default_factory=dict)


class Stream:
    def __init__(self, part: int, budget: Budget) -> None:
        budget.charge(1)
        self.part = part
        self.tick = 0
        self.slots: dict[int, Record] = {}
        self._budget = budget
        self._sum = 0

    @property
    def checksum(self) -> int:
        return (self._sum & MASK) >> 32

    def vacate(self, slot: int) -> Record:
        record = self._record(slot)
        del self.slots[slot]
        self._sum -= _weight(slot, 0) * record.id
        for held in record.components.values():
            self._forget(held)
        self._budget.charge(-1)
        return record

    def close(self) -> list[Record]:
        self._budget.charge(-1)
        return [self.vacate(slot) for slot in list(self.slots)]

    def fill(self, block: Block) -> list[Record]:
        if len(block.entered) != len(block.ids):
            raise ProtocolError("a block needs one id for each slot that is entered")
        self._budget.charge(len(block.ids))
        for slot, entity in zip(block.entered, block.ids):
            if slot in self.slots:
                raise ProtocolError(f"a block fills slot {slot}, which is not vacant")
            self.slots[slot] = Record(entity, self)
            self._sum += _weight(slot, 0) * entity
        return [self.slots[slot] for slot in block.entered]

    def change(self, component: Component, changes: ComponentChanges) -> None:
        for slot in changes.lost:
            if held := self._record(slot).components.pop(component.position, None):
                self._forget(held)
        if component.buffer:
            values = self._replace_buffers(component, changes)
        else:
            values = self._set_fields(component, changes)
        disabled = set(changes.disabled)
        for slot, held in zip(changes.slots, values):
            held.on = slot not in disabled
            term = _weight(slot, component.position + 1) * _fold(held) & MASK
            self._sum += term - held.term
            held.term = term

    def _set_fields(self, component: Component, changes: ComponentChanges) -> list[Held]:
        width = len(component.layout.fields)
        values = [self._record(slot).components.get(component.position)
                  or self._give(slot, component, width) for slot in changes.slots]
        for position, column in _columns(changes, width, len(values)):
            for held, word in zip(values, column):
                held.words[position] = word
        return values

    def _replace_buffers(self, component: Component, changes: ComponentChanges) -> list[Held]:
        if len(changes.lengths) != len(changes.slots):
            raise ProtocolError("a block needs one length for each slot of a buffer")
        width = len(component.layout.fields)
        values = [self._give(slot, component, width * length)
                  for slot, length in zip(changes.slots, changes.lengths)]
        for position, column in _columns(changes, width, sum(changes.lengths)):
            start = 0
            for held, length in zip(values, changes.lengths):
                held.words[position::width] = column[start:start + length]
                start += length
        return values

    def _give(self, slot: int, component: Component, words: int) -> Held:
        components = self._record(slot).components
        if old := components.get(component.position):
            self._forget(old)
        self._budget.charge(1, words)
        components[component.position] = held = Held([0] * words)
        return held

    def _forget(self, held: Held) -> None:
        self._sum -= held.term
        self._budget.charge(-1, -len(held.words))

    def _record(self, slot: int) -> Record:
        try:
            return self.slots[slot]
        except KeyError:
            raise ProtocolError(f"a block names slot {slot}, which is vacant") from None


def _columns(changes: ComponentChanges, width: int, count: int) -> list[tuple[int, Sequence[int]]]:
    known = [(position, column) for position, column in changes.columns if position < width]
    if any(len(column) != count for _, column in known):
        raise ProtocolError("a column has the wrong number of values")
    return known


def _weight(slot: int, n: int) -> int:
    h = ((n << 32) + slot + 1) * _K & MASK
    return (h ^ (h >> 32)) | 1


def _fold(held: Held) -> int:
    h = 1 if held.on else 2
    for word in held.words:
        h = (h * _K + word) & MASK
    return h
