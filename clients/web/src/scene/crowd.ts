// All that is drawn of the world: the worker's latest picture, and what is where in it.
import { Box3, Group, type Ray, Vector3 } from 'three';

import { type Picture, SHAPES } from '../instances';
import { Layer } from './layer';

const PICK_PIXELS = 10;

export class Crowd {
  readonly object = new Group();
  private readonly layers = SHAPES.map((shape) => new Layer(shape));

  constructor() {
    this.object.add(...this.layers.map((layer) => layer.object));
  }

  get size(): number {
    return this.layers.reduce((sum, layer) => sum + layer.instances.count, 0);
  }

  /** Returns what it replaces. */
  show(picture: Picture): Picture {
    const replaced: Picture = {};
    SHAPES.forEach((shape, at) => {
      if (picture[shape]) replaced[shape] = this.layers[at].replace(picture[shape]);
    });
    return replaced;
  }

  /** Writes where the entity is drawn and returns its radius, or nothing if it is not drawn. */
  locate(id: bigint, now: number, position: Vector3): number | undefined {
    for (const layer of this.layers) {
      const { ids, count } = layer.instances;
      const index = ids.subarray(0, count).indexOf(id);
      if (index >= 0) return layer.locate(index, now, position);
    }
    return undefined;
  }

  /** The first that the ray hits, or else the one that it misses by the fewest pixels. */
  pick(ray: Ray, pixel: number, now: number): bigint | undefined {
    const centre = new Vector3();
    let best: bigint | undefined;
    let bestMiss = PICK_PIXELS;
    let bestDepth = Infinity;
    for (const layer of this.layers) {
      for (let index = 0; index < layer.instances.count; index++) {
        const radius = layer.locate(index, now, centre);
        const along = centre.sub(ray.origin).dot(ray.direction);
        const offSquared = Math.max(0, centre.lengthSq() - along * along);
        const miss = Math.max(0, Math.sqrt(offSquared) - radius) / (along * pixel);
        const depth = along - Math.sqrt(Math.max(0, radius * radius - offSquared));
        if (along <= 0 || miss > bestMiss || (miss === bestMiss && depth >= bestDepth)) continue;
        [best, bestMiss, bestDepth] = [layer.instances.ids[index], miss, depth];
      }
    }
    return best;
  }

  /** A box around everything, and a height that nearly all of it stands above. */
  measure(now: number): { bounds: Box3; ground: number } {
    const centre = new Vector3();
    const bounds = new Box3();
    const feet = new Float32Array(this.size);
    let count = 0;
    for (const layer of this.layers) {
      for (let index = 0; index < layer.instances.count; index++) {
        const radius = layer.locate(index, now, centre);
        feet[count++] = centre.y - radius;
        bounds.expandByPoint(centre.addScalar(radius)).expandByPoint(centre.subScalar(2 * radius));
      }
    }
    return { bounds, ground: feet.sort().at(count / 100) ?? 0 };
  }
}
