// Where the things that are drawn lie: what the camera should show, and where the grid belongs.
import { Box3, Vector3 } from 'three';

import { ColliderLayer } from './collider_layer';
import type { Layer } from './layer';

/** The camera frames no more than this many metres of ground, however large the world. */
export const MAX_FRAMED_SIDE = 400;
/** A box of the level that is this wide both ways is a floor, and may reach far past the action. */
const FLOOR_METRES = 20;
/** Around what stands on a floor, this share of its size is shown too. */
const FLOOR_MARGIN = 0.03;
/** A collider this far below the whole level has fallen off it. */
const FALLEN_METRES = 10;

export interface Survey {
  bounds: Box3;
  /** A height that nearly everything stands above. */
  ground: number;
}

const [box, point] = [new Box3(), new Vector3()];

function boxOf(layer: Layer, index: number, now: number): Box3 {
  if (layer instanceof ColliderLayer) return layer.bound(index, now, box);
  const radius = layer.locate(index, now, point);
  return box.set(point, point).expandByScalar(radius);
}

function measureLevel(layers: Layer[], now: number): { floors: Box3; rest: Box3 } {
  const [floors, rest] = [new Box3(), new Box3()];
  for (const layer of layers.filter((each) => each instanceof ColliderLayer)) {
    for (let index = 0; index < layer.instances.count; index++) {
      if (!layer.isLevel(index)) continue;
      const { x, z } = boxOf(layer, index, now).getSize(point);
      const { form } = layer.style;
      const wide = form === 'box' && Math.min(x, z) >= FLOOR_METRES;
      const vast = form === 'floor' && Math.max(x, z) > MAX_FRAMED_SIDE;
      (wide || vast ? floors : rest).union(box);
    }
  }
  return { floors, rest };
}

export function survey(layers: Layer[], now: number): Survey {
  const { floors, rest: bounds } = measureLevel(layers, now);
  const bottom = Math.min(floors.min.y, bounds.min.y);
  const feet: number[] = [];
  for (const layer of layers) {
    const collides = layer instanceof ColliderLayer;
    const lowest = collides && bottom < Infinity ? bottom - FALLEN_METRES : -Infinity;
    for (let index = 0; index < layer.instances.count; index++) {
      if ((collides && layer.isLevel(index)) || boxOf(layer, index, now).max.y < lowest) continue;
      feet.push(box.min.y);
      bounds.union(box);
    }
  }
  if (!bounds.isEmpty())
    floors.intersect(
      box.copy(bounds).expandByScalar(FLOOR_MARGIN * bounds.getSize(point).length()),
    );
  const ground = bottom < Infinity ? bottom : new Float32Array(feet).sort().at(feet.length / 100);
  return { bounds: bounds.union(floors), ground: ground ?? 0 };
}
