// The lines, boxes and spheres that systems draw. They show through whatever is in front of them.
import {
  BufferAttribute,
  BufferGeometry,
  LineSegments,
  Matrix4,
  Quaternion,
  ShaderMaterial,
  Vector3,
} from 'three';

import type { DebugShape } from '../api';
import { SHADING, uniforms } from './shapes';

/** With more spheres than this, each gets fewer sides. */
const MAX_SMOOTH_SPHERES = 1000;

/** The two ends of each edge. */
type Model = Vector3[];

/** Its corners differ by one bit along each edge. */
const CUBE: Model = [1, 2, 4].flatMap((axis) =>
  [0, 1, 2, 3, 4, 5, 6, 7]
    .filter((corner) => !(corner & axis))
    .flatMap((corner) => [corner, corner | axis])
    .map((corner) => new Vector3(corner & 1, (corner >> 1) & 1, corner >> 2).subScalar(0.5)),
);

/** Three circles. */
function sphereOf(sides: number): Model {
  const circle = Array.from({ length: 2 * sides }, (_, end) => {
    const angle = (2 * Math.PI * Math.ceil(end / 2)) / sides;
    return [Math.cos(angle), Math.sin(angle)];
  });
  return [
    ...circle.map(([u, v]) => new Vector3(u, v, 0)),
    ...circle.map(([u, v]) => new Vector3(u, 0, v)),
    ...circle.map(([u, v]) => new Vector3(0, u, v)),
  ];
}

const SMOOTH_SPHERE = sphereOf(32);
const ROUGH_SPHERE = sphereOf(8);

const MATERIAL = new ShaderMaterial({
  uniforms,
  depthTest: false,
  transparent: true,
  vertexShader: /* glsl */ `
    attribute vec3 tint;
    varying vec3 colour, point;
    void main() {
      colour = tint;
      point = position;
      gl_Position = projectionMatrix * (viewMatrix * vec4(position, 1.0));
    }`,
  fragmentShader: /* glsl */ `${SHADING}
    varying vec3 colour, point;
    void main() { gl_FragColor = vec4(colour, 1.0 - haze(point)); }`,
});

export class Wireframes {
  readonly object = new LineSegments(new BufferGeometry(), MATERIAL);
  private points = new Float32Array(0);
  private tints = new Uint8Array(0);

  constructor() {
    this.object.frustumCulled = false;
    this.object.visible = false;
  }

  show(shapes: DebugShape[]): void {
    const spheres = shapes.filter(({ kind }) => kind === 'sphere').length;
    const sphere = spheres > MAX_SMOOTH_SPHERES ? ROUGH_SPHERE : SMOOTH_SPHERE;
    const ends = { line: 2, box: CUBE.length, sphere: sphere.length };
    const count = shapes.reduce((sum, { kind }) => sum + ends[kind], 0);
    this.reserve(count);

    const [centre, scale] = [new Vector3(), new Vector3()];
    const [turn, pose] = [new Quaternion(), new Matrix4()];
    let at = 0;
    for (const shape of shapes) {
      if (shape.kind === 'line') {
        this.points.set(shape.from, at);
        this.points.set(shape.to, at + 3);
      } else if (shape.kind === 'box') {
        turn.fromArray(shape.rotation).normalize();
        pose.compose(centre.fromArray(shape.centre), turn, scale.fromArray(shape.size));
        this.place(CUBE, pose, at);
      } else {
        pose.compose(
          centre.fromArray(shape.centre),
          turn.identity(),
          scale.setScalar(shape.radius),
        );
        this.place(sphere, pose, at);
      }
      at = this.paint(shape.colour, at, ends[shape.kind]);
    }

    const { geometry } = this.object;
    for (const attribute of Object.values(geometry.attributes)) attribute.needsUpdate = true;
    geometry.setDrawRange(0, count);
    this.object.visible = count > 0;
  }

  private place(model: Model, { elements: m }: Matrix4, at: number): void {
    const { points } = this;
    for (const { x, y, z } of model) {
      points[at++] = m[0] * x + m[4] * y + m[8] * z + m[12];
      points[at++] = m[1] * x + m[5] * y + m[9] * z + m[13];
      points[at++] = m[2] * x + m[6] * y + m[10] * z + m[14];
    }
  }

  /** Returns where the next shape begins. */
  private paint(colour: string, at: number, ends: number): number {
    const { tints } = this;
    const rgb = parseInt(colour.slice(1), 16);
    for (let end = 0; end < ends; end++) {
      tints[at++] = rgb >> 16;
      tints[at++] = rgb >> 8;
      tints[at++] = rgb;
    }
    return at;
  }

  private reserve(ends: number): void {
    const needed = 3 * ends;
    if (needed <= this.points.length && 4 * needed >= this.points.length) return;
    const room = 3 * Math.ceil(1.25 * ends);
    [this.points, this.tints] = [new Float32Array(room), new Uint8Array(room)];
    this.object.geometry.dispose();
    this.object.geometry = new BufferGeometry()
      .setAttribute('position', new BufferAttribute(this.points, 3))
      .setAttribute('tint', new BufferAttribute(this.tints, 3, true));
  }
}
