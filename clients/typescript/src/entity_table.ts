// What is asked of every entity in every snapshot, in arrays by handle. Reaching an Entity costs a
// cache miss, and in a large world those would take longer than all the decoding.
import type { Component } from './schema.js';
import type { Stream } from './stream.js';

export class EntityTable<Entity> {
  readonly entities: (Entity | undefined)[] = [];
  /** The last snapshot that said anything of it, and which components that may have changed. */
  readonly stamps: number[] = [];
  readonly changes: number[] = [];
  /** It is present and has only one record, so new values change nothing else about it. */
  readonly steady: boolean[] = [];
  /** The main record that speaks for it. */
  readonly streams: (Stream | undefined)[] = [];
  readonly slots: number[] = [];
  private readonly spare: number[] = [];

  add(create: (handle: number) => Entity): Entity {
    const handle = this.spare.pop() ?? this.entities.length;
    this.stamps[handle] = this.changes[handle] = this.slots[handle] = 0;
    this.steady[handle] = false;
    this.streams[handle] = undefined;
    return (this.entities[handle] = create(handle));
  }

  remove(handle: number): void {
    this.entities[handle] = undefined;
    this.spare.push(handle);
  }

  at(handle: number): Entity {
    return this.entities[handle] as Entity;
  }

  all(handles: number[]): Entity[] {
    const all = new Array<Entity>(handles.length);
    for (let at = 0; at < handles.length; at++) all[at] = this.at(handles[at]);
    return all;
  }

  /** Takes only a component of the main part. */
  read(handle: number, component: Component, numbers: Float64Array): boolean {
    const table = this.streams[handle]?.tables[component.index];
    return table !== undefined && table.read(this.slots[handle], numbers);
  }
}
