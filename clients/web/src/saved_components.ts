// Components as they were before a removal, and the edits that put them back.
import { type Fields, getPath, type Value } from '@orrery/client';

import { type ComponentInfo, toJson } from './api';
import { type Leaf, leavesOf } from './values';

/** Undo keeps no more of one buffer than this. */
export const MAX_SAVED_ELEMENTS = 10_000;
/** Well under what the server takes in a request by default: 64 KiB, and 2048 keys. */
const REQUEST_CHARACTERS = 16_000;
const REQUEST_KEYS = 1500;

export interface SavedComponent {
  info: ComponentInfo;
  /** With the whole of a buffer, unless that is too long. */
  value: Value;
  /** Of a buffer. */
  length: number;
  enabled: boolean;
}

/** The fields that no edit may set as they are, because they are infinite or out of range. */
function unsettable({ fields }: ComponentInfo, element: Value): Leaf[] {
  return leavesOf(element).filter(([path, value]) => {
    const field = fields.find(({ name }) => name === path);
    const { kind = '', minimum = -Infinity, maximum = Infinity } = field ?? {};
    if (typeof value === 'number') return value < minimum || value > maximum;
    return kind.startsWith('float');
  });
}

/** Why the component cannot be put back as it was, if it cannot. */
export function obstacleIn({ info, value, length }: SavedComponent): string | undefined {
  if (length > MAX_SAVED_ELEMENTS)
    return `${info.name} has over ${MAX_SAVED_ELEMENTS.toLocaleString('en')} elements.`;
  const stray = (Array.isArray(value) ? value : [value])
    .flatMap((element) => unsettable(info, element))
    .find(([path, scalar]) => scalar !== getPath(info.defaults, path));
  return stray && `${info.name}.${stray[0]} is ${String(stray[1])}, which no edit may set.`;
}

/** It leaves out what no edit may set, which then starts from its default. */
function settable(info: ComponentInfo, element: Value): Value {
  const left = new Set(unsettable(info, element).map(([path]) => path));
  if (left.size === 0) return element;
  return Object.fromEntries(leavesOf(element).filter(([path]) => !left.has(path)));
}

/** The share of one request that it takes up. */
function shareOf(value: Value): number {
  const json = toJson(value);
  return Math.max(json.length / REQUEST_CHARACTERS, json.split('":').length / REQUEST_KEYS);
}

/** The first has every component, and the rest append to the buffers that did not fit in it. */
export function editsFor(saved: SavedComponent[]): Fields[] {
  const first: Fields = {};
  for (const { info, value, enabled } of saved) {
    first[info.name] = Array.isArray(value) ? [] : settable(info, value);
    if (!enabled) first.enabled = { ...(first.enabled as Fields | undefined), [info.name]: false };
  }
  const edits = [first];
  let filled = shareOf(first);
  for (const { info, value } of saved) {
    for (const [index, whole] of Array.isArray(value) ? value.entries() : []) {
      const element = settable(info, whole);
      const share = shareOf({ [index]: element });
      if (filled + share > 1) {
        edits.push({});
        filled = 0;
      }
      filled += share;
      const elements = (edits[edits.length - 1][info.name] ??= {}) as Record<number, Value>;
      elements[index] = element;
    }
  }
  return edits;
}
