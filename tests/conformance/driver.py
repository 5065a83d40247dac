"""The driver of the Python client. README.md has the orders."""

import logging
import sys
from types import MappingProxyType

from orrery import Client, Disconnected, OrreryError, Player, Service, View

KINDS = {"b": lambda text: text == "1", "i": int, "u": int, "f": float, "t": str}


def text_of(value) -> str:
    return str(int(value or 0) if value is None or isinstance(value, bool) else value)


def say(*words) -> None:
    print(*map(text_of, words), sep="\t", flush=True)


def fields_of(words):
    pairs = (word.split("=", 1) for word in words)
    return {name: KINDS[value[0]](value[2:]) for name, value in pairs}


def on_snapshot(changes):
    for kind in "entered", "left", "destroyed":
        for entity in getattr(changes, kind):
            say(kind, entity)
    for entity in changes.changed:
        for component in changes.components[entity]:
            say("changed", entity, component)


def on_answer(command):
    answer = command.answer
    say("answer", answer.sequence, int(answer.outcome), answer.tick, answer.entity, answer.reason)


def on_event(event):
    say("event", event.tick, event.name,
        *(f"{name}={text_of(value)}" for name, value in event.fields.items()))


class Driver:
    client = None

    def connect(self, address, *words):
        given = dict(word.split("=", 1) for word in words)
        join = None
        if "player" in given:
            join = Player({"name": given["player"]})
        elif "resume" in given:
            join = Player(resume=given["resume"])
        elif "service" in given:
            join = Service(given["service"])
        self.client = Client(
            address, views=[View()], join=join, token=given.get("token", ""),
            world=given.get("world", ""), ca_file=given.get("ca"), on_snapshot=on_snapshot,
            on_answer=on_answer, on_event=on_event)

    def poll(self):
        self.client.poll(0.02)

    def state(self):
        client = self.client
        return (client.connected, client.in_step, client.paused, client.entity,
                client.replica.tick, client.last_command, client.durable_command,
                client.confirmed_input_tick, client.desyncs, client.resume_token)

    def get(self, entity, component, field):
        fields = self.client.replica.get(int(entity), {}).get(component, {})
        return [fields[field]] if field in fields else []

    def view(self, x, side):
        self.client.set_views([View(x=float(x), width=float(side), depth=float(side))])

    def send(self, sequence, name, *words):
        self.client.command(name, fields_of(words), sequence=int(sequence) or None)
        return [self.client.last_command]

    def pace(self, name, *words):
        return [self.client.pace_input({name: MappingProxyType(fields_of(words))})]

    def unconfirmed(self):
        return [f"{tick}={inputs['Steer']['x']}" for tick, inputs in self.client.unconfirmed_inputs]

    def token(self, text):
        self.client.set_token(text)

    def leave(self):
        self.client.leave()


def main():
    logging.disable()
    sys.stdin.reconfigure(encoding="utf-8")
    sys.stdout.reconfigure(encoding="utf-8")
    driver = Driver()
    for line in sys.stdin:
        order, *words = line.removesuffix("\n").split("\t")
        try:
            say("ok", *(getattr(driver, order)(*words) or ()))
        except Disconnected as error:
            say("ended", error)
        except (ValueError, OrreryError) as error:
            say("invalid", error)
    if driver.client:
        driver.client.close()


if __name__ == "__main__":
    main()
