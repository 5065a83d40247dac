// The package against the recorded streams that every client must decode.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { type Changes, type Fields, ProtocolError } from '@orrery/client';

import {
  Session,
  type SessionListener,
  type SessionOptions,
} from '../../clients/typescript/src/session';
import { assertSame, readLines } from './dumps';

const golden = (name: string): string => `${process.env.ORRERY_TESTS}/golden/${name}`;

/** Feeds a session in pieces that ignore the frames, and returns it with the error that ended it. */
function play(
  bytes: Uint8Array,
  listener: Partial<SessionListener> = {},
  options: SessionOptions = {},
): { session: Session; end?: ProtocolError } {
  const session = new Session(options, { send: () => {}, ...listener });
  try {
    for (let at = 0; at < bytes.length; at += 97) session.receive(bytes.subarray(at, at + 97), 0);
  } catch (end) {
    assert.ok(end instanceof ProtocolError, String(end));
    return { session, end };
  }
  return { session };
}

for (const encoding of ['plain', 'packed', 'compact']) {
  const bytes = readFileSync(golden(`zoo.${encoding}.bin`));

  test(`the ${encoding} stream gives the golden state, answers and events`, () => {
    const heard: unknown[] = [];
    const { session, end } = play(bytes, {
      answered: ({ sequence, entity, ...rest }) =>
        heard.push({ answer: sequence, entity: entity ? String(entity) : null, ...rest }),
      heard: ({ name, ...rest }) => heard.push({ event: name, ...rest }),
    });
    assert.equal(end?.reason, 'ShuttingDown');
    assert.equal(session.desyncs, 0);
    assertSame(session.replica?.dump(), readLines(golden('zoo.jsonl')));
    assertSame(heard, readLines(golden('zoo.heard.jsonl')));
  });

  test(`the changes of the ${encoding} stream add up to its state at every snapshot`, () => {
    const known = new Map<bigint, Fields>();
    const gone: Changes['left'] = [];
    play(bytes, {
      applied(replica, { entered, changed, left }) {
        for (const { id } of left) assert.ok(known.delete(id));
        for (const { id } of entered) assert.ok(!known.has(id));
        for (const entity of changed) {
          for (const { name, index } of replica.schema) {
            const before = known.get(entity.id)?.[name];
            if (!(entity.changes & (1 << index))) assert.deepEqual(entity.get(name), before);
          }
        }
        for (const entity of [...entered, ...changed]) known.set(entity.id, entity.toObject());
        assert.deepEqual(
          known,
          new Map([...replica].map((entity) => [entity.id, entity.toObject()])),
        );
        assert.equal(new Set([...replica].map(({ handle }) => handle)).size, replica.size);
        gone.push(...left);
      },
    });
    assert.deepEqual(new Set(gone.map(({ destroyed }) => destroyed)), new Set([true, false]));
  });

  test(`damage to the ${encoding} stream gives nothing worse than a ProtocolError`, () => {
    let [refusals, desyncs] = [0, 0];
    for (let at = 0; at < bytes.length; at += Math.floor(bytes.length / 500)) {
      const damaged = Uint8Array.from(bytes);
      damaged[at] ^= 1 << (at % 8);
      const { session, end } = play(damaged, {}, { maxMemory: 1 << 22 });
      refusals += Number(end?.reason !== 'ShuttingDown');
      desyncs += session.desyncs;
    }
    assert.ok(refusals > 0 && desyncs > 0);
  });

  test(`the ${encoding} stream is refused by a client with too little memory`, () => {
    assert.equal(play(bytes, {}, { maxMemory: 4096 }).end?.reason, 'TooLarge');
  });
}
