// Keeps one instance for each part of each collider, in a batch for each style.
import type { Entity } from '@orrery/client';
import { Vector3 } from 'three/src/math/Vector3.js';

import { keyOf, MODEL_FORMS, type ModelForm, NEUTRAL_SHADES, type Style } from '../instances';
import { Batch, type Glide, MAX_METRES_PER_TICK } from './batch';
import { type Collider, type Part, placePart, type ShapeReader } from './collider';
import { Pose, type PoseReader } from './pose';

const TRIGGER_COLOUR = 0x4fd6a0;
const SWITCHED_OFF_COLOUR = 0x8b97ab;

/** Starts fetching the asset. False if the page cannot have it. */
export type AskForModel = (form: ModelForm, asset: string) => boolean;

export function styleOfPart({ kind, asset }: Part, ghost: boolean, ask: AskForModel): Style {
  const form = kind === 'sphere' ? 'capsule' : kind;
  const modelled = MODEL_FORMS.some((each) => each === form && ask(each, asset));
  return { form, ghost, asset: modelled ? asset : '' };
}

interface Slot {
  id: bigint;
  further: boolean;
  /** Where it belongs. */
  batch: Batch<Slot>;
  /** -1 while it is not drawn. */
  index: number;
}

interface Body extends Collider {
  /** One for each part. */
  slots: Slot[];
}

export class ColliderPlacer {
  /** By the key of their style. */
  readonly batches = new Map<string, Batch<Slot>>();
  /** By an entity's handle. */
  private bodies: (Body | undefined)[] = [];
  private reader?: ShapeReader;
  private readonly pose = new Pose();
  private readonly point = new Vector3();

  constructor(private readonly askForModel: AskForModel) {}

  /** Forgets everything. With no reader, no entity has a collider. */
  start(reader: ShapeReader | undefined): void {
    for (const batch of this.batches.values()) batch.clear();
    this.bodies = [];
    this.reader = reader;
  }

  has(handle: number): boolean {
    return this.bodies[handle] !== undefined;
  }

  /** `whole` is the entity's transform. False if it has no collider to draw. */
  place(entity: Entity, handle: number, whole: Pose, poses: PoseReader, glide: Glide): boolean {
    const { reader, pose } = this;
    if (!reader) return false;
    const stale = !this.has(handle) || (poses.replica.changesOf(handle) & reader.changes) !== 0;
    const body = stale
      ? this.renew(entity, handle, reader.read(entity, handle))
      : this.bodies[handle];
    if (!body) return false;
    const neutral = body.trigger
      ? TRIGGER_COLOUR
      : -1 - (((handle * 2654435761) >>> 16) % NEUTRAL_SHADES);
    pose.colour = body.enabled
      ? (poses.colourOf(handle) ?? body.colour ?? neutral)
      : SWITCHED_OFF_COLOUR;
    const teleported = poses.jumpedAfter(handle, poses.replica.tick - glide.ticks);
    for (let at = 0; at < body.parts.length; at++) {
      const slot = body.slots[at];
      if (placePart(body.parts[at], whole, pose)) this.move(slot, glide, teleported);
      else this.vacate(slot);
    }
    return true;
  }

  remove(handle: number): void {
    const body = this.bodies[handle];
    if (!body) return;
    for (const slot of body.slots) this.vacate(slot);
    this.bodies[handle] = undefined;
  }

  /** A part that stays in its batch keeps its instance, so that it glides on. */
  private renew(entity: Entity, handle: number, collider?: Collider): Body | undefined {
    if (!collider || collider.parts.length === 0) return void this.remove(handle);
    const old = this.bodies[handle]?.slots ?? [];
    const slots = collider.parts.map((part, at) => {
      const batch = this.batchFor(part, collider.trigger || !collider.enabled);
      return old.at(at)?.batch === batch
        ? old[at]
        : { id: entity.id, further: at > 0, batch, index: -1 };
    });
    for (const slot of old.filter((each, at) => each !== slots[at])) this.vacate(slot);
    while (this.bodies.length < handle) this.bodies.push(undefined);
    const { parts, trigger, enabled, colour } = collider;
    return (this.bodies[handle] = { parts, trigger, enabled, colour, slots });
  }

  private batchFor(part: Part, ghost: boolean): Batch<Slot> {
    const key = keyOf(styleOfPart(part, ghost, this.askForModel));
    const batch = this.batches.get(key) ?? new Batch();
    this.batches.set(key, batch);
    return batch;
  }

  private move(slot: Slot, { now, seconds, ticks }: Glide, teleported: boolean): void {
    const { pose } = this;
    const { batch, index } = slot;
    if (index < 0) slot.index = batch.add(slot, pose);
    else if (
      teleported ||
      batch.goal(index, this.point).distanceTo(pose.position) > MAX_METRES_PER_TICK * ticks
    )
      batch.jump(index, pose);
    else batch.glide(index, pose, now, seconds);
  }

  private vacate(slot: Slot): void {
    if (slot.index < 0) return;
    const moved = slot.batch.remove(slot.index);
    if (moved) moved.index = slot.index;
    slot.index = -1;
  }
}
