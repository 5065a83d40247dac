"""A client in another process, worked through its driver."""

import queue
import subprocess
import threading
import time
from typing import NamedTuple

from harness import PATIENCE


class Invalid(Exception):
    pass


class Ended(Exception):
    pass


class State(NamedTuple):
    connected: int
    in_step: int
    paused: int
    entity: int
    tick: int
    last_command: int
    durable_command: int
    confirmed_input_tick: int
    desyncs: int
    resume_token: str


class Answer(NamedTuple):
    sequence: int
    outcome: int
    tick: int
    entity: int
    reason: str


def field_words(fields: dict) -> list[str]:
    def word(value) -> str:
        if isinstance(value, bool):
            return f"b:{value:d}"
        if isinstance(value, int):
            return f"{'i' if value < 2**63 else 'u'}:{value}"
        return f"{'f' if isinstance(value, float) else 't'}:{value}"

    return [f"{name}={word(value)}" for name, value in fields.items()]


class Remote:
    def __init__(self, command: list, env: dict[str, str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        env=env)
        self.answers: list[Answer] = []
        self.events: list[tuple[int, str, dict[str, str]]] = []
        self._changes: list[tuple[int, str]] = []
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self) -> "Remote":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self) -> None:
        with self.process.stdout:
            for line in self.process.stdout:
                self._lines.put(line)
        self._lines.put(b"")

    def close(self) -> None:
        self.process.stdin.close()
        try:
            assert self.process.wait(PATIENCE) == 0
        finally:
            self.process.kill()
            self._reader.join(PATIENCE)

    def order(self, *words, patience: float = PATIENCE) -> list[str]:
        self.process.stdin.write("\t".join(map(str, words)).encode() + b"\n")
        self.process.stdin.flush()
        deadline = time.monotonic() + patience
        while line := self._lines.get(timeout=max(0, deadline - time.monotonic())):
            match line.decode().rstrip("\r\n").split("\t"):
                case ["ok", *results]:
                    return results
                case ["invalid", message]:
                    raise Invalid(message)
                case ["ended", message]:
                    raise Ended(message)
                case ["answer", *numbers, reason]:
                    self.answers.append(Answer(*map(int, numbers), reason))
                case ["event", tick, name, *fields]:
                    self.events.append((int(tick), name, dict(own.split("=", 1) for own in fields)))
                case [kind, entity, *component]:
                    self._changes.append((int(entity), " ".join([kind, *component])))
        raise AssertionError("the driver has exited")

    def connect(self, address: str, **options: str) -> "Remote":
        self.order("connect", address, *(f"{name}={value}" for name, value in options.items()))
        return self

    @property
    def state(self) -> State:
        *numbers, resume_token = self.order("state")
        return State(*map(int, numbers), resume_token)

    def get(self, entity: int, component: str, field: str) -> str | None:
        return next(iter(self.order("get", entity, component, field)), None)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never happened"
            self.order("poll")
        return result

    def reach(self, tick: int) -> None:
        """Polls until it has all of its views at this tick or later."""
        self.until(lambda: (state := self.state).in_step and state.tick >= tick)

    def send(self, name: str, sequence: int = 0, **fields) -> int:
        return int(self.order("send", sequence, name, *field_words(fields))[0])

    def answer_to(self, sequence: int) -> Answer:
        return self.until(
            lambda: next((own for own in self.answers if own.sequence == sequence), None))

    def command(self, name: str, sequence: int = 0, **fields) -> Answer:
        return self.answer_to(self.send(name, sequence, **fields))

    def pace(self, name: str, **fields) -> int:
        return int(self.order("pace", name, *field_words(fields))[0])

    def take_changes(self, entity: int) -> list[str]:
        """What it has been told of the entity since the last call."""
        own = [change for subject, change in self._changes if subject == entity]
        self._changes = [pair for pair in self._changes if pair[0] != entity]
        return own
