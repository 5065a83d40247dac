// Draws the colliders of one style, and knows the room that each takes up.
import { Box3, Matrix4, Quaternion, Ray, Sphere, Vector3 } from 'three';

import {
  END_TURN,
  LOOK,
  type Model,
  progressOf,
  START_TURN,
  STRIDE,
  type Style,
} from '../instances';
import { designOf, LEVEL_METRES } from './collider_shapes';
import { Layer } from './layer';
import { CYLINDER, FLOOR } from './navigation_shapes';

/** A side of 0 would leave no way from the world back into the instance's frame. */
const LEAST_SCALE = 1e-6;

const [position, scale, point] = [new Vector3(), new Vector3(), new Vector3()];
const corners = [new Vector3(), new Vector3(), new Vector3()] as const;
const [turn, matrix, inverse] = [new Quaternion(), new Matrix4(), new Matrix4()];
const [inner, ball] = [new Ray(), new Sphere()];

export class ColliderLayer extends Layer {
  /** Also while it stands in for a model that the page lacks. */
  ghost = false;
  private model?: Model;
  /** Around an instance, before it is scaled. */
  private readonly box = new Box3();
  private readonly extent = new Vector3();

  constructor(
    readonly style: Style,
    model?: Model,
    now?: { value: number },
  ) {
    super(now);
    this.setModel(style.form === 'cylinder' ? CYLINDER : model);
  }

  /** With none, a form that needs one is drawn as the outline of a box of its size. */
  setModel(model: Model | undefined): void {
    const { form, ghost } = this.style;
    const middle = new Vector3(0, form === 'height_field' ? 0.5 : 0, 0);
    this.model = model;
    this.ghost = ghost || !(model || ['box', 'capsule', 'block', 'floor'].includes(form));
    if (model) this.box.setFromArray(model.vertices);
    else this.box.setFromCenterAndSize(middle, point.setScalar(1));
    this.box.getSize(this.extent);
    const solid = designOf(model ?? (form === 'capsule' ? form : 'box'), this.ghost);
    this.drawBy([form === 'floor' ? FLOOR : solid], {
      extent: { value: this.extent },
      middle: { value: middle },
      ruled: { value: form !== 'block' },
    });
  }

  /** The middle of its box, which a model need not have at its origin. */
  override locate(index: number, now: number, middle: Vector3): number {
    this.box.getCenter(middle).applyMatrix4(this.matrixOf(index, now));
    return this.longestSide(index) / 2;
  }

  isLevel(index: number): boolean {
    return this.longestSide(index) >= LEVEL_METRES;
  }

  /** Writes a box around it, along the world's axes. */
  bound(index: number, now: number, bounds: Box3): Box3 {
    return bounds.copy(this.box).applyMatrix4(this.matrixOf(index, now));
  }

  /** How far along the ray it is hit, or Infinity. A box that the ray starts in is not hit. */
  hit(index: number, now: number, ray: Ray): number {
    inner.copy(ray).applyMatrix4(inverse.copy(this.matrixOf(index, now)).invert());
    if (!inner.intersectBox(this.box, point)) return Infinity;
    if (this.style.form === 'capsule') return hitCapsule(ray);
    const found = this.model ? hitModel(this.model) : !this.box.containsPoint(inner.origin);
    return found ? point.applyMatrix4(matrix).distanceTo(ray.origin) : Infinity;
  }

  private longestSide(index: number): number {
    const { x, y, z } = point
      .fromArray(this.instances.data, index * STRIDE + LOOK)
      .multiply(this.extent);
    return Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
  }

  /** It also leaves its parts in `position`, `turn` and `scale`. */
  private matrixOf(index: number, now: number): Matrix4 {
    const { data } = this.instances;
    const at = index * STRIDE;
    const progress = progressOf(data, at, now);
    const part = (axis: number): number =>
      data[at + START_TURN + axis] * (1 - progress) + data[at + END_TURN + axis] * progress;
    super.locate(index, now, position);
    turn.set(part(0), part(1), part(2), part(3)).normalize();
    scale.fromArray(data, at + LOOK);
    scale.set(scale.x || LEAST_SCALE, scale.y || LEAST_SCALE, scale.z || LEAST_SCALE);
    return matrix.compose(position, turn, scale);
  }
}

/** It takes the ball along the axis that the ray passes nearest to, which is near enough to pick. */
function hitCapsule(ray: Ray): number {
  const [top, bottom] = corners;
  const stem = point.set(0, (scale.y - scale.x) / 2, 0).applyQuaternion(turn);
  ball.set(position, scale.x / 2);
  if (scale.y > scale.x)
    ray.distanceSqToSegment(
      top.addVectors(position, stem),
      bottom.subVectors(position, stem),
      undefined,
      ball.center,
    );
  if (ball.containsPoint(ray.origin)) return Infinity;
  return ray.intersectSphere(ball, point)?.distanceTo(ray.origin) ?? Infinity;
}

/** Leaves in `point` where `inner` first meets a triangle. */
function hitModel({ vertices, triangles }: Model): boolean {
  let nearest = Infinity;
  for (let at = 0; at < triangles.length; at += 3) {
    for (let corner = 0; corner < 3; corner++)
      corners[corner].fromArray(vertices, 3 * triangles[at + corner]);
    if (inner.intersectTriangle(...corners, false, point))
      nearest = Math.min(nearest, point.distanceTo(inner.origin));
  }
  inner.at(nearest, point);
  return nearest < Infinity;
}
