// Makes the instances of a player's predicted entities, of their descendants, and of the ghosts that
// show where the server has them. They are few, so it starts afresh each time.
import type { Entity, PredictedEntity, Predictor, Replica } from '@orrery/client';
import { Vector3 } from 'three/src/math/Vector3.js';

import { keyOf, type Picture } from '../instances';
import type { Point, Step } from '../messages';
import { Batch, type Glide, MAX_METRES_PER_TICK } from './batch';
import { ColliderReader, placePart } from './collider';
import { type AskForModel, styleOfPart } from './collider_placer';
import { dress, type Local, Pose, PoseReader } from './pose';

const GHOST_COLOUR = 0xffbe28;

/** What is drawn, besides the predicted entities themselves. */
export interface Cast {
  /** The replica's entities that hang from a predicted one. */
  descendants: Entity[];
  hidden: Set<bigint>;
  ghosts: boolean;
}

interface Piece {
  /** Its batch's key in a picture. */
  key: string;
  pose: Pose;
}

export class PredictedPlacer {
  private readonly batches = new Map<string, Batch<{ id: bigint; further: boolean }>>();
  private readers?: { poses: PoseReader; colliders?: ColliderReader };
  /** By key: where each was last put. */
  private last = new Map<bigint, PredictedEntity>();

  constructor(private readonly askForModel: AskForModel) {}

  /** Each sets off from where it was last put. Returns the step of the entity `own`. */
  update(
    replica: Replica,
    predictor: Pick<Predictor, 'read'> | undefined,
    frame: PredictedEntity[],
    cast: Cast,
    glide: Glide,
    own?: bigint,
  ): Step | undefined {
    if (this.readers?.poses.replica !== replica)
      this.readers = { poses: new PoseReader(replica), colliders: ColliderReader.of(replica) };
    const { poses } = this.readers;
    for (const batch of this.batches.values()) batch.clear();
    const visible = frame.filter((each) => each.visible);
    const before = visible.map((each) => this.startOf(each));
    const confirmed = frame.map((each) => ({
      ...each,
      position: each.confirmedPosition,
      rotation: each.confirmedRotation,
    }));
    this.last = new Map(visible.map((each) => [each.key, each]));
    const [from, to, server] = [before, visible, confirmed].map(
      (list) => new Map<bigint, Local>(list.map((each) => [each.entity, each])),
    );
    const gone = new Set(cast.hidden);
    for (const each of frame) if (!each.visible) gone.add(each.entity);

    const entities = visible.flatMap((each) => replica.find(each.entity) ?? []);
    for (const entity of new Set([...entities, ...cast.descendants])) {
      if (entity.present && !poses.isWithin(entity, gone))
        this.add(entity.id, this.piecesOf(entity, from), this.piecesOf(entity, to), glide);
    }
    visible.forEach((each, at) => {
      if (replica.find(each.entity)) return;
      const look = appearanceOf(replica, predictor, each.key);
      this.add(each.entity, spawnOf(before[at], look), spawnOf(each, look), glide);
    });
    for (const { entity: id } of cast.ghosts ? frame : []) {
      const entity = replica.find(id);
      const pieces = entity && !cast.hidden.has(id) ? this.piecesOf(entity, server, true) : [];
      this.add(0n, pieces, pieces, glide);
    }

    const player = own ? replica.find(own) : undefined;
    if (!player || !to.has(player.id)) return undefined;
    const [start, end] = [from, to].map((locals) => this.transformOf(player, locals)?.position);
    return start && end && [start.toArray() as Point, end.toArray() as Point];
  }

  /** A copy of each batch that has changed. It takes the memory out of `spare`. */
  takePicture(spare: Picture): Picture {
    const picture: Picture = {};
    for (const [key, batch] of this.batches) {
      if (!batch.dirty) continue;
      picture[key] = batch.copy(spare[key]);
      delete spare[key];
    }
    return picture;
  }

  private startOf(now: PredictedEntity): PredictedEntity {
    const last = this.last.get(now.key) ?? now;
    const way = new Vector3(...now.position).distanceTo(new Vector3(...last.position));
    return way > MAX_METRES_PER_TICK ? now : { ...last, entity: now.entity };
  }

  private transformOf(entity: Entity, locals: Map<bigint, Local>): Pose | undefined {
    const pose = new Pose();
    return this.readers?.poses.readInstead(entity, locals, pose) ? pose : undefined;
  }

  private piecesOf(entity: Entity, locals: Map<bigint, Local>, ghost = false): Piece[] {
    const whole = this.transformOf(entity, locals);
    if (!whole || !this.readers) return [];
    const { poses, colliders } = this.readers;
    const collider = colliders?.read(entity, entity.handle);
    if (collider && collider.parts.length > 0) {
      const faint = ghost || collider.trigger || !collider.enabled;
      return collider.parts.flatMap((part) => {
        const pose = new Pose();
        pose.colour = ghost ? GHOST_COLOUR : (poses.colourOf(entity.handle) ?? -1);
        const key = keyOf(styleOfPart(part, faint, this.askForModel));
        return placePart(part, whole, pose) ? { key, pose } : [];
      });
    }
    if (!poses.readAppearance(entity.handle, whole)) return [];
    if (!ghost) return [{ key: whole.shape, pose: whole }];
    whole.colour = GHOST_COLOUR;
    const form = whole.shape === 'cube' ? 'box' : 'capsule';
    return [{ key: keyOf({ form, ghost, asset: '' }), pose: whole }];
  }

  private add(id: bigint, from: Piece[], to: Piece[], { now, seconds }: Glide): void {
    to.forEach(({ key, pose }, at) => {
      const batch = this.batches.get(key) ?? new Batch();
      this.batches.set(key, batch);
      const index = batch.add({ id, further: at > 0 }, from.at(at)?.pose ?? pose);
      batch.glide(index, pose, now, seconds);
    });
  }
}

/** Only if the game predicts Appearance does a spawn have one before the server makes it. */
function appearanceOf(
  replica: Replica,
  predictor: Pick<Predictor, 'read'> | undefined,
  key: bigint,
): number[] | undefined {
  const fields = replica.component('Appearance')?.fields ?? [];
  const numbers = fields.flatMap(({ name }) => predictor?.read(key, 'Appearance', name) ?? []);
  return numbers.length > 0 ? numbers : undefined;
}

function spawnOf({ position, rotation }: Local, appearance?: number[]): Piece[] {
  const pose = new Pose();
  pose.position.fromArray(position);
  pose.rotation.fromArray(rotation);
  pose.scale.setScalar(1);
  return dress(pose, appearance) ? [{ key: pose.shape, pose }] : [];
}
