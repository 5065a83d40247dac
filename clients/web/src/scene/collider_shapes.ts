// The geometry and the shaders of colliders. Each is as large as it is in the simulation.
import { NEUTRAL_SHADES, type Model } from '../instances';
import { CUBE, type Design, INSTANCE, SHADING } from './shapes';

/**
 * Clients are not told which colliders can move. One with a side of this many metres is taken for a
 * part of the level.
 */
export const LEVEL_METRES = 6;

// `extent` is the size of a model before it is scaled.
const VERTEX = /* glsl */ `${INSTANCE}
  uniform vec3 extent;
  const vec3 slate = vec3(0.27, 0.31, 0.39), moss = vec3(0.36, 0.48, 0.41);
  flat varying float level;
  flat varying mat3 frame;
  flat varying vec3 reach;

  // With no Appearance, one that is part of the level has this colour.
  void placeCollider(vec3 scenery) {
    place();
    vec3 sides = abs(look.xyz) * extent;
    level = step(${LEVEL_METRES}.0, max(sides.x, max(sides.y, sides.z)));
    if (level > 0.0) size = abs(look.xyz);
    reach = 0.5 * size;
    frame = mat3(rotate(turn, vec3(1, 0, 0)), rotate(turn, vec3(0, 1, 0)), rotate(turn, vec3(0, 0, 1)));
    if (look.w >= 0.0) return;
    vec3 body = mix(vec3(0.90, 0.78, 0.58), vec3(0.78, 0.56, 0.38), -look.w / ${NEUTRAL_SHADES}.0);
    colour = mix(body, scenery, level);
  }

  vec3 sidesTowardsCamera() { return step(0.0, (cameraPosition - centre) * frame) * 2.0 - 1.0; }`;

const FRAGMENT = /* glsl */ `${SHADING}
  uniform float pixel;
  varying vec3 colour, point, local;
  flat varying float level;
  flat varying mat3 frame;
  flat varying vec3 reach;

  // Lines this far apart along each axis, which fade before they crowd.
  vec3 lines(vec3 at, float spacing) {
    vec3 width = fwidth(at) + 1e-6;
    vec3 near = 1.0 - min(abs(fract(at / spacing + 0.5) - 0.5) * spacing / width, 1.0);
    // A face that lies along a line must not be all line.
    return near * smoothstep(4.0, 16.0, spacing / width) * step(0.02 * length(width), width);
  }

  float grid(vec3 at) {
    vec3 both = max(0.55 * lines(at, 1.0), lines(at, 10.0));
    return max(both.x, max(both.y, both.z));
  }

  // A ghost shows mostly its outline.
  vec4 finish(vec3 tint, vec3 normal, vec3 at, float outline) {
    #ifdef GHOST
      return vec4(colour, (0.13 + 0.75 * outline) * (1.0 - haze(at)));
    #else
      return vec4(shade(tint, normal, at), 1.0);
    #endif
  }

  float grazing(vec3 normal, vec3 at) { return pow(1.0 - abs(dot(normal, normalize(cameraPosition - at))), 3.0); }`;

/** It has the three faces that can be seen. `middle` is where they lie in a model's own frame. */
const BOX: Design = {
  ...CUBE,
  vertexShader: /* glsl */ `${VERTEX}
    uniform vec3 middle;
    void main() {
      placeCollider(slate);
      centre += frame * (look.xyz * middle);
      local = reach * position * sidesTowardsCamera();
      emit(centre + frame * local);
    }`,
  fragmentShader: /* glsl */ `${FRAGMENT}
    uniform bool ruled;
    void main() {
      vec3 inset = reach - abs(local);
      vec3 face = step(inset, min(inset.yzx, inset.zxy));
      vec3 width = fwidth(local) + 1e-6;
      vec3 edges = (1.0 - smoothstep(0.4, 1.5, inset / width)) * (1.0 - face);
      float span = max(reach.x, max(reach.y, reach.z)) / (pixel * distance(point, cameraPosition));
      float edge = max(edges.x, max(edges.y, edges.z));
      vec3 tint = colour * (1.0 - 0.5 * edge * smoothstep(1.0, 6.0, span));
      // With no lines, its sides darken towards the ground, which shows where it stands.
      tint *= ruled ? 1.0 + 0.3 * level * grid(local) : 0.86 + 0.14 * local.y / reach.y;
      gl_FragColor = finish(tint, frame * normalize(face * sign(local) + 1e-6), point, edge);
    }`,
};

// Rays are cast at it from the far faces of its box, which cover it from wherever the camera is.
const CAPSULE: Design = {
  ...CUBE,
  material: { alphaToCoverage: true },
  vertexShader: /* glsl */ `${VERTEX}
    uniform float range;
    void main() {
      placeCollider(slate);
      local = -1.02 * reach * position * sidesTowardsCamera();
      emit(centre + frame * local);
      // Those faces may be past the far plane while the surface is not.
      if (index < count) gl_Position.z = gl_Position.w - 0.02 * range;
    }`,
  fragmentShader: /* glsl */ `${FRAGMENT}
    uniform mat4 projectionMatrix;
    void main() {
      vec3 forward = normalize(point - cameraPosition), ray = forward * frame;
      float stem = reach.y - reach.x, flatness = max(dot(ray.xz, ray.xz), 1e-9);

      // The point of the axis that the ray comes nearest to says whether it hits.
      float passing = -dot(local.xz, ray.xz) / flatness;
      vec3 from = local - vec3(0.0, clamp(local.y + passing * ray.y, -stem, stem), 0.0);
      float miss = length(from - dot(from, ray) * ray);
      float cover = clamp((reach.x - miss) / (pixel * distance(point, cameraPosition)) + 0.5, 0.0, 1.0);
      if (cover < 0.25) discard;

      // Where it enters the endless cylinder says which ball along the axis it enters.
      float radius = max(reach.x, miss);
      vec2 across = local.xz + passing * ray.xz;
      float entry = passing - sqrt(max(0.0, radius * radius - dot(across, across)) / flatness);
      from = local - vec3(0.0, clamp(local.y + entry * ray.y, -stem, stem), 0.0);
      vec3 aside = from - dot(from, ray) * ray;
      float along = -dot(from, ray) - sqrt(max(0.0, radius * radius - dot(aside, aside)));
      vec3 normal = normalize(from + along * ray), surface = point + along * forward;
      vec4 clip = projectionMatrix * (viewMatrix * vec4(surface, 1.0));
      if (clip.w <= 0.0 || clip.z > clip.w) discard;
      gl_FragDepth = 0.5 + 0.5 * clip.z / clip.w;

      // Its quarters differ a little, so that it can be seen to roll.
      float blur = pixel * clip.w / radius;
      float quarter = smoothstep(-blur, blur, normal.x * normal.z);
      gl_FragColor = finish(colour * (1.0 - 0.16 * quarter), frame * normal, surface, grazing(frame * normal, surface));
      gl_FragColor.a *= cover;
    }`,
};

const FACETS = {
  vertexShader: /* glsl */ `${VERTEX}
    void main() {
      placeCollider(moss);
      local = frame * (look.xyz * position);
      emit(centre + local);
    }`,
  fragmentShader: /* glsl */ `${FRAGMENT}
    void main() {
      vec3 normal = normalize(cross(dFdx(local), dFdy(local)));
      // The level's slopes are darker, and have lines of equal height.
      vec3 contours = max(0.6 * lines(local, 1.0), lines(local, 10.0));
      float relief = 1.0 - 0.35 * sqrt(1.0 - min(1.0, abs(normal.y))) + 0.22 * contours.y + 0.06 * max(contours.x, contours.z);
      gl_FragColor = finish(colour * mix(1.0, relief, level), normal, point, 0.5 * grazing(normal, point));
    }`,
};

const GHOST = { defines: { GHOST: true }, transparent: true, depthWrite: false };

export function designOf(shape: 'box' | 'capsule' | Model, ghost: boolean): Design {
  const design = shape === 'box' ? BOX : shape === 'capsule' ? CAPSULE : { ...shape, ...FACETS };
  return ghost ? { ...design, material: GHOST } : design;
}
