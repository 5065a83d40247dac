"""Where the next connection goes, and what its hello asks for, as servers send the client on.

It follows the C++ library's.
"""

from dataclasses import dataclass, replace

from .errors import Disconnected, Reason
from .messages import Destination, MatchRequest, Waiting

MAX_HOPS = 8
# How long a destination may be out of reach before the client turns back.
PATIENCE_SECONDS = 5.0


@dataclass(frozen=True)
class Place:
    host: str
    port: int
    world: str


def check_request(match: MatchRequest, world: str, ticket: str) -> None:
    if not match.queue and match != MatchRequest():
        raise ValueError("a party, a private match and a code need a queue")
    if match.is_private and match.code:
        raise ValueError("is_private starts a private match, and a code joins one: give only one")
    if not 0 <= match.party_size < 65536:
        raise ValueError("a party's size is at most 65535")
    if ticket and (match.queue or not world):
        raise ValueError("a ticket needs a world, and no queue")


class Route:
    def __init__(self, first: Place, match: MatchRequest, ticket: str) -> None:
        check_request(match, first.world, ticket)
        self.place = first
        self.ticket = ticket
        self.queueing = bool(match.queue)
        self.waiting: Waiting | None = None
        self.moves = 0
        self.between_worlds = False
        """It has been sent on, and has not arrived anywhere since."""
        self._first = first
        self._match = match
        self._has_arrived = False
        self._hops = 0
        # Set while a destination is being tried.
        self._way_back: Place | None = None
        self._left_at = 0.0

    @property
    def request(self) -> MatchRequest | None:
        return self._match if self.queueing else None

    @property
    def code(self) -> str:
        return self._match.code

    @property
    def trying_destination(self) -> bool:
        return self._way_back is not None

    def wait(self, waiting: Waiting) -> None:
        self.waiting = waiting
        if waiting.code:
            # Its friends have this code, so it queues again with that, even if the server has
            # forgotten it.
            self._match = replace(self._match, is_private=True, code=waiting.code)

    def follow(self, to: Destination, now: float) -> None:
        self._hops += 1
        if self._hops > MAX_HOPS:
            raise Disconnected(f"it was sent on {MAX_HOPS} times in a row, and never let in",
                               final=True)
        self._way_back, self._left_at = self.place, now
        self.place = Place(to.host or self.place.host, to.port or self.place.port, to.world)
        self.ticket, self.waiting = to.ticket, None
        self.queueing, self.between_worlds = False, True

    def turn_back(self, error: Disconnected, now: float) -> bool:
        """Gives the destination up, if this failure calls for that."""
        if self._way_back is None:
            return False
        from_queue = bool(self._match.queue) and not self._has_arrived
        gone = error.reason == Reason.NO_WORLD or (from_queue and error.reason == Reason.EXPIRED)
        if not gone and (error.final or now - self._left_at < PATIENCE_SECONDS):
            return False
        self.place = self._first if from_queue else self._way_back
        self.queueing, self.ticket, self._way_back = from_queue, "", None
        return True

    def arrive(self) -> None:
        """It is admitted, or welcomed if it only watches."""
        self.moves += self.between_worlds and self._has_arrived
        self._has_arrived, self.between_worlds = True, False
        self.ticket, self._hops, self._way_back = "", 0, None
