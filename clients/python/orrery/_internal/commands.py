"""Keeps each command until it is safe, so that across connections it is applied exactly once."""

import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from . import writing
from .errors import Busy
from .messages import Answer, Outcome, Value, Welcome, find_struct
from .schema import Fields, Use

MAX_KEPT = 65536
MAX_KEPT_BYTES = 64 << 20


@dataclass(eq=False)
class Command:
    """A command that was given to the client. `answer` is filled in during a later poll."""

    name: str
    fields: Fields
    data: bytes = field(repr=False)
    answer: Answer | None = None


@dataclass
class _Entry:
    command: Command
    value: Value
    sequence: int


@dataclass(frozen=True)
class Limits:
    use: Use
    data: int
    unanswered: int
    frame: int


PLAYER = Limits(Use.COMMAND, data=4 << 10, unanswered=64, frame=writing.MAX_FRAME)
SERVICE = Limits(Use.SERVICE_COMMAND, data=1 << 20, unanswered=16384,
                 frame=writing.MAX_SERVICE_FRAME)


class Ledger:
    """A command goes from unsent to unanswered, and then, if it could be lost, to not durable."""

    def __init__(self, limits: Limits) -> None:
        self.last_sequence = 0
        self._limits = limits
        self._unsent: deque[_Entry] = deque()
        self._unanswered: dict[int, _Entry] = {}
        self._not_durable: deque[tuple[int, _Entry]] = deque()
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._unsent) + len(self._unanswered) + len(self._not_durable)

    @property
    def safe_until(self) -> int:
        """It keeps no command up to this one."""
        kept = itertools.chain((entry for _, entry in self._not_durable),
                               self._unanswered.values(), self._unsent)
        return next((entry.sequence - 1 for entry in kept), self.last_sequence)

    def add(self, command: Command, server: Welcome, sequence: int | None = None) -> None:
        if sequence is None:
            sequence = self.last_sequence + 1
        if not self.last_sequence < sequence < 2**63:
            raise ValueError(f"a sequence number must be above the last, {self.last_sequence}")
        if len(command.data) > self._limits.data:
            raise ValueError(f"a command's data has at most {self._limits.data} bytes")
        value = self._encode(command, server)
        if len(self) >= MAX_KEPT or self._bytes + writing.size_of(value) > MAX_KEPT_BYTES:
            raise Busy(f"{len(self)} commands are waiting for the server: call flush")
        self._bytes += writing.size_of(value)
        self._unsent.append(_Entry(command, value, sequence))
        self.last_sequence = sequence

    def readmit(self, last_command: int, server: Welcome) -> list[Command]:
        """Queues again all that may be lost. Returns those that the new schema cannot take."""
        self.last_sequence = max(self.last_sequence, last_command)
        lost = [entry for _, entry in self._not_durable if entry.sequence > last_command]
        entries = [*lost, *self._unanswered.values(), *self._unsent]
        self._not_durable = deque((tick, entry) for tick, entry in self._not_durable
                                  if entry.sequence <= last_command)
        self._unanswered.clear()
        self._unsent.clear()
        rejected = []
        for entry in entries:
            self._release(entry)
            try:
                entry.value = self._encode(entry.command, server)
            except ValueError as error:
                entry.command.answer = Answer(entry.sequence, Outcome.REJECTED, 0, None, str(error))
                rejected.append(entry.command)
            else:
                self._bytes += writing.size_of(entry.value)
                self._unsent.append(entry)
        return rejected

    def frames(self) -> Iterator[bytes]:
        """As much as may be sent now."""
        while batch := self._batch():
            yield writing.commands(batch[0].sequence, [entry.value for entry in batch])

    def answer(self, answer: Answer, journalled: bool) -> Command | None:
        entry = self._unanswered.pop(answer.sequence, None)
        if entry is None:
            return None
        entry.command.answer = answer
        if journalled and answer.outcome != Outcome.REJECTED:
            self._not_durable.append((answer.tick, entry))
        else:
            self._release(entry)
        return entry.command

    def durable_until(self, tick: int) -> None:
        while self._not_durable and self._not_durable[0][0] <= tick:
            self._release(self._not_durable.popleft()[1])

    def forget_answered(self) -> None:
        """Their ticks are those of a world that the player has left."""
        while self._not_durable:
            self._release(self._not_durable.popleft()[1])

    def _batch(self) -> list[_Entry]:
        batch: list[_Entry] = []
        room = self._limits.frame - 128
        while self._unsent and len(self._unanswered) < self._limits.unanswered:
            entry = self._unsent[0]
            room -= writing.size_of(entry.value)
            if batch and (room < 0 or entry.sequence != batch[-1].sequence + 1):
                break
            self._unanswered[entry.sequence] = entry
            batch.append(self._unsent.popleft())
        return batch

    def _encode(self, command: Command, server: Welcome) -> Value:
        struct = find_struct(server, command.name, self._limits.use)
        return Value(struct.position, struct.words_for(command.fields), command.data)

    def _release(self, entry: _Entry) -> None:
        self._bytes -= writing.size_of(entry.value)
