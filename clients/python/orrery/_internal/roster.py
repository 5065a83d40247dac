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


class Roster:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._records: dict[int, list[Record]] = {}
        self._left_at: dict[Record, int] = {}
        self._as_of: dict[Record, int] = {}
        """How old each record that left is, however late its removal came."""
        self._destroyed_at: dict[int, int] = {}
        self.was_present: dict[int, bool] = {}
        """Each entity that has been touched, and whether the client had it before that."""

    def __iter__(self) -> Iterator[int]:
        return (entity for entity in list(self._records) if entity in self)

    def __contains__(self, entity: int) -> bool:
        return self.best(entity, Part.MAIN) is not None

    def best(self, entity: int, part: int) -> Record | None:
        if entity in self._destroyed_at:
            return None
        records = [record for record in self._records.get(entity, ()) if record.stream.part == part]
        return max(records, key=self._age) if records else None

    def touch(self, entity: int) -> None:
        if entity not in self.was_present:
            self.was_present[entity] = entity in self

    def enter(self, record: Record) -> None:
        self.touch(record.id)
        records = self._records.setdefault(record.id, [])
        if len(records) == _MAX_RECORDS:
            raise ProtocolError(f"entity {record.id} has more than {_MAX_RECORDS} records")
        records.append(record)

    def leave(self, record: Record, tick: int) -> None:
        self._charge(record, 1)
        self._left_at[record] = tick
        self._as_of[record] = record.stream.tick

    def destroy(self, record: Record, tick: int) -> None:
        self.forget(record)
        self._budget.charge(record.id not in self._destroyed_at)
        self._destroyed_at[record.id] = tick

    def forget(self, record: Record) -> None:
        self.touch(record.id)
        records = self._records[record.id]
        records.remove(record)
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

    def _charge(self, record: Record, sign: int) -> None:
        """Its stream no longer pays for a record that has left."""
        words = sum(len(held.words) for held in record.components.values())
        self._budget.charge(sign * (1 + len(record.components)), sign * words)

    def _age(self, record: Record) -> tuple[int, bool]:
        return self._as_of.get(record, record.stream.tick), record not in self._as_of
