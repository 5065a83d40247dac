// The layout of the `packed` encoding.
import {
  type Block,
  type BlockContents,
  type ComponentChanges,
  countElements,
  isTrending,
} from './block';
import { ProtocolError } from './error';
import type { Component } from './schema';
import type { Scratch } from './scratch';
import { NO_SLOTS, Unpacker } from './unpacker';
import type { Words } from './words';

export function openPacked(bytes: Uint8Array): Block {
  const input = new Unpacker(bytes);
  const stream = input.bigint();
  const part = input.number();
  const tick = input.number();
  const age = input.number();
  return {
    stream,
    part,
    tick,
    baseline: age === 0 ? undefined : tick - (age - 1),
    checksum: input.uint32(),
    read: (schema, scratch) => readContents(input, age === 0, schema, scratch),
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
