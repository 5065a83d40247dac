"""A public asset on its way. It outlasts a connection, because its hash names the same bytes."""

import hashlib

from .errors import OrreryError, ProtocolError
from .messages import AssetPiece, Welcome


class Download:
    def __init__(self, sha256: str, server: Welcome, max_memory: int) -> None:
        self.sha256 = sha256
        self.data = bytearray()
        self.whole = False
        sizes = {asset.sha256: asset.size for asset in server.assets}
        if sha256 not in sizes:
            raise KeyError(f"no public asset has the hash {sha256!r:.80}")
        self._size = sizes[sha256]
        if self._size > max_memory:
            raise OrreryError(f"the asset has {self._size} bytes, and max_memory is {max_memory}")

    def add(self, piece: AssetPiece) -> None:
        missing = self._size - len(self.data)
        if (piece.unknown or piece.sha256 != self.sha256 or piece.offset != len(self.data)
                or len(piece.data) > missing or (missing and not piece.data)):
            raise ProtocolError("a piece does not fit the asset that the server listed")
        self.data += piece.data
        if piece.last and len(self.data) == self._size:
            if hashlib.sha256(self.data).hexdigest() != self.sha256:
                raise ProtocolError("the bytes of an asset do not have its hash")
            self.whole = True
