// One component of one stream: a column of words for each field, indexed by slot.
import { type ComponentChanges, isTrending } from './block.js';
import { accumulate, advance, completeRotations } from './prediction.js';
import type { Component } from './schema.js';
import { toNumber } from './values.js';
import { Words } from './words.js';

export const ABSENT = 0;
export const ON = 1;
export const OFF = 2;

/** About what an empty column takes, or an empty buffer. */
const BYTES_PER_WORDS = 256;

export class Table {
  presence = new Uint8Array(0);
  /** A buffer has none. */
  columns: Words[];
  /** For a buffer: the words of each slot's elements in turn. */
  readonly buffers = new Map<number, Words>();
  private trends: Words[];
  /** By field: how many steps make 1, or 0 if it has no step. */
  private readonly perUnit: Float64Array;

  /** `charge` is told of memory before it is taken. */
  constructor(
    readonly component: Component,
    private readonly charge: (bytes: number) => void,
  ) {
    charge(2 * BYTES_PER_WORDS * (1 + component.fields.length));
    this.columns = component.buffer ? [] : component.fields.map(() => new Words(0));
    this.trends = isTrending(component) ? [...this.columns] : [];
    this.perUnit = Float64Array.from(component.fields, ({ step }) => (step > 0 ? 1 / step : 0));
  }

  has(slot: number): boolean {
    return slot < this.presence.length && this.presence[slot] !== ABSENT;
  }

  /** Writes a number for each field, if the slot has the component. */
  read(slot: number, numbers: Float64Array): boolean {
    if (!this.has(slot)) return false;
    const { columns, perUnit } = this;
    const count = Math.min(columns.length, numbers.length);
    for (let field = 0; field < count; field++) {
      const { halves } = columns[field];
      const low = halves[2 * slot];
      if (perUnit[field] > 0 && halves[2 * slot + 1] === low >> 31)
        numbers[field] = low / perUnit[field];
      else numbers[field] = toNumber(this.component.fields[field], columns[field], slot);
    }
    return true;
  }

  /** All of a slot's words, side by side. */
  row(slot: number): Words {
    const elements = this.buffers.get(slot);
    if (elements) return elements;
    const row = new Words(this.columns.length);
    this.columns.forEach((column, field) => row.copy(field, column, slot));
    return row;
  }

  erase(slot: number): void {
    if (!this.has(slot)) return;
    this.presence[slot] = ABSENT;
    if (this.component.buffer) {
      this.charge(-BYTES_PER_WORDS - 8 * this.row(slot).length);
      this.buffers.delete(slot);
    }
  }

  copy(slot: number, from: Table, at: number): void {
    this.reach(slot + 1);
    if (this.component.buffer) {
      this.charge(BYTES_PER_WORDS + 8 * from.row(at).length);
      this.buffers.set(slot, from.row(at));
    }
    this.columns.forEach((column, field) => column.copy(slot, from.columns[field], at));
    for (const trends of this.trends) trends.setHalves(slot, 0, 0);
    this.presence[slot] = from.presence[at];
  }

  apply(changes: ComponentChanges): void {
    for (const slot of changes.lost) this.erase(slot);
    this.reach((changes.slots.at(-1) ?? -1) + 1);
    if (this.component.buffer) this.setBuffers(changes);
    else if (changes.packed) this.predict(changes);
    else this.assign(changes);
    for (let at = 0; at < changes.slots.length; at++) this.presence[changes.slots[at]] = ON;
    for (const slot of changes.disabled) if (this.has(slot)) this.presence[slot] = OFF;
  }

  private reach(end: number): void {
    const size = this.presence.length;
    if (end <= size) return;
    const length = Math.max(end, size + (size >> 2));
    this.charge((length - size) * (1 + 8 * (this.columns.length + this.trends.length)));
    const presence = new Uint8Array(length);
    presence.set(this.presence);
    this.presence = presence;
    this.columns = this.columns.map((column) => column.grown(length));
    this.trends = this.trends.map((column) => column.grown(length));
  }

  private assign({ slots, columns }: ComponentChanges): void {
    this.columns.forEach((words, field) => {
      const given = columns[field];
      slots.forEach((slot, index) => {
        if (given) words.copy(slot, given, index);
        else if (this.presence[slot] === ABSENT) words.setHalves(slot, 0, 0);
      });
    });
  }

  private predict({ slots, columns, trends }: ComponentChanges): void {
    columns.forEach((residuals, field) => {
      if (!residuals) return;
      if (this.component.rotation && field === 3) {
        completeRotations(this.columns, this.component.fields[0].step, slots, residuals);
      } else {
        advance(this.columns[field], this.trends.at(field), this.presence, slots, residuals);
      }
    });
    trends.forEach((given, field) => {
      slots.forEach((slot, index) => this.trends[field].copy(slot, given, index));
    });
  }

  private setBuffers({ slots, lengths, columns, packed }: ComponentChanges): void {
    for (const column of columns) if (packed && column) accumulate(column);
    const width = columns.length;
    let first = 0;
    slots.forEach((slot, index) => {
      this.charge(BYTES_PER_WORDS + 8 * lengths[index] * width);
      const words = new Words(lengths[index] * width);
      for (let at = 0; at < words.length; at++) {
        const column = columns[at % width];
        if (column) words.copy(at, column, first + Math.floor(at / width));
      }
      first += lengths[index];
      this.erase(slot);
      this.buffers.set(slot, words);
    });
  }
}
