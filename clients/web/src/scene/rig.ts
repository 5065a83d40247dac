// The camera: how it is moved, and which part of the ground it sees.
import type { View } from '@orrery/client';
import {
  Box2,
  type Box3,
  MOUSE,
  PerspectiveCamera,
  Plane,
  type Ray,
  Raycaster,
  Spherical,
  TOUCH,
  Vector2,
  Vector3,
} from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

const FIELD_OF_VIEW = 40;
/** A camera that a player steers sees wider, and as far as one that orbits at this range. */
const STEERED = { fieldOfView: 68, range: 30, near: 0.08 };
const TILT = 0.98;
const HEADING = 0.5;
/** Haze hides what is further away than this many times the distance to the focus. */
const SIGHT = 4;
/** A view's edges are whole multiples of this many metres, so that a small move changes nothing. */
const VIEW_GRAIN = 8;
/** What is framed fills this share of the opening. */
const FILL = 0.9;
const LEAST_FRAMED_METRES = 5;

/** The places on the canvas that see furthest to each side. */
const OUTERMOST = [
  [-1, -1],
  [1, -1],
  [-1, 1],
  [0, 1],
  [1, 1],
];

/** The part of the canvas that no panel covers, in shares of its width and height. */
export interface Opening {
  /** Of its centre, from the top left. */
  x: number;
  y: number;
  width: number;
  height: number;
}

export const WHOLE_CANVAS: Opening = { x: 0.5, y: 0.5, width: 1, height: 1 };

export class Rig {
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  readonly controls: OrbitControls;
  topDown = false;
  /** The focus is drawn in the middle of this. */
  opening = WHOLE_CANVAS;
  /** While a player steers the camera: how it stood before. */
  private parked?: Spherical;

  constructor(canvas: HTMLCanvasElement) {
    this.camera.position.setFromSphericalCoords(30, TILT, HEADING);
    this.controls = new OrbitControls(this.camera, canvas);
    Object.assign(this.controls, {
      screenSpacePanning: false,
      minDistance: 0.5,
      maxDistance: 20_000,
    });
    this.setTopDown(false);
  }

  get range(): number {
    return this.parked ? STEERED.range : this.controls.getDistance();
  }

  /** While it is steered, its owner places the camera before each frame, and it does not orbit. */
  setSteered(steered: boolean): void {
    const { controls, parked } = this;
    this.parked = steered
      ? new Spherical(this.range, controls.getPolarAngle(), controls.getAzimuthalAngle())
      : undefined;
    controls.enabled = !steered;
    this.camera.fov = steered ? STEERED.fieldOfView : FIELD_OF_VIEW;
    if (parked && !steered) this.stand(parked);
  }

  setTopDown(topDown: boolean): void {
    this.topDown = topDown;
    const { controls } = this;
    controls.maxPolarAngle = topDown ? 0 : 0.49 * Math.PI;
    controls.enableRotate = !topDown;
    controls.mouseButtons.LEFT = topDown ? MOUSE.PAN : MOUSE.ROTATE;
    controls.touches.ONE = topDown ? TOUCH.PAN : TOUCH.ROTATE;
    this.stand(new Spherical(this.range, topDown ? 0 : TILT, topDown ? 0 : HEADING));
  }

  /** Keeps its angle, and its distance unless one is given. */
  lookAt(point: Vector3, range = this.range): void {
    const { controls } = this;
    const offset = new Spherical(range, controls.getPolarAngle(), controls.getAzimuthalAngle());
    controls.target.copy(point);
    this.stand(offset);
  }

  /** Stands as near as it can with every corner inside the opening. */
  frame(bounds: Box3): void {
    const { camera, opening } = this;
    const centre = bounds.getCenter(new Vector3());
    const half = bounds.getSize(new Vector3()).divideScalar(2);
    half.max(new Vector3(LEAST_FRAMED_METRES / 2, 0, LEAST_FRAMED_METRES / 2));
    const slope = FILL * Math.tan((FIELD_OF_VIEW * Math.PI) / 360);
    const toCamera = camera.quaternion.clone().invert();
    let range = 0;
    for (let corner = 0; corner < 8; corner++) {
      const signs = new Vector3(corner & 1 || -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1);
      const { x, y, z } = signs.multiply(half).applyQuaternion(toCamera);
      const across = Math.abs(x) / (camera.aspect * opening.width);
      range = Math.max(range, z + Math.max(across, Math.abs(y) / opening.height) / slope);
    }
    this.lookAt(centre, range);
  }

  /** Slides over the ground by shares of its range, in the screen's directions with y up. */
  pan(x: number, y: number): void {
    const step = this.toGround(x * this.range, y * this.range);
    this.lookAt(new Vector3(step.x, 0, step.z).add(this.controls.target));
  }

  /** Takes radians. From the top down it does nothing. */
  orbit(turn: number, tilt: number): void {
    const { controls } = this;
    if (this.topDown) return;
    const [polar, azimuth] = [controls.getPolarAngle(), controls.getAzimuthalAngle()];
    this.stand(new Spherical(this.range, polar + tilt, azimuth + turn));
  }

  zoom(factor: number): void {
    this.lookAt(this.controls.target, this.range * factor);
  }

  /** Call it before drawing. */
  settle(): void {
    const { aspect } = this.camera;
    const { x, y } = this.parked ? WHOLE_CANVAS : this.opening;
    this.camera.setViewOffset(aspect, 1, (0.5 - x) * aspect, 0.5 - y, aspect, 1);
    this.camera.near = this.parked ? STEERED.near : this.range / 100;
    this.camera.far = this.range * 12;
    this.camera.updateProjectionMatrix();
    this.camera.updateMatrixWorld();
  }

  /** Takes a place on the canvas, from -1 to 1 each way. */
  ray(x: number, y: number): Ray {
    this.settle();
    const caster = new Raycaster();
    caster.setFromCamera(new Vector2(x, y), this.camera);
    return caster.ray;
  }

  /** Where a ray comes down to the height of the focus, or passes out of sight. */
  landing(ray: Ray): Vector3 {
    const level = new Plane(new Vector3(0, 1, 0), -this.controls.target.y);
    return ray.at(
      Math.min(ray.distanceToPlane(level) ?? Infinity, SIGHT * this.range),
      new Vector3(),
    );
  }

  /** Turns a direction on the screen, with y up, into one on the ground. */
  toGround(x: number, y: number): { x: number; z: number } {
    const turned = new Vector2(x, -y).rotateAround(
      new Vector2(),
      -this.controls.getAzimuthalAngle(),
    );
    return { x: turned.x, z: turned.y };
  }

  /** What it sees, cut down around the focus to the longest side that the server allows. */
  view(maxSide: number): View {
    const focus = new Vector2(this.controls.target.x, this.controls.target.z);
    const seen = new Box2().expandByPoint(focus);
    // A player turns round faster than a new view comes.
    if (this.parked) seen.expandByScalar(SIGHT * this.range);
    for (const [x, y] of this.parked ? [] : OUTERMOST) {
      const point = this.landing(this.ray(x, y));
      seen.expandByPoint(new Vector2(point.x, point.z));
    }
    seen.min.divideScalar(VIEW_GRAIN).floor().multiplyScalar(VIEW_GRAIN);
    seen.max.divideScalar(VIEW_GRAIN).ceil().multiplyScalar(VIEW_GRAIN);
    seen.min.max(
      focus
        .clone()
        .round()
        .subScalar(maxSide / 2),
    );
    seen.max.min(seen.min.clone().addScalar(maxSide));
    const centre = seen.getCenter(new Vector2());
    return {
      x: centre.x,
      z: centre.y,
      width: seen.max.x - seen.min.x,
      depth: seen.max.y - seen.min.y,
    };
  }

  private stand(offset: Spherical): void {
    if (this.parked) return;
    this.camera.position.setFromSpherical(offset.makeSafe()).add(this.controls.target);
    this.controls.update();
  }
}
