// Which entity a click means.
import { type Ray, Vector3 } from 'three';

import { ColliderLayer } from './collider_layer';
import type { Layer } from './layer';

const PICK_PIXELS = 10;
// The level is behind everything, and a ghost is around things, so even a near miss comes first.
const GHOST_RANK = PICK_PIXELS + 1;
const LEVEL_RANK = PICK_PIXELS + 2;

interface Candidate {
  id: bigint;
  /** The pixels by which it is missed, or one of the ranks above. */
  rank: number;
  depth: number;
  /** What is behind it cannot be seen. */
  hides: boolean;
}

const centre = new Vector3();

function candidateAt(
  layer: Layer,
  index: number,
  ray: Ray,
  pixel: number,
  now: number,
): Candidate | undefined {
  const radius = layer.locate(index, now, centre);
  const along = centre.sub(ray.origin).dot(ray.direction);
  const offSquared = Math.max(0, centre.lengthSq() - along * along);
  if (layer instanceof ColliderLayer) {
    // Its radius is half of its longest side, so its corners are within root 3 of those.
    const depth = offSquared <= 3 * radius * radius ? layer.hit(index, now, ray) : Infinity;
    const rank = layer.ghost ? GHOST_RANK : layer.isLevel(index) ? LEVEL_RANK : 0;
    if (depth < Infinity)
      return { id: layer.instances.ids[index], rank, depth, hides: !layer.ghost };
    if (radius > PICK_PIXELS * along * pixel) return undefined;
  }
  const rank = Math.max(0, Math.sqrt(offSquared) - radius) / (along * pixel);
  if (along <= 0 || rank > PICK_PIXELS) return undefined;
  const inside = Math.sqrt(Math.max(0, radius * radius - offSquared));
  const near = layer instanceof ColliderLayer;
  return {
    id: layer.instances.ids[index],
    rank: near ? Math.max(rank, 1) : rank,
    depth: along - inside,
    hides: false,
  };
}

/** The first that the ray hits, or else the one that it misses by the fewest pixels. */
export function pick(
  layers: Iterable<Layer>,
  ray: Ray,
  pixel: number,
  now: number,
): bigint | undefined {
  const candidates: Candidate[] = [];
  for (const layer of layers) {
    for (let index = 0; index < layer.instances.count; index++) {
      const candidate = candidateAt(layer, index, ray, pixel, now);
      if (candidate) candidates.push(candidate);
    }
  }
  const wall = candidates.reduce(
    (least, each) => (each.hides ? Math.min(least, each.depth) : least),
    Infinity,
  );
  const seen = candidates.filter(({ depth }) => depth <= wall);
  return seen.sort((a, b) => a.rank - b.rank || a.depth - b.depth).at(0)?.id;
}
