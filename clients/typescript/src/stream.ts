// One stream's slots: an id and some components in each.
import type { ComponentChanges, Copy } from './block.js';
import type { Budget } from './budget.js';
import { ProtocolError } from './error.js';
import type { Component } from './schema.js';
import { Table } from './table.js';
import { Words } from './words.js';

/** About what a stream takes by itself, and for an id and an entity's record of it. */
const BYTES_PER_STREAM = 512;
const BYTES_PER_SLOT = 96;

export const VACANT = -1;

export class Stream {
  ids = new Words(0);
  /** By slot. */
  readonly handles: number[] = [];
  /** By component. */
  readonly tables: (Table | undefined)[];
  /** If it only stands in for records that were removed: the tick of that. */
  until = Number.MAX_VALUE;
  /** How many deltas have come since its checksum was compared. */
  unchecked = 0;
  private charged = 0;

  constructor(
    readonly part: number,
    public tick: number,
    schema: Component[],
    private readonly budget: Budget,
  ) {
    this.charge(BYTES_PER_STREAM + 8 * schema.length);
    this.tables = schema.map(() => undefined);
  }

  has(slot: number): boolean {
    return slot >= 0 && slot < this.handles.length && this.handles[slot] !== VACANT;
  }

  handleAt(slot: number): number {
    if (!this.has(slot)) throw new ProtocolError(`a block names slot ${slot}, which is vacant`);
    return this.handles[slot];
  }

  /** The entity's id is the word at `at`. */
  fill(slot: number, handle: number, ids: Words, at: number): void {
    if (this.has(slot) || ids.number(at) === 0) {
      throw new ProtocolError(`a block fills slot ${slot} twice, or with no id`);
    }
    if (slot >= this.ids.length) {
      const length = Math.max(slot + 1, this.ids.length + (this.ids.length >> 1));
      this.charge((length - this.ids.length) * BYTES_PER_SLOT);
      this.ids = this.ids.grown(length);
    }
    while (this.handles.length < slot) this.handles.push(VACANT);
    this.handles[slot] = handle;
    this.ids.copy(slot, ids, at);
  }

  vacate(slot: number): void {
    this.handles[slot] = VACANT;
    this.ids.setHalves(slot, 0, 0);
    for (const table of this.tables) table?.erase(slot);
  }

  /** Gives the slot all the components of another stream's. */
  copy(slot: number, from: Stream, at: number): void {
    for (const table of from.tables) {
      if (table?.has(at)) this.tableOf(table.component).copy(slot, table, at);
    }
  }

  /** For a slot that has just been filled. `bytes` is by component, and gains what each took. */
  applyCopy(copy: Copy, bytes: Float64Array): void {
    let { differing } = copy;
    let next = 0;
    for (const table of this.tables) {
      if (!table?.has(copy.model)) continue;
      if (table.component.buffer) {
        throw new ProtocolError('a block copies an entity that has a buffer');
      }
      table.copy(copy.slot, table, copy.model);
      for (const column of table.columns) {
        if (differing & 1) {
          bytes[table.component.index] += copy.bytes[next];
          column.add(copy.slot, copy.differences, next++);
        }
        differing >>>= 1;
      }
    }
    if (differing !== 0) throw new ProtocolError('a copy differs in a field that its model lacks');
  }

  apply(changes: ComponentChanges): void {
    this.tableOf(changes.component).apply(changes);
  }

  /** Gives its memory back to the budget. */
  release(): void {
    this.charge(-this.charged);
  }

  private tableOf(component: Component): Table {
    return (this.tables[component.index] ??= new Table(component, (bytes) => this.charge(bytes)));
  }

  private charge(bytes: number): void {
    this.budget.take(bytes);
    this.charged += bytes;
  }
}
