"""Says which ticks' inputs are due: each tick once and in order, however often it is asked.

It runs ahead of the tick of a snapshot that would arrive now, by as much as the server's reports
say that recent inputs needed. It follows the C++ library's. Times are in ticks.
"""

import math
from collections import deque

from .messages import Snapshot

_MAX_BURST = 120


class InputClock:
    def __init__(self, rate: int, ticks_per_snapshot: int) -> None:
        self._rate = rate
        # How far past the last snapshot the server is taken to have gone on.
        self._trust = ticks_per_snapshot + min(rate / 2, 64)
        self._newest, self._paused = 0, False
        # When each snapshot of the last second came, and its tick less that.
        self._arrivals: deque[tuple[float, float]] = deque(maxlen=128)
        # For each input that may yet be reported on, how far ahead the clock then ran.
        self._sent: deque[tuple[int, float]] = deque(maxlen=1024)
        self._needed: deque[tuple[int, float]] = deque(maxlen=256)
        self._time, self._next, self._advanced_at = 0.0, 1, -math.inf

    def add(self, snapshot: Snapshot, now: float) -> None:
        self._newest, self._paused = min(snapshot.tick, 2**52), snapshot.paused
        self._arrivals.append((now, self._newest - now))
        while self._arrivals and (self._paused or now - self._arrivals[0][0] > self._rate):
            self._arrivals.popleft()
        while self._sent and self._sent[0][0] <= snapshot.tightest_input:
            tick, ahead = self._sent.popleft()
            if tick == snapshot.tightest_input and not self._paused:
                self._needed.append((self._newest, ahead - snapshot.tightest_lead))
        while len(self._needed) > 1 and self._newest - self._needed[0][0] > 5 * self._rate:
            self._needed.popleft()

    def due(self, guess: float, now: float) -> range:
        """The caller must send them all. It runs `guess` ahead until the server has reported."""
        # The two worst are passed over, so that a single stall leaves no lasting lag.
        worst = sorted((needed for _, needed in self._needed), reverse=True) or [guess]
        ahead = min(max(worst[2 if len(worst) >= 10 else 0] + 1, 0), 2 * self._rate + 2)
        limit = self._newest + (0 if self._paused else self._trust)
        arriving = min(now + max((offset for _, offset in self._arrivals), default=math.inf), limit)
        elapsed, self._advanced_at = now - self._advanced_at, now
        afresh = elapsed > self._rate
        was_ahead = self._time + elapsed - arriving
        error, settling = ahead - was_ahead, self._rate / 4
        if afresh or self._paused or error > settling:
            wanted = arriving + ahead
        else:
            wanted = self._time + elapsed + error * min(1, elapsed / settling)
        self._time = max(self._time, min(wanted, limit + ahead))

        newest = math.ceil(self._time)
        skips = afresh or newest >= self._next + _MAX_BURST
        ticks = range(max(self._next, newest) if skips else self._next, newest + 1)
        self._next = max(self._next, newest + 1)
        if not skips and not self._paused:
            self._sent.extend((tick, was_ahead) for tick in ticks)
        return ticks
