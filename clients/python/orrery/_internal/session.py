"""The client's side of the conversation, across connections. It takes and gives only bytes."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from . import commands, messages, writing
from .download import Download
from .errors import Disconnected, MatchFinished, ProtocolError, Reason
from .input_clock import InputClock
from .messages import Answer, Player, Service, Value, View, Waiting, Welcome
from .reading import FrameReader
from .replica import Changes, FedReplica
from .route import Route
from .schema import Fields, Use, plain_copy

_PING_SECONDS = 1.0
_INPUT_LEAD = 2
_MAX_INPUT_LEAD = 64
_MAX_UNCONFIRMED = 1024


@dataclass(frozen=True)
class Event:
    name: str
    tick: int
    fields: Fields
    data: bytes


# An Answer by itself says why an input was ignored.
News = Changes | Event | commands.Command | Answer


class Moved(Exception):
    """The connection is over, and the route says where the next one goes."""


class Connection:
    """What is forgotten when a connection is lost."""

    def __init__(self, max_frame: int) -> None:
        self.frames = FrameReader(max_frame)
        self.output = bytearray()
        self.received = 0
        self.welcomed = False
        self.admitted = False
        self.views_serial = 0
        self.arriving: messages.Snapshot | None = None
        self.blocks: list[messages.Block] = []
        self.bytes_before_blocks = 0
        self.applied: messages.Snapshot | None = None
        self.applied_at = 0.0
        self.clock: InputClock | None = None
        self.unconfirmed: dict[int, Mapping[str, Fields]] = {}
        self.pinged_at = -_PING_SECONDS
        self.fetching: Download | None = None
        """That whose request has yet to get its last piece."""


class Session:
    server: Welcome

    def __init__(self, name: str, views: Sequence[View], token: str, route: Route,
                 join: Player | Service | None, max_memory: int) -> None:
        self.token = token
        # A byte on the wire takes at least eight once it is read.
        self._max_bytes = max_memory // 8
        self.connection = Connection(self._max_bytes)
        self.ledger = commands.Ledger(
            commands.SERVICE if isinstance(join, Service) else commands.PLAYER)
        self.news: deque[News] = deque()
        self.entity: int | None = None
        self.resume = join.resume if isinstance(join, Player) else ""
        self.desyncs = 0
        self.round_trip = 0.0
        self.join = join
        self.route = route
        self.replica = FedReplica((), max_memory)
        self.ever_welcomed = False
        self.download: Download | None = None
        self._name = name
        self._views = tuple(views)
        self._max_memory = max_memory

    @property
    def ready(self) -> bool:
        return self.connection.admitted if self.join else self.connection.welcomed

    @property
    def in_step(self) -> bool:
        last = self.connection.applied
        return (last is not None and last.lag == 0 and self.replica.whole
                and last.views_serial == self.connection.views_serial)

    def restart(self) -> None:
        """Gets ready for a new connection."""
        self.connection = Connection(self._max_bytes)
        self.route.waiting = None

    def greet(self) -> None:
        route = self.route
        self.connection.output += writing.hello(self._name, self._usable(self._views), self.token,
                                                route.place.world, route.request, route.ticket)

    def receive(self, data: bytes) -> None:
        self.connection.received += len(data)
        self.connection.frames.add(data)

    def step(self, now: float) -> bool:
        """Deals with one message. Returns False if none is whole yet."""
        message = self.connection.frames.next()
        if isinstance(message, messages.Goodbye):
            raise self._ending(message, now)
        if message is None:
            return False
        if self.route.queueing:
            if not isinstance(message, Waiting):
                raise Disconnected("this server has no queues", final=True)
            self.route.wait(message)
            return True
        if isinstance(message, Welcome) == self.connection.welcomed:
            raise ProtocolError("a welcome must come first, and only once")
        match message:
            case Welcome():
                self._welcome(message)
            case messages.Snapshot() | messages.Block():
                self._gather(message, now)
            case messages.Pong():
                self.round_trip = max(0.0, now - message.token / 1e6)
            case messages.Admitted():
                self._admit(message)
            case messages.Answers():
                self._answer(message.answers)
            case messages.EventValue():
                self._event(message)
            case messages.AssetPiece():
                self._take_piece(message)
        return True

    def speak(self, now: float) -> None:
        """Adds to the output whatever is due."""
        connection = self.connection
        if connection.admitted:
            connection.output += b"".join(self.ledger.frames())
        if connection.welcomed and now >= connection.pinged_at + _PING_SECONDS:
            connection.pinged_at = now
            connection.output += writing.ping(int(now * 1e6), connection.received)
        download = self.download
        if connection.welcomed and download and not download.whole and not connection.fetching:
            connection.fetching = download
            connection.output += writing.fetch_asset(download.sha256, len(download.data))

    def start_download(self, sha256: str) -> Download:
        """It takes the place of any other."""
        if not self.download or self.download.sha256 != sha256:
            self.download = Download(sha256, self.server, self._max_memory)
        return self.download

    def set_views(self, views: Sequence[View], connected: bool) -> None:
        frame = writing.set_views(self.connection.views_serial + 1, self._usable(views))
        self._views = tuple(views)
        if connected:
            self.connection.views_serial += 1
            self.connection.output += frame

    def _usable(self, views: Sequence[View]) -> list[View]:
        """An id means nothing in another world."""
        return [view for view in views if not (view.follow and self.route.between_worlds)]

    def _ending(self, goodbye: messages.Goodbye, now: float) -> Exception:
        if goodbye.destination:
            self.route.follow(goodbye.destination, now)
            return Moved()
        if goodbye.reason == Reason.FINISHED:
            # The store has the result, so no crash can undo what was answered.
            self.ledger.forget_answered()
            return MatchFinished(goodbye.detail)
        return Disconnected(goodbye.detail or "the server said goodbye", goodbye.reason)

    def _arrive(self, entity: int | None) -> None:
        moved, old = self.route.between_worlds, self.entity
        self.route.arrive()
        self.entity = entity
        if moved:
            self.ledger.forget_answered()
        if moved and any(view.follow for view in self._views):
            self.set_views([replace(view, follow=entity) if view.follow else view
                            for view in self._views if not view.follow or view.follow == old], True)

    def _values_of(self, inputs: Mapping[str, Fields]) -> list[Value]:
        structs = [messages.find_struct(self.server, name, Use.INPUT) for name in inputs]
        return [Value(each.position, each.words_for(inputs[each.name])) for each in structs]

    def pace_input(self, inputs: Mapping[str, Fields], seen: float | None, now: float) -> int:
        values, connection, rate = self._values_of(inputs), self.connection, self.server.tick_rate
        if not (connection.admitted and connection.applied and connection.clock):
            return 0
        ticks = connection.clock.due(self.round_trip * rate + _INPUT_LEAD, now * rate)
        seen = connection.applied.tick if seen is None else seen
        for tick in ticks:
            connection.output += writing.inputs(tick, seen, values, pinned=True)
            self._remember(tick, inputs)
        return len(ticks)

    def send_input(self, inputs: Mapping[str, Fields], now: float) -> None:
        values, connection = self._values_of(inputs), self.connection
        if connection.admitted and connection.applied:
            seen = connection.applied.tick
            ahead = (now - connection.applied_at + self.round_trip) * self.server.tick_rate
            tick = seen + min(round(ahead) + _INPUT_LEAD, _MAX_INPUT_LEAD)
            connection.output += writing.inputs(tick, seen, values)
            self._remember(tick, inputs)

    def _remember(self, tick: int, inputs: Mapping[str, Fields]) -> None:
        unconfirmed = self.connection.unconfirmed
        unconfirmed[tick] = plain_copy(inputs)
        if len(unconfirmed) > _MAX_UNCONFIRMED:
            del unconfirmed[min(unconfirmed)]

    def _welcome(self, server: Welcome) -> None:
        if server.version != messages.VERSION:
            raise ProtocolError(f"the server chose version {server.version} of the protocol")
        if self.replica:
            self.news.append(Changes(left=list(self.replica)))
        self.server = server
        if self.download and all(each.sha256 != self.download.sha256 for each in server.assets):
            self.download = None
        self.replica = FedReplica(server.components, self._max_memory)
        self.ever_welcomed = self.connection.welcomed = True
        self.connection.output += writing.ack(0)
        if self.join:
            self.connection.output += self._join_frame(self.join)
        else:
            self._arrive(None)

    def _join_frame(self, join: Player | Service) -> bytes:
        if isinstance(join, Service):
            return writing.join(service=join.name)
        struct = next((each for each in self.server.structs if each.use == Use.JOIN), None)
        resume = "" if self.route.ticket else self.resume
        if resume or struct is None:
            return writing.join(resume=resume)
        return writing.join(Value(struct.position, struct.words_for(join.payload)))

    def _gather(self, message: messages.Snapshot | messages.Block, now: float) -> None:
        connection = self.connection
        if isinstance(message, messages.Snapshot):
            if connection.arriving:
                raise ProtocolError("a snapshot began before the last one ended")
            connection.arriving, connection.blocks = message, []
            connection.bytes_before_blocks = connection.received
        elif connection.arriving is None:
            raise ProtocolError("a block came outside a snapshot")
        elif connection.received - connection.bytes_before_blocks > self._max_bytes:
            raise ProtocolError(f"a snapshot needs more than max_memory, {self._max_memory} bytes")
        else:
            connection.blocks.append(message)
        if len(connection.blocks) == connection.arriving.blocks:
            self._apply(connection.arriving, now)

    def _apply(self, snapshot: messages.Snapshot, now: float) -> None:
        connection = self.connection
        changes, desyncs = self.replica.apply(snapshot, connection.blocks)
        connection.arriving, connection.blocks = None, []
        connection.applied, connection.applied_at = snapshot, now
        rate = self.server.tick_rate
        connection.clock = connection.clock or InputClock(rate, self.server.ticks_per_snapshot)
        connection.clock.add(snapshot, now * rate)
        self.desyncs += len(desyncs)
        connection.output += b"".join(map(writing.resync, desyncs))
        if snapshot.echo:
            connection.output += writing.ack(snapshot.tick)
        if connection.admitted:
            self.ledger.durable_until(snapshot.durable_tick)
            connection.unconfirmed = {
                tick: inputs for tick, inputs in connection.unconfirmed.items()
                if tick > snapshot.input_tick}
        self.news.append(changes)

    def _admit(self, admitted: messages.Admitted) -> None:
        self.connection.admitted = True
        self.resume = admitted.resume
        if self.route.ticket:
            # It is a new player, which must not repeat what the old one did.
            self.ledger.forget_answered()
        self.news.extend(self.ledger.readmit(admitted.last_command, self.server))
        self._arrive(admitted.entity or None)
        # This tells the server that the new secret has arrived.
        self.connection.output += writing.commands(admitted.last_command + 1, [])

    def _answer(self, answers: Sequence[Answer]) -> None:
        for answer in answers:
            if answer.sequence == 0:
                self.news.append(answer)
            elif command := self.ledger.answer(answer, self.server.durable):
                self.news.append(command)

    def _event(self, event: messages.EventValue) -> None:
        value, structs = event.value, self.server.structs
        if value.type >= len(structs) or len(value.words) != len(structs[value.type].defaults):
            raise ProtocolError("an event does not match the schema")
        struct = structs[value.type]
        fields = struct.layout.read(value.words)
        self.news.append(Event(struct.name, event.tick, fields, value.data))

    def _take_piece(self, piece: messages.AssetPiece) -> None:
        if not self.connection.fetching:
            raise ProtocolError("a piece came of an asset that was not asked for")
        self.connection.fetching.add(piece)
        if piece.last:
            self.connection.fetching = None
