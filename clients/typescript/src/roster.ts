// Knows which streams have each entity, and what became of each in one snapshot.
import type { Budget } from './budget.js';
import { EntityTable } from './entity_table.js';
import { Entity, EVERYTHING } from './entity.js';
import { checkLimit, ProtocolError } from './error.js';
import type { Component } from './schema.js';
import { type Stream, VACANT } from './stream.js';
import type { Words } from './words.js';

/** Crossing into another cell is only a change. For one that left, see `Entity.destroyed`. */
export interface Changes {
  entered: Entity[];
  /** It may also list some whose values are the same, as after a change of view. */
  changed: Entity[];
  left: Entity[];
  /** @internal The handle of each of `changed`, for `Replica.read` and `Replica.changesOf`. */
  handles: number[];
}

/** About what an Entity and its entries in the maps take. */
const BYTES_PER_ENTITY = 192;
/** Far more than crossings can leave behind. Each record costs time in proportion to the others. */
const MAX_PLACES = 1024;

export class Roster {
  readonly entities = new Map<bigint, Entity>();
  readonly entityTable = new EntityTable<Entity>();
  size = 0;
  /** Only the first `touchedCount` count. Growing it afresh for each snapshot would be slow. */
  private readonly touched: number[] = [];
  private touchedCount = 0;
  private stamp = 1;
  /** The destroyed, until every stream has reached the tick of their end. */
  private readonly graves = new Map<Entity, number>();

  constructor(
    private readonly schema: Component[],
    private readonly budget: Budget,
  ) {}

  at(stream: Stream, slot: number): Entity {
    return this.entityTable.at(stream.handleAt(slot));
  }

  /** Its id is the word at `at`. */
  enter(stream: Stream, slot: number, ids: Words, at: number): void {
    const id = BigInt.asUintN(64, ids.get(at));
    let entity = this.entities.get(id);
    if (!entity) {
      this.budget.take(BYTES_PER_ENTITY);
      entity = this.entityTable.add(
        (handle) => new Entity(id, handle, this.schema, this.entityTable),
      );
      this.entities.set(id, entity);
    }
    stream.fill(slot, entity.handle, ids, at);
    const { places } = entity;
    checkLimit(places.length + 1, MAX_PLACES, 'records of one entity');
    for (const place of places)
      if (place.stream === stream) throw new ProtocolError(`a stream has entity ${id} twice`);
    // Pushing would leave room for 16 more in each entity.
    entity.places = places.length === 0 ? [{ stream, slot }] : places.concat({ stream, slot });
    this.touch(entity.handle);
  }

  /** Quicker than leaving and entering, for an entity that has the same slot in both. */
  transfer(from: Stream, to: Stream, slot: number): void {
    const entity = this.at(from, slot);
    for (const place of entity.places)
      if (place.stream === from && place.slot === slot) place.stream = to;
    to.fill(slot, entity.handle, from.ids, slot);
    from.handles[slot] = VACANT;
    this.touch(entity.handle);
  }

  leave(stream: Stream, slot: number): void {
    const entity = this.at(stream, slot);
    entity.places = entity.places.filter((place) => place.stream !== stream || place.slot !== slot);
    this.touch(entity.handle);
  }

  bury(entity: Entity, tick: number): void {
    entity.destroyed = true;
    this.graves.set(entity, Math.max(tick, this.graves.get(entity) ?? 0));
    this.touch(entity.handle);
  }

  /** `changes` has a bit for each component. */
  touchSlots(stream: Stream, slots: Uint32Array, changes = EVERYTHING): void {
    for (let at = 0; at < slots.length; at++) this.touch(stream.handleAt(slots[at]), changes);
  }

  /** Ends a snapshot. */
  settle(horizon: number): Changes {
    for (const [entity, tick] of this.graves) {
      if (tick > horizon) continue;
      this.graves.delete(entity);
      this.touch(entity.handle);
    }
    const entered: Entity[] = [];
    const left: Entity[] = [];
    const handles = this.touched.slice(0, this.sift(entered, left));
    this.size += entered.length - left.length;
    this.touchedCount = 0;
    this.stamp++;
    return { entered, changed: this.entityTable.all(handles), left, handles };
  }

  /** Moves those that only changed to the front of `touched`, and returns how many they are. */
  private sift(entered: Entity[], left: Entity[]): number {
    const { entityTable, touched, touchedCount } = this;
    let count = 0;
    for (let at = 0; at < touchedCount; at++) {
      const handle = touched[at];
      const steady = entityTable.steady[handle] && entityTable.changes[handle] !== EVERYTHING;
      if (steady || this.review(entityTable.at(handle), entered, left)) touched[count++] = handle;
    }
    return count;
  }

  /** Returns true if it was present and still is. */
  private review(entity: Entity, entered: Entity[], left: Entity[]): boolean {
    const was = entity.present;
    entity.settle();
    if (entity.present !== was) (was ? left : entered).push(entity);
    if (!entity.present && entity.places.length === 0 && !this.graves.has(entity)) {
      this.entities.delete(entity.id);
      this.entityTable.remove(entity.handle);
      this.budget.take(-BYTES_PER_ENTITY);
    }
    return was && entity.present;
  }

  private touch(handle: number, changes = EVERYTHING): void {
    const { entityTable } = this;
    if (entityTable.stamps[handle] === this.stamp) {
      entityTable.changes[handle] |= changes;
    } else {
      entityTable.stamps[handle] = this.stamp;
      entityTable.changes[handle] = changes;
      this.touched[this.touchedCount++] = handle;
    }
  }
}
