// Tells of each entity exactly what a snapshot did to it, as the clients in other languages do.
// `Changes` is cheaper, but may list what is the same. To tell those apart, this keeps a copy of
// every entity's words.
import type { Entity } from './entity.js';
import type { Changes } from './roster.js';
import type { Component } from './schema.js';

/** They are called once each snapshot is applied. Crossing into another cell is only a change. */
export interface EntityCallbacks {
  entered?(entity: Entity): void;
  /** The component's value differs, or the entity has gained it, lost it, or switched it. */
  changed?(entity: Entity, component: string): void;
  /** It is out of view or hidden. With a new connection, everything leaves and enters anew. */
  left?(id: bigint): void;
  destroyed?(id: bigint): void;
}

/** @internal Undefined for a component that the entity lacks. */
export type ComponentState = { on: boolean; halves: Int32Array } | undefined;

function same(a: ComponentState, b: ComponentState): boolean {
  if (!a || !b) return a === b;
  return (
    a.on === b.on &&
    a.halves.length === b.halves.length &&
    a.halves.every((half, at) => half === b.halves[at])
  );
}

/** @internal */
export class ChangeReport {
  /** By component. They are empty unless someone listens for changes. */
  private readonly known = new Map<bigint, ComponentState[]>();

  constructor(private readonly callbacks: EntityCallbacks) {}

  deliver(schema: Component[], { entered, changed, left }: Changes): void {
    const { callbacks, known } = this;
    const compared = callbacks.changed ? schema : [];
    for (const { id, destroyed } of left) {
      known.delete(id);
      if (destroyed) callbacks.destroyed?.(id);
      else callbacks.left?.(id);
    }
    for (const entity of entered) {
      known.set(
        entity.id,
        compared.map((component) => entity.stateOf(component)),
      );
      callbacks.entered?.(entity);
    }
    for (const entity of changed) {
      const states = known.get(entity.id) ?? [];
      for (const component of compared) {
        if ((entity.changes & (1 << component.index)) === 0) continue;
        const state = entity.stateOf(component);
        if (same(state, states[component.index])) continue;
        states[component.index] = state;
        callbacks.changed?.(entity, component.name);
      }
    }
  }

  /** The replica has been replaced by an empty one. */
  restart(): void {
    const ids = [...this.known.keys()];
    this.known.clear();
    for (const id of ids) this.callbacks.left?.(id);
  }
}
