"""What can go wrong between a client and its server."""

import enum


class Reason(enum.IntEnum):
    """Why a server said goodbye."""

    OTHER = 0
    SHUTTING_DOWN = 1
    WRONG_VERSION = 2
    MALFORMED = 3
    TOO_LARGE = 4
    TRUNCATED = 5
    TIMED_OUT = 6
    NOT_READING = 7
    SERVER_FULL = 8
    UNAUTHORISED = 9
    REFUSED = 10
    KICKED = 11
    REPLACED = 12
    EXPIRED = 13
    NO_WORLD = 14
    RELOADING = 15
    MOVED = 16
    FINISHED = 17


_FINAL = {
    Reason.WRONG_VERSION, Reason.MALFORMED, Reason.TOO_LARGE, Reason.UNAUTHORISED, Reason.REFUSED,
    Reason.KICKED, Reason.REPLACED, Reason.EXPIRED, Reason.NO_WORLD, Reason.FINISHED,
}


class OrreryError(Exception):
    """The base of this package's errors."""


class ProtocolError(OrreryError):
    """The server broke the protocol, or went past a limit."""


class Busy(OrreryError):
    """Too many commands are waiting. Call `Client.flush`, and try again."""


class Disconnected(OrreryError):
    """A connection ended, or could not be made. `reason` is None if the server gave none."""

    def __init__(self, detail: str, reason: Reason | None = None, *, final: bool = False) -> None:
        shown = "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in detail)
        super().__init__(shown if reason is None else f"{shown} ({reason.name})")
        self.reason = reason
        self.final = final or reason in _FINAL
        """Trying again would not help."""


class MatchFinished(Disconnected):
    """The match has ended, and nothing went wrong. `detail` is the reason that the game gave."""

    def __init__(self, detail: str) -> None:
        super().__init__(detail or "the match has ended", Reason.FINISHED)
        self.detail = detail
