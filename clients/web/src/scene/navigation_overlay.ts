// What an admin sees of navigation: the true ground, and one agent's path.
import { Box3, Group, Vector3 } from 'three';
import { LineMaterial } from 'three/addons/lines/LineMaterial.js';
import { LineSegments2 } from 'three/addons/lines/LineSegments2.js';
import { LineSegmentsGeometry } from 'three/addons/lines/LineSegmentsGeometry.js';

import type { Ground, Point } from '../ground';
import { gridSheet, linkArcs, meshSheets, type Sheet } from './navigation_ground';
import { MAX_FRAMED_SIDE } from './survey';

/** Lines of a width in pixels. WebGL's own are one pixel wide, and get lost in a crowd. */
class Stroke {
  readonly object: LineSegments2;

  constructor(color: number, linewidth: number, depthTest: boolean, order: number) {
    const look = { color, linewidth, depthTest, depthWrite: false, transparent: true };
    this.object = new LineSegments2(new LineSegmentsGeometry(), new LineMaterial(look));
    this.object.renderOrder = order;
    this.object.frustumCulled = this.object.visible = false;
  }

  /** Takes the x, y and z of both ends of each piece. */
  show(ends: number[]): void {
    this.object.geometry.dispose();
    this.object.visible = ends.length > 0;
    if (ends.length > 0) this.object.geometry = new LineSegmentsGeometry().setPositions(ends);
  }
}

export class NavigationOverlay {
  readonly object = new Group();
  /** Around the grid, unless that is too large to frame. */
  readonly bounds = new Box3();
  /** Of the ground that is shown. */
  fingerprint?: string;
  path: Point[] = [];

  private sheets: Sheet[] = [];
  private readonly links = new Stroke(0xffc24a, 3, true, 1);
  /** A dark edge and a bright core, which show through whatever is in front. */
  private readonly pathStrokes = [
    new Stroke(0x0a0e17, 7, false, 2),
    new Stroke(0xffffff, 3, false, 3),
  ];

  constructor(private readonly redraw: () => void) {
    this.object.add(this.links.object, ...this.pathStrokes.map(({ object }) => object));
  }

  showGround(ground: Ground | undefined): void {
    const { fingerprint, grid, meshes = [] } = ground ?? {};
    for (const sheet of this.sheets) {
      sheet.removeFromParent().geometry.dispose();
      sheet.material.dispose();
    }
    this.fingerprint = fingerprint ?? undefined;
    this.sheets = grid ? [gridSheet(grid)] : meshes.flatMap(meshSheets);
    for (const sheet of this.sheets) this.object.add(sheet);
    this.links.show(meshes.flatMap(linkArcs));
    this.bounds.makeEmpty();
    if (grid && Math.max(grid.columns, grid.rows) * grid.cell <= MAX_FRAMED_SIDE) {
      const corner = new Vector3(...grid.origin);
      const sides = new Vector3(grid.columns, 0, grid.rows).multiplyScalar(grid.cell);
      this.bounds.set(corner, sides.add(corner));
    }
    this.redraw();
  }

  showPath(path: Point[]): void {
    if (path.join() === this.path.join()) return;
    this.path = path;
    const ends = path.slice(1).flatMap((point, at) => [...path[at], ...point]);
    for (const stroke of this.pathStrokes) stroke.show(ends);
    this.redraw();
  }
}
