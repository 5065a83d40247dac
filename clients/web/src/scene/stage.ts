// The 3D view: it draws the crowd, and puts labels on a few.
import { type Box3, Color, type Ray, Scene, Vector3, WebGLRenderer } from 'three';

import type { DebugLabel, DebugShape } from '../api';
import type { Picture } from '../instances';
import { Captions } from './captions';
import { Crowd } from './crowd';
import { createGround } from './ground';
import { NavigationOverlay } from './navigation_overlay';
import { type Outline, Outlines } from './outlines';
import { Pacer } from './pacer';
import { Rig } from './rig';
import { BACKDROP, uniforms } from './shapes';
import { Wireframes } from './wireframes';

/** No glide lasts this long. */
const PAST_ANY_GLIDE_SECONDS = 10;

export class Stage {
  readonly rig: Rig;
  readonly crowd = new Crowd();
  readonly pacer: Pacer;
  readonly outlines = new Outlines();
  readonly wireframes = new Wireframes();
  readonly navigation = new NavigationOverlay(() => this.pacer.request());
  /** Otherwise each entity is drawn where the last snapshot has it. */
  gliding = true;
  /** Called before each frame, to move the camera. */
  aim = (now: number): void => void now;

  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly captions = new Captions();
  private readonly markers = new Map<HTMLElement, bigint>();
  private movingUntil = 0;

  /** Throws if the browser has no WebGL 2. */
  constructor(readonly canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.scene.background = new Color(BACKDROP);
    this.scene.add(createGround(), this.crowd.object, this.outlines.object, this.wireframes.object);
    this.scene.add(this.navigation.object);
    canvas.after(this.captions.element);
    this.pacer = new Pacer(this.renderer.getContext() as WebGL2RenderingContext, () => this.draw());
    this.rig = new Rig(canvas);
    this.rig.controls.addEventListener('change', () => this.pacer.request());
    canvas.addEventListener('webglcontextrestored', () => this.pacer.request());
    new ResizeObserver(() => this.pacer.request()).observe(canvas);
    this.fit();
  }

  /** Returns what the picture replaces. */
  show(picture: Picture, movingUntil: number): Picture {
    this.movingUntil = movingUntil;
    if (Object.keys(picture).length > 0) this.pacer.request();
    return this.crowd.show(picture);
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
    const radius = this.crowd.locate(id, now, point);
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
    return this.crowd.pick(this.rayThrough(event), uniforms.pixel.value, this.seconds());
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

  /** The time that glides are drawn at. */
  private seconds(): number {
    return performance.now() / 1000 + (this.gliding ? 0 : PAST_ANY_GLIDE_SECONDS);
  }

  private draw(): boolean {
    const now = this.seconds();
    this.fit();
    this.aim(now);
    this.rig.settle();
    uniforms.now.value = now;
    uniforms.range.value = this.rig.range;
    uniforms.focus.value.copy(this.rig.controls.target);
    this.renderer.render(this.scene, this.rig.camera);
    this.captions.layOut(this.rig.camera, this.canvas.clientWidth, this.canvas.clientHeight);
    for (const [element, id] of this.markers) this.pin(element, id, now);
    return now < this.movingUntil;
  }

  private pin(element: HTMLElement, id: bigint, now: number): void {
    const point = new Vector3();
    const radius = this.crowd.locate(id, now, point);
    const distance = point.distanceTo(this.rig.camera.position);
    const { x, y, z } = point.project(this.rig.camera);
    element.hidden = radius === undefined || Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1;
    element.style.translate = `${((1 + x) / 2) * this.canvas.clientWidth}px ${((1 - y) / 2) * this.canvas.clientHeight}px`;
    element.style.setProperty('--radius', `${(radius ?? 0) / (distance * uniforms.pixel.value)}px`);
  }
}
