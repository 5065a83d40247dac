// Reads an entity's Collider, as <orrery/physics/collider.hpp> declares it, into parts to draw.
import type { Component, Entity, Fields, Replica } from '@orrery/client';
import { Quaternion } from 'three/src/math/Quaternion.js';
import { Vector3 } from 'three/src/math/Vector3.js';

import { type Form, MODEL_FORMS } from '../instances';
import type { Pose } from './pose';

const KINDS = ['box', 'sphere', 'capsule', ...MODEL_FORMS, 'compound'] as const;
const xyz = (name: string): string[] => ['x', 'y', 'z'].map((axis) => `${name}.${axis}`);
const SHARED_FIELDS = ['shape', ...xyz('size'), 'radius', 'height', ...xyz('centre'), 'asset'];
const MAX_PARTS = 256;

export interface Part {
  kind: Form | 'sphere';
  size: Vector3;
  radius: number;
  height: number;
  centre: Vector3;
  /** Only a compound's parts have one. */
  rotation?: Quaternion;
  asset: string;
}

export interface Collider {
  parts: Part[];
  trigger: boolean;
  enabled: boolean;
  /** 0xRRGGBB, for one with no Appearance, in place of a neutral shade. */
  colour?: number;
}

/** Reads a component that gives an entity a solid shape. */
export interface ShapeReader {
  /** The bits of `Entity.changes` after which an entity must be read again. */
  readonly changes: number;
  read(entity: Entity, handle: number): Collider | undefined;
}

/** A game may have a component of its own with the same name, so it goes by the fields too. */
function find(replica: Replica, name: string, more: string[]): Component | undefined {
  const component = replica.component(name);
  const field = (path: string) => component?.fields.find((each) => each.name === path);
  const kinds = field('shape')?.enumerators;
  const fits =
    [...SHARED_FIELDS, ...more].every(field) &&
    KINDS.every((kind, number) => kinds?.get(BigInt(number)) === kind);
  return fits ? component : undefined;
}

const vectorOf = (value: unknown): Vector3 => new Vector3().copy(value as Vector3);

export class ColliderReader implements ShapeReader {
  readonly changes: number;
  private readonly buffer?: Component;
  private readonly numbers: Float64Array;
  private readonly at: Record<string, number>;

  /** Nothing if the world has no physics. */
  static of(replica: Replica): ColliderReader | undefined {
    const collider = find(replica, 'Collider', ['trigger']);
    return collider && !collider.buffer ? new ColliderReader(replica, collider) : undefined;
  }

  private constructor(
    private readonly replica: Replica,
    private readonly collider: Component,
  ) {
    const buffer = find(replica, 'ColliderPart', [...xyz('rotation'), 'rotation.w']);
    this.buffer = buffer?.buffer ? buffer : undefined;
    this.changes = (1 << collider.index) | (this.buffer ? 1 << this.buffer.index : 0);
    this.numbers = new Float64Array(collider.fields.length);
    this.at = Object.fromEntries(collider.fields.map(({ name }, index) => [name, index]));
  }

  read(entity: Entity, handle: number): Collider | undefined {
    const { numbers, at } = this;
    if (!this.replica.read(handle, this.collider, numbers)) return undefined;
    const kind = KINDS[numbers[at.shape]] as (typeof KINDS)[number] | undefined;
    if (!kind) return undefined;
    const centre = new Vector3().fromArray(numbers, at['centre.x']);
    const state = { trigger: numbers[at.trigger] !== 0, enabled: entity.enabled(this.collider) };
    if (kind === 'compound') return { parts: this.readParts(entity, centre), ...state };
    // Text can only be read the slow way.
    const named = MODEL_FORMS.some((form) => form === kind);
    const part: Part = {
      kind,
      size: new Vector3().fromArray(numbers, at['size.x']),
      radius: numbers[at.radius],
      height: numbers[at.height],
      centre,
      rotation: undefined,
      asset: named ? ((entity.get(this.collider) as Fields).asset as string) : '',
    };
    return { parts: [part], ...state };
  }

  private readParts(entity: Entity, centre: Vector3): Part[] {
    const elements = (this.buffer && (entity.get(this.buffer) as Fields[] | undefined)) ?? [];
    return elements.slice(0, MAX_PARTS).flatMap((element) => {
      const kind = (['box', 'sphere', 'capsule', 'hull'] as const).find(
        (each) => each === element.shape,
      );
      if (!kind) return [];
      const { x, y, z, w } = element.rotation as Record<string, number>;
      return {
        kind,
        size: vectorOf(element.size),
        radius: element.radius as number,
        height: element.height as number,
        centre: vectorOf(element.centre).add(centre),
        rotation: new Quaternion(x, y, z, w).normalize(),
        asset: element.asset as string,
      };
    });
  }
}

const axis = new Vector3();

/** Writes where the part is in the world, and its size there. False if there is nothing to draw. */
export function placePart(part: Part, whole: Pose, pose: Pose): boolean {
  const { position, rotation, scale } = pose;
  if (part.kind === 'floor') {
    // A grid is neither turned nor scaled with its entity.
    position.addVectors(whole.position, part.centre);
    rotation.identity();
    scale.copy(part.size);
    return scale.x > 0 && scale.z > 0 && Number.isFinite(position.lengthSq() + scale.lengthSq());
  }
  position.copy(part.centre).multiply(whole.scale).applyQuaternion(whole.rotation);
  position.add(whole.position);
  rotation.copy(whole.rotation);
  scale.copy(whole.scale);
  if (part.rotation) {
    rotation.multiply(part.rotation);
    for (let index = 0; index < 3; index++) {
      axis.setScalar(0).setComponent(index, 1).applyQuaternion(part.rotation);
      scale.setComponent(index, axis.multiply(whole.scale).length());
    }
  }
  const y = Math.abs(scale.y);
  const across = Math.max(Math.abs(scale.x), Math.abs(scale.z));
  if (part.kind === 'sphere') {
    scale.setScalar(2 * Math.abs(part.radius) * Math.max(across, y));
  } else if (part.kind === 'capsule') {
    const width = 2 * Math.abs(part.radius) * across;
    scale.set(width, Math.max(width, part.height * y), width);
  } else {
    scale.multiply(part.size);
  }
  return Number.isFinite(position.lengthSq() + scale.lengthSq() + rotation.lengthSq());
}
