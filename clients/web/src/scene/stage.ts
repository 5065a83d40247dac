// The 3D view: it draws the crowd, follows an entity, and puts labels on a few.
import type { Extent } from '@orrery/client';
import { Box3, Color, type Ray, Scene, Vector3, WebGLRenderer } from 'three';

import type { Picture } from '../instances';
import { Crowd } from './crowd';
import { createGround } from './ground';
import { Pacer } from './pacer';
import { Rig } from './rig';
import { BACKDROP, uniforms } from './shapes';

/** At first it asks for no more than this many metres, however large the world. */
const MAX_FIRST_SIDE = 400;

const seconds = (): number => performance.now() / 1000;

export class Stage {
  readonly rig: Rig;
  readonly crowd = new Crowd();
  readonly pacer: Pacer;
  /** The entity that the camera keeps to. */
  following?: bigint;

  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly markers = new Map<HTMLElement, bigint>();
  private movingUntil = 0;

  /** Throws if the browser has no WebGL 2. */
  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.scene.background = new Color(BACKDROP);
    this.scene.add(createGround(), this.crowd.object);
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

  frameExtent({ minX, minZ, maxX, maxZ }: Extent): void {
    const size = new Vector3(maxX - minX, 0, maxZ - minZ).clampScalar(0, MAX_FIRST_SIDE);
    this.rig.frame(
      new Box3().setFromCenterAndSize(
        new Vector3(minX + maxX, 0, minZ + maxZ).divideScalar(2),
        size,
      ),
    );
  }

  /** Lays the ground under what it has, and perhaps brings all of that into sight. */
  survey(frame: boolean): void {
    const { bounds, ground } = this.crowd.measure(seconds());
    uniforms.ground.value = ground;
    if (frame && !bounds.isEmpty()) this.rig.frame(bounds);
    this.pacer.request();
  }

  /** Returns false if the entity is not drawn. */
  closeIn(id: bigint): boolean {
    const point = new Vector3();
    const radius = this.crowd.locate(id, seconds(), point);
    if (radius !== undefined)
      this.rig.lookAt(point, Math.min(this.rig.range, Math.max(18, 12 * radius)));
    return radius !== undefined;
  }

  /**
   * Keeps the element over the entity, with its radius in pixels as `--radius`, until the function
   * that it returns is called.
   */
  mark(element: HTMLElement, id: bigint): () => void {
    this.markers.set(element, id);
    this.pin(element, id, seconds());
    return () => this.markers.delete(element);
  }

  pick(event: MouseEvent): bigint | undefined {
    return this.crowd.pick(this.rayThrough(event), uniforms.pixel.value, seconds());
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

  private fit(): void {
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

  private draw(): boolean {
    const now = seconds();
    const point = new Vector3();
    this.fit();
    if (
      this.following !== undefined &&
      this.crowd.locate(this.following, now, point) !== undefined
    ) {
      this.rig.lookAt(point);
    }
    this.rig.settle();
    uniforms.now.value = now;
    uniforms.range.value = this.rig.range;
    uniforms.focus.value.copy(this.rig.controls.target);
    this.renderer.render(this.scene, this.rig.camera);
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
