// The 3D view: it draws the crowd, and puts labels on a few.
import { type Box3, Color, type Ray, Scene, Vector3, WebGLRenderer } from 'three';

import type { DebugLabel, DebugShape } from '../api';
import type { Picture } from '../instances';
import type { Interval, News, Step } from '../messages';
import { Captions } from './captions';
import { Crowd } from './crowd';
import { createGround } from './ground';
import { NavigationOverlay } from './navigation_overlay';
import { type Outline, Outlines } from './outlines';
import { Pacer } from './pacer';
import { Playhead } from './playhead';
import { Rig } from './rig';
import { BACKDROP, uniforms } from './shapes';
import { createSky } from './sky';
import { Wireframes } from './wireframes';

/** No glide lasts this long. */
const PAST_ANY_GLIDE_SECONDS = 10;

type Prediction = Extract<News, { kind: 'prediction' }>;

function along([from, to]: Step, progress: number): Vector3 {
  return new Vector3(...from).lerp(new Vector3(...to), Math.max(0, Math.min(1, progress)));
}

export class Stage {
  readonly rig: Rig;
  readonly crowd = new Crowd();
  /** Predicted entities are in the present, so they glide by a clock of their own, in seconds. */
  private readonly present = { value: 0 };
  readonly predicted = new Crowd(this.present);
  readonly playhead = new Playhead((picture) =>
    Object.assign(this.spare, this.crowd.show(picture)),
  );
  readonly scene = new Scene();
  readonly pacer: Pacer;
  readonly outlines = new Outlines();
  readonly wireframes = new Wireframes();
  readonly navigation = new NavigationOverlay(() => this.pacer.request());
  /** Otherwise each entity is drawn where the last snapshot has it. */
  gliding = true;
  /** Called before each frame, to move the camera. */
  aim = (now: number): void => void now;
  /** Called in its place, while a player steers the camera. */
  steer?: () => void;
  /** Called before each frame. Each returns true while it has movement left to show. */
  readonly animations = new Set<() => boolean>();

  private readonly renderer: WebGLRenderer;
  private readonly sky = createSky();
  private readonly captions = new Captions();
  private readonly markers = new Map<HTMLElement, bigint>();
  private movingUntil = 0;
  private spare: Picture = {};
  private prediction?: Prediction;

  /** Throws if the browser has no WebGL 2. */
  constructor(readonly canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.scene.background = new Color(BACKDROP);
    this.scene.add(createGround(), this.crowd.object, this.outlines.object, this.wireframes.object);
    this.scene.add(this.navigation.object, this.predicted.object, this.sky);
    canvas.after(this.captions.element);
    this.pacer = new Pacer(this.renderer.getContext() as WebGL2RenderingContext, () => this.draw());
    this.rig = new Rig(canvas);
    this.rig.controls.addEventListener('change', () => this.pacer.request());
    canvas.addEventListener('webglcontextrestored', () => this.pacer.request());
    new ResizeObserver(() => this.pacer.request()).observe(canvas);
    this.fit();
  }

  /** One with an interval waits for the render tick. */
  show(picture: Picture, movingUntil: number, interval?: Interval): void {
    this.movingUntil = movingUntil;
    if (Object.keys(picture).length > 0) this.pacer.request();
    // A player at whose eye the camera is moves in no picture.
    const [from, to] = interval?.player ?? [];
    this.playhead.add(picture, interval, String(from) !== String(to));
    if (this.playhead.moving) this.pacer.request();
  }

  /** The memory of the pictures that have been replaced since the last call. */
  takeSpare(): Picture {
    const { spare } = this;
    this.spare = {};
    return spare;
  }

  /** Returns what its picture replaces. */
  showPrediction(prediction: Prediction): Picture {
    this.prediction = prediction;
    this.pacer.request();
    return this.predicted.show(prediction.picture);
  }

  /** The tick at which the replica's entities are on the screen, if they are drawn by ticks. */
  seenTick(): number | undefined {
    // While nothing moves, the last frame shows the later ticks too.
    if (!this.pacer.wanted) this.advance();
    return this.playhead.shown && Math.max(0, this.playhead.tick);
  }

  /** The Position of the page's player as it is drawn, which is the predicted one if there is one. */
  playerPosition(): Vector3 | undefined {
    const { prediction } = this;
    const { shown, tick } = this.playhead;
    if (prediction?.player)
      return along(prediction.player, (this.present.value - prediction.now) / prediction.seconds);
    return shown?.player && along(shown.player, (tick - shown.from) / (shown.to - shown.from));
  }

  /** How far along the ray the first of the replica's solid colliders is drawn, or Infinity. */
  cast(ray: Ray, except?: bigint): number {
    return this.crowd.cast(ray, this.seconds(), except);
  }

  outline(outlines: Outline[]): void {
    this.outlines.show(outlines);
    this.pacer.request();
  }

  annotate(shapes: DebugShape[], labels: DebugLabel[]): void {
    this.wireframes.show(shapes);
    this.captions.show(labels);
    this.pacer.request();
  }

  /** Lays the ground under what it has, and returns a box around that. */
  survey(): Box3 {
    const { bounds, ground } = this.crowd.measure(this.seconds());
    this.outlines.object.position.y = uniforms.ground.value = ground;
    this.pacer.request();
    return bounds.union(this.navigation.bounds);
  }

  /** Where the entity is drawn, if it is. */
  locate(id: bigint, now = this.seconds()): { point: Vector3; radius: number } | undefined {
    const point = new Vector3();
    const radius =
      this.predicted.locate(id, this.present.value, point) ?? this.crowd.locate(id, now, point);
    return radius === undefined ? undefined : { point, radius };
  }

  /**
   * Keeps the element over the entity, with its radius in pixels as `--radius`, until the function
   * that it returns is called.
   */
  mark(element: HTMLElement, id: bigint): () => void {
    this.markers.set(element, id);
    this.pin(element, id, this.seconds());
    return () => this.markers.delete(element);
  }

  pick(event: MouseEvent): bigint | undefined {
    const [ray, pixel] = [this.rayThrough(event), uniforms.pixel.value];
    // Ghosts, and spawns that the server has yet to make, have the id 0.
    return (
      this.predicted.pick(ray, pixel, this.present.value) ||
      this.crowd.pick(ray, pixel, this.seconds())
    );
  }

  groundAt(event: MouseEvent): Vector3 {
    return this.rig.landing(this.rayThrough(event));
  }

  private rayThrough({ offsetX, offsetY }: MouseEvent): Ray {
    return this.rig.ray(
      (2 * offsetX) / this.canvas.clientWidth - 1,
      1 - (2 * offsetY) / this.canvas.clientHeight,
    );
  }

  /** Makes the camera and the drawing buffer fit the canvas. */
  fit(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const ratio = Math.min(2, devicePixelRatio);
    if (
      this.canvas.width !== Math.floor(width * ratio) ||
      this.canvas.height !== Math.floor(height * ratio)
    ) {
      this.renderer.setDrawingBufferSize(width, height, ratio);
    }
    const { camera } = this.rig;
    camera.aspect = Math.max(1, width) / Math.max(1, height);
    uniforms.pixel.value = (2 * Math.tan((camera.fov * Math.PI) / 360)) / Math.max(1, height);
  }

  private advance(): void {
    if (this.gliding) this.playhead.advance(performance.now());
    else this.playhead.seek(Infinity);
  }

  /** The time that the replica's glides are drawn at. For a player it is in ticks. */
  private seconds(): number {
    const { shown, tick } = this.playhead;
    if (shown) return tick - shown.origin;
    return performance.now() / 1000 + (this.gliding ? 0 : PAST_ANY_GLIDE_SECONDS);
  }

  private draw(): boolean {
    this.advance();
    this.present.value = performance.now() / 1000;
    const now = this.seconds();
    this.fit();
    this.sky.visible = !!this.steer;
    if (this.steer) this.steer();
    else this.aim(now);
    const animated = [...this.animations].filter((animate) => animate()).length > 0;
    this.rig.settle();
    uniforms.now.value = now;
    uniforms.range.value = this.rig.range;
    uniforms.focus.value.copy(this.rig.controls.target);
    this.renderer.render(this.scene, this.rig.camera);
    this.captions.layOut(this.rig.camera, this.canvas.clientWidth, this.canvas.clientHeight);
    for (const [element, id] of this.markers) this.pin(element, id, now);
    const { now: began = 0, seconds = 0 } = this.prediction ?? {};
    return (
      animated ||
      this.playhead.moving ||
      now < this.movingUntil ||
      this.present.value < began + seconds
    );
  }

  private pin(element: HTMLElement, id: bigint, now: number): void {
    const { point = new Vector3(), radius } = this.locate(id, now) ?? {};
    const distance = point.distanceTo(this.rig.camera.position);
    const { x, y, z } = point.project(this.rig.camera);
    element.hidden = radius === undefined || Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1;
    element.style.translate = `${((1 + x) / 2) * this.canvas.clientWidth}px ${((1 - y) / 2) * this.canvas.clientHeight}px`;
    element.style.setProperty('--radius', `${(radius ?? 0) / (distance * uniforms.pixel.value)}px`);
  }
}
