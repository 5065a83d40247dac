// Keeps one instance for each entity that has a place, or leaves it to the ColliderPlacer.
// Its work follows what changed.
import type { Changes, Entity, Replica } from '@orrery/client';
import { Vector3 } from 'three/src/math/Vector3.js';

import { type Picture, type Shape, SHAPES } from '../instances';
import type { Point } from '../messages';
import { Batch, type Glide, MAX_METRES_PER_TICK } from './batch';
import { ColliderReader } from './collider';
import { type AskForModel, ColliderPlacer } from './collider_placer';
import { withNavigation } from './navigation_shapes';
import { Pose, PoseReader } from './pose';

const UP = new Vector3(0, 1, 0);

export class Placer {
  private readonly batches: Record<Shape, Batch<Entity>> = {
    cube: new Batch(),
    circle: new Batch(),
    triangle: new Batch(),
  };
  /** Both by an entity's handle. */
  private batchOf: (Batch<Entity> | undefined)[] = [];
  private indexOf: number[] = [];
  /** These move whenever an ancestor does. */
  private readonly children = new Map<number, Entity>();
  /** Neither these nor their descendants are drawn. */
  private withheld = new Set<bigint>();
  private reader?: PoseReader;
  private glide?: Glide;
  private readonly pose = new Pose();
  private readonly point = new Vector3();
  private readonly colliders: ColliderPlacer;

  constructor(askForModel: AskForModel) {
    this.colliders = new ColliderPlacer(askForModel);
  }

  /** Returns false if nothing has changed. `afresh`, it forgets every glide. */
  update(replica: Replica, changes: Changes, glide: Glide, afresh = false): boolean {
    const reader = this.reader?.replica === replica && !afresh ? this.reader : this.start(replica);
    const { entered, changed, left, handles } = afresh
      ? { ...changes, entered: [...replica], changed: [], left: [] }
      : changes;
    this.glide = glide;
    if (entered.length + changed.length + left.length === 0) return false;
    for (const { handle } of left) {
      this.children.delete(handle);
      this.colliders.remove(handle);
      this.remove(handle);
    }
    for (const entity of entered) this.note(entity, entity.handle, reader, glide);
    for (let at = 0; at < changed.length; at++) this.note(changed[at], handles[at], reader, glide);
    for (const [handle, child] of this.children) {
      this.place(child, handle, reader, glide);
      if (!reader.isChild(handle)) this.children.delete(handle);
    }
    return true;
  }

  /** From now on it leaves out these entities and their descendants, and no others. */
  withhold(ids: Set<bigint>): void {
    const { reader, glide, withheld } = this;
    const changed = [...ids, ...withheld].filter((id) => ids.has(id) !== withheld.has(id));
    this.withheld = ids;
    if (!reader || !glide || changed.length === 0) return;
    const entities = changed.flatMap((id) => reader.replica.find(id) ?? []);
    for (const entity of [...entities, ...this.descendantsOf(new Set(changed))])
      this.place(entity, entity.handle, reader, glide);
  }

  descendantsOf(ids: Set<bigint>): Entity[] {
    if (ids.size === 0) return [];
    return [...this.children.values()].filter((child) => this.reader?.isWithin(child, ids));
  }

  /** Where it is in the world, and whether it has been teleported since that tick. */
  positionOf(id: bigint, since: number): { at: Point; jumped: boolean } | undefined {
    const { reader, pose } = this;
    const entity = reader?.replica.find(id);
    if (!reader || !entity || !reader.readTransform(entity, entity.handle, pose)) return undefined;
    return { at: pose.position.toArray(), jumped: reader.jumpedAfter(entity.handle, since) };
  }

  /** A copy of each batch that has changed. It takes the memory out of `spare`. */
  takePicture(spare: Picture): Picture {
    const picture: Picture = {};
    for (const [key, batch] of [...Object.entries(this.batches), ...this.colliders.batches]) {
      if (!batch.dirty) continue;
      picture[key] = batch.copy(spare[key]);
      delete spare[key];
    }
    return picture;
  }

  private start(replica: Replica): PoseReader {
    for (const shape of SHAPES) this.batches[shape].clear();
    this.batchOf = [];
    this.indexOf = [];
    this.children.clear();
    this.colliders.start(withNavigation(replica, ColliderReader.of(replica)));
    return (this.reader = new PoseReader(replica));
  }

  /** The handle comes beside the entity, because looking into an entity costs a cache miss. */
  private note(entity: Entity, handle: number, reader: PoseReader, glide: Glide): void {
    if (this.children.size > 0 && this.children.has(handle)) return;
    // A collider's parts may lie off its centre, so a turn moves them.
    const turn = !this.colliders.has(handle) && reader.turnOnly(handle);
    if (turn) this.batchOf[handle]?.turn(this.indexOf[handle], turn, glide.now, glide.seconds);
    else if (reader.isChild(handle)) this.children.set(handle, entity);
    else this.place(entity, handle, reader, glide);
  }

  private place(entity: Entity, handle: number, reader: PoseReader, glide: Glide): void {
    const { pose } = this;
    const { now, seconds, ticks } = glide;
    if (this.withheld.size > 0 && reader.isWithin(entity, this.withheld)) {
      this.colliders.remove(handle);
      return this.remove(handle);
    }
    const placed = reader.readTransform(entity, handle, pose);
    // A collider with no Position is at the origin, but one whose ancestor is missing is nowhere.
    if (!placed && reader.isChild(handle)) this.colliders.remove(handle);
    else if (this.colliders.place(entity, handle, pose, reader, glide)) return this.remove(handle);
    if (!placed || !reader.readAppearance(handle, pose)) return this.remove(handle);
    const batch = this.batches[pose.shape];
    if (this.batchOf[handle] !== batch) {
      this.remove(handle);
      return this.add(entity, batch);
    }
    const index = this.indexOf[handle];
    const back = batch.goal(index, this.point).sub(pose.position);
    if (!pose.oriented && pose.shape === 'triangle') {
      // With no Rotation to go by, an arrowhead points the way that it goes.
      if (back.x * back.x + back.z * back.z > 1e-6)
        pose.rotation.setFromAxisAngle(UP, Math.atan2(-back.x, -back.z));
      else batch.keepTurn(index, pose);
    }
    const jumped = back.length() > MAX_METRES_PER_TICK * ticks;
    if (jumped || reader.jumpedAfter(handle, reader.replica.tick - ticks)) batch.jump(index, pose);
    else batch.glide(index, pose, now, seconds);
  }

  private add(entity: Entity, batch: Batch<Entity>): void {
    const { handle } = entity;
    while (this.batchOf.length <= handle) {
      this.batchOf.push(undefined);
      this.indexOf.push(0);
    }
    this.batchOf[handle] = batch;
    this.indexOf[handle] = batch.add(entity, this.pose);
  }

  private remove(handle: number): void {
    const batch = this.batchOf[handle];
    if (!batch) return;
    const index = this.indexOf[handle];
    const moved = batch.remove(index);
    if (moved) this.indexOf[moved.handle] = index;
    this.batchOf[handle] = undefined;
  }
}
