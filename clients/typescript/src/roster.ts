// Knows which streams have each entity, and what became of each in one snapshot.
import { Entity, EVERYTHING } from './entity';
import type { Component } from './schema';
import type { Stream } from './stream';
import type { Words } from './words';

/** Crossing into another cell is only a change. For one that left, see `Entity.destroyed`. */
export interface Changes {
  entered: Entity[];
  changed: Entity[];
  left: Entity[];
}

export class Roster {
  readonly entities = new Map<bigint, Entity>();
  size = 0;
  private readonly spareHandles: number[] = [];
  private touched: Entity[] = [];
  private stamp = 1;
  /** The destroyed, until every stream has reached the tick of their end. */
  private readonly graves = new Map<Entity, number>();

  constructor(private readonly schema: Component[]) {}

  /** Its id is the word at `at`. */
  enter(stream: Stream, slot: number, ids: Words, at: number): void {
    const id = BigInt.asUintN(64, ids.get(at));
    let entity = this.entities.get(id);
    if (!entity) {
      entity = new Entity(id, this.spareHandles.pop() ?? this.entities.size, this.schema);
      this.entities.set(id, entity);
    }
    stream.fill(slot, entity, ids, at);
    entity.places = entity.places.concat({ stream, slot });
    this.touch(entity);
  }

  /** Quicker than leaving and entering, for an entity that has the same slot in both. */
  transfer(from: Stream, to: Stream, slot: number): void {
    const entity = from.entityAt(slot);
    for (const place of entity.places)
      if (place.stream === from && place.slot === slot) place.stream = to;
    to.fill(slot, entity, from.ids, slot);
    from.entities[slot] = undefined;
    this.touch(entity);
  }

  leave(stream: Stream, slot: number): void {
    const entity = stream.entityAt(slot);
    entity.places = entity.places.filter((place) => place.stream !== stream || place.slot !== slot);
    this.touch(entity);
  }

  bury(entity: Entity, tick: number): void {
    entity.destroyed = true;
    this.graves.set(entity, tick);
  }

  touch(entity: Entity, changes = EVERYTHING): void {
    if (entity.stamp !== this.stamp) {
      entity.stamp = this.stamp;
      entity.changes = 0;
      this.touched.push(entity);
    }
    entity.changes |= changes;
  }

  /** Ends a snapshot. */
  settle(horizon: number): Changes {
    for (const [entity, tick] of this.graves) {
      if (tick > horizon) continue;
      this.graves.delete(entity);
      this.touch(entity);
    }
    const changes: Changes = { entered: [], changed: [], left: [] };
    for (const entity of this.touched) {
      const was = entity.present;
      entity.settle();
      if (entity.present) (was ? changes.changed : changes.entered).push(entity);
      else if (was) changes.left.push(entity);
      if (!entity.present && entity.places.length === 0 && !this.graves.has(entity)) {
        this.entities.delete(entity.id);
        this.spareHandles.push(entity.handle);
      }
    }
    this.size += changes.entered.length - changes.left.length;
    this.touched = [];
    this.stamp++;
    return changes;
  }
}
