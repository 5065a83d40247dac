"""The type checker must refuse each line that is marked, and no other."""

from museum import Go, Guest, Kinds, KindsMood, Meal, Steer
from orrery import Client, Entity, typed


def mistakes(client: Client, entity: Entity, kinds: Kinds) -> None:
    print(kinds.points[1].x, Steer(x=1))
    print(kinds.points[1].w)  # wrong
    print(Steer(y=1))  # wrong
    print(Guest(name=3))  # wrong
    print(KindsMood.sleepy)  # wrong
    typed.get(entity, Go)  # wrong
    typed.send(client, Steer())  # wrong
    typed.inputs(client, Go())  # wrong
    if guest := typed.get(entity, Guest):
        print(guest.nmae)  # wrong
    if meals := typed.get(entity, Meal):
        print(meals.food)  # wrong
