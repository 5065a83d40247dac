// The package against a server that talks nonsense: it must say so, and not hang or fill the memory.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { ProtocolError } from '@orrery/client';
import { Builder } from 'flatbuffers';

import { Session } from '../../clients/typescript/src/session';
import * as wire from '../../clients/typescript/src/wire';

const MAX_MEMORY = 1 << 22;

/** The payloads of a golden stream, without its goodbye. */
function golden(encoding: string): Buffer[] {
  const bytes = readFileSync(`${process.env.ORRERY_TESTS}/golden/zoo.${encoding}.bin`);
  const payloads = [];
  for (let at = 0; at < bytes.length; at += 4 + bytes.readUint32LE(at))
    payloads.push(bytes.subarray(at + 4, at + 4 + bytes.readUint32LE(at)));
  return payloads.slice(0, -1);
}

const [WELCOME] = golden('packed');
const prefix = (length: number): Uint8Array => new Uint8Array(Uint32Array.of(length).buffer);

/** Returns the message of the error that ended the session, if one did. */
function refusal(payloads: Uint8Array[]): string {
  const session = new Session({ maxMemory: MAX_MEMORY }, { send: () => {}, heard: () => {} });
  try {
    for (const payload of payloads)
      session.receive(Buffer.concat([prefix(payload.length), payload]), 0);
  } catch (error) {
    assert.ok(error instanceof ProtocolError, String(error));
    return error.message;
  }
  session.replica?.dump();
  return '';
}

function frame(type: wire.ServerMessage, write: (builder: Builder) => number): Uint8Array {
  const builder = new Builder();
  builder.finish(wire.ServerFrame.createServerFrame(builder, type, write(builder)), 'ORRY');
  return builder.asUint8Array();
}

/** A snapshot of one packed block, which is given by what follows its checksum. */
function snapshot(tick: number, lag: number, keyframe: boolean, contents: number[]): Uint8Array[] {
  const bytes = [1, 0, ...varint(tick), keyframe ? 0 : 1, 0, 0, 0, 0, ...contents];
  return [
    frame(wire.ServerMessage.Snapshot, (builder) => {
      wire.Snapshot.startSnapshot(builder);
      wire.Snapshot.addTick(builder, BigInt(tick));
      wire.Snapshot.addLag(builder, BigInt(lag));
      wire.Snapshot.addBlocks(builder, 1);
      return wire.Snapshot.endSnapshot(builder);
    }),
    frame(wire.ServerMessage.PackedBlock, (builder) =>
      wire.PackedBlock.createPackedBlock(
        builder,
        wire.PackedBlock.createBytesVector(builder, bytes),
      ),
    ),
  ];
}

const varint = (n: number): number[] =>
  n < 128 ? [n] : [128 | (n % 128), ...varint(Math.floor(n / 128))];
/** A run in which every number escapes to a varint. */
const run = (...numbers: number[]): number[] => [1, ...numbers.flatMap(varint)];
const slots = (first: number, count: number): number[] => [1, ...run(first), ...run(count - 1)];

function welcomeWithFields(names: string[]): Uint8Array {
  return frame(wire.ServerMessage.Welcome, (builder) => {
    const fields = names.map((name) => {
      const text = builder.createString(name);
      wire.FieldSchema.startFieldSchema(builder);
      wire.FieldSchema.addName(builder, text);
      return wire.FieldSchema.endFieldSchema(builder);
    });
    const list = wire.ComponentSchema.createFieldsVector(builder, fields);
    wire.ComponentSchema.startComponentSchema(builder);
    wire.ComponentSchema.addFields(builder, list);
    const component = wire.ComponentSchema.endComponentSchema(builder);
    const components = wire.Welcome.createComponentsVector(builder, [component]);
    wire.Welcome.startWelcome(builder);
    wire.Welcome.addVersion(builder, 1);
    wire.Welcome.addComponents(builder, components);
    return wire.Welcome.endWelcome(builder);
  });
}

for (const encoding of ['plain', 'packed', 'compact']) {
  test(`cut frames and huge numbers in the ${encoding} stream give only a ProtocolError`, () => {
    const payloads = golden(encoding);
    assert.equal(refusal(payloads), '');
    let seed = 1;
    const below = (end: number): number => (seed = (seed * 48_271) % 0x7fffffff) % end;
    let refusals = 0;
    for (let round = 0; round < 200; round++) {
      const victim = below(payloads.length);
      let damaged = Buffer.from(payloads[victim]);
      const at = 4 * below(damaged.length >> 2);
      const huge = [0, 2 ** 25 - 1, 2 ** 31 - 1, 2 ** 32 - 1][below(4)];
      if (huge) damaged.writeUint32LE(huge, at);
      else damaged = damaged.subarray(0, at);
      if (refusal(payloads.map((each, index) => (index === victim ? damaged : each)))) refusals++;
    }
    assert.ok(refusals > 50);
  });
}

test('a frame that could not fit is refused by its length alone', () => {
  for (const length of [MAX_MEMORY + 1, 2 ** 32 - 1]) {
    const session = new Session({ maxMemory: MAX_MEMORY }, { send: () => {} });
    assert.throws(() => session.receive(prefix(length), 0), { reason: 'TooLarge' });
  }
});

test('a schema is refused if it is cut short, has a huge name, or makes no object', () => {
  assert.equal(refusal([welcomeWithFields(['a[0]', 'a[1]'])]), '');
  assert.match(refusal([WELCOME.subarray(0, WELCOME.length - 16)]), /leads outside/);
  assert.match(refusal([welcomeWithFields(['a'.repeat(5000)])]), /bytes in a string/);
  assert.match(refusal([welcomeWithFields(['a[0]', 'a.length'])]), /damaged/);
});

// Each has: left, destroyed, entered, the two runs of its ids, and components.
const BLOCKS: [string, number[], RegExp][] = [
  ['more slots than a stream may have', [0, 0, ...slots(0, 2 ** 26)], /more than the limit/],
  ['millions of slots', [0, 0, ...slots(0, 2 ** 25)], /bytes of memory/],
  ['a slot far away', [0, 0, ...slots(2 ** 25 - 1, 1), ...run(2), 0, 0], /bytes of memory/],
  ['a vacant slot', [...slots(2 ** 25 - 1, 1), 0, 0, 0], /vacant/],
  ['one id in every slot', [0, 0, ...slots(0, 2), ...run(2, 0), 0, 0], /entity 1 twice/],
  ['one component again and again', [0, 0, 0, 99, ...Array<number>(999).fill(0)], /twice/],
  ['a run that it lacks', [0, 0, ...slots(0, 1000), 33], /ends early/],
];

for (const [what, contents, message] of BLOCKS) {
  test(`a packed block with ${what} is refused`, () =>
    assert.match(refusal([WELCOME, ...snapshot(1, 0, true, contents)]), message));
}

test('the dead count towards memory until the horizon reaches them', () => {
  // An empty stream's checksum is 0, and one this large is checked at only every 16th delta.
  const churn = (lag: number): string => {
    const payloads: Uint8Array[] = [WELCOME, ...snapshot(1, lag, true, [0, 0, 0, 0])];
    const all = slots(0, 1024);
    const ids = (round: number): number[] => [
      ...run(...Array<number>(1024).fill(2)),
      ...run(...Array<number>(1024).fill(round)),
    ];
    for (let round = 0; round < 40; round++) {
      payloads.push(...snapshot(1, lag, false, [0, 0, ...all, ...ids(round), 0]));
      payloads.push(...snapshot(1, lag, false, [0, ...all, 0, 0]));
    }
    return refusal(payloads);
  };
  assert.equal(churn(0), '');
  assert.match(churn(1), /bytes of memory/);
});
