// The shapes that navigation has and physics lacks: a round obstacle, and the floor of a grid.
import type { Model } from '../instances';
import { type Design, INSTANCE, SHADING } from './shapes';

const SIDES = 40;

/** It fits in a cube of side 1. Each corner at the top follows the one below it. */
function cylinder(): Model {
  const vertices: number[] = [];
  const triangles: number[] = [];
  for (let side = 0; side < SIDES; side++) {
    const angle = (2 * Math.PI * side) / SIDES;
    const [here, next] = [2 * side, 2 * ((side + 1) % SIDES)];
    for (const y of [-0.5, 0.5]) vertices.push(Math.cos(angle) / 2, y, Math.sin(angle) / 2);
    triangles.push(here, here + 1, next, next, here + 1, next + 1);
    if (here > 0 && next > 0) triangles.push(0, here, next, 1, next + 1, here + 1);
  }
  return { vertices: new Float32Array(vertices), triangles: new Uint32Array(triangles) };
}

export const CYLINDER = cylinder();

/** It has no depth, so whatever stands at its height is drawn over it and does not flicker. */
export const FLOOR: Design = {
  vertices: [-0.5, 0, -0.5, 0.5, 0, -0.5, 0.5, 0, 0.5, -0.5, 0, 0.5],
  triangles: [0, 1, 2, 0, 2, 3],
  order: -1.5,
  material: { depthWrite: false },
  vertexShader: /* glsl */ `${INSTANCE}
    void main() {
      place();
      if (look.w < 0.0) colour = vec3(0.17, 0.19, 0.235);
      local = look.xyz * (position + 0.5);
      emit(centre + look.xyz * position);
    }`,
  fragmentShader: /* glsl */ `${SHADING}
    varying vec3 colour, point, local;
    void main() {
      vec2 width = fwidth(local.xz) + 1e-6;
      vec2 joint = 1.0 - min(abs(fract(local.xz + 0.5) - 0.5) / width, 1.0);
      float paving = max(joint.x, joint.y) * smoothstep(4.0, 16.0, 1.0 / max(width.x, width.y));
      gl_FragColor = vec4(mix(colour * (1.0 + 0.2 * paving), backdrop, haze(point)), 1.0);
    }`,
};
