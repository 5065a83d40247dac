"""The protocol's messages as plain values. reading.py and writing.py put them on the wire."""

import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from .errors import Reason
from .schema import Component, Fields, Struct, Use

VERSION = 1


@dataclass(frozen=True)
class View:
    """A rectangle on the ground, in metres. The default is the whole world."""

    x: float = 0
    z: float = 0
    width: float = math.inf
    depth: float = math.inf
    follow: int | None = None
    tier: int = 0
    components: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not (math.isfinite(self.x + self.z) and self.width >= 0 and self.depth >= 0):
            raise ValueError("a view needs a finite centre, and sides that are not negative")
        if self.tier not in range(4):
            raise ValueError("a view's tier is 0 to 3")
        if isinstance(self.components, str) or len(self.components) > 256:
            raise ValueError("a view's components are a list of at most 256 names")


@dataclass(frozen=True)
class Player:
    """Join as a new player with these fields of the world's join struct, or resume an old one."""

    payload: Fields = field(default_factory=dict)
    resume: str = field(default="", repr=False)


@dataclass(frozen=True)
class Service:
    """Join as the service of this name, which needs a token."""

    name: str


@dataclass(frozen=True)
class Value:
    type: int
    words: Sequence[int]
    data: bytes = b""


@dataclass(frozen=True)
class PublicAsset:
    """A file to fetch. `sub_scene` is empty unless the world has several files of this name."""

    name: str
    sha256: str
    size: int
    sub_scene: str


@dataclass(frozen=True)
class Welcome:
    """What the server says about itself. `extent` is min x, min z, max x, max z.

    Of each entry in `components` and `structs`, only `name` is public.
    """

    version: int
    epoch: int
    application: str
    application_version: str
    scene: str
    tick_rate: int
    ticks_per_snapshot: int
    components: Sequence[Component]
    max_view: float
    extent: tuple[float, ...]
    structs: Sequence[Struct]
    durable: bool
    assets: Sequence[PublicAsset] = ()


def find_struct(server: Welcome, name: str, use: Use) -> Struct:
    for candidate in server.structs:
        if candidate.name == name and candidate.use == use:
            return candidate
    names = [candidate.name for candidate in server.structs if candidate.use == use]
    raise ValueError(f"there is no {use.name.lower().replace('_', ' ')} {name!r} among {names}")


@dataclass(frozen=True)
class MatchRequest:
    queue: str = ""
    party: str = ""
    party_size: int = 0
    is_private: bool = False
    code: str = ""


@dataclass(frozen=True)
class Waiting:
    """How many are waiting for the same match, how many it takes, and a private one's code."""

    waiting: int
    needed: int
    code: str


@dataclass(frozen=True)
class Destination:
    world: str
    ticket: str
    host: str
    port: int


@dataclass(frozen=True)
class Goodbye:
    reason: Reason
    detail: str
    destination: Destination | None = None


@dataclass(frozen=True)
class Pong:
    token: int
    clock: int


@dataclass(frozen=True)
class Snapshot:
    tick: int
    blocks: int
    lag: int
    echo: bool
    views_serial: int
    dropped: Sequence[int]
    durable_tick: int
    paused: bool = False
    tightest_input: int = 0
    tightest_lead: int = 0
    input_tick: int = 0
    missed_deaths: Sequence[int] = ()


@dataclass(frozen=True)
class ComponentChanges:
    component: int
    lost: Sequence[int]
    slots: Sequence[int]
    disabled: Sequence[int]
    lengths: Sequence[int]
    columns: Sequence[tuple[int, Sequence[int]]]


@dataclass(frozen=True)
class Block:
    stream: int
    part: int
    tick: int
    keyframe: bool
    baseline: int
    left: Sequence[int]
    destroyed: Sequence[int]
    entered: Sequence[int]
    ids: Sequence[int]
    components: Sequence[ComponentChanges]
    checksum: int


@dataclass(frozen=True)
class Admitted:
    entity: int
    resume: str
    last_command: int


class Outcome(enum.IntEnum):
    ACCEPTED = 0
    REJECTED = 1
    DUPLICATE = 2


@dataclass(frozen=True)
class Answer:
    """What became of a command. `tick` is the first that shows its effect."""

    sequence: int
    outcome: Outcome
    tick: int
    entity: int | None
    reason: str


@dataclass(frozen=True)
class Answers:
    answers: Sequence[Answer]


@dataclass(frozen=True)
class EventValue:
    tick: int
    value: Value


@dataclass(frozen=True)
class AssetPiece:
    sha256: str
    unknown: bool
    offset: int
    data: bytes
    last: bool


ServerMessage = (Welcome | Goodbye | Pong | Snapshot | Block | Admitted | Answers | EventValue
                 | AssetPiece | Waiting)
