// The instances of one shape, side by side in one buffer.
import type { Entity } from '@orrery/client';
import {
  DynamicDrawUsage,
  Float32BufferAttribute,
  Group,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  type Vector3,
} from 'three';

import type { Pose, Shape } from './pose';
import { DESIGNS, GLOW, materialOf } from './shapes';

/** Four floats each. `start.w` is when a glide began, `end.w` its length, and `look.w` a colour. */
const ATTRIBUTES = ['start', 'end', 'startTurn', 'endTurn', 'look'];
const [START, END, START_TURN, END_TURN, LOOK, STRIDE] = [0, 4, 8, 12, 16, 20];
/** Past this, glows would cost more than the shapes, and only run together. */
const MAX_GLOWS = 30_000;

export class Batch {
  readonly object = new Group();
  readonly entities: Entity[] = [];
  private data = new Float32Array(0);
  private buffer?: InstancedInterleavedBuffer;
  private readonly meshes;
  private dirty = false;

  constructor(shape: Shape) {
    this.meshes = [DESIGNS[shape], GLOW].map((design) => {
      const geometry = new InstancedBufferGeometry().setIndex(design.triangles);
      geometry.setAttribute('position', new Float32BufferAttribute(design.vertices, 3));
      const mesh = new Mesh(geometry, materialOf(design));
      mesh.frustumCulled = false;
      mesh.renderOrder = design === GLOW ? -1 : 0;
      return mesh;
    });
    this.object.add(...this.meshes);
    this.grow(256);
  }

  /** Returns its index. */
  add(entity: Entity, pose: Pose): number {
    const index = this.entities.push(entity) - 1;
    if (index * STRIDE === this.data.length) this.grow(2 * index);
    this.jump(index, pose);
    return index;
  }

  /** Returns the entity that now has this index, if any. */
  remove(index: number): Entity | undefined {
    const last = this.entities.pop();
    this.dirty = true;
    if (!last || index === this.entities.length) return undefined;
    const from = this.entities.length * STRIDE;
    this.data.copyWithin(index * STRIDE, from, from + STRIDE);
    return (this.entities[index] = last);
  }

  jump(index: number, pose: Pose): void {
    const at = index * STRIDE;
    this.aim(at, pose, 0, 1e-3);
    this.data.copyWithin(at + START, at + END, at + END + 3);
    this.data.copyWithin(at + START_TURN, at + END_TURN, at + END_TURN + 4);
  }

  /** It sets off from wherever it is being drawn, so a late snapshot never makes it jerk. */
  glide(index: number, pose: Pose, now: number, seconds: number): void {
    const { data } = this;
    const at = index * STRIDE;
    const progress = this.progress(at, now);
    let length = 0;
    for (let axis = at; axis < at + 4; axis++) {
      data[START + axis] += (data[END + axis] - data[START + axis]) * progress;
      data[START_TURN + axis] += (data[END_TURN + axis] - data[START_TURN + axis]) * progress;
      length += data[START_TURN + axis] ** 2;
    }
    this.aim(at, pose, now, seconds);
    let agreement = 0;
    for (let axis = at; axis < at + 4; axis++)
      agreement += data[START_TURN + axis] * data[END_TURN + axis];
    // Of the two ways round, it takes the shorter.
    const factor = (agreement < 0 ? -1 : 1) / (Math.sqrt(length) || 1);
    for (let axis = at; axis < at + 4; axis++) data[START_TURN + axis] *= factor;
  }

  /** Where it is heading. */
  goal(index: number, position: Vector3): Vector3 {
    return position.fromArray(this.data, index * STRIDE + END);
  }

  keepTurn(index: number, pose: Pose): void {
    pose.rotation.fromArray(this.data, index * STRIDE + END_TURN);
  }

  /** Writes where it is drawn, and returns its radius. */
  locate(index: number, now: number, position: Vector3): number {
    const { data } = this;
    const at = index * STRIDE;
    const progress = this.progress(at, now);
    const mix = (axis: number): number =>
      data[at + START + axis] * (1 - progress) + data[at + END + axis] * progress;
    position.set(mix(0), mix(1), mix(2));
    return (
      Math.max(
        Math.abs(data[at + LOOK]),
        Math.abs(data[at + LOOK + 1]),
        Math.abs(data[at + LOOK + 2]),
      ) / 2
    );
  }

  /** Call it before drawing. */
  upload(): void {
    if (!this.dirty || !this.buffer) return;
    this.dirty = false;
    const count = this.entities.length;
    this.buffer.clearUpdateRanges();
    this.buffer.addUpdateRange(0, count * STRIDE);
    this.buffer.needsUpdate = true;
    for (const mesh of this.meshes) mesh.geometry.instanceCount = count;
    this.meshes[0].visible = count > 0;
    this.meshes[1].visible = count > 0 && count <= MAX_GLOWS;
  }

  clear(): void {
    this.entities.length = 0;
    this.dirty = true;
  }

  private progress(at: number, now: number): number {
    return Math.min(1, Math.max(0, (now - this.data[at + START + 3]) / this.data[at + END + 3]));
  }

  private aim(at: number, pose: Pose, now: number, seconds: number): void {
    const { data } = this;
    pose.position.toArray(data, at + END);
    pose.rotation.toArray(data, at + END_TURN);
    pose.scale.toArray(data, at + LOOK);
    data[at + START + 3] = now;
    data[at + END + 3] = seconds;
    data[at + LOOK + 3] = pose.colour;
    this.dirty = true;
  }

  private grow(capacity: number): void {
    const data = new Float32Array(capacity * STRIDE);
    data.set(this.data);
    this.data = data;
    const buffer = new InstancedInterleavedBuffer(data, STRIDE).setUsage(DynamicDrawUsage);
    for (const { geometry } of this.meshes) {
      geometry.dispose();
      ATTRIBUTES.forEach((name, index) =>
        geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, 4, 4 * index)),
      );
    }
    this.buffer = buffer;
    this.dirty = true;
  }
}
