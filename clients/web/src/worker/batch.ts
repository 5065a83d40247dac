// The instances of one shape, side by side, each on its way from one pose to the next.
import type { Vector3 } from 'three';

import {
  emptyInstances,
  END,
  END_TURN,
  type Instances,
  LOOK,
  progressOf,
  ROW,
  START,
  START_TURN,
  STRIDE,
} from '../instances';
import type { Pose } from './pose';

/** How the changes of one snapshot are to be shown. Times are in seconds. */
export interface Glide {
  now: number;
  seconds: number;
  /** How many ticks it covers. */
  ticks: number;
}

/** Anything faster has jumped. */
export const MAX_METRES_PER_TICK = 2;

const mix = (from: number, to: number, progress: number): number => from + (to - from) * progress;

/**
 * An owner is what an instance stands for: an entity, or one part of one. Each part after
 * the first is `further`.
 */
export class Batch<Owner extends { id: bigint; further?: boolean }> {
  /** It has changed since the last copy. */
  dirty = false;
  private readonly owners: Owner[] = [];
  private further = 0;
  private data = new Float32Array(0);
  private ids = new BigUint64Array(0);
  private readonly rotation = new Float64Array(4);

  /** Returns its index. */
  add(owner: Owner, pose: Pose): number {
    const index = this.owners.push(owner) - 1;
    if (index === this.ids.length) this.grow();
    this.ids[index] = owner.id;
    if (owner.further) this.further++;
    this.jump(index, pose);
    return index;
  }

  /** Returns the owner that now has this index, if any. */
  remove(index: number): Owner | undefined {
    if (this.owners[index].further) this.further--;
    const last = this.owners.pop();
    this.dirty = true;
    if (!last || index === this.owners.length) return undefined;
    const from = this.owners.length * STRIDE;
    this.data.copyWithin(index * STRIDE, from, from + STRIDE);
    this.ids[index] = last.id;
    return (this.owners[index] = last);
  }

  jump(index: number, pose: Pose): void {
    const at = index * STRIDE;
    this.aim(at, pose);
    pose.position.toArray(this.data, at + START);
    pose.rotation.toArray(this.data, at + START_TURN);
    pose.rotation.toArray(this.data, at + END_TURN);
    this.time(at, 0, 1e-3);
  }

  glide(index: number, pose: Pose, now: number, seconds: number): void {
    const { rotation } = this;
    rotation[0] = pose.rotation.x;
    rotation[1] = pose.rotation.y;
    rotation[2] = pose.rotation.z;
    rotation[3] = pose.rotation.w;
    this.turn(index, rotation, now, seconds);
    this.aim(index * STRIDE, pose);
  }

  /** It sets off from wherever it is being drawn, so a late snapshot never makes it jerk. */
  turn(index: number, to: Float64Array, now: number, seconds: number): void {
    const { data } = this;
    const at = index * STRIDE;
    const progress = progressOf(data, at, now);
    data[at + START] = mix(data[at + START], data[at + END], progress);
    data[at + START + 1] = mix(data[at + START + 1], data[at + END + 1], progress);
    data[at + START + 2] = mix(data[at + START + 2], data[at + END + 2], progress);

    const from = at + START_TURN;
    const end = at + END_TURN;
    const x = mix(data[from], data[end], progress);
    const y = mix(data[from + 1], data[end + 1], progress);
    const z = mix(data[from + 2], data[end + 2], progress);
    const w = mix(data[from + 3], data[end + 3], progress);
    // A quaternion's negative is the same rotation, and one of the two has the shorter way to go.
    const sign = 1 - 2 * Number(x * to[0] + y * to[1] + z * to[2] + w * to[3] < 0);
    const factor = sign / Math.sqrt(x * x + y * y + z * z + w * w + 1e-30);
    data[from] = x * factor;
    data[from + 1] = y * factor;
    data[from + 2] = z * factor;
    data[from + 3] = w * factor;
    data[end] = to[0];
    data[end + 1] = to[1];
    data[end + 2] = to[2];
    data[end + 3] = to[3];
    this.time(at, now, seconds);
  }

  /** Where it is heading. */
  goal(index: number, position: Vector3): Vector3 {
    return position.fromArray(this.data, index * STRIDE + END);
  }

  keepTurn(index: number, pose: Pose): void {
    pose.rotation.fromArray(this.data, index * STRIDE + END_TURN);
  }

  /** It uses `spare` if that is the right size, because fresh memory costs more than the copy. */
  copy(spare?: Instances): Instances {
    const { data, ids } =
      spare?.ids.length === this.ids.length ? spare : emptyInstances(this.ids.length / ROW);
    const count = this.owners.length;
    data.set(this.data.subarray(0, count * STRIDE));
    ids.set(this.ids.subarray(0, count));
    this.dirty = false;
    return { count, entities: count - this.further, data, ids };
  }

  clear(): void {
    this.dirty ||= this.owners.length > 0;
    this.owners.length = this.further = 0;
  }

  private time(at: number, now: number, seconds: number): void {
    this.data[at + START + 3] = now;
    this.data[at + END + 3] = seconds;
    this.dirty = true;
  }

  private aim(at: number, pose: Pose): void {
    pose.position.toArray(this.data, at + END);
    pose.scale.toArray(this.data, at + LOOK);
    this.data[at + LOOK + 3] = pose.colour;
  }

  private grow(): void {
    const { data, ids } = emptyInstances(Math.ceil((1.25 * this.owners.length) / ROW));
    data.set(this.data);
    ids.set(this.ids);
    this.data = data;
    this.ids = ids;
  }
}
