// Reads where an entity is in the world and how it looks. The server sends only local transforms.
import type { Component, Entity, Replica } from '@orrery/client';
import { Quaternion } from 'three/src/math/Quaternion.js';
import { Vector3 } from 'three/src/math/Vector3.js';

import { type Shape, SHAPES } from '../instances';

export class Pose {
  readonly position = new Vector3();
  readonly rotation = new Quaternion();
  readonly scale = new Vector3();
  /** False if neither it nor an ancestor has a Rotation. */
  oriented = false;
  shape: Shape = 'cube';
  /** 0xRRGGBB. */
  colour = 0;
}

/** A position and a rotation that stand in for an entity's own. */
export interface Local {
  position: number[];
  rotation: number[];
}

const MAX_DEPTH = 256;
const NO_APPEARANCE = { shape: 'circle', colour: 0x8b97ab, size: 0.4 } as const;

const colourIn = (appearance: ArrayLike<number>): number =>
  (appearance[1] << 16) | (appearance[2] << 8) | appearance[3];

/** Adds the fields of an Appearance to a transform. False if that cannot be drawn. */
export function dress(pose: Pose, appearance?: ArrayLike<number>): boolean {
  if (appearance) {
    pose.shape = SHAPES[appearance[0]] ?? 'cube';
    pose.colour = colourIn(appearance);
    pose.scale.multiplyScalar(appearance[4]);
  } else {
    pose.shape = NO_APPEARANCE.shape;
    pose.colour = NO_APPEARANCE.colour;
    pose.scale.multiplyScalar(NO_APPEARANCE.size);
  }
  return Number.isFinite(pose.position.lengthSq() + pose.scale.lengthSq());
}

function override(pose: Pose, local?: Local): void {
  if (!local) return;
  pose.position.fromArray(local.position);
  pose.rotation.fromArray(local.rotation);
}

export class PoseReader {
  private readonly position?: Component;
  private readonly rotation?: Component;
  private readonly scale?: Component;
  private readonly parent?: Component;
  private readonly appearance?: Component;
  private readonly teleport?: Component;
  private readonly numbers = new Float64Array(5);
  private readonly above = new Pose();

  constructor(readonly replica: Replica) {
    this.position = replica.component('Position');
    this.rotation = replica.component('Rotation');
    this.scale = replica.component('Scale');
    this.parent = replica.component('Parent');
    this.appearance = replica.component('Appearance');
    this.teleport = replica.component('Teleport');
  }

  isChild(handle: number): boolean {
    return this.replica.read(handle, this.parent, this.numbers);
  }

  /** Its new Rotation, if nothing else about it has changed. It is valid until the next call. */
  turnOnly(handle: number): Float64Array | undefined {
    const only =
      this.rotation &&
      this.replica.schema.length <= 32 &&
      this.replica.changesOf(handle) === 1 << this.rotation.index;
    return only && this.replica.read(handle, this.rotation, this.numbers)
      ? this.numbers
      : undefined;
  }

  jumpedAfter(handle: number, tick: number): boolean {
    return this.replica.read(handle, this.teleport, this.numbers) && this.numbers[0] > tick;
  }

  /** False if it has no place, or an ancestor has not arrived. */
  readTransform(entity: Entity, handle: number, pose: Pose): boolean {
    const placed = this.readLocal(handle, pose);
    return this.isChild(handle) ? this.readAncestors(entity, pose) : placed;
  }

  /** Likewise, but it and its ancestors are at `locals`, by id, if they are listed there. */
  readInstead(entity: Entity, locals: Map<bigint, Local>, pose: Pose): boolean {
    const placed = this.readLocal(entity.handle, pose);
    override(pose, locals.get(entity.id));
    return this.isChild(entity.handle) ? this.readAncestors(entity, pose, locals) : placed;
  }

  /** It is one of these, or a descendant of one. */
  isWithin(entity: Entity, ids: Set<bigint>): boolean {
    let next: Entity | undefined = entity;
    for (let depth = 0; next && depth < MAX_DEPTH; depth++) {
      if (ids.has(next.id)) return true;
      if (!next.read(this.parent, this.numbers)) return false;
      next = this.replica.find(this.parentOf(next));
    }
    return false;
  }

  /** That of its Appearance, if it has one. */
  colourOf(handle: number): number | undefined {
    const { numbers } = this;
    if (!this.replica.read(handle, this.appearance, numbers)) return undefined;
    return colourIn(numbers);
  }

  /** Adds its Appearance to its transform. False if that cannot be drawn. */
  readAppearance(handle: number, pose: Pose): boolean {
    const { numbers } = this;
    return dress(pose, this.replica.read(handle, this.appearance, numbers) ? numbers : undefined);
  }

  private readLocal(handle: number, pose: Pose): boolean {
    const { numbers } = this;
    pose.oriented = this.replica.read(handle, this.rotation, numbers);
    if (pose.oriented) pose.rotation.set(numbers[0], numbers[1], numbers[2], numbers[3]);
    else pose.rotation.identity();
    if (this.replica.read(handle, this.scale, numbers))
      pose.scale.set(numbers[0], numbers[1], numbers[2]);
    else pose.scale.set(1, 1, 1);
    const placed = this.replica.read(handle, this.position, numbers);
    if (placed) pose.position.set(numbers[0], numbers[1], numbers[2]);
    else pose.position.set(0, 0, 0);
    return placed;
  }

  private readAncestors(entity: Entity, pose: Pose, locals?: Map<bigint, Local>): boolean {
    const { above } = this;
    for (let depth = 0; depth < MAX_DEPTH; depth++) {
      if (!entity.read(this.parent, this.numbers)) return true;
      const parent = this.replica.find(this.parentOf(entity));
      if (!parent) return false;
      this.readLocal(parent.handle, above);
      override(above, locals?.get(parent.id));
      pose.position.multiply(above.scale).applyQuaternion(above.rotation).add(above.position);
      pose.rotation.premultiply(above.rotation);
      pose.scale.multiply(above.scale);
      pose.oriented ||= above.oriented;
      entity = parent;
    }
    return false;
  }

  /** The quick reading, which is in `numbers`, is exact for all but the largest ids. */
  private parentOf(entity: Entity): bigint {
    if (Number.isSafeInteger(this.numbers[0])) return BigInt(this.numbers[0]);
    return BigInt((entity.get('Parent') as { entity: string }).entity);
  }
}
