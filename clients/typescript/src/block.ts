// What a block says, whichever encoding it came in.
import type { Component } from './schema.js';
import type { Scratch } from './scratch.js';
import type { Words } from './words.js';

export const MAX_SLOTS = 2 ** 25;

export interface ComponentChanges {
  component: Component;
  lost: Uint32Array;
  slots: Uint32Array;
  disabled: Uint32Array;
  /** For a buffer: how many elements each of `slots` has. */
  lengths: Uint32Array;
  /** By field. One that is missing keeps its value. */
  columns: (Words | undefined)[];
  /** The columns hold residuals, and not the words themselves. */
  packed: boolean;
  /** By field, in a packed keyframe. */
  trends: Words[];
  /** What it took on the wire. It is 0 in the plain encoding. */
  bytes: number;
}

/** An entity that enters as a near copy of the one in the slot `model`. */
export interface Copy {
  slot: number;
  model: number;
  /** One word. */
  id: Words;
  /** A bit for each of the model's fields that has a difference. */
  differing: number;
  differences: Words;
  /** What each of those took on the wire. */
  bytes: number[];
}

export interface BlockContents {
  left: Uint32Array;
  destroyed: Uint32Array;
  entered: Uint32Array;
  ids: Words;
  components: ComponentChanges[];
  /** Only a compact block has them. */
  copies?: Copy[];
}

export interface Block {
  stream: bigint;
  part: number;
  tick: number;
  /** Nothing for a keyframe. */
  baseline: number | undefined;
  checksum: number;
  read(schema: Component[], scratch: Scratch): BlockContents;
}

export function isTrending(component: Component): boolean {
  return !component.buffer && component.fields.some((field) => field.step > 0);
}

export function sumOf(counts: Uint32Array): number {
  let sum = 0;
  for (let at = 0; at < counts.length; at++) sum += counts[at];
  return sum;
}

/** How many values each column has. */
export function countElements(
  component: Component,
  slots: Uint32Array,
  lengths: Uint32Array,
): number {
  return component.buffer ? sumOf(lengths) : slots.length;
}
