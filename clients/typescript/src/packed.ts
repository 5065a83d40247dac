// The layout of the `packed` encoding, and of its compact form.
import {
  type Block,
  type BlockContents,
  type ComponentChanges,
  type Copy,
  countElements,
  isTrending,
  MAX_SLOTS,
} from './block.js';
import { checkLimit, ProtocolError } from './error.js';
import type { Component } from './schema.js';
import type { Scratch } from './scratch.js';
import { NO_SLOTS, Unpacker } from './unpacker.js';
import { Words } from './words.js';

export function openPacked(bytes: Uint8Array): Block {
  const input = new Unpacker(bytes);
  const stream = input.bigint();
  return open(input, stream, input.number(), false);
}

/** A FlatBuffer starts with an offset, which is even. */
export function isCompact(payload: Uint8Array): boolean {
  return payload.length > 0 && payload[0] % 2 === 1;
}

export function openCompact(payload: Uint8Array): Block {
  const input = new Unpacker(payload);
  const part = Math.floor(input.number() / 2);
  return open(input, input.bigint(), part, true);
}

function open(input: Unpacker, stream: bigint, part: number, compact: boolean): Block {
  const tick = input.number();
  const age = input.number();
  return {
    stream,
    part,
    tick,
    baseline: age === 0 ? undefined : tick - (age - 1),
    checksum: input.uint32(),
    read: (schema, scratch) => ({
      ...readContents(input, age === 0, schema, scratch),
      copies: compact ? readCopies(input, scratch) : [],
    }),
  };
}

function readContents(
  input: Unpacker,
  keyframe: boolean,
  schema: Component[],
  scratch: Scratch,
): BlockContents {
  const left = input.slots(scratch);
  const destroyed = input.slots(scratch);
  const entered = input.slots(scratch);
  const ids = readIds(input, entered.length, scratch);
  const components: ComponentChanges[] = [];
  const named = new Set<Component>();
  for (let count = input.number(); count > 0; count--) {
    const component = schema.at(input.number());
    if (!component)
      throw new ProtocolError('a packed block names a component that the schema lacks');
    if (named.has(component)) throw new ProtocolError('a packed block names a component twice');
    named.add(component);
    components.push(readComponent(input, keyframe, component, scratch));
  }
  return { left, destroyed, entered, ids, components };
}

function readIds(input: Unpacker, count: number, scratch: Scratch): Words {
  const ids = input.signedRun(count, scratch);
  const highs = input.run(count, scratch);
  for (let index = 0, low = 0; index < count; index++) {
    low = (low + ids.halves[2 * index]) | 0;
    ids.setHalves(index, low, highs.halves[2 * index]);
  }
  return ids;
}

function readCopies(input: Unpacker, scratch: Scratch): Copy[] {
  const copies: Copy[] = [];
  const word = new Words(1);
  for (let count = input.number(), next = 0, index = 0; count > 0; count--) {
    const slot = checkLimit(next + input.number(), MAX_SLOTS - 1, 'slots');
    next = slot + 1;
    input.signed(word, 0);
    const model = slot + word.number(0);
    input.signed(word, 0);
    index = (index + word.halves[0]) | 0;
    const id = scratch.words(1);
    id.setHalves(0, index, input.number() | 0);
    const differing = checkLimit(input.number(), 0xffffffff, "a copy's mask");
    const differences = scratch.words(32);
    const bytes: number[] = [];
    for (let bits = differing | 0; bits !== 0; bits &= bits - 1) {
      const start = input.position;
      input.signed(differences, bytes.length);
      bytes.push(input.position - start);
    }
    copies.push({ slot, model, id, differing, differences, bytes });
  }
  return copies;
}

function readComponent(
  input: Unpacker,
  keyframe: boolean,
  component: Component,
  scratch: Scratch,
): ComponentChanges {
  const start = input.position;
  const lost = input.slots(scratch);
  const slots = input.slots(scratch);
  const disabled = component.enableable ? input.slots(scratch) : NO_SLOTS;
  const lengths = input.counts(component.buffer ? slots.length : 0, 0xffffffff, scratch);
  const count = countElements(component, slots, lengths);
  const readColumns = (): Words[] => component.fields.map(() => input.signedRun(count, scratch));
  const columns = readColumns();
  const trends = keyframe && isTrending(component) ? readColumns() : [];
  const bytes = input.position - start;
  return { component, lost, slots, disabled, lengths, columns, packed: true, trends, bytes };
}
