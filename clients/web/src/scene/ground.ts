// A grid without end, whose spacing goes up in tens as the camera draws back.
import { DoubleSide, Mesh, PlaneGeometry, ShaderMaterial } from 'three';

import { SHADING, uniforms } from './shapes';

const vertexShader = /* glsl */ `
  uniform float range, ground;
  uniform vec3 focus;
  varying vec3 point;
  void main() {
    point = vec3(focus.x, ground, focus.z) + 10.0 * range * position.xzy;
    gl_Position = projectionMatrix * viewMatrix * vec4(point, 1.0);
  }`;

const fragmentShader = /* glsl */ `${SHADING}
  uniform vec3 focus;
  varying vec3 point;

  float grid(float spacing, vec2 pixel) {
    vec2 line = 1.0 - min(abs(fract(point.xz / spacing + 0.5) - 0.5) * spacing / pixel, 1.0);
    return max(line.x, line.y) * smoothstep(3.0, 24.0, spacing / max(pixel.x, pixel.y));
  }

  void main() {
    vec2 pixel = fwidth(point.xz);
    float level = log(range) / log(10.0) - 1.3;
    float spacing = pow(10.0, floor(level));
    float lines = max(0.5 * (1.0 - fract(level)) * grid(spacing, pixel), (1.0 - 0.5 * fract(level)) * grid(10.0 * spacing, pixel));
    lines = max(lines, grid(100.0 * spacing, pixel));
    float light = 1.0 - smoothstep(0.0, 1.5 * range, distance(point.xz, focus.xz));
    vec3 colour = vec3(0.022, 0.036, 0.07) * light + vec3(0.09, 0.125, 0.19) * lines * (0.25 + 0.75 * light);
    gl_FragColor = vec4(backdrop + colour * (1.0 - haze(point)), 1.0);
  }`;

export function createGround(): Mesh {
  const material = new ShaderMaterial({
    uniforms,
    vertexShader,
    fragmentShader,
    side: DoubleSide,
    depthWrite: false,
  });
  const mesh = new Mesh(new PlaneGeometry(), material);
  mesh.frustumCulled = false;
  mesh.renderOrder = -2;
  return mesh;
}
