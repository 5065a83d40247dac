// Reads NavObstacle and NavGrid, as <orrery/navigation/ground.hpp> declares them, into parts that
// are drawn as those of colliders are.
import type { Component, Fields, Replica } from '@orrery/client';
import { Vector3 } from 'three/src/math/Vector3.js';

import type { Part, ShapeReader } from './collider';

/** Muted, so that agents stand out, and several, so that neighbours can be told apart. */
const OBSTACLE_COLOURS = [0x9c8f7c, 0x8f7466, 0x7d8491, 0xa39a8b, 0x86695e, 0x747d7c, 0x94846c];

/** A game may have a component of its own with the same name, so it goes by the fields too. */
function find(replica: Replica, name: string, fields: string): Component | undefined {
  const component = replica.component(name);
  const has = (path: string): boolean => !!component?.fields.some((each) => each.name === path);
  return !component?.buffer && fields.split(' ').every(has) ? component : undefined;
}

function partOf(kind: Part['kind'], size: Vector3, centre: Vector3): Part {
  return { kind, size, radius: 0, height: 0, centre, rotation: undefined, asset: '' };
}

/** It calls `read` only for those that have the component, which few entities do. */
function readerOf(replica: Replica, component: Component, read: ShapeReader['read']): ShapeReader {
  const numbers = new Float64Array(component.fields.length);
  return {
    changes: 1 << component.index,
    read: (entity, handle) =>
      replica.read(handle, component, numbers) ? read(entity, handle) : undefined,
  };
}

function obstacleReader(replica: Replica): ShapeReader | undefined {
  const fields = 'size.x size.y size.z centre.x centre.y centre.z round';
  const obstacle = find(replica, 'NavObstacle', fields);
  if (!obstacle) return undefined;
  return readerOf(replica, obstacle, (entity) => {
    const { size, centre, round } = entity.get(obstacle) as Fields;
    const vector = (value: unknown): Vector3 => new Vector3().copy(value as Vector3);
    const mixed = Math.imul(Number(BigInt.asUintN(32, entity.id)), 2654435761) >>> 16;
    return {
      parts: [partOf(round ? 'cylinder' : 'block', vector(size), vector(centre))],
      trigger: false,
      enabled: entity.enabled(obstacle),
      colour: OBSTACLE_COLOURS[mixed % OBSTACLE_COLOURS.length],
    };
  });
}

function gridReader(replica: Replica): ShapeReader | undefined {
  const grid = find(replica, 'NavGrid', 'asset cell columns rows');
  if (!grid) return undefined;
  return readerOf(replica, grid, (entity) => {
    const { asset, cell, columns, rows } = entity.get(grid) as Fields;
    // Only the server knows how large a map is.
    const size = new Vector3(Number(columns), 0, Number(rows));
    size.multiplyScalar(asset ? 0 : Number(cell));
    const parts = [partOf('floor', size, size.clone().divideScalar(2))];
    return { parts, trigger: false, enabled: true };
  });
}

/** An entity with a Collider is drawn as that, whatever else it has. */
export function withNavigation(replica: Replica, colliders?: ShapeReader): ShapeReader | undefined {
  const readers = [colliders, obstacleReader(replica), gridReader(replica)].filter(
    (reader) => reader !== undefined,
  );
  if (readers.length <= 1) return readers.at(0);
  return {
    changes: readers.reduce((bits, { changes }) => bits | changes, 0),
    read(entity, handle) {
      for (const reader of readers) {
        const found = reader.read(entity, handle);
        if (found) return found;
      }
      return undefined;
    },
  };
}
