"""A player that prints what becomes of it. Each language has one like it, for matches_test.py.

    follower.py ADDRESS [KEY=VALUE]...

The keys are the options world, token, ca_file, queue, party, party_size, is_private, code and
ticket, and these:
    hat     that field of its join payload
    send    commands, with commas between them: it sends the next in each world that it comes to.
            One with a text field is NAME:FIELD:TEXT.
    retry   0 switches reconnecting off

In its first world it takes three views: of everything, about itself, and about the entity 999.
"""

import logging
import sys

from orrery import Client, Disconnected, MatchFinished, Player, View


def follow(address: str, hat: str = "", send: str = "", retry: str = "60", party_size: str = "0",
           is_private: str = "", **texts: str) -> None:
    commands = send.split(",") if send else []
    client = Client(address, join=Player({"hat": int(hat)} if hat else {}), retry_for=int(retry),
                    party_size=int(party_size), is_private=bool(is_private), **texts,
                    on_answer=lambda command: print("answer", command.answer.sequence))
    waiting, moves = None, None
    while True:
        if client.waiting and client.waiting != waiting:
            waiting = client.waiting
            print("waiting", waiting.waiting, "of", waiting.needed, client.code)
        if client.connected and client.moves != moves:
            if moves is None:
                client.set_views([View(), View(width=9, depth=9, follow=client.entity),
                                  View(width=9, depth=9, follow=999)])
            moves = client.moves
            print(f"in '{client.world}' as {client.entity} after {moves} moves")
            if commands:
                name, *field = commands.pop(0).split(":")
                client.command(name, {field[0]: field[1]} if field else {})
        client.poll(0.01)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    logging.disable()
    try:
        follow(sys.argv[1], **dict(each.split("=", 1) for each in sys.argv[2:]))
    except MatchFinished as end:
        print("finished", end.detail)
    except (Disconnected, ValueError) as error:
        print("error", error)
