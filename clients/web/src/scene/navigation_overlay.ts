// What an admin sees of navigation: the true ground, and one agent's path.
import { Box3, Group, Vector3 } from 'three';
import { LineMaterial } from 'three/addons/lines/LineMaterial.js';
import { LineSegments2 } from 'three/addons/lines/LineSegments2.js';
import { LineSegmentsGeometry } from 'three/addons/lines/LineSegmentsGeometry.js';

import type { Ground, Point } from '../ground';
import { gridSheet, linkArcs, meshSheets, type Sheet } from './navigation_ground';
import { MAX_FRAMED_SIDE } from './survey';

/** It keeps a line clear of the floor that it runs on. */
const LIFT_METRES = 0.2;

/** Lines of a width in pixels. WebGL's own are one pixel wide, and get lost in a crowd. */
class Stroke {
  readonly object: LineSegments2;

  constructor(color: number, linewidth: number, order: number, behind = false) {
    const depth = { depthTest: !behind, depthWrite: false };
    const look = { color, linewidth, ...depth, transparent: true, opacity: behind ? 0.35 : 1 };
    this.object = new LineSegments2(new LineSegmentsGeometry(), new LineMaterial(look));
    this.object.renderOrder = order;
    this.object.position.y = LIFT_METRES;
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
  private readonly links = new Stroke(0xffc24a, 3, 1);
  /** A faint line that shows through whatever is in front, then a dark edge and a bright core. */
  private readonly pathStrokes = [
    new Stroke(0xffffff, 2, 2, true),
    new Stroke(0x0a0e17, 7, 3),
    new Stroke(0xffffff, 3, 4),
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
