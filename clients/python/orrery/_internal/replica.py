"""The client's copy of what it can see of the world."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TextIO

from .messages import Block, Snapshot
from .roster import Roster
from .schema import Component, Part
from .stream import Budget, Held, Stream


@dataclass
class Changes:
    """The ids that one snapshot affected. Crossing into another cell is only a change."""

    entered: list[int] = field(default_factory=list)
    changed: list[int] = field(default_factory=list)
    left: list[int] = field(default_factory=list)
    destroyed: list[int] = field(default_factory=list)
    components: dict[int, list[str]] = field(default_factory=dict, compare=False)
    """For each of `changed`, those that it gained, lost or switched, or whose values differ."""


class Entity(Mapping[str, Any]):
    """Components by name, as in `entity["Position"]["x"]`. Look it up again after each poll."""

    def __init__(self, entity: int, components: dict[str, tuple[Component, Held]]) -> None:
        self.id = entity
        self._components = components

    def __getitem__(self, name: str) -> Any:
        component, held = self._components[name]
        return component.read(held.words)

    def __contains__(self, name: object) -> bool:
        return name in self._components

    def __iter__(self) -> Iterator[str]:
        return iter(self._components)

    def __len__(self) -> int:
        return len(self._components)

    def __repr__(self) -> str:
        return f"Entity({self.id}, {dict(self)})"

    @property
    def disabled(self) -> list[str]:
        """The components that are switched off."""
        return sorted(name for name, (_, held) in self._components.items() if not held.on)

    def to_json(self) -> str:
        """Its line in a dump."""
        line: dict[str, Any] = {"id": str(self.id)}
        for name, (component, held) in sorted(self._components.items()):
            line[name] = component.read(held.words, for_json=True)
        if self.disabled:
            line["disabled"] = self.disabled
        return json.dumps(line)


class Replica(Mapping[int, Entity]):
    """Entities by id. It changes only during a poll, a whole snapshot at a time."""

    def __init__(self, components: Sequence[Component], roster: Roster) -> None:
        self.tick = 0
        self._components = components
        self._roster = roster
        self._size = 0

    def __getitem__(self, entity: int) -> Entity:
        if entity not in self._roster:
            raise KeyError(entity)
        found = {}
        for part in Part:
            if record := self._roster.best(entity, part):
                for position, held in record.components.items():
                    component = self._components[position]
                    found[component.name] = component, held
        return Entity(entity, found)

    def __iter__(self) -> Iterator[int]:
        return iter(self._roster)

    def __len__(self) -> int:
        return self._size

    def having(self, *components: str) -> Iterator[Entity]:
        """The entities that have all of these components."""
        return (entity for entity in self.values() if all(name in entity for name in components))

    def dump(self, file: TextIO) -> None:
        """Writes JSON Lines, as `orrery-viewer --dump` does."""
        print(json.dumps({"tick": self.tick}), file=file)
        for entity in sorted(self):
            print(self[entity].to_json(), file=file)


class FedReplica(Replica):
    """The session's side of a replica, through which the streams come in."""

    def __init__(self, components: Sequence[Component], max_memory: int) -> None:
        self._budget = Budget(max_memory)
        self._streams: dict[int, Stream] = {}
        self._broken: set[int] = set()
        super().__init__(components, Roster(self._budget))

    @property
    def whole(self) -> bool:
        """No stream is waiting to be fetched again."""
        return not self._broken

    def apply(self, snapshot: Snapshot, blocks: Sequence[Block]) -> tuple[Changes, list[int]]:
        """Also returns the streams that went wrong, and need a keyframe."""
        desyncs = []
        self._roster.touch_rivals()
        for entity in snapshot.missed_deaths:
            if entity in self._roster:
                self._roster.bury(entity, snapshot.tick)
        for block in blocks:
            if block.keyframe:
                self._restart(block)
            if block.stream not in self._broken and not self._apply(block):
                self._discard(block.stream)
                self._budget.charge(1)
                self._broken.add(block.stream)
                desyncs.append(block.stream)
        for stream in snapshot.dropped:
            self._close(stream, snapshot.tick)
        self.tick = snapshot.tick
        return self._report(self._roster.settle(snapshot.tick - snapshot.lag)), desyncs

    def _restart(self, keyframe: Block) -> None:
        self._close(keyframe.stream, keyframe.tick)
        self._streams[keyframe.stream] = Stream(keyframe.part, self._budget)

    def _close(self, stream: int, tick: int) -> None:
        if stream in self._broken:
            self._broken.remove(stream)
            self._budget.charge(-1)
        if stream in self._streams:
            for record in self._streams.pop(stream).close():
                self._roster.leave(record, tick)

    def _discard(self, stream: int) -> None:
        if stream in self._streams:
            for record in self._streams.pop(stream).close():
                self._roster.forget(record)

    def _apply(self, block: Block) -> bool:
        stream = self._streams.get(block.stream)
        if stream is None or not (block.keyframe or stream.tick == block.baseline):
            return False
        for slot in block.left:
            self._roster.leave(stream.vacate(slot), block.tick)
        for slot in block.destroyed:
            self._roster.destroy(stream.vacate(slot), block.tick)
        for record in stream.fill(block):
            self._roster.enter(record)
        for changes in block.components:
            if changes.component < len(self._components):
                for slot in (*changes.lost, *changes.slots):
                    if slot in stream.slots:
                        self._roster.touch(stream.slots[slot].id)
                stream.change(self._components[changes.component], changes)
        stream.tick = block.tick
        return stream.checksum == block.checksum

    def _report(self, destroyed: set[int]) -> Changes:
        changes = Changes()
        for entity, before in self._roster.before.items():
            if before is None:
                changes.entered += [entity] if entity in self._roster else []
            elif (now := self._roster.state_of(entity)) is None:
                (changes.destroyed if entity in destroyed else changes.left).append(entity)
            elif now != before:
                changes.changed.append(entity)
                changes.components[entity] = [
                    self._components[position].name for position in sorted(before | now)
                    if before.get(position) != now.get(position)]
        self._roster.before.clear()
        self._size += len(changes.entered) - len(changes.left) - len(changes.destroyed)
        return changes
