// The instances of one shape, side by side in one texture.
import type { Entity } from '@orrery/client';
import { DataTexture, FloatType, Group, Mesh, RGBAFormat, type Vector3 } from 'three';

import type { Pose, Shape } from './pose';
import { DESIGNS, GLOW, materialOf, ROW, rowOf } from './shapes';

// An instance is five texels. The fourth float of START is when a glide began, that of END is its
// length, and that of LOOK, after the scale, is a colour.
const START = 0;
const END = 4;
const START_TURN = 8;
const END_TURN = 12;
const LOOK = 16;
const STRIDE = 20;
/** Past this, glows would cost more than the shapes, and only run together. */
const MAX_GLOWS = 30_000;

export class Batch {
  readonly object = new Group();
  readonly entities: Entity[] = [];
  private data = new Float32Array(0);
  private readonly uniforms = { instances: { value: new DataTexture() }, count: { value: 0 } };
  private readonly meshes;
  private dirty = false;

  constructor(shape: Shape) {
    this.meshes = [DESIGNS[shape], GLOW].map((design) => {
      const mesh = new Mesh(rowOf(design), materialOf(design, this.uniforms));
      mesh.frustumCulled = false;
      mesh.renderOrder = design === GLOW ? -1 : 0;
      return mesh;
    });
    this.object.add(...this.meshes);
    this.grow();
  }

  /** Returns its index. */
  add(entity: Entity, pose: Pose): number {
    const index = this.entities.push(entity) - 1;
    if (index * STRIDE === this.data.length) this.grow();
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
    this.setOff(at, 0, 1e-3);
    this.aim(at, pose);
    this.data.copyWithin(at + START, at + END, at + END + 3);
    this.data.copyWithin(at + START_TURN, at + END_TURN, at + END_TURN + 4);
  }

  glide(index: number, pose: Pose, now: number, seconds: number): void {
    this.setOff(index * STRIDE, now, seconds);
    this.aim(index * STRIDE, pose);
    this.takeShorterWay(index * STRIDE);
  }

  /** The same, for one whose rotation alone has changed. */
  turn(index: number, rotation: Float64Array, now: number, seconds: number): void {
    const at = index * STRIDE;
    this.setOff(at, now, seconds);
    for (let axis = 0; axis < 4; axis++) this.data[at + END_TURN + axis] = rotation[axis];
    this.takeShorterWay(at);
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
    if (!this.dirty) return;
    this.dirty = false;
    const count = this.entities.length;
    this.uniforms.count.value = count;
    this.uniforms.instances.value.needsUpdate = true;
    for (const mesh of this.meshes) mesh.geometry.instanceCount = Math.ceil(count / ROW);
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

  /** It sets off from wherever it is being drawn, so a late snapshot never makes it jerk. */
  private setOff(at: number, now: number, seconds: number): void {
    const { data } = this;
    const progress = this.progress(at, now);
    for (let axis = at; axis < at + 4; axis++) {
      data[START + axis] += (data[END + axis] - data[START + axis]) * progress;
      data[START_TURN + axis] += (data[END_TURN + axis] - data[START_TURN + axis]) * progress;
    }
    data[at + START + 3] = now;
    data[at + END + 3] = seconds;
    this.dirty = true;
  }

  private aim(at: number, pose: Pose): void {
    pose.position.toArray(this.data, at + END);
    pose.rotation.toArray(this.data, at + END_TURN);
    pose.scale.toArray(this.data, at + LOOK);
    this.data[at + LOOK + 3] = pose.colour;
  }

  private takeShorterWay(at: number): void {
    const { data } = this;
    let length = 0;
    let agreement = 0;
    for (let axis = at; axis < at + 4; axis++) {
      length += data[START_TURN + axis] * data[START_TURN + axis];
      agreement += data[START_TURN + axis] * data[END_TURN + axis];
    }
    const factor = (agreement < 0 ? -1 : 1) / (Math.sqrt(length) || 1);
    for (let axis = at; axis < at + 4; axis++) data[START_TURN + axis] *= factor;
  }

  private grow(): void {
    const rows = Math.ceil((1.25 * this.entities.length + 1) / ROW);
    const data = new Float32Array(rows * ROW * STRIDE);
    data.set(this.data);
    this.data = data;
    const { instances } = this.uniforms;
    instances.value.dispose();
    instances.value = new DataTexture(data, (ROW * STRIDE) / 4, rows, RGBAFormat, FloatType);
    this.dirty = true;
  }
}
