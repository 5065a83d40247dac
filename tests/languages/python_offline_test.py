"""The Python client without a server: recorded bytes, and blocks made by hand."""

import dataclasses
import io
import random
import tracemalloc
import unittest

import orrery
from harness import GOLDEN, ROOT, Replay, json_lines, split_frames
from orrery._internal import commands, messages, writing
from orrery._internal.messages import Answer, Block, ComponentChanges, Outcome, Snapshot
from orrery._internal.reading import FrameReader
from orrery._internal.replica import FedReplica
from orrery._internal.route import Place, Route
from orrery._internal.schema import Component, Field, Kind, Layout
from orrery._internal.session import Session
from orrery._internal.stream import Budget, Stream
from orrery._internal.tables import Scalar, Table

STREAM = (GOLDEN / "zoo.plain.bin").read_bytes()


def decode(frame: bytes):
    reader = FrameReader()
    reader.add(frame)
    return reader.next()


def session_after(data: bytes) -> Session:
    route = Route(Place("127.0.0.1", 1, ""), messages.MatchRequest(), "")
    session = Session("test", [], "", route, orrery.Player(), 1 << 20)
    session.receive(data)
    while session.step(0):
        pass
    return session


class PythonGolden(unittest.TestCase):
    def test_it_decodes_to_the_recorded_state_answers_and_events(self):
        heard = []

        def on_answer(command):
            answer = command.answer
            heard.append({"answer": answer.sequence, "tick": answer.tick, "reason": answer.reason,
                          "outcome": answer.outcome.name.lower(),
                          "entity": answer.entity and str(answer.entity)})

        def on_event(event):
            fields = {**event.fields, "animal": str(event.fields["animal"])}
            heard.append({"event": event.name, "tick": event.tick, "fields": fields})

        with Replay("zoo.plain.bin") as replay, orrery.Client(
                replay.address, join=orrery.Player(), retry_for=0, on_answer=on_answer,
                on_event=on_event) as client:
            for name in "emu", "lion", "yak":
                client.command("Adopt", {"name": name})
            with self.assertRaisesRegex(orrery.Disconnected, "SHUTTING_DOWN"):
                client.poll(60)
        dump = io.StringIO()
        client.replica.dump(dump)
        self.assertEqual(json_lines(dump.getvalue()),
                         json_lines((GOLDEN / "zoo.jsonl").read_text("utf-8")))
        self.assertEqual(heard, json_lines((GOLDEN / "zoo.heard.jsonl").read_text("utf-8")))
        self.assertEqual(client.desyncs, 0)

    def test_a_move_is_a_change_and_a_death_differs_from_leaving(self):
        session = session_after(b"".join(split_frames(STREAM)[:-1]))
        changes = [news for news in session.news if isinstance(news, orrery.Changes)]
        mayfly, chameleon, cheetah, tortoise = range(2**32 + 7, 2**32 + 11)
        self.assertEqual([id for each in changes for id in each.destroyed], [mayfly])
        self.assertEqual([id for each in changes for id in each.left],
                         [cheetah, chameleon, tortoise])
        entered = [id for each in changes for id in each.entered]
        self.assertCountEqual(entered, [*session.replica, mayfly, chameleon, cheetah, tortoise])

    def test_it_reads_the_oldest_form_of_each_message(self):
        lines = (ROOT / "tests/protocol/golden.txt").read_text().splitlines()
        frames = dict(line.split() for line in lines if not line.startswith("#"))
        kinds = {"welcome": messages.Welcome, "goodbye": messages.Goodbye, "pong": messages.Pong,
                 "snapshot": Snapshot, "plain_keyframe": Block, "plain_delta": Block}
        read = {name: decode(bytes.fromhex(frames[name])) for name in kinds}
        self.assertEqual({name: type(message) for name, message in read.items()}, kinds)
        replica = FedReplica(read["welcome"].components, 1 << 20)
        _, desyncs = replica.apply(snapshot(1), [read["plain_keyframe"], read["plain_delta"]])
        self.assertEqual(desyncs, [])
        self.assertTrue(replica)


class PythonBadBytes(unittest.TestCase):
    def test_damage_gives_only_its_own_errors(self):
        start = b"".join(split_frames(STREAM)[:12])
        dice = random.Random(1)
        refused = 0
        for _ in range(300):
            damaged = bytearray(start)
            for _ in range(3):
                damaged[dice.randrange(len(damaged))] = dice.randrange(256)
            try:
                session = session_after(bytes(damaged))
                if session.connection.welcomed:
                    session.replica.dump(io.StringIO())
            except orrery.OrreryError:
                refused += 1
        self.assertGreater(refused, 100)

    def test_cut_frames_and_huge_numbers_give_its_own_errors_in_bounded_memory(self):
        frames = split_frames(STREAM)[:12]
        dice = random.Random(2)
        refused = 0
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        for _ in range(150):
            victim = dice.randrange(len(frames))
            payload = bytearray(frames[victim][4:])
            at = 4 * dice.randrange(len(payload) // 4)
            if huge := dice.choice([0, 2**25 - 1, 2**31 - 1, 2**32 - 1]):
                payload[at:at + 4] = huge.to_bytes(4, "little")
            else:
                del payload[at:]
            damaged = len(payload).to_bytes(4, "little") + payload
            try:
                session_after(b"".join([*frames[:victim], damaged, *frames[victim + 1:]]))
            except orrery.ProtocolError:
                refused += 1
        self.assertGreater(refused, 50)
        self.assertLess(tracemalloc.get_traced_memory()[1], 8 << 20)

    def test_a_frame_that_could_not_fit_in_memory_is_not_waited_for(self):
        with self.assertRaisesRegex(orrery.ProtocolError, "the limit is 131072"):
            session_after((1 << 20).to_bytes(4, "little") + b"....ORRY")

    def test_a_number_that_could_not_be_sent_back_is_refused(self):
        admitted = writing._frame(7, (None, None, Scalar("Q", 2**64 - 1)))
        with self.assertRaisesRegex(orrery.ProtocolError, "too large"):
            session_after(split_frames(STREAM)[0] + admitted)

    def test_one_id_cannot_fill_a_stream(self):
        block = Block(1, 0, 1, True, 0, [], [], range(2000), [7] * 2000, [], 0)
        with self.assertRaisesRegex(orrery.ProtocolError, "entity 7 has more than"):
            FedReplica([COUNT], 1 << 30).apply(snapshot(1), [block])

    def test_removals_count_towards_memory_until_they_are_settled(self):
        def churn(removal: str, settling: bool) -> None:
            replica = FedReplica([COUNT], 1 << 16)
            for tick in range(1, 500):
                blocks = [holding(1, tick, 0, tick), removing(1, tick, tick, **{removal: [0]})]
                replica.apply(snapshot(tick, 0 if settling else tick), blocks)

        for removal in "left", "destroyed":
            churn(removal, settling=True)
            with self.assertRaisesRegex(orrery.ProtocolError, "max_memory"):
                churn(removal, settling=False)

    def test_a_long_frame_or_another_protocol_is_refused_at_once(self):
        with self.assertRaisesRegex(orrery.ProtocolError, "the limit is"):
            decode(b"\xff\xff\xff\x7f....ORRY")
        with self.assertRaisesRegex(orrery.ProtocolError, "not an Orrery server"):
            decode(b"HTTP/1.1 400 Bad Request")

    def test_an_unknown_message_is_skipped(self):
        welcome = split_frames(STREAM)[0]
        self.assertIsInstance(decode(writing._frame(200, ()) + welcome), messages.Welcome)

    def test_a_few_bytes_cannot_claim_much_memory(self):
        buffer = dataclasses.replace(COUNT, buffer=True)
        huge = Block(1, 0, 1, True, 0, [], [], [0], [7],
                     [ComponentChanges(0, [], [0], [], [2**32 - 1], [])], 0)
        with self.assertRaisesRegex(orrery.ProtocolError, "max_memory"):
            FedReplica([buffer], 1 << 20).apply(snapshot(1), [huge])

    def test_a_wrong_checksum_asks_for_the_stream_again(self):
        frames = split_frames(STREAM)[:7]
        block = decode(frames[2])
        frames[2] = frames[2].replace(block.checksum.to_bytes(4, "little"), bytes(4))
        session = session_after(b"".join(frames))
        self.assertEqual((session.desyncs, session.in_step), (1, False))
        self.assertIn(writing.resync(block.stream), session.connection.output)
        self.assertTrue(session.replica)
        self.assertFalse(set(block.ids) & set(session.replica))

    def test_a_goodbye_cannot_control_the_terminal(self):
        self.assertNotIn("\x1b", str(orrery.Disconnected("\x1b[2J", orrery.Reason.KICKED)))


COUNT = Component("Count", 0, Layout([Field("value", Kind.SIGNED, 0, {}, {})]),
                  False, False, False, 0)


def snapshot(tick: int, lag: int = 0) -> Snapshot:
    return Snapshot(tick, 0, lag, False, 0, [], 0)


def holding(stream: int, tick: int, value: int, entity: int = 7) -> Block:
    """A keyframe with one entity."""
    changes = ComponentChanges(0, [], [0], [], [], [(0, [value])])
    block = Block(stream, 0, tick, True, 0, [], [], [0], [entity], [changes], 0)
    state = Stream(0, Budget(1 << 20))
    state.fill(block)
    state.change(COUNT, changes)
    return dataclasses.replace(block, checksum=state.checksum)


def removing(stream: int, baseline: int, tick: int, *, left=(), destroyed=()) -> Block:
    return Block(stream, 0, tick, False, baseline, left, destroyed, [], [], [], 0)


class PythonReplica(unittest.TestCase):
    def setUp(self):
        self.replica = FedReplica([COUNT], 1 << 20)
        self.apply(snapshot(1), holding(1, 1, 10))

    def apply(self, header: Snapshot, *blocks: Block) -> orrery.Changes:
        changes, desyncs = self.replica.apply(header, blocks)
        self.assertEqual(desyncs, [])
        self.assertEqual(len(self.replica), sum(1 for _ in self.replica))
        return changes

    def test_an_entity_stays_between_the_halves_of_a_move(self):
        self.assertEqual(self.apply(snapshot(2, 1), removing(1, 1, 2, left=[0])), orrery.Changes())
        self.assertEqual(self.replica[7]["Count"], {"value": 10})
        self.assertEqual(self.apply(snapshot(3), holding(2, 3, 30)), orrery.Changes(changed=[7]))
        self.assertEqual(self.replica[7]["Count"], {"value": 30})

    def test_a_late_removal_does_not_bring_back_an_older_record(self):
        self.apply(snapshot(2, 1), holding(2, 2, 20))
        self.apply(snapshot(3, 1), removing(1, 1, 3, left=[0]))
        self.assertEqual(self.replica[7]["Count"], {"value": 20})

    def test_it_has_left_once_the_horizon_passes(self):
        self.apply(snapshot(2, 1), removing(1, 1, 2, left=[0]))
        self.assertEqual(self.apply(snapshot(3, 1)), orrery.Changes(left=[7]))

    def test_the_newest_record_wins_and_a_stale_one_does_not_revive_the_dead(self):
        self.apply(snapshot(2, 1), holding(2, 2, 20))
        self.assertEqual(self.replica[7]["Count"], {"value": 20})
        self.assertEqual(self.apply(snapshot(3, 2), removing(2, 2, 3, destroyed=[0])),
                         orrery.Changes(destroyed=[7]))
        self.assertEqual(self.apply(snapshot(4), removing(1, 1, 4, left=[0])), orrery.Changes())
        self.assertEqual(len(self.replica), 0)

    def test_a_record_that_outlives_a_settled_death_is_reported_as_entering(self):
        self.apply(snapshot(2), holding(2, 2, 20))
        self.apply(snapshot(3, 1), removing(2, 2, 3, destroyed=[0]))
        self.assertEqual(self.apply(snapshot(4)), orrery.Changes(entered=[7]))

    def test_after_a_wrong_baseline_deltas_are_skipped_until_a_keyframe(self):
        self.assertEqual(self.replica.apply(snapshot(3), [removing(1, 2, 3)])[1], [1])
        self.apply(snapshot(4), removing(1, 3, 4))
        self.assertEqual(self.apply(snapshot(5), holding(1, 5, 50)), orrery.Changes(entered=[7]))


class PythonLedger(unittest.TestCase):
    def setUp(self):
        self.server = decode(STREAM)
        self.ledger = commands.Ledger(commands.PLAYER)

    def add(self, count: int) -> None:
        for _ in range(count):
            self.ledger.add(commands.Command("Adopt", {}, b""), self.server)

    def sent(self) -> list[int]:
        batches = [Table.root(frame[4:]).table(1) for frame in self.ledger.frames()]
        return [batch.integer(0, "Q") + index
                for batch in batches for index in range(len(batch.tables(1, 64)))]

    def test_what_a_crash_lost_is_sent_again_with_its_old_number(self):
        self.add(5)
        self.assertEqual(self.sent(), [1, 2, 3, 4, 5])
        outcomes = Outcome.ACCEPTED, Outcome.ACCEPTED, Outcome.REJECTED, Outcome.ACCEPTED
        for number, outcome in enumerate(outcomes, start=1):
            self.ledger.answer(Answer(number, outcome, 10 * number, None, ""), journalled=True)
        self.ledger.readmit(1, self.server)
        self.assertEqual(self.sent(), [2, 4, 5])
        self.assertEqual(len(self.ledger), 4)
        self.ledger.durable_until(10)
        self.assertEqual(len(self.ledger), 3)

    def test_a_command_that_a_new_server_lacks_is_rejected(self):
        self.add(1)
        [command] = self.ledger.readmit(0, dataclasses.replace(self.server, structs=[]))
        self.assertEqual((command.answer.outcome, len(self.ledger)), (Outcome.REJECTED, 0))

    def test_the_backlog_is_bounded(self):
        with self.assertRaises(orrery.Busy):
            self.add(commands.MAX_KEPT + 1)
        self.assertEqual(len(self.ledger), commands.MAX_KEPT)
