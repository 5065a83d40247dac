// A sky at dusk, for a camera that stands on the ground. One that orbits hardly sees the horizon.
import { BackSide, Mesh, ShaderMaterial, SphereGeometry } from 'three';

const vertexShader = /* glsl */ `
  varying vec3 way;
  void main() {
    way = position;
    gl_Position = projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0);
    gl_Position.z = 0.999999 * gl_Position.w;
  }`;

const fragmentShader = /* glsl */ `
  varying vec3 way;
  void main() {
    vec3 along = normalize(way);
    float sunward = 0.5 + 0.5 * dot(along.xz, vec2(-0.75, 0.66));
    vec3 horizon = mix(vec3(0.42, 0.47, 0.64), vec3(0.93, 0.68, 0.50), sunward * sunward);
    gl_FragColor = vec4(mix(vec3(0.08, 0.15, 0.33), horizon, pow(1.0 - along.y, 3.5)), 1.0);
  }`;

export function createSky(): Mesh {
  const dome = new SphereGeometry(1, 16, 4, 0, 2 * Math.PI, 0, Math.PI / 2);
  const look = { vertexShader, fragmentShader, side: BackSide, depthWrite: false };
  const mesh = new Mesh(dome, new ShaderMaterial(look));
  mesh.frustumCulled = false;
  mesh.renderOrder = -3;
  return mesh;
}
