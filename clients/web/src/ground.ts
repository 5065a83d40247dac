// Navigation's ground and paths as the admin API gives them, and how to decode them.

export type Point = [x: number, y: number, z: number];

export interface GridReport {
  origin: Point;
  cell: number;
  columns: number;
  rows: number;
  /** The runs have one in so many cells, both ways. */
  step: number;
  runs: string;
}

export interface MeshReport {
  radius: number;
  triangles: string;
  walls: string;
  links: string;
  left_out: number;
}

export interface Ground {
  /** Null in a world with no navigation. */
  fingerprint: string | null;
  grid: GridReport | null;
  meshes: MeshReport[];
}

export type GroundReport = Ground | { fingerprint: string; unchanged: true };

export interface PathReport {
  tick: number;
  points: Point[];
  left_out: number;
}

export const WALL = 255;

function bytesOf(base64url: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64url.replaceAll('-', '+').replaceAll('_', '/'));
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** The x, y and z of each. */
export const pointsOf = (encoded: string): Float32Array<ArrayBuffer> =>
  new Float32Array(bytesOf(encoded).buffer);

/** Row by row. */
export function costsOf(grid: GridReport): { width: number; height: number; costs: Uint8Array } {
  const [width, height] = [Math.ceil(grid.columns / grid.step), Math.ceil(grid.rows / grid.step)];
  const costs = new Uint8Array(width * height);
  const runs = bytesOf(grid.runs);
  for (let at = 0, cell = 0; at < runs.length; at += 2)
    costs.fill(runs[at], cell, (cell += runs[at + 1]));
  return { width, height, costs };
}
