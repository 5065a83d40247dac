// Makes the things that show navigation's ground: a see-through texture for a grid, and a tinted
// surface with its walls for a mesh. They lie on the level's colliders and never flicker with them.
import {
  BufferAttribute,
  BufferGeometry,
  DataTexture,
  DoubleSide,
  type IUniform,
  LinearMipmapLinearFilter,
  LineSegments,
  Mesh,
  RGFormat,
  ShaderMaterial,
  Vector3,
  Vector4,
} from 'three';

import { costsOf, type GridReport, type MeshReport, pointsOf, WALL } from '../ground';
import { SHADING, uniforms } from './shapes';

export type Sheet =
  Mesh<BufferGeometry, ShaderMaterial> | LineSegments<BufferGeometry, ShaderMaterial>;

/** By a mesh's place in the order of radii. */
const MESH_TINTS = [
  [0.2, 0.8, 0.85],
  [0.75, 0.55, 1],
  [0.55, 0.9, 0.4],
  [1, 0.55, 0.65],
];
/** Voxels leave a mesh this many metres above or below what it was baked from. */
const MESH_SLACK = 0.2;

// A point slides towards the camera, which changes its depth and not where it is seen.
const vertexShader = /* glsl */ `
  uniform float slack;
  varying vec3 point;
  void main() {
    point = position;
    vec3 seen = (viewMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * vec4(seen * max(0.5, 0.999 - slack / length(seen)), 1.0);
  }`;

const PLAIN = /* glsl */ `${SHADING}
  uniform vec4 tint;
  varying vec3 point;
  void main() {
    // The tint comes and goes with height, so that one floor stands out from the next.
    vec3 colour = mix(tint.rgb, vec3(0.85, 1.0, 0.7), 0.35 - 0.35 * cos(0.8 * point.y));
    gl_FragColor = vec4(colour, tint.a * (1.0 - haze(point)));
  }`;

// Red is how much of a texel is wall, and green how dear the rest is.
const CELLS = /* glsl */ `${SHADING}
  uniform sampler2D cells;
  uniform vec4 area;
  varying vec3 point;
  void main() {
    vec2 cell = texture2D(cells, (point.xz - area.xy) / area.zw).rg;
    vec4 open = mix(vec4(0.3, 0.62, 0.72, 0.08), vec4(1.0, 0.62, 0.15, 0.7), cell.g);
    gl_FragColor = mix(open, vec4(0.56, 0.47, 0.43, 0.95), cell.r);
    gl_FragColor.a *= 1.0 - haze(point);
  }`;

function materialOf(fragmentShader: string, own: Record<string, IUniform>): ShaderMaterial {
  return new ShaderMaterial({
    uniforms: { ...uniforms, ...own },
    vertexShader,
    fragmentShader,
    side: DoubleSide,
    forceSinglePass: true,
    transparent: true,
    depthWrite: false,
  });
}

const geometryOf = (points: Float32Array): BufferGeometry =>
  new BufferGeometry().setAttribute('position', new BufferAttribute(points, 3));

function textureOf(grid: GridReport): DataTexture {
  const { width, height, costs } = costsOf(grid);
  // By the logarithm, so that a cost of 2 shows beside one of 200.
  const dearness = Uint8Array.from({ length: WALL + 1 }, (_, cost) =>
    cost <= 1 || cost === WALL ? 0 : 70 + (185 * Math.log(cost)) / Math.log(WALL),
  );
  const texels = new Uint8Array(2 * costs.length);
  for (let at = 0; at < costs.length; at++) {
    texels[2 * at] = costs[at] === WALL ? 255 : 0;
    texels[2 * at + 1] = dearness[costs[at]];
  }
  const texture = new DataTexture(texels, width, height, RGFormat);
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = texture.needsUpdate = true;
  return texture;
}

export function gridSheet(grid: GridReport): Sheet {
  const { origin, cell, columns, rows, step } = grid;
  const [x, y, z] = origin;
  const corner = (at: number): number[] => [
    x + (at & 1) * columns * cell,
    y,
    z + (at >> 1) * rows * cell,
  ];
  const texture = textureOf(grid);
  const { width, height } = texture.image;
  const material = materialOf(CELLS, {
    slack: { value: 0 },
    cells: { value: texture },
    area: { value: new Vector4(x, z, width * step * cell, height * step * cell) },
  });
  material.addEventListener('dispose', () => texture.dispose());
  return new Mesh(geometryOf(new Float32Array([0, 2, 1, 1, 2, 3].flatMap(corner))), material);
}

export function meshSheets({ triangles, walls }: MeshReport, index: number): Sheet[] {
  const [red, green, blue] = MESH_TINTS[index % MESH_TINTS.length];
  const tinted = (alpha: number): ShaderMaterial =>
    materialOf(PLAIN, {
      slack: { value: MESH_SLACK },
      tint: { value: new Vector4(red, green, blue, alpha) },
    });
  return [
    new Mesh(geometryOf(pointsOf(triangles)), tinted(0.26)),
    new LineSegments(geometryOf(pointsOf(walls)), tinted(1)),
  ];
}

const ARC_PIECES = 12;

/** The two ends of each piece of an arc for each link. */
export function linkArcs({ links }: MeshReport): number[] {
  const points = pointsOf(links);
  const [from, to, point] = [new Vector3(), new Vector3(), new Vector3()];
  const ends: number[] = [];
  for (let at = 0; at < points.length; at += 6) {
    const rise = from.fromArray(points, at).distanceTo(to.fromArray(points, at + 3));
    for (let end = 0; end < 2 * ARC_PIECES; end++) {
      const along = Math.ceil(end / 2) / ARC_PIECES;
      point.lerpVectors(from, to, along);
      ends.push(point.x, point.y + rise * along * (1 - along), point.z);
    }
  }
  return ends;
}
