// Rectangles on the ground, which show what other clients see.
import {
  BufferGeometry,
  Color,
  Float32BufferAttribute,
  LineBasicMaterial,
  LineSegments,
} from 'three';

import type { Rectangle } from '../api';

export interface Outline {
  area: Rectangle;
  colour: string;
}

/** Where a side with no bound is drawn, which is out of sight. */
const FAR = 1e5;

export class Outlines {
  readonly object = new LineSegments(
    new BufferGeometry(),
    new LineBasicMaterial({ vertexColors: true, depthTest: false, transparent: true }),
  );

  show(outlines: Outline[]): void {
    const points: number[] = [];
    const colours: number[] = [];
    for (const { area, colour } of outlines) {
      const xs = [area.min_x ?? -FAR, area.max_x ?? FAR];
      const zs = [area.min_z ?? -FAR, area.max_z ?? FAR];
      for (const x of xs) points.push(x, 0, zs[0], x, 0, zs[1]);
      for (const z of zs) points.push(xs[0], 0, z, xs[1], 0, z);
      const rgb = new Color(colour).toArray();
      for (let end = 0; end < 8; end++) colours.push(...rgb);
    }
    this.object.geometry.dispose();
    this.object.geometry = new BufferGeometry()
      .setAttribute('position', new Float32BufferAttribute(points, 3))
      .setAttribute('color', new Float32BufferAttribute(colours, 3));
    this.object.visible = outlines.length > 0;
  }
}
