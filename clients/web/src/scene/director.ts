// Where the camera goes by itself: after an entity, or to where it shows everything. Either way it
// aims at the part of the canvas that no panel covers.
import type { Extent } from '@orrery/client';
import { Box3, Vector3 } from 'three';

import { type Opening, WHOLE_CANVAS } from './rig';
import type { Stage } from './stage';
import { MAX_FRAMED_SIDE } from './survey';

const SURVEY_PATIENCE_MS = 10_000;
/** A pan of this share of the range lets go of an entity. A tap or a pinch pans less. */
const LETTING_GO = 0.1;
const LEAST_OPENING_PIXELS = 60;

export class Director {
  following?: bigint;

  /** It waits for the entities in view, to lay the ground under them and perhaps to frame them. */
  private survey?: 'ground' | 'frame';
  private surveyBy = 0;
  /** What it shows, until somebody moves the camera. */
  private framed?: Box3;
  private readonly aimedAt = new Vector3();
  private readonly panned = new Vector3();
  private gap?: HTMLElement;

  constructor(private readonly stage: Stage) {
    stage.aim = (now) => this.aim(now);
    stage.rig.controls.addEventListener('start', () => this.yield());
  }

  /** The element fills the space between the panels. */
  aimThrough(gap: HTMLElement): void {
    this.gap = gap;
    new ResizeObserver(() => this.following !== undefined && this.measure()).observe(gap);
  }

  /** With no id, the camera is let go. It stands no further off than `range`, or than suits the entity. */
  follow(id: bigint | undefined, range?: number): void {
    this.following = id;
    if (id === undefined) return;
    const { rig } = this.stage;
    const { point = rig.controls.target, radius = 0 } = this.stage.locate(id) ?? {};
    this.yield();
    this.measure();
    rig.lookAt(point, Math.min(rig.range, range ?? Math.max(18, 12 * radius)));
    this.aimedAt.copy(rig.controls.target);
  }

  /** Shows that part of the ground, and then closes in on the entities that turn out to be there. */
  frameAll(extent: Extent | undefined): void {
    this.follow(undefined);
    if (extent) this.frame(boxAround(extent));
    this.survey = 'frame';
    this.surveyBy = performance.now() + SURVEY_PATIENCE_MS;
  }

  frameGround(extent: Extent): void {
    this.follow(undefined);
    this.yield();
    this.frame(boxAround(extent));
  }

  /** Call it when the panels or the window have changed. */
  refit(): void {
    if (this.framed) this.frame(this.framed);
  }

  /** The user has taken the camera. */
  yield(): void {
    this.survey &&= 'ground';
    this.framed = undefined;
    this.panned.set(0, 0, 0);
  }

  /** Call it with each picture. A slow page may never have all of a large world at one tick. */
  notePicture(inStep: boolean): void {
    const ready = inStep || performance.now() > this.surveyBy;
    if (!this.survey || !ready || this.stage.crowd.size === 0) return;
    const bounds = this.stage.survey();
    if (this.survey === 'frame' && !bounds.isEmpty()) this.frame(bounds);
    this.survey = undefined;
  }

  private frame(bounds: Box3): void {
    this.framed = bounds;
    this.stage.fit();
    this.measure();
    this.stage.rig.frame(bounds);
  }

  private measure(): void {
    this.stage.rig.opening = openingOf(this.gap, this.stage.canvas);
    this.stage.pacer.request();
  }

  private aim(now: number): void {
    if (this.following === undefined) return;
    const { rig } = this.stage;
    const { target } = rig.controls;
    this.panned.add(target).sub(this.aimedAt);
    if (this.panned.length() > LETTING_GO * rig.range) return this.follow(undefined);
    const found = this.stage.locate(this.following, now);
    if (found) rig.lookAt(found.point);
    this.aimedAt.copy(target);
  }
}

function boxAround({ minX, minZ, maxX, maxZ }: Extent): Box3 {
  return new Box3().setFromCenterAndSize(
    new Vector3(minX + maxX, 0, minZ + maxZ).divideScalar(2),
    new Vector3(maxX - minX, 0, maxZ - minZ).clampScalar(0, MAX_FRAMED_SIDE),
  );
}

function openingOf(gap: HTMLElement | undefined, canvas: HTMLCanvasElement): Opening {
  const box = gap?.getBoundingClientRect();
  if (!box || Math.min(box.width, box.height) < LEAST_OPENING_PIXELS) return WHOLE_CANVAS;
  const { clientWidth, clientHeight } = canvas;
  return {
    x: (box.left + box.width / 2) / clientWidth,
    y: (box.top + box.height / 2) / clientHeight,
    width: box.width / clientWidth,
    height: box.height / clientHeight,
  };
}
