// The layout of the `packed` encoding.
import {
  type Block,
  type BlockContents,
  type ComponentChanges,
  countElements,
  isTrending,
} from './block';
import type { Budget } from './budget';
import { ProtocolError } from './error';
import type { Component } from './schema';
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
    read: (schema, budget) => readContents(input, age === 0, schema, budget),
  };
}

function readContents(
  input: Unpacker,
  keyframe: boolean,
  schema: Component[],
  budget: Budget,
): BlockContents {
  const left = input.slots(budget);
  const destroyed = input.slots(budget);
  const entered = input.slots(budget);
  const ids = readIds(input, entered.length, budget);
  const components: ComponentChanges[] = [];
  let held = 0;
  for (let count = input.number(); count > 0; count--) {
    const component = schema.at(input.number());
    if (!component)
      throw new ProtocolError('a packed block names a component that the schema lacks');
    const changes = readComponent(input, keyframe, component, budget);
    held += 4 * (changes.lost.length + changes.slots.length + changes.disabled.length);
    held += 16 * component.fields.length * (changes.columns.at(0)?.length ?? 0);
    budget.require(held);
    components.push(changes);
  }
  return { left, destroyed, entered, ids, components };
}

function readIds(input: Unpacker, count: number, budget: Budget): Words {
  const ids = input.signedRun(count, budget);
  const highs = input.run(count, budget);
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
  budget: Budget,
): ComponentChanges {
  const start = input.position;
  const lost = input.slots(budget);
  const slots = input.slots(budget);
  const disabled = component.enableable ? input.slots(budget) : NO_SLOTS;
  const lengths = input.counts(component.buffer ? slots.length : 0, 0xffffffff, budget);
  const count = countElements(component, slots, lengths);
  budget.require(16 * count * component.fields.length);
  const readColumns = (): Words[] => component.fields.map(() => input.signedRun(count, budget));
  const columns = readColumns();
  const trends = keyframe && isTrending(component) ? readColumns() : [];
  const bytes = input.position - start;
  return { component, lost, slots, disabled, lengths, columns, packed: true, trends, bytes };
}
