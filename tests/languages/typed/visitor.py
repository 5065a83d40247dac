"""A player that uses only generated types. Each language has one like it, for typed_test.py.

    visitor.py ADDRESS token=TOKEN

It reports as a service, and then plays in three editions of museum.cpp: the first, the second after
a reload, and the first again in another world. It prints a line after each, and fails on a mistake.
"""

import logging
import sys
from dataclasses import replace

from museum import (
    Aim, Awkward, AwkwardMask, AwkwardWord, Box, BoxComponent, Edition, Go, Guest, GuestCommand,
    Kinds, KindsMood, KindsRanges, Meal, Report, Steer, Vec3)
from orrery import Client, Entity, Event, Outcome, Service, typed

heard: list[Kinds] = []


def hear(event: Event) -> None:
    assert event.name == typed.name(Kinds)
    if kinds := typed.event(event, Kinds):
        heard.append(kinds)


def own(client: Client) -> Entity | None:
    return client.replica.get(client.entity or 0) if client.connected else None


def accepted(client: Client, command: typed.Command | typed.ServiceCommand) -> bool:
    sent = typed.send(client, command)
    client.wait(lambda: sent.answer)
    return sent.answer is not None and sent.answer.outcome == Outcome.ACCEPTED


def check_second_edition(client: Client) -> None:
    client.wait(lambda: typed.has(own(client), Meal))
    me = own(client)
    assert typed.get(me, Meal) == [Meal(kilograms=4.25, food="beef", mood=KindsMood.wild),
                                   Meal(kilograms=1, food="crème", mood=KindsMood(3))]
    assert typed.enabled(me, Guest) and not typed.enabled(me, Meal)
    assert typed.has(me, Box) and not typed.has(me, BoxComponent)
    awkward = typed.get(me, Awkward)
    assert awkward and awkward.unknown != awkward.unknown
    assert replace(awkward, unknown=0) == Awkward(from_2=-1, maxHp=-4, größe=-14, unknown=0)
    assert (awkward.word, awkward.mask) == (AwkwardWord.None_, AwkwardMask(5))
    assert awkward.quote == '""" */ \\ ??/\n\'é\u2028🐟{}'
    assert accepted(client, GuestCommand(bows=2))
    sent = Awkward(proto_=-12, word=AwkwardWord.again, mask=AwkwardMask.all, unknown=0, bottom=0)
    assert accepted(client, sent)
    client.wait(lambda: typed.get(own(client), Awkward) == sent)


def play(client: Client, edition: int, turn: int) -> None:
    client.wait(lambda: own(client) and
                typed.singleton(client.replica, Edition) == Edition(number=edition))
    assert [(entity.id, guest) for entity, guest in typed.each(client.replica, Guest)] == [
        (client.entity, Guest(name="Ann", hat=1))]

    shared = Kinds(tiny=-turn, text="crème 🐟", mood=KindsMood.wild)
    sent = replace(shared, flag=True, count=2**32 - 1, large=1 - 2**63, huge=2**64 - 1, single=1.5,
                   twice=1e300, who=client.entity, points=[Vec3(), Vec3(x=7)],
                   grid=[[1, 2], [255, 4]], ranges=[KindsRanges(mood=KindsMood.calm)] * 2)
    if edition == 1:
        # This edition's default has a name that the generated enum lacks.
        heard.clear()
        client.command("Kinds")
        client.wait(lambda: heard)
        assert heard[0].other_mood == Kinds().other_mood
    heard.clear()
    assert accepted(client, sent)
    expected = sent if edition == 2 else shared
    client.wait(lambda: heard and typed.get(own(client), Kinds) == expected)
    assert heard == [expected], heard

    while typed.get(own(client), Steer) != Steer(x=turn, z=5 if edition == 2 else 0):
        client.pace_input(typed.inputs(client, Steer(x=turn, z=5), Aim(angle=1)))
        client.poll(0.005)
    if edition == 2:
        check_second_edition(client)
    else:
        assert typed.get(own(client), Meal) is None and not list(typed.each(client.replica, Meal))
    print("played edition", edition, "after", client.moves, "moves", flush=True)


def main(address: str, token: str) -> None:
    with Client(address, join=Service("turnstile"), token=token) as service:
        assert accepted(service, Report(visitors=12))
    with Client(address, join=typed.join(Guest(name="Ann")), on_event=hear) as client:
        play(client, 1, 1)
        play(client, 2, 2)
        typed.send(client, Go(world="annex"))
        play(client, 1, 3)


if __name__ == "__main__":
    logging.disable()
    main(sys.argv[1], sys.argv[2].removeprefix("token="))
