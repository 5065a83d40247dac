// Turns the replica and the predictor's frames into pictures for the page, and says when to show them.
//
// For a spectator, entities chase the newest snapshot by the page's clock. For a player, they go from
// one snapshot exactly to the next by the render tick, because that is how the server rewinds them.
import type { Changes, Client, Predictor, Replica } from '@orrery/client';

import type { Picture } from '../instances';
import { type Display, type Interval, type News, PLAIN_DISPLAY, type Point } from '../messages';
import { deadOf } from '../skirmish/match';
import type { AskForModel } from './collider_placer';
import { Placer } from './placer';
import { type Cast, PredictedPlacer } from './predicted_placer';

/** A glide outlasts the wait for the next snapshot, so that one a little late leaves no pause. */
const GLIDE_SNAPSHOTS = 1.5;
const MAX_GLIDE_SECONDS = 0.6;

/** What it needs of a predictor. */
export type Frames = Pick<Predictor, 'frame' | 'read' | 'status'>;

export class Presenter {
  display: Display = PLAIN_DISPLAY;
  /** That of the last snapshot. */
  tick = 0;
  private readonly placer: Placer;
  private readonly predicted: PredictedPlacer;
  private replica?: Replica;
  private interval?: Omit<Interval, 'renderTick' | 'at'>;
  private movingUntil = 0;
  private dead: bigint[] = [];
  /** The entities that the predictor draws, or that it knows to be gone by that tick. */
  private readonly replaced = new Map<bigint, number | undefined>();

  /** `clockOffset` turns this worker's `performance.now()` into the page's. */
  constructor(
    askForModel: AskForModel,
    private readonly clockOffset: number,
  ) {
    this.placer = new Placer(askForModel);
    this.predicted = new PredictedPlacer(askForModel);
  }

  /** For each snapshot. `tier` is that of the camera's view. */
  update(client: Client, replica: Replica, changes: Changes, tier: number): void {
    const { ticksPerSnapshot = 1, tickRate = 1 } = client.welcome ?? {};
    const { tick } = replica;
    const ticks = Math.max(ticksPerSnapshot << tier, tick - this.tick);
    const own = client.player?.entity;
    const last = replica === this.replica && tick >= this.tick ? this.interval : undefined;
    const exact = !!own && tier === 0;
    // The two ways have different clocks, so no glide of one may be left for the other.
    const afresh = exact ? !last : !!this.interval;
    [this.replica, this.tick, this.dead] = [replica, tick, deadOf(replica)];

    if (exact) {
      const from = last?.to === tick ? last.from : (last?.to ?? tick - 1);
      const origin = last?.origin ?? from - 1;
      const glide = { now: from - origin, seconds: tick - from, ticks };
      this.placer.update(replica, changes, glide, afresh);
      const end = this.placer.positionOf(own, tick - ticks);
      const start = last?.player?.[last.to === tick ? 0 : 1];
      const player = end && ([end.jumped ? end.at : (start ?? end.at), end.at] as [Point, Point]);
      this.interval = { from, to: tick, origin, rate: tickRate, player };
      this.movingUntil = 0;
    } else {
      const now = this.now() / 1000;
      const seconds = Math.min(MAX_GLIDE_SECONDS, (GLIDE_SNAPSHOTS * ticks) / tickRate);
      this.interval = undefined;
      if (this.placer.update(replica, changes, { now, seconds, ticks }, afresh))
        this.movingUntil = now + seconds;
    }
  }

  /** The replica, but for what the predictor draws in its place. */
  takePicture(
    client: Client,
    predictor: Frames | undefined,
    spare: Picture,
  ): { picture: Picture; movingUntil: number; interval?: Interval } {
    this.noteReplaced(predictor);
    this.placer.withhold(new Set([...this.hidden(client), ...this.replaced.keys()]));
    return {
      picture: this.placer.takePicture(spare),
      movingUntil: this.movingUntil,
      interval: this.interval && {
        ...this.interval,
        renderTick: client.renderTick(),
        at: this.now(),
      },
    };
  }

  /** With no predictor, it empties what the page has. */
  takePrediction(
    client: Client,
    predictor: Frames | undefined,
    spare: Picture,
  ): Extract<News, { kind: 'prediction' }> | undefined {
    if (!this.replica) return undefined;
    const frame = predictor?.frame() ?? [];
    const cast: Cast = {
      descendants: this.placer.descendantsOf(new Set(frame.map(({ entity }) => entity))),
      hidden: new Set(this.hidden(client)),
      ghosts: this.display.ghosts,
    };
    const [now, seconds] = [this.now() / 1000, 1 / (client.welcome?.tickRate ?? 1)];
    const glide = { now, seconds, ticks: 1 };
    const own = client.player?.entity;
    const player = this.predicted.update(this.replica, predictor, frame, cast, glide, own);
    return { kind: 'prediction', picture: this.predicted.takePicture(spare), now, seconds, player };
  }

  /** The predictor may hear of an entity's end before the replica does, which must not show it again. */
  private noteReplaced(predictor: Frames | undefined): void {
    const { replaced } = this;
    if (!predictor) return replaced.clear();
    for (const [id, until = predictor.status.confirmedTick] of replaced) {
      if (until > this.tick) replaced.set(id, until);
      else replaced.delete(id);
    }
    for (const { entity } of predictor.frame()) replaced.set(entity, undefined);
  }

  private hidden({ player }: Client): bigint[] {
    return this.display.inside && player ? [...this.dead, player.entity] : this.dead;
  }

  private now(): number {
    return performance.now() + this.clockOffset;
  }
}
