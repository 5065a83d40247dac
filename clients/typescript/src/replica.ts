// A client's copy of the world: its streams, joined into one set of entities.
//
// The two halves of a crossing may arrive in different snapshots. So while any stream is behind,
// a record that is removed lives on in a stand-in stream, which keeps the entity from vanishing.
import type { Block, BlockContents } from './block.js';
import type { Budget } from './budget.js';
import { checksumOf } from './checksum.js';
import type { Entity } from './entity.js';
import { ProtocolError } from './error.js';
import type { Snapshot } from './server_messages.js';
import { type Changes, Roster } from './roster.js';
import { type Component, MAIN_PART, PART_COUNT } from './schema.js';
import { Scratch } from './scratch.js';
import { Stream } from './stream.js';
import type { Fields } from './values.js';

// A checksum reads the whole stream, and a mistake stays in it. So a large one is checked less often.
const SLOTS_CHECKED_PER_DELTA = 64;
const MAX_UNCHECKED = 64;

export class Replica {
  tick = 0;
  /** @internal All streams stand at `tick`. */
  complete = false;
  /** @internal By component: the bytes received so far, in the packed encoding. */
  readonly bytes: Float64Array;
  private readonly roster: Roster;
  private readonly streams = new Map<bigint, Stream>();
  private standIns: Stream[] = [];
  /** Streams that were found wrong. Their deltas are skipped. */
  private readonly awaited = new Set<bigint>();
  private readonly scratch: Scratch;
  private horizon = 0;

  /** @internal */
  constructor(
    readonly schema: Component[],
    private readonly budget: Budget,
  ) {
    this.roster = new Roster(schema, budget);
    this.scratch = new Scratch(budget);
    this.bytes = new Float64Array(schema.length);
  }

  get size(): number {
    return this.roster.size;
  }

  component(name: string): Component | undefined {
    return this.schema.find((component) => component.name === name);
  }

  find(id: bigint): Entity | undefined {
    const entity = this.roster.entities.get(id);
    return entity?.present ? entity : undefined;
  }

  /** @internal `Entity.read` for a present entity's handle. It is quicker when there are very many. */
  read(handle: number, component: Component | undefined, numbers: Float64Array): boolean {
    if (!component) return false;
    const { entityTable } = this.roster;
    return component.part === MAIN_PART
      ? entityTable.read(handle, component, numbers)
      : entityTable.at(handle).read(component, numbers);
  }

  /** @internal Likewise, `Entity.changes`. */
  changesOf(handle: number): number {
    return this.roster.entityTable.changes[handle];
  }

  *[Symbol.iterator](): Generator<Entity> {
    for (const entity of this.roster.entities.values()) if (entity.present) yield entity;
  }

  /** The lines of a dump: the tick, and then each entity in the order of ids. */
  dump(): Fields[] {
    const entities = [...this].sort((a, b) => (a.id < b.id ? -1 : 1));
    return [{ tick: this.tick }, ...entities.map((entity) => entity.toObject())];
  }

  /** @internal `failed` lists the blocks whose streams are gone until their next keyframe. */
  apply(snapshot: Snapshot, blocks: Block[]): { changes: Changes; failed: Block[] } {
    this.horizon = snapshot.tick - snapshot.lag;
    for (const id of snapshot.missedDeaths) {
      const entity = this.find(id);
      if (entity) this.roster.bury(entity, snapshot.tick);
    }
    const failed = blocks.filter((block) => {
      if (this.applyBlock(block)) return false;
      this.drop(block.stream, this.horizon);
      this.awaited.add(block.stream);
      this.budget.require(64 * this.awaited.size);
      return true;
    });
    for (const id of snapshot.dropped) {
      this.drop(id, snapshot.tick);
      this.awaited.delete(id);
    }
    for (const stream of this.standIns) if (stream.until <= this.horizon) this.retire(stream);
    this.standIns = this.standIns.filter((stream) => stream.until > this.horizon);
    this.tick = snapshot.tick;
    this.complete = snapshot.lag === 0 && this.awaited.size === 0;
    return { changes: this.roster.settle(this.horizon), failed };
  }

  private applyBlock(block: Block): boolean {
    if (block.part >= PART_COUNT) throw new ProtocolError('a block is of an unknown part');
    const keyframe = block.baseline === undefined;
    const replaced = keyframe ? this.streams.get(block.stream) : undefined;
    if (keyframe) {
      this.drop(block.stream, block.tick);
      this.awaited.delete(block.stream);
      this.streams.set(block.stream, new Stream(block.part, block.tick, this.schema, this.budget));
    }
    const stream = this.streams.get(block.stream);
    if (!stream || (!keyframe && stream.tick !== block.baseline))
      return this.awaited.has(block.stream);

    const before = stream.tick;
    stream.tick = block.tick;
    this.scratch.rewind();
    const contents = block.read(this.schema, this.scratch);
    if (stream.tick > this.horizon && contents.left.length > 0)
      this.standIn(stream, contents.left, before);
    this.applyContents(stream, contents, replaced);
    const due = Math.min(MAX_UNCHECKED, stream.handles.length / SLOTS_CHECKED_PER_DELTA);
    if (!keyframe && ++stream.unchecked < due) return true;
    stream.unchecked = 0;
    return checksumOf(stream) === block.checksum;
  }

  private applyContents(stream: Stream, contents: BlockContents, replaced?: Stream): void {
    for (const slot of contents.destroyed)
      this.roster.bury(this.roster.at(stream, slot), stream.tick);
    for (const slots of [contents.left, contents.destroyed]) {
      for (const slot of slots) {
        this.roster.leave(stream, slot);
        stream.vacate(slot);
      }
    }
    contents.entered.forEach((slot, index) => {
      // A client that fell behind has most of a keyframe's entities already. If it looked them all
      // up again, being slow would make it slower still.
      if (replaced?.has(slot) && replaced.ids.equals(slot, contents.ids, index))
        this.roster.transfer(replaced, stream, slot);
      else this.roster.enter(stream, slot, contents.ids, index);
    });
    for (const changes of contents.components) {
      this.roster.touchSlots(stream, changes.lost);
      this.roster.touchSlots(stream, changes.slots, 1 << changes.component.index);
      stream.apply(changes);
      this.bytes[changes.component.index] += changes.bytes;
    }
    for (const copy of contents.copies ?? []) {
      stream.handleAt(copy.model);
      this.roster.enter(stream, copy.slot, copy.id, 0);
      stream.applyCopy(copy, this.bytes);
    }
  }

  /** A copy is as old as the `tick` of what it was made from, however late the removal came. */
  private standIn(stream: Stream, slots: Uint32Array, tick: number): void {
    const copy = new Stream(stream.part, tick, this.schema, this.budget);
    copy.until = stream.tick;
    slots.forEach((slot, index) => {
      this.roster.enter(copy, index, stream.ids, slot);
      copy.copy(index, stream, slot);
    });
    this.standIns.push(copy);
  }

  /** Its records count as having left at that tick. */
  private drop(id: bigint, tick: number): void {
    const stream = this.streams.get(id);
    if (!stream) return;
    this.streams.delete(id);
    stream.until = tick;
    this.standIns.push(stream);
  }

  private retire(stream: Stream): void {
    for (let slot = 0; slot < stream.handles.length; slot++)
      if (stream.has(slot)) this.roster.leave(stream, slot);
    stream.release();
  }
}
