// How the instances of one shape lie in memory. The worker writes them, and the page draws them.

export const SHAPES = ['cube', 'circle', 'triangle'] as const;
export type Shape = (typeof SHAPES)[number];

/** The colliders that are made from an asset. */
export const MODEL_FORMS = ['hull', 'mesh', 'height_field'] as const;
export type ModelForm = (typeof MODEL_FORMS)[number];
/**
 * A sphere is drawn as a capsule that is as wide as it is high. A NavObstacle is a block or a
 * cylinder, and a NavGrid a floor.
 */
export type Form = 'box' | 'capsule' | 'block' | 'cylinder' | 'floor' | ModelForm;

/** What the colliders of one batch have in common. */
export interface Style {
  form: Form;
  /** It stops nothing, so it is drawn see-through. */
  ghost: boolean;
  /** Empty if the form needs none, or the page cannot have it. */
  asset: string;
}

/** It is never that of a `Shape`. */
export const keyOf = ({ form, ghost, asset }: Style): string =>
  JSON.stringify([form, ghost, asset]);

export function styleOf(key: string): Style {
  const [form, ghost, asset] = JSON.parse(key) as [Form, boolean, string];
  return { form, ghost, asset };
}

/** The triangles that an asset gives, before a collider's size scales them. */
export interface Model {
  vertices: Float32Array<ArrayBuffer>;
  triangles: Uint32Array<ArrayBuffer>;
}

/** A collider with no Appearance has a colour from -1 down to minus this, which picks a shade. */
export const NEUTRAL_SHADES = 8;

// An instance is five texels. The fourth float of START is when a glide began, that of END is its
// length, and that of LOOK, after the scale, is a colour.
export const START = 0;
export const END = 4;
export const START_TURN = 8;
export const END_TURN = 12;
export const LOOK = 16;
export const STRIDE = 20;

/**
 * Instances lie in a texture, this many to a row, and the GPU is given a row at a time. A GPU is
 * poor at instances of only a few vertices, and a software one is far worse.
 */
export const ROW = 256;

export interface Instances {
  count: number;
  /** It leaves out each part of a compound but the first. */
  entities: number;
  /** Whole rows. */
  data: Float32Array<ArrayBuffer>;
  ids: BigUint64Array<ArrayBuffer>;
}

/** By a `Shape`, or the key of a `Style`. It has only those that have changed. */
export type Picture = Record<string, Instances>;

export function emptyInstances(rows: number): Instances {
  const room = rows * ROW;
  return {
    count: 0,
    entities: 0,
    data: new Float32Array(room * STRIDE),
    ids: new BigUint64Array(room),
  };
}

/** What to list when posting it, so that it changes hands and is not copied. */
export function buffersOf(picture: Picture): ArrayBuffer[] {
  return Object.values(picture).flatMap(({ data, ids }) => [data.buffer, ids.buffer]);
}

/** How far along its glide the instance at that offset is, from 0 to 1. */
export function progressOf(data: Float32Array, at: number, now: number): number {
  const progress = (now - data[at + START + 3]) / data[at + END + 3];
  return progress < 0 ? 0 : progress > 1 ? 1 : progress;
}
