// Keeps one instance for each entity that has a place. Its work follows what changed.
import type { Changes, Entity, Replica } from '@orrery/client';
import { Box3, Group, type Ray, Vector3 } from 'three';

import { Batch } from './batch';
import { Pose, PoseReader, type Shape, SHAPES } from './pose';

/** How the changes of one snapshot are to be shown. Times are in seconds. */
export interface Glide {
  now: number;
  seconds: number;
  /** How many ticks it covers. */
  ticks: number;
}

/** Anything faster has jumped. */
const MAX_METRES_PER_TICK = 2;
const PICK_PIXELS = 10;
const UP = new Vector3(0, 1, 0);

export class Crowd {
  readonly object = new Group();
  private readonly batches: Record<Shape, Batch> = {
    cube: new Batch('cube'),
    circle: new Batch('circle'),
    triangle: new Batch('triangle'),
  };
  /** Both by an entity's handle. */
  private batchOf: (Batch | undefined)[] = [];
  private indexOf: number[] = [];
  /** These move whenever an ancestor does. */
  private readonly children = new Set<Entity>();
  private reader?: PoseReader;
  private readonly pose = new Pose();
  private readonly point = new Vector3();

  constructor() {
    this.object.add(...SHAPES.map((shape) => this.batches[shape].object));
  }

  get size(): number {
    return SHAPES.reduce((sum, shape) => sum + this.batches[shape].entities.length, 0);
  }

  update(replica: Replica, changes: Changes, glide: Glide): void {
    const reader = this.reader?.replica === replica ? this.reader : this.start(replica);
    for (const entity of changes.left) {
      this.children.delete(entity);
      this.remove(entity);
    }
    for (const entities of [changes.entered, changes.changed]) {
      for (const entity of entities) {
        if (reader.isChild(entity)) this.children.add(entity);
        else if (this.children.size === 0 || !this.children.has(entity))
          this.place(entity, reader, glide);
      }
    }
    if (changes.entered.length + changes.changed.length + changes.left.length === 0) return;
    for (const child of this.children) {
      this.place(child, reader, glide);
      if (!reader.isChild(child)) this.children.delete(child);
    }
  }

  upload(): void {
    for (const shape of SHAPES) this.batches[shape].upload();
  }

  /** Writes where the entity is drawn and returns its radius, or nothing if it is not drawn. */
  locate(id: bigint, now: number, position: Vector3): number | undefined {
    const entity = this.reader?.replica.find(id);
    return (
      entity && this.batchOf[entity.handle]?.locate(this.indexOf[entity.handle], now, position)
    );
  }

  /** The first that the ray hits, or else the one that it misses by the fewest pixels. */
  pick(ray: Ray, pixel: number, now: number): Entity | undefined {
    let best: Entity | undefined;
    let bestMiss = PICK_PIXELS;
    let bestDepth = Infinity;
    this.each(now, (entity, centre, radius) => {
      const along = centre.sub(ray.origin).dot(ray.direction);
      const offSquared = Math.max(0, centre.lengthSq() - along * along);
      const miss = Math.max(0, Math.sqrt(offSquared) - radius) / (along * pixel);
      const depth = along - Math.sqrt(Math.max(0, radius * radius - offSquared));
      if (along <= 0 || miss > bestMiss || (miss === bestMiss && depth >= bestDepth)) return;
      [best, bestMiss, bestDepth] = [entity, miss, depth];
    });
    return best;
  }

  /** A box around everything, and a height that nearly all of it stands above. */
  measure(now: number): { bounds: Box3; ground: number } {
    const bounds = new Box3();
    const feet: number[] = [];
    this.each(now, (_, centre, radius) => {
      feet.push(centre.y - radius);
      bounds.expandByPoint(centre.addScalar(radius)).expandByPoint(centre.subScalar(2 * radius));
    });
    return {
      bounds,
      ground:
        Float32Array.from(feet)
          .sort()
          .at(feet.length / 100) ?? 0,
    };
  }

  private each(
    now: number,
    visit: (entity: Entity, centre: Vector3, radius: number) => void,
  ): void {
    for (const shape of SHAPES) {
      const batch = this.batches[shape];
      batch.entities.forEach((entity, index) =>
        visit(entity, this.point, batch.locate(index, now, this.point)),
      );
    }
  }

  private start(replica: Replica): PoseReader {
    for (const shape of SHAPES) this.batches[shape].clear();
    this.batchOf = [];
    this.indexOf = [];
    this.children.clear();
    return (this.reader = new PoseReader(replica));
  }

  private place(entity: Entity, reader: PoseReader, { now, seconds, ticks }: Glide): void {
    const { pose } = this;
    const turn =
      this.children.size > 0 && this.children.has(entity) ? undefined : reader.turnOnly(entity);
    if (turn)
      return this.batchOf[entity.handle]?.turn(this.indexOf[entity.handle], turn, now, seconds);
    if (!reader.read(entity, pose)) return this.remove(entity);
    const batch = this.batches[pose.shape];
    if (this.batchOf[entity.handle] !== batch) {
      this.remove(entity);
      return this.add(entity, batch);
    }
    const index = this.indexOf[entity.handle];
    const back = batch.goal(index, this.point).sub(pose.position);
    if (!pose.oriented && pose.shape === 'triangle') {
      // With no Rotation to go by, an arrowhead points the way that it goes.
      if (Math.hypot(back.x, back.z) > 1e-3)
        pose.rotation.setFromAxisAngle(UP, Math.atan2(-back.x, -back.z));
      else batch.keepTurn(index, pose);
    }
    const jumped = back.length() > MAX_METRES_PER_TICK * ticks;
    if (jumped || reader.jumpedAfter(entity, reader.replica.tick - ticks)) batch.jump(index, pose);
    else batch.glide(index, pose, now, seconds);
  }

  private add(entity: Entity, batch: Batch): void {
    while (this.batchOf.length <= entity.handle) {
      this.batchOf.push(undefined);
      this.indexOf.push(0);
    }
    this.batchOf[entity.handle] = batch;
    this.indexOf[entity.handle] = batch.add(entity, this.pose);
  }

  private remove(entity: Entity): void {
    const batch = this.batchOf[entity.handle];
    if (!batch) return;
    const index = this.indexOf[entity.handle];
    const moved = batch.remove(index);
    if (moved) this.indexOf[moved.handle] = index;
    this.batchOf[entity.handle] = undefined;
  }
}
