"""Watch, play in or feed an Orrery world. Start from `Client`."""

from . import typed
from ._internal.client import Client
from ._internal.commands import Command
from ._internal.errors import Busy, Disconnected, MatchFinished, OrreryError, ProtocolError, Reason
from ._internal.messages import (Answer, Outcome, Player, PublicAsset, Service, View, Waiting,
                                 Welcome)
from ._internal.replica import Changes, Entity, Replica
from ._internal.session import Event

__all__ = [
    "Answer", "Busy", "Changes", "Client", "Command", "Disconnected", "Entity", "Event",
    "MatchFinished", "OrreryError", "Outcome", "Player", "ProtocolError", "PublicAsset", "Reason",
    "Replica", "Service", "View", "Waiting", "Welcome", "typed",
]
