"""Watch, play in or feed an Orrery world. Start from `Client`."""

from .client import Client
from .commands import Command
from .errors import Busy, Disconnected, OrreryError, ProtocolError, Reason
from .messages import Answer, Outcome, Player, Service, View, Welcome
from .replica import Changes, Entity, Replica
from .session import Event

__all__ = [
    "Answer", "Busy", "Changes", "Client", "Command", "Disconnected", "Entity", "Event",
    "OrreryError", "Outcome", "Player", "ProtocolError", "Reason", "Replica", "Service", "View",
    "Welcome",
]
