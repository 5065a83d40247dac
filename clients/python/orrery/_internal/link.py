"""One TCP or TLS connection. Once it is made, nothing blocks for longer than it is asked to."""

import selectors
import socket
import ssl

from .errors import Disconnected

_CONNECT_SECONDS = 5.0
_PIECE = 1 << 16
_NOT_NOW = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


def parse_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    host = host.removeprefix("[").removesuffix("]")
    if not (host and port.isdecimal() and 0 < int(port) < 65536):
        raise ValueError(f"{address!r} is not HOST:PORT, as in 127.0.0.1:7777")
    return host, int(port)


class Link:
    def __init__(self, host: str, port: int, tls: ssl.SSLContext | None) -> None:
        try:
            self._socket = socket.create_connection((host, port), _CONNECT_SECONDS)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if tls:
                self._socket = tls.wrap_socket(self._socket, server_hostname=host)
        except (OSError, UnicodeError) as error:
            raise Disconnected(f"cannot connect to {host}:{port}: {error}",
                               final=isinstance(error, ssl.SSLCertVerificationError)) from error
        self._socket.setblocking(False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._socket, selectors.EVENT_READ)

    def close(self) -> None:
        self._selector.close()
        self._socket.close()

    def write(self, output: bytearray) -> None:
        """Takes from `output` as much as the socket will have."""
        try:
            while output:
                del output[:self._socket.send(output[:_PIECE])]
        except _NOT_NOW:
            pass
        except OSError:
            # Reading reports the loss, after any goodbye that explains it.
            output.clear()

    def read(self) -> bytes:
        """Some of the bytes that have arrived, if any have."""
        try:
            data = self._socket.recv(_PIECE)
        except _NOT_NOW:
            return b""
        except OSError as error:
            raise Disconnected(f"the connection was lost: {error}") from error
        if not data:
            raise Disconnected("the server closed the connection")
        return data

    def wait(self, seconds: float, writing: bool) -> None:
        """Call it only after a read that gave nothing, because TLS keeps bytes of its own."""
        events = selectors.EVENT_READ | (selectors.EVENT_WRITE if writing else 0)
        self._selector.modify(self._socket, events)
        self._selector.select(seconds)
