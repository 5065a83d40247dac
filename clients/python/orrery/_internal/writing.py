"""Makes the client's frames. Fields are in the order of orrery.fbs."""

from collections.abc import Sequence

from .messages import VERSION, MatchRequest, Value, View
from .tables import Node, Scalar, Vector, build

MAX_FRAME = 64 << 10
MAX_SERVICE_FRAME = 4 << 20
_ASSETS_TIMING_AND_MATCHES = Scalar("Q", 4 | 8 | 32)
_MAX_FETCH = 1 << 20


def hello(client: str, views: Sequence[View], token: str, world: str,
          match: MatchRequest | None = None, ticket: str = "") -> bytes:
    version = Scalar("H", VERSION)
    return _frame(1, (version, version, _text(client, "a client's name"),
                      _ASSETS_TIMING_AND_MATCHES, _views(views), _text(token, "a token", 4096),
                      _text(world, "a world's name"), _match(match) if match else None,
                      _text(ticket, "a ticket", 64)))


def ping(token: int, received: int) -> bytes:
    return _frame(2, (Scalar("Q", token), Scalar("Q", received)))


def resync(stream: int) -> bytes:
    return _frame(3, (Vector("Q", [stream]),))


def ack(tick: int) -> bytes:
    return _frame(4, (Scalar("Q", tick),))


def set_views(serial: int, views: Sequence[View]) -> bytes:
    return _frame(5, (Scalar("I", serial), _views(views)))


def join(payload: Value | None = None, resume: str = "", service: str = "") -> bytes:
    return _frame(6, (_value(payload) if payload else None, _text(resume, "a resume token"),
                      _text(service, "a service's name", 64)))


def commands(first: int, values: Sequence[Value]) -> bytes:
    return _frame(7, (Scalar("Q", first), [_value(value) for value in values]), MAX_SERVICE_FRAME)


def inputs(tick: int, seen: float, values: Sequence[Value], pinned: bool = False) -> bytes:
    fraction = int(seen % 1 * 256)
    return _frame(8, (Scalar("Q", tick), Scalar("Q", int(seen)), [_value(each) for each in values],
                      Scalar("B", fraction) if fraction else None,
                      Scalar("B", 1) if pinned else None))


def leave() -> bytes:
    return _frame(9, ())


def fetch_asset(sha256: str, offset: int) -> bytes:
    return _frame(10, (sha256, Scalar("Q", offset), Scalar("I", _MAX_FETCH)))


def size_of(value: Value) -> int:
    """At least as many bytes as a value takes in a frame."""
    return 64 + 8 * len(value.words) + len(value.data)


def _frame(kind: int, message: tuple[Node, ...], limit: int = MAX_FRAME) -> bytes:
    data = build((Scalar("B", kind), message))
    if len(data) > limit:
        raise ValueError(f"a message has {len(data)} bytes, and the limit is {limit}")
    return len(data).to_bytes(4, "little") + data


def _text(text: str, what: str, limit: int = 256) -> Node:
    if len(text.encode()) > limit:
        raise ValueError(f"{what} has at most {limit} bytes")
    return text or None


def _views(views: Sequence[View]) -> Node:
    if len(views) > 8:
        raise ValueError("a client has at most 8 views")
    return [(Scalar("d", view.x), Scalar("d", view.z), Scalar("d", view.width),
             Scalar("d", view.depth), Scalar("Q", view.follow or 0), Scalar("B", view.tier),
             [_text(name, "a component's name") or "" for name in view.components])
            for view in views]


def _match(match: MatchRequest) -> Node:
    return (_text(match.queue, "a queue's name", 64), _text(match.party, "a party's key", 64),
            Scalar("H", match.party_size), Scalar("B", match.is_private),
            _text(match.code, "a match's code", 64))


def _value(value: Value) -> Node:
    return Scalar("H", value.type), Vector("q", value.words), Vector("B", value.data)
