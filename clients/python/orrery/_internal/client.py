"""The client: a session on a link, which it makes again when it is lost."""

import logging
import math
import random
import ssl
import time
from collections.abc import Callable, Mapping, Sequence

from . import writing
from .commands import Command
from .errors import Disconnected, MatchFinished, OrreryError, ProtocolError
from .link import Link, parse_address
from .messages import Answer, MatchRequest, Player, Service, View, Waiting, Welcome
from .replica import Changes, Replica
from .route import Place, Route
from .schema import Fields, plain_copy
from .session import Event, Moved, Session

_SILENCE_SECONDS = 15.0
_GOODBYE_SECONDS = 1.0
_FIRST_RETRY_SECONDS = 0.1
_LAST_RETRY_SECONDS = 5.0
_LONGEST_WAIT_SECONDS = 0.25
_FIRST_QUEUEING_SECONDS = 20.0
_MAX_OUTPUT_FOR_INPUT = 1 << 16

_log = logging.getLogger("orrery")


class Client:
    """A spectator, or with `join` a player or a service. It belongs to one thread.

    Making one connects and joins, or raises `Disconnected`. After that nothing is sent or received
    except in `poll`, `wait` and `flush`, so call one of them at least every few seconds. They call
    the `on_` functions, and make a lost connection again for up to `retry_for` seconds.

    `views` is by default the whole world, but for a service only what has no position.
    `tls` checks the server's certificate and name against the system's authorities, and `ca_file`
    against those in a file.

    With a `queue` it is a player, and making it returns as soon as it is waiting there: poll until
    it is `connected`. Those who give one `party` key are placed together, once `party_size` of them
    are waiting. `is_private` starts a match that others join by its `code`. A `ticket` is for a
    seat that a backend has reserved in `world`. It follows by itself when a server sends it to
    another world, and a poll raises `MatchFinished` when its match has ended.
    """

    def __init__(self, address: str, *, views: Sequence[View] | None = None,
                 join: Player | Service | None = None, token: str = "", world: str = "",
                 tls: bool = False, ca_file: str | None = None, name: str = "orrery-python",
                 retry_for: float = math.inf, max_memory: int = 2 << 30,
                 queue: str = "", party: str = "", party_size: int = 0, is_private: bool = False,
                 code: str = "", ticket: str = "",
                 on_snapshot: Callable[[Changes], object] | None = None,
                 on_event: Callable[[Event], object] | None = None,
                 on_answer: Callable[[Command], object] | None = None) -> None:
        if views is None:
            views = [] if isinstance(join, Service) else [View()]
        if isinstance(join, Service) and not join.name:
            raise ValueError("a service needs a name")
        if queue or ticket:
            join = join or Player()
            if isinstance(join, Service) or join.resume:
                raise ValueError("a queue or a ticket is for a new player")
        self.on_snapshot, self.on_event, self.on_answer = on_snapshot, on_event, on_answer
        self._route = Route(Place(*parse_address(address), world),
                            MatchRequest(queue, party, party_size, is_private, code), ticket)
        self._tls = ssl.create_default_context(cafile=ca_file) if tls or ca_file else None
        self._session = Session(name, views, token, self._route, join, max_memory)
        self._link: Link | None = None
        self._ended: Exception | None = None
        self._silence = self._listened_at = self._retry_at = 0.0
        self._lost_at: float | None = None
        self._retry_seconds = _FIRST_RETRY_SECONDS
        self._retry_for = retry_for
        self._started = self._polling = False
        try:
            self._until(lambda: self.connected or self.waiting, 2 * _SILENCE_SECONDS, deliver=False)
        except BaseException:
            self.close()
            raise
        self._started = True

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """Unless an exception is on its way, it first waits for the commands, as `flush` does."""
        try:
            if kind is None and self._ended is None:
                self.flush()
        finally:
            self.close()

    @property
    def server(self) -> Welcome:
        if not self._session.ever_welcomed:
            raise OrreryError("it is still waiting for a match: poll until it is connected")
        return self._session.server

    @property
    def replica(self) -> Replica:
        """Each connection has a new one."""
        return self._session.replica

    @property
    def connected(self) -> bool:
        """It is welcomed, and admitted if it asked to join."""
        return self._session.ready

    @property
    def in_step(self) -> bool:
        """The replica has all of the latest views, at one tick."""
        return self._session.in_step

    @property
    def entity(self) -> int | None:
        """The id of this player or service."""
        return self._session.entity

    @property
    def resume_token(self) -> str:
        """The secret with which another process can take this player over."""
        return self._session.resume

    @property
    def last_command(self) -> int:
        """The highest sequence number in use. A service that restarts goes on from here."""
        return self._session.ledger.last_sequence

    @property
    def durable_command(self) -> int:
        """Every command up to this one has its answer, and will outlast a crash of the server. It
        stays 0 with a server that keeps no journal."""
        session = self._session
        return session.ledger.safe_until if session.ever_welcomed and session.server.durable else 0

    @property
    def confirmed_input_tick(self) -> int:
        """The tick of the last input that the replica's copy of the player includes."""
        last = self._session.connection.applied
        return last.input_tick if last else 0

    @property
    def unconfirmed_inputs(self) -> list[tuple[int, Mapping[str, Fields]]]:
        """Each tick, oldest first, with the inputs that the replica does not include yet."""
        return sorted(self._session.connection.unconfirmed.items())

    @property
    def paused(self) -> bool:
        """Whether the world was paused at the last snapshot."""
        last = self._session.connection.applied
        return last is not None and last.paused

    @property
    def desyncs(self) -> int:
        """How often a stream went wrong, and was fetched again."""
        return self._session.desyncs

    @property
    def waiting(self) -> Waiting | None:
        """How its queue stands, while it is in one."""
        return self._route.waiting

    @property
    def code(self) -> str:
        """With this, others can join its private match."""
        return self._route.code

    @property
    def world(self) -> str:
        """The name of the world that it is in or on its way to. Empty for a server's first."""
        return self._route.place.world

    @property
    def moves(self) -> int:
        """How often it has gone from one world to another. Each time, `entity` is a new id."""
        return self._route.moves

    @property
    def finished(self) -> str | None:
        """Why its match ended, once it has."""
        return self._ended.detail if isinstance(self._ended, MatchFinished) else None

    def set_token(self, token: str) -> None:
        """Replaces a token that is about to expire, for the connections to come."""
        self._session.token = token

    def set_views(self, views: Sequence[View]) -> None:
        self._session.set_views(views, connected=self._link is not None)

    def command(self, name: str, fields: Fields | None = None, data: bytes = b"", *,
                sequence: int | None = None) -> Command:
        """Queues a command, to be applied once. Fields that are left out have their defaults.

        A feed may give rising numbers of its own, such as offsets in its source.
        """
        self._require_joined()
        command = Command(name, plain_copy(fields or {}), bytes(data))
        self._session.ledger.add(command, self.server, sequence)
        return command

    def input(self, inputs: Mapping[str, Fields]) -> None:
        """Sends input structs by name for the coming tick. With no link they are dropped."""
        self._require_player()
        output = self._session.connection.output
        if self._session.ever_welcomed and len(output) < _MAX_OUTPUT_FOR_INPUT:
            self._session.send_input(inputs, time.monotonic())
        if self._link:
            self._link.write(output)

    def pace_input(self, inputs: Mapping[str, Fields], seen: float | None = None) -> int:
        """Call it once a frame, in place of `input`. It sends these for each tick that has become
        due, so that the server has one input for every tick, and returns for how many.

        `seen` is the tick that is on the screen, by default that of the last snapshot.
        """
        self._require_player()
        if seen is not None and not 0 <= seen < 2**63:
            raise ValueError(f"the seen tick is {seen}, which is no tick")
        output, count = self._session.connection.output, 0
        if self._session.ever_welcomed and len(output) < _MAX_OUTPUT_FOR_INPUT:
            count = self._session.pace_input(inputs, seen, time.monotonic())
        if self._link:
            self._link.write(output)
        return count

    def poll(self, seconds: float = 0) -> None:
        """Sends and receives for this long. Making a lost connection again can take longer."""
        self._until(lambda: False, seconds, must=False)

    def wait(self, condition: Callable[[], object], timeout: float = 30) -> None:
        """Polls until `condition` holds, or raises `TimeoutError`."""
        self._until(condition, timeout)

    def flush(self, timeout: float = 30) -> None:
        """Waits until every command is answered, and on disk if the server keeps a journal."""
        try:
            self.wait(lambda: not self._session.ledger, timeout)
        except MatchFinished:
            # The last command may be what ended it. The next poll tells of the end.
            if self._session.ledger:
                raise

    def fetch_asset(self, sha256: str, timeout: float = 30) -> bytes:
        """Polls until it has one of `server.assets`, and checks its hash.

        It raises `KeyError` if no public asset has the hash. After a `TimeoutError` it goes on
        fetching in each poll, until another is asked for, so call it again.
        """
        session = self._session
        self.wait(lambda: session.ever_welcomed, timeout)
        while not (download := session.start_download(sha256)).whole:
            self.wait(lambda: download.whole or session.download is not download, timeout)
        session.download = None
        return bytes(download.data)

    def leave(self, timeout: float = 30) -> None:
        """Flushes, and ends the player with no grace period. In a queue, it leaves that.

        It waits up to `timeout` for its commands, but only a second for the server's goodbye.
        """
        self._require_player()
        if self._route.queueing:
            self.close()
            return
        self.wait(lambda: self.connected and not self._session.ledger, timeout)
        self._retry_for = 0
        try:
            # A player that is sent on before the server reads this must leave the next world.
            while True:
                moves = self.moves
                self._session.connection.output += writing.leave()
                self._until(lambda: not self.connected or self.moves != moves,
                            min(timeout, _GOODBYE_SECONDS), must=False)
                if self.connected and self.moves == moves:
                    return
                self.wait(lambda: self.moves != moves, timeout)
        except Disconnected as error:
            if error.reason is None:
                raise
        finally:
            self.close()

    def close(self) -> None:
        """Hangs up at once. A player stays in the world for its grace period."""
        self._hang_up()
        self._ended = self._ended or Disconnected("the client is closed", final=True)

    def _require_joined(self) -> None:
        if self._ended:
            raise self._ended
        if self._session.join is None:
            raise OrreryError("a spectator only watches: pass join=Player() or join=Service(name)")

    def _require_player(self) -> None:
        self._require_joined()
        if isinstance(self._session.join, Service):
            raise OrreryError("only a player has input, and leaves")

    def _until(self, condition: Callable[[], object], seconds: float, *, must: bool = True,
               deliver: bool = True) -> None:
        if self._polling:
            raise OrreryError("a callback cannot poll")
        deadline = time.monotonic() + seconds
        self._polling = True
        try:
            while not condition():
                idle = not self._turn(deliver)
                left = deadline - time.monotonic()
                # Past the deadline it goes on with what has arrived, but not for ever.
                if left <= (0 if idle else -_LONGEST_WAIT_SECONDS):
                    if must and not condition():
                        raise TimeoutError(f"still waiting for the server after {seconds:g} s")
                    return
                if idle:
                    self._sleep(min(left, _LONGEST_WAIT_SECONDS))
        finally:
            self._polling = False

    def _turn(self, deliver: bool) -> bool:
        """Does one small piece of work. Returns False if there was none."""
        if deliver and self._session.news:
            self._deliver()
            return True
        if self._ended:
            raise self._ended
        try:
            worked = self._exchange()
        except Moved:
            self._connect_at_once()
            return True
        except Disconnected as error:
            self._lose(error)
            return True
        except (ProtocolError, ValueError) as error:
            self._hang_up()
            self._ended = error
            raise
        if deliver:
            self._deliver()
        return worked

    def _exchange(self) -> bool:
        session, now = self._session, time.monotonic()
        if self._link is None:
            if now < self._retry_at:
                return False
            session.greet()
            self._link = Link(self._route.place.host, self._route.place.port, self._tls)
            self._silence, now = 0, time.monotonic()
        stepped = session.step(now)
        if self.waiting or (session.ready and session.connection.applied):
            self._lost_at, self._retry_seconds = None, _FIRST_RETRY_SECONDS
        if not stepped:
            session.speak(now)
        self._link.write(session.connection.output)
        return stepped or self._listen(self._link, now)

    def _listen(self, link: Link, now: float) -> bool:
        # A pause of the caller's own is not held against the server.
        self._silence += min(now - self._listened_at, 2 * _LONGEST_WAIT_SECONDS)
        self._listened_at = now
        if data := link.read():
            self._silence = 0
            self._session.receive(data)
        elif self._silence > _SILENCE_SECONDS:
            raise Disconnected(f"the server has been silent for {_SILENCE_SECONDS:g} s")
        return bool(data)

    def _deliver(self) -> None:
        while self._session.news:
            match self._session.news.popleft():
                case Changes() as changes:
                    if self.on_snapshot:
                        self.on_snapshot(changes)
                case Event() as event:
                    if self.on_event:
                        self.on_event(event)
                case Command() as command:
                    if self.on_answer:
                        self.on_answer(command)
                case Answer() as answer:
                    _log.warning("the server ignored an input: %r", answer.reason)

    def _sleep(self, seconds: float) -> None:
        if self._link:
            self._link.wait(seconds, writing=bool(self._session.connection.output))
        else:
            time.sleep(max(0, min(seconds, self._retry_at - time.monotonic())))

    def _lose(self, error: Disconnected) -> None:
        self._hang_up()
        now = time.monotonic()
        if self._route.turn_back(error, now):
            _log.info("%s; going back", error)
            self._connect_at_once()
            return
        if self._lost_at is None:
            self._lost_at = now
        retry_for = self._retry_for
        if not self._started:
            # A queue that is there, but cannot take the client now, is worth another try.
            answered = self._route.queueing and error.reason is not None
            retry_for = min(retry_for, _FIRST_QUEUEING_SECONDS) if answered else 0
        out_of_time = now - self._lost_at >= retry_for
        if error.final or (out_of_time and not self._route.trying_destination):
            self._ended = error
            raise error
        _log.warning("%s; connecting again", error)
        self._retry_at = now + self._retry_seconds * random.uniform(0.5, 1)
        self._retry_seconds = min(2 * self._retry_seconds, _LAST_RETRY_SECONDS)

    def _connect_at_once(self) -> None:
        self._hang_up()
        self._lost_at, self._retry_at, self._retry_seconds = None, 0, _FIRST_RETRY_SECONDS

    def _hang_up(self) -> None:
        if self._link:
            self._link.close()
        self._link = None
        self._session.restart()
