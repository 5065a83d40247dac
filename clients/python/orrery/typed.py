"""Reads and sends the classes that `orrery-server schema --language python` writes.

Each call matches names against the schema as it is then, and keeps nothing. So the server may be
older or newer than the classes, and may change with a reconnection or a move to another world.
"""

import dataclasses
import enum
import math
import weakref
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, TypeVar, overload

from ._internal import commands, schema, session
from ._internal.client import Client
from ._internal.messages import Player
from ._internal.replica import Entity, Replica
from ._internal.schema import Fields, Use

__all__ = [
    "Buffer", "Command", "Component", "Enum", "Event", "Input", "Join", "ServiceCommand", "Struct",
    "each", "enabled", "event", "field", "get", "has", "inputs", "join", "name", "send",
    "singleton",
]


class Enum(enum.Enum):
    """A member's `value` is its name on the wire. `Mood(3)` is a value that has no name."""

    @classmethod
    def _missing_(cls, value: object) -> Any:
        if not isinstance(value, int):
            return None
        member = object.__new__(cls)
        member._name_, member._value_ = str(value), value
        return _nameless.setdefault((cls, value), member)


# Members compare by identity, so a value with no name has one object for as long as it is in use.
_nameless: "weakref.WeakValueDictionary[tuple[type, int], Enum]" = weakref.WeakValueDictionary()


class Struct:
    """The base of each generated dataclass. The classes below say what one is for."""

    _name: ClassVar[str]


class Component(Struct):
    """A replicated component, or a tag."""


class Buffer(Struct):
    """An element of a replicated buffer."""


class Join(Struct):
    """The join payload."""


class Input(Struct):
    """A player's input."""


class Command(Struct):
    """A player's command."""


class ServiceCommand(Struct):
    """A service's command."""


class Event(Struct):
    """An event."""


_T = TypeVar("_T")
_C = TypeVar("_C", bound=Component)
_B = TypeVar("_B", bound=Buffer)
_E = TypeVar("_E", bound=Event)


def field(default: Callable[[], _T], name: str = "") -> _T:
    """For a generated field whose default is mutable, or which has another `name` on the wire."""
    return dataclasses.field(default_factory=default, metadata={"name": name} if name else {})


def name(kind: type[Struct]) -> str:
    """The name on the wire, such as a view's `components` takes."""
    return kind._name


def has(entity: Entity | None, kind: type[Component | Buffer]) -> bool:
    """True also if the component is switched off."""
    return entity is not None and kind._name in entity


def enabled(entity: Entity | None, kind: type[Component | Buffer]) -> bool:
    """False also if the entity lacks it."""
    return entity is not None and kind._name in entity and kind._name not in entity.disabled


@overload
def get(entity: Entity | None, kind: type[_C]) -> _C | None: ...
@overload
def get(entity: Entity | None, kind: type[_B]) -> list[_B] | None: ...


def get(entity: Entity | None, kind: Any) -> Any:
    """None if the entity or the server lacks it. A field that the server lacks has its default."""
    if entity is None or kind._name not in entity:
        return None
    found = entity[kind._name]
    elements = [_conform(kind(), one) for one in (found if isinstance(found, list) else [found])]
    if issubclass(kind, Buffer):
        return elements
    return elements[0] if elements else None


@overload
def each(replica: Replica, kind: type[_C]) -> Iterator[tuple[Entity, _C]]: ...
@overload
def each(replica: Replica, kind: type[_B]) -> Iterator[tuple[Entity, list[_B]]]: ...


def each(replica: Replica, kind: Any) -> Iterator[tuple[Entity, Any]]:
    """Each entity that has it, with its value."""
    found = ((entity, get(entity, kind)) for entity in replica.having(kind._name))
    return ((entity, value) for entity, value in found if value is not None)


def singleton(replica: Replica, kind: type[_C]) -> _C | None:
    """The value of a component that only one entity has. It searches the entities for it."""
    return next((value for _, value in each(replica, kind)), None)


def event(heard: session.Event, kind: type[_E]) -> _E | None:
    """For `on_event`. None if the event is another."""
    return _conform(kind(), heard.fields) if heard.name == kind._name else None


def join(payload: Join) -> Player:
    """For `Client`'s `join`. The server is not known yet, so this leaves out the fields that have
    their defaults, and the server must have the rest.
    """
    defaults = dict(_leaves(type(payload)()))
    return Player({path: value for path, value in _leaves(payload)
                   if path not in defaults or defaults[path] != value})


def inputs(client: Client, *values: Input) -> dict[str, Fields]:
    """For `Client.pace_input` and `input`, less what the server lacks."""
    structs = client.server.structs if client.connected else []
    return {struct.name: _fit(value, struct) for value in values for struct in structs
            if struct.use == Use.INPUT and struct.name == value._name}


def send(client: Client, command: Command | ServiceCommand, data: bytes = b"", *,
         sequence: int | None = None) -> commands.Command:
    """`Client.command`, less the fields that the server lacks."""
    fields: Fields = dict(_leaves(command))
    bases: dict[int, type] = {Use.COMMAND: Command, Use.SERVICE_COMMAND: ServiceCommand}
    for struct in client.server.structs:
        if struct.name == command._name and isinstance(command, bases.get(struct.use, ())):
            fields = _fit(command, struct)
    return client.command(command._name, fields, data, sequence=sequence)


def _members(value: Any) -> Iterator[tuple[str, str]]:
    """Each attribute, with its name on the wire."""
    return ((one.name, one.metadata.get("name", one.name)) for one in dataclasses.fields(value))


def _conform(model: _T, given: object) -> _T:
    """Fills a default value with as much of what the server gave as fits into it."""
    result: Any = model
    if isinstance(model, Struct):
        for attribute, key in _members(model):
            if isinstance(given, dict) and key in given:
                setattr(model, attribute, _conform(getattr(model, attribute), given[key]))
    elif isinstance(model, list):
        for index, element in enumerate(given[:len(model)] if isinstance(given, list) else []):
            model[index] = _conform(model[index], element)
    elif isinstance(model, Enum):
        if isinstance(given, int) or any(member.value == given for member in type(model)):
            result = type(model)(given)
    elif model is None or isinstance(model, str):
        if isinstance(given, int if model is None else str):
            result = given
    elif isinstance(given, (int, float)) and (isinstance(model, float) or math.isfinite(given)):
        result = type(result)(given)
    return result  # type: ignore[no-any-return]


def _leaves(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    """Each single value, with its name on the wire."""
    if isinstance(value, Struct):
        for attribute, key in _members(value):
            yield from _leaves(getattr(value, attribute), f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for index, element in enumerate(value):
            yield from _leaves(element, f"{path}[{index}]")
    else:
        yield path, value.value if isinstance(value, Enum) else value


def _fit(value: Struct, struct: schema.Struct) -> Fields:
    """Also leaves out what has the server's default, so that a command which is waiting still fits
    a server that comes back without that field.
    """
    members, known = struct.layout.members, dict(_leaves(type(value)()))
    fields = {}
    for path, leaf in _leaves(value):
        if path not in known:
            raise ValueError(f"{struct.name} has no {path}: the list is too long")
        if path in members and leaf != members[path].read(struct.defaults):
            fields[path] = leaf
    return fields
