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

const MAX_DEPTH = 256;
const NO_APPEARANCE = { shape: 'circle', colour: 0x8b97ab, size: 0.4 } as const;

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

  /** That of its Appearance, if it has one. */
  colourOf(handle: number): number | undefined {
    const { numbers } = this;
    if (!this.replica.read(handle, this.appearance, numbers)) return undefined;
    return (numbers[1] << 16) | (numbers[2] << 8) | numbers[3];
  }

  /** Adds its Appearance to its transform. False if that cannot be drawn. */
  readAppearance(handle: number, pose: Pose): boolean {
    const { numbers } = this;
    const colour = this.colourOf(handle);
    if (colour !== undefined) {
      pose.shape = SHAPES[numbers[0]] ?? 'cube';
      pose.colour = colour;
      pose.scale.multiplyScalar(numbers[4]);
    } else {
      pose.shape = NO_APPEARANCE.shape;
      pose.colour = NO_APPEARANCE.colour;
      pose.scale.multiplyScalar(NO_APPEARANCE.size);
    }
    return Number.isFinite(pose.position.lengthSq() + pose.scale.lengthSq());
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

  private readAncestors(entity: Entity, pose: Pose): boolean {
    const { above } = this;
    for (let depth = 0; depth < MAX_DEPTH; depth++) {
      if (!entity.read(this.parent, this.numbers)) return true;
      const parent = this.replica.find(this.parentOf(entity));
      if (!parent) return false;
      this.readLocal(parent.handle, above);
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
