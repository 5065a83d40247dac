// The package against the recorded streams that every client must decode, and against the worked
// example of docs/packed-encoding.md.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { type Changes, type Fields, ProtocolError } from '@orrery/client';

import type { Block } from '../../clients/typescript/src/block';
import { Budget } from '../../clients/typescript/src/budget';
import { openCompact, openPacked } from '../../clients/typescript/src/packed';
import { Replica } from '../../clients/typescript/src/replica';
import type { Component } from '../../clients/typescript/src/schema';
import { Scratch } from '../../clients/typescript/src/scratch';
import type { Snapshot } from '../../clients/typescript/src/server_messages';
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

const place: Component = {
  index: 0,
  name: 'Place',
  fields: ['x', 'z'].map((name) => ({ name, kind: 'float32', step: 0.01, enumerators: new Map() })),
  buffer: false,
  enableable: false,
  singleton: false,
  rotation: false,
  part: 0,
};

/** The annotated bytes under one of the page's headings, and the numbers in each cell of its table. */
function example(heading: string): { bytes: Uint8Array; rows: number[][][] } {
  const page = readFileSync(`${process.env.ORRERY_TESTS}/../docs/packed-encoding.md`, 'utf8');
  const section = page.split(`\n### ${heading}\n`)[1].split('\n#')[0];
  const hex = section.split('```')[1].match(/^[0-9a-f]{2}( [0-9a-f]{2})*/gm) ?? [];
  const cells = (row: string): string[] => row.split('|').slice(1, -1);
  return {
    bytes: Uint8Array.from(hex.join(' ').split(' '), (byte) => parseInt(byte, 16)),
    rows: (section.match(/^\| \d.*/gm) ?? []).map((row) =>
      cells(row).map((cell) => cell.split(',').map(Number)),
    ),
  };
}

/** Applies the blocks, with their checksums, and lists each filled slot with its id, words and trends. */
function slotsAfter(...blocks: Block[]): number[][][] {
  const replica = new Replica([place], new Budget(1 << 20));
  const snapshot: Partial<Snapshot> = { tick: 303, lag: 0, dropped: [], missedDeaths: [] };
  assert.deepEqual(replica.apply(snapshot as Snapshot, blocks).failed, []);
  const stream = replica['streams'].get(7n);
  const table = stream?.tables[0];
  assert.ok(stream && table);
  return [...stream.handles.keys()]
    .filter((slot) => stream.has(slot))
    .map((slot) => [
      [slot],
      [stream.ids.halves[2 * slot + 1], stream.ids.halves[2 * slot]],
      table.columns.map((words) => words.number(slot)),
      table['trends'].map((trends) => trends.number(slot)),
    ]);
}

test("the manual's packed blocks decode to the values in its tables", () => {
  const keyframe = example('A keyframe');
  const delta = example('A delta');
  const compact = example('The same delta, compact');
  const stated = (rows: number[][][]): number[][][] =>
    rows.map(([slot, id, , , word, trend]) => [slot, id, word, trend]);
  const start = (): Block => openPacked(keyframe.bytes);
  assert.deepEqual(slotsAfter(start()), stated(keyframe.rows));
  assert.deepEqual(slotsAfter(start(), openPacked(delta.bytes)), stated(delta.rows));
  assert.deepEqual(slotsAfter(start(), openCompact(compact.bytes)), stated(delta.rows));

  for (const { bytes, rows } of [keyframe, delta]) {
    const { components } = openPacked(bytes).read([place], new Scratch(new Budget(1 << 20)));
    rows.forEach(([, , guess, residual, word], row) => {
      const decoded = components[0].columns.map((column) => column?.number(row));
      assert.deepEqual(decoded, residual);
      assert.deepEqual([guess[0] + residual[0], guess[1] + residual[1]], word);
    });
  }
});
