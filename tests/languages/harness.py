"""Servers for the tests, on free ports of the loopback address. Every wait has a deadline."""

import contextlib
import json
import os
import re
import select
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from orrery._internal.tables import Table

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ORRERY_BUILD", ROOT / "build/release"))
GOLDEN = ROOT / "tests/golden"
PATIENCE = 60
WITH_SECRET = {**os.environ, "ORRERY_TOKEN_SECRET": "a secret that only these tests use"}


def run(program: str, *arguments: str, env: dict[str, str] | None = None) -> str:
    done = subprocess.run([BUILD / "bin" / program, *arguments], env=env, text=True,
                          capture_output=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout


def token(role: str, *flags: str) -> str:
    return run("test-game-server", "token", "--role", role, *flags, env=WITH_SECRET).strip()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def json_lines(text: str) -> list:
    return [json.loads(line) for line in text.splitlines()]


def split_frames(data: bytes) -> list[bytes]:
    """The whole ones, each with its length."""
    frames = []
    while len(data) >= (end := 4 + int.from_bytes(data[:4], "little")):
        frames.append(data[:end])
        data = data[end:]
    return frames


def kind_of(frame: bytes) -> int | None:
    """None for a compact block, which is no FlatBuffer."""
    return None if frame[4] % 2 == 1 else Table.root(frame[4:]).integer(0, "B")


class Server:
    def __init__(self, program: str, *flags: str, env: dict[str, str] | None = None) -> None:
        self._expected_code = 0
        self._log = tempfile.NamedTemporaryFile()
        self.process = subprocess.Popen(
            [BUILD / "bin" / program, "run", "--port", "0", "--http-port", "0", *flags],
            stderr=self._log, env=env)
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(r"clients on (127\.0\.0\.\d+):(\d+)\D", self.log())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise AssertionError(f"the server did not start: {self.log()}")
            time.sleep(0.01)
        self.port = int(found[2])
        self.address = f"{found[1]}:{self.port}"

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        with self._log:
            self.stop()

    def log(self) -> str:
        return Path(self._log.name).read_text(errors="replace")

    def crash(self) -> None:
        self.process.kill()
        self.process.wait(PATIENCE)
        self._expected_code = -signal.SIGKILL

    def stop(self) -> None:
        """It must stop cleanly, which is also how a sanitizer's report is noticed."""
        self.process.terminate()
        try:
            assert self.process.wait(PATIENCE) == self._expected_code, self.log()
        finally:
            self.process.kill()


def game(*flags: str) -> Server:
    """The game of tests/server/players. It takes tokens, and players who have none."""
    return Server("test-game-server", "game", "--anonymous", "player", *flags, env=WITH_SECRET)


@contextlib.contextmanager
def certificate(name: str):
    """Gives the files of a certificate that is signed by itself, and of its key."""
    with tempfile.TemporaryDirectory() as folder:
        cert, key = f"{folder}/cert", f"{folder}/key"
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=test", "-addext", f"subjectAltName={name}",
             "-keyout", key, "-out", cert], check=True, capture_output=True)
        yield cert, key


@contextlib.contextmanager
def secure_game(name: str = "IP:127.0.0.1"):
    """Gives the game behind TLS, and the file of its certificate."""
    with certificate(name) as (cert, key), game("--tls-cert", cert, "--tls-key", key) as server:
        yield server, cert


class Listener:
    """Serves one connection after another, on a thread of its own."""

    def __init__(self, serve: Callable[[socket.socket], None]) -> None:
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._socket.getsockname()[1]}"
        self._thread = threading.Thread(target=self._accept, args=(serve,), daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.shutdown(socket.SHUT_RDWR)
        self._thread.join(PATIENCE)
        self._socket.close()

    def _accept(self, serve: Callable[[socket.socket], None]) -> None:
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._socket.accept()
                connection.settimeout(PATIENCE)
                with connection, contextlib.suppress(OSError):
                    serve(connection)


class Proxy(Listener):
    """Stands before a server's `port`. It can lose or hold back what that says, and hang up."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.deaf = self.stalled = False
        self._cut = threading.Event()
        super().__init__(self._relay)

    def cut(self) -> None:
        self._cut.set()

    def _relay(self, near: socket.socket) -> None:
        self._cut.clear()
        self.deaf = self.stalled = False
        with near, socket.create_connection(("127.0.0.1", self.port), PATIENCE) as far:
            while not self._cut.is_set():
                for source in select.select([near] + [far] * (not self.stalled), [], [], 0.02)[0]:
                    if source is far and self.stalled:
                        continue
                    if not (data := source.recv(1 << 16)):
                        return
                    if source is near:
                        far.sendall(data)
                    elif not self.deaf:
                        near.sendall(data)


class Replay(Listener):
    """Plays a golden stream. It holds back the answers until the three commands have come."""

    def __init__(self, name: str) -> None:
        self._frames = split_frames((GOLDEN / name).read_bytes())
        super().__init__(self._play)

    def _play(self, connection: socket.socket) -> None:
        answers, commands = 8, 7
        first_answer = [kind_of(frame) for frame in self._frames].index(answers)
        connection.sendall(b"".join(self._frames[:first_answer]))
        received = b""
        while sum(len(Table.root(frame[4:]).table(1).tables(1, 3))
                  for frame in split_frames(received) if kind_of(frame) == commands) < 3:
            if not (data := connection.recv(1 << 16)):
                return
            received += data
        connection.sendall(b"".join(self._frames[first_answer:]))
        while connection.recv(1 << 16):
            pass
