"""Decides which of the streams' records of an entity is right.

The two halves of a move may arrive apart. So a removal stays unsettled until the horizon reaches
it: until then a record that left still counts, and no record of a destroyed entity does.
"""

from collections.abc import Iterator

from .errors import ProtocolError
from .schema import Part
from .stream import Budget, Record

# Far more than moves can leave behind. Each record costs time in proportion to the others.
_MAX_RECORDS = 1024

# By the position of each component: whether it is on, and its words.
State = dict[int, tuple[bool, tuple[int, ...]]]


class Roster:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._records: dict[int, list[Record]] = {}
        self._with_rivals: set[int] = set()
        """The entities that have several records of one part."""
        self._left_at: dict[Record, int] = {}
        self._as_of: dict[Record, int] = {}
        """How old each record that left is, however late its removal came."""
        self._destroyed_at: dict[int, int] = {}
        self.before: dict[int, State | None] = {}
        """Each entity that has been touched, as it was before that."""

    def __iter__(self) -> Iterator[int]:
        return (entity for entity in list(self._records) if entity in self)

    def __contains__(self, entity: int) -> bool:
        return self.best(entity, Part.MAIN) is not None

    def best(self, entity: int, part: int) -> Record | None:
        if entity in self._destroyed_at:
            return None
        records = [record for record in self._records.get(entity, ()) if record.stream.part == part]
        return max(records, key=self._age) if records else None

    def state_of(self, entity: int) -> State | None:
        """None if the client does not have it."""
        if entity not in self:
            return None
        return {position: (held.on, tuple(held.words))
                for part in Part if (record := self.best(entity, part))
                for position, held in record.components.items()}

    def touch(self, entity: int) -> None:
        """Call it before anything about the entity changes."""
        if entity not in self.before:
            self.before[entity] = self.state_of(entity)

    def touch_rivals(self) -> None:
        """Call it before a snapshot, which may make another of their records the newest."""
        for entity in self._with_rivals:
            self.touch(entity)

    def enter(self, record: Record) -> None:
        self.touch(record.id)
        records = self._records.setdefault(record.id, [])
        if len(records) == _MAX_RECORDS:
            raise ProtocolError(f"entity {record.id} has more than {_MAX_RECORDS} records")
        records.append(record)
        self._note_rivals(record.id, records)

    def leave(self, record: Record, tick: int) -> None:
        self.touch(record.id)
        self._charge(record, 1)
        self._left_at[record] = tick
        self._as_of[record] = record.stream.tick

    def destroy(self, record: Record, tick: int) -> None:
        self.forget(record)
        self.bury(record.id, tick)

    def bury(self, entity: int, tick: int) -> None:
        self.touch(entity)
        self._budget.charge(entity not in self._destroyed_at)
        self._destroyed_at[entity] = max(tick, self._destroyed_at.get(entity, 0))

    def forget(self, record: Record) -> None:
        self.touch(record.id)
        records = self._records[record.id]
        records.remove(record)
        self._note_rivals(record.id, records)
        if not records:
            del self._records[record.id]

    def settle(self, horizon: int) -> set[int]:
        """Returns the entities that were known to be destroyed."""
        for record in [record for record, tick in self._left_at.items() if tick <= horizon]:
            self.forget(record)
            self._charge(record, -1)
            del self._left_at[record], self._as_of[record]
        destroyed = set(self._destroyed_at)
        for entity in destroyed:
            if self._destroyed_at[entity] <= horizon:
                self.touch(entity)
                del self._destroyed_at[entity]
        self._budget.charge(len(self._destroyed_at) - len(destroyed))
        return destroyed

    def _note_rivals(self, entity: int, records: list[Record]) -> None:
        if len(records) > len({record.stream.part for record in records}):
            self._with_rivals.add(entity)
        else:
            self._with_rivals.discard(entity)

    def _charge(self, record: Record, sign: int) -> None:
        """Its stream no longer pays for a record that has left."""
        words = sum(len(held.words) for held in record.components.values())
        self._budget.charge(sign * (1 + len(record.components)), sign * words)

    def _age(self, record: Record) -> tuple[int, bool]:
        return self._as_of.get(record, record.stream.tick), record not in self._as_of
