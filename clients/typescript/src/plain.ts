// Reads the `plain` encoding, whose columns are typed vectors.
import type * as wire from './wire.js';
import {
  type Block,
  type BlockContents,
  type ComponentChanges,
  countElements,
  MAX_SLOTS,
} from './block.js';
import { checkLimit, ProtocolError } from './error.js';
import type { Component } from './schema.js';
import type { Scratch } from './scratch.js';
import { NO_SLOTS } from './unpacker.js';
import { listOf } from './vectors.js';
import type { Words } from './words.js';

export function openPlain(table: wire.Block): Block {
  return {
    stream: table.stream(),
    part: table.part(),
    tick: Number(table.tick()),
    baseline: table.keyframe() ? undefined : Number(table.baseline()),
    checksum: table.checksum(),
    read: (schema, scratch) => readContents(table, schema, scratch),
  };
}

function checkedSlots(slots: Uint32Array | null): Uint32Array {
  if (slots?.some((slot, index) => index > 0 && slot <= slots[index - 1])) {
    throw new ProtocolError("a block's slots are not in ascending order");
  }
  checkLimit((slots?.at(-1) ?? 0) + 1, MAX_SLOTS, 'slots');
  return slots ?? NO_SLOTS;
}

function readContents(table: wire.Block, schema: Component[], scratch: Scratch): BlockContents {
  const entered = checkedSlots(table.enteredArray());
  if (table.idsLength() !== entered.length) {
    throw new ProtocolError('a block does not have one id for each slot that it fills');
  }
  const ids = scratch.words(entered.length);
  entered.forEach((_, index) => ids.set(index, table.ids(index) ?? 0n));
  const components = listOf(table.componentsLength(), 4096, (index) => table.components(index))
    .filter((changes) => changes.component() < schema.length)
    .map((changes) => readComponent(changes, schema[changes.component()], scratch));
  const left = checkedSlots(table.leftArray());
  return { left, destroyed: checkedSlots(table.destroyedArray()), entered, ids, components };
}

function readComponent(
  table: wire.ComponentChanges,
  component: Component,
  scratch: Scratch,
): ComponentChanges {
  const slots = checkedSlots(table.slotsArray());
  const lengths = table.lengthsArray() ?? NO_SLOTS;
  if (lengths.length !== (component.buffer ? slots.length : 0)) {
    throw new ProtocolError('a block does not have one length for each of its buffers');
  }
  const count = countElements(component, slots, lengths);
  const columns = component.fields.map((): Words | undefined => undefined);
  for (const column of listOf(table.columnsLength(), 256, (index) => table.columns(index))) {
    if (column.field() < columns.length)
      columns[column.field()] = readColumn(column, scratch.words(count));
  }
  const lost = checkedSlots(table.lostArray());
  const disabled = checkedSlots(table.disabledArray());
  return {
    component,
    lost,
    slots,
    disabled,
    lengths,
    columns,
    packed: false,
    trends: [],
    bytes: 0,
  };
}

function readColumn(column: wire.Column, words: Words): Words {
  const count = words.length;
  const integers = column.i8Array() ?? column.i16Array() ?? column.i32Array();
  const floats = column.f32Array();
  if (integers?.length === count) {
    integers.forEach((word, index) => words.setHalves(index, word, word >> 31));
  } else if (floats?.length === count) {
    const bits = new Int32Array(floats.buffer, floats.byteOffset, count);
    bits.forEach((word, index) => words.setHalves(index, word, 0));
  } else if (column.i64Length() === count) {
    for (let index = 0; index < count; index++) words.set(index, column.i64(index) ?? 0n);
  } else if (column.f64Length() === count) {
    const doubles = new Float64Array(words.halves.buffer, words.halves.byteOffset, count);
    for (let index = 0; index < count; index++) doubles[index] = column.f64(index) ?? 0;
  } else {
    throw new ProtocolError('a column does not have one value for each of its slots');
  }
  return words;
}
