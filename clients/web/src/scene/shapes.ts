// The geometry and the shaders of the instanced shapes. The GPU moves each instance from its last
// pose to its next, so the page does no work per entity between snapshots.
import {
  AdditiveBlending,
  BufferAttribute,
  DoubleSide,
  InstancedBufferGeometry,
  type IUniform,
  ShaderMaterial,
  type ShaderMaterialParameters,
  Vector3,
} from 'three';

import { ROW, type Shape } from '../instances';

/** Shared by every material. */
export const uniforms = {
  /** Seconds. */
  now: { value: 0 },
  /** How many metres a pixel covers, for each metre of distance. */
  pixel: { value: 0.001 },
  /** From the camera to what it looks at. */
  range: { value: 1 },
  focus: { value: new Vector3() },
  ground: { value: 0 },
};

export const BACKDROP = 0x0a0e17;

export const SHADING = /* glsl */ `
  uniform float range;
  const vec3 backdrop = vec3(10.0, 14.0, 23.0) / 255.0;

  float haze(vec3 point) { return smoothstep(1.2 * range, 4.5 * range, distance(point, cameraPosition)); }

  vec3 shade(vec3 colour, vec3 normal, vec3 point) {
    vec3 eye = normalize(cameraPosition - point);
    vec3 sun = normalize(vec3(-0.45, 0.8, 0.4));
    float direct = max(dot(normal, sun), 0.0);
    vec3 sky = mix(vec3(0.10, 0.10, 0.16), vec3(0.30, 0.34, 0.44), 0.5 + 0.5 * normal.y);
    float gloss = pow(max(dot(normal, normalize(sun + eye)), 0.0), 48.0);
    float rim = pow(1.0 - max(dot(normal, eye), 0.0), 3.0);
    vec3 lit = colour * colour * (sky + vec3(0.92, 0.86, 0.76) * direct + 0.35 * rim) + 0.12 * gloss;
    return mix(sqrt(lit), backdrop, haze(point));
  }`;

export const INSTANCE = /* glsl */ `
  attribute float column;
  uniform highp sampler2D instances;
  uniform int count, columns;
  uniform float now, pixel, ground;
  varying vec3 colour, point, local;
  vec3 centre, size;
  vec4 turn, look;
  int index;

  vec3 rotate(vec4 by, vec3 v) { return v + 2.0 * cross(by.xyz, cross(by.xyz, v) + by.w * v); }

  vec4 texel(int at) { return texelFetch(instances, ivec2(5 * (index % ${ROW}) + at, index / ${ROW}), 0); }

  void place() {
    index = gl_InstanceID * columns + int(column);
    vec4 start = texel(0), end = texel(1);
    look = texel(4);
    float progress = clamp((now - start.w) / end.w, 0.0, 1.0);
    centre = mix(start.xyz, end.xyz, progress);
    turn = normalize(mix(texel(2), texel(3), progress));
    // However far away it is, it covers a pixel or two.
    size = max(abs(look.xyz), 1.6 * pixel * distance(centre, cameraPosition));
    int rgb = int(look.w);
    colour = vec3(rgb >> 16, (rgb >> 8) & 255, rgb & 255) / 255.0;
  }

  void emit(vec3 at) {
    point = at;
    gl_Position = index < count ? projectionMatrix * (viewMatrix * vec4(at, 1.0)) : vec4(2.0, 2.0, 2.0, 1.0);
  }`;

const FRAGMENT = `${SHADING} varying vec3 colour, point, local;`;

export interface Design {
  vertices: ArrayLike<number>;
  triangles: ArrayLike<number>;
  vertexShader: string;
  fragmentShader: string;
  material?: ShaderMaterialParameters;
  /** What lies flat on the ground is painted in this order, before the rest at 0. */
  order?: number;
}

/** The GPU is given about this many vertices at a time, or one instance if that has more. */
const VERTICES_AT_A_TIME = 2048;

const QUAD = { vertices: [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0], triangles: [0, 1, 2, 0, 2, 3] };

// Only three faces of a cube can be seen, so it has three, and they are mirrored towards the camera.
export const CUBE: Design = {
  vertices: [1, 1, 1, -1, 1, 1, -1, -1, 1, 1, -1, 1, 1, -1, -1, 1, 1, -1, -1, 1, -1],
  triangles: [0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5, 0, 5, 6, 0, 6, 1],
  vertexShader: /* glsl */ `${INSTANCE}
    flat varying vec3 faceX, faceY, faceZ;
    void main() {
      place();
      vec3 side = step(0.0, rotate(vec4(-turn.xyz, turn.w), cameraPosition - centre)) * 2.0 - 1.0;
      faceX = rotate(turn, vec3(side.x, 0.0, 0.0));
      faceY = rotate(turn, vec3(0.0, side.y, 0.0));
      faceZ = rotate(turn, vec3(0.0, 0.0, side.z));
      local = position;
      emit(centre + mat3(faceX, faceY, faceZ) * (0.5 * size * position));
    }`,
  fragmentShader: /* glsl */ `${FRAGMENT}
    flat varying vec3 faceX, faceY, faceZ;
    void main() {
      vec3 lead = local - max(local.yzx, local.zxy);
      vec3 face = smoothstep(-1.0, 1.0, lead / (0.03 + fwidth(lead)));
      vec3 across = abs(local) * (1.0 - step(0.0, lead));
      float bevel = smoothstep(0.88, 0.98, max(across.x, max(across.y, across.z)));
      vec3 normal = normalize(mat3(faceX, faceY, faceZ) * face);
      gl_FragColor = vec4(shade(mix(colour, vec3(1.0), 0.16 * bevel), normal, point), 1.0);
    }`,
};

// A square that faces the camera, shaded and given depth as a ball.
const BALL: Design = {
  ...QUAD,
  material: { alphaToCoverage: true },
  vertexShader: /* glsl */ `${INSTANCE}
    flat varying vec3 right, up;
    flat varying float radius;
    void main() {
      place();
      radius = 0.5 * max(size.x, max(size.y, size.z));
      vec3 eye = normalize(cameraPosition - centre);
      right = normalize(cross(transpose(mat3(viewMatrix))[1], eye));
      up = cross(eye, right);
      local = position;
      emit(centre + radius * (position.x * right + position.y * up));
    }`,
  fragmentShader: /* glsl */ `${FRAGMENT}
    uniform mat4 projectionMatrix;
    flat varying vec3 right, up;
    flat varying float radius;
    void main() {
      float reach = length(local.xy);
      float cover = clamp((1.0 - reach) / fwidth(reach) + 0.3, 0.0, 1.0);
      if (cover < 0.25) discard;
      vec3 bulge = cross(right, up) * sqrt(max(0.0, 1.0 - reach * reach));
      vec3 surface = point + radius * bulge;
      vec4 clip = projectionMatrix * (viewMatrix * vec4(surface, 1.0));
      gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;
      gl_FragColor = vec4(shade(colour, normalize(local.x * right + local.y * up + bulge), surface), cover);
    }`,
};

// An arrowhead that points along z.
const DART: Design = {
  vertices: [0, 0, 1.3, -0.9, -0.1, -1, 0.9, -0.1, -1, 0, 0.6, -0.5, 0, -0.4, -0.5],
  triangles: [0, 3, 1, 0, 2, 3, 0, 1, 4, 0, 4, 2, 1, 3, 4, 2, 4, 3],
  vertexShader: /* glsl */ `${INSTANCE}
    void main() {
      place();
      local = rotate(turn, 0.5 * size * position);
      emit(centre + local);
    }`,
  fragmentShader: /* glsl */ `${FRAGMENT}
    void main() {
      gl_FragColor = vec4(shade(colour, normalize(cross(dFdx(local), dFdy(local))), point), 1.0);
    }`,
};

// A pool of an instance's own colour, on the ground beneath it.
export const GLOW: Design = {
  ...QUAD,
  order: -1,
  material: { blending: AdditiveBlending, depthWrite: false },
  vertexShader: /* glsl */ `${INSTANCE}
    void main() {
      place();
      float width = max(size.x, size.z);
      local = vec3(position.xy, 1.0 / (1.0 + abs(centre.y - ground) / width));
      emit(vec3(centre.x, ground, centre.z) + 1.5 * width * position.xzy);
    }`,
  fragmentShader: /* glsl */ `${FRAGMENT}
    void main() {
      float strength = max(0.0, 1.0 - length(local.xy));
      gl_FragColor = vec4(colour, 0.42 * strength * strength * local.z * (1.0 - haze(point)));
    }`,
};

export const DESIGNS: Record<Shape, Design> = { cube: CUBE, circle: BALL, triangle: DART };

/** How many instances the GPU is given at a time. It divides a row of their texture. */
export function columnsOf({ vertices }: Design): number {
  const fitting = 2 ** Math.floor(Math.log2((3 * VERTICES_AT_A_TIME) / vertices.length));
  return Math.max(1, Math.min(ROW, fitting));
}

export function rowOf(design: Design): InstancedBufferGeometry {
  const { vertices, triangles } = design;
  const [columns, size] = [columnsOf(design), vertices.length / 3];
  const corners = new Uint32Array(columns * triangles.length);
  const points = new Float32Array(columns * vertices.length);
  const owners = new Float32Array(columns * size);
  for (let column = 0; column < columns; column++) {
    for (let at = 0; at < triangles.length; at++)
      corners[column * triangles.length + at] = column * size + triangles[at];
    points.set(vertices, column * vertices.length);
    owners.fill(column, column * size);
  }
  return new InstancedBufferGeometry()
    .setIndex(new BufferAttribute(corners, 1))
    .setAttribute('position', new BufferAttribute(points, 3))
    .setAttribute('column', new BufferAttribute(owners, 1));
}

export function materialOf(design: Design, own: Record<string, IUniform>): ShaderMaterial {
  const { vertexShader, fragmentShader, material } = design;
  return new ShaderMaterial({
    uniforms: { ...uniforms, ...own, columns: { value: columnsOf(design) } },
    vertexShader,
    fragmentShader,
    side: DoubleSide,
    forceSinglePass: true,
    ...material,
  });
}
