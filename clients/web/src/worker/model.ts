// Makes an asset's bytes into the triangles of a hull, a mesh or a height field.
import { ConvexHull } from 'three/addons/math/ConvexHull.js';
import { Vector3 } from 'three/src/math/Vector3.js';

import type { Model, ModelForm } from '../instances';
import { ModelError, readGltf } from './gltf';

const MAX_HULL_VERTICES = 100_000;
/** A height field with more samples along a side is drawn with only this many. */
const MAX_DRAWN_SAMPLES = 1025;

function hullOf({ vertices }: Model): Model {
  const count = vertices.length / 3;
  if (count > MAX_HULL_VERTICES)
    throw new ModelError(`a hull is drawn from at most ${MAX_HULL_VERTICES} vertices`);
  const points = Array.from({ length: count }, (_, at) =>
    new Vector3().fromArray(vertices, 3 * at),
  );
  const numbers = new Map<Vector3, number>();
  const triangles: number[] = [];
  try {
    for (const { edge } of new ConvexHull().setFromPoints(points).faces) {
      for (const { vertex } of [edge, edge.next, edge.prev]) {
        const number = numbers.get(vertex.point) ?? numbers.size;
        numbers.set(vertex.point, number);
        triangles.push(number);
      }
    }
  } catch {
    throw new ModelError('its vertices enclose nothing');
  }
  return {
    vertices: new Float32Array([...numbers.keys()].flatMap((point) => point.toArray())),
    triangles: new Uint32Array(triangles),
  };
}

function heightFieldOf(bytes: Uint8Array): Model {
  const stored = Math.sqrt(bytes.length / 2);
  if (!Number.isInteger(stored) || stored < 2)
    throw new ModelError('it is not a square of 16-bit heights');
  const heights = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const side = Math.min(stored, MAX_DRAWN_SAMPLES);
  const sample = (at: number): number => Math.round((at * (stored - 1)) / (side - 1));
  const vertices = new Float32Array(3 * side * side);
  const triangles = new Uint32Array(6 * (side - 1) ** 2);
  for (let at = 0, corner = 0; at < side * side; at++) {
    const [column, row] = [at % side, Math.floor(at / side)];
    const [x, z] = [sample(column), sample(row)];
    vertices[3 * at] = x / (stored - 1) - 0.5;
    vertices[3 * at + 1] = heights.getUint16(2 * (z * stored + x), true) / 65535;
    vertices[3 * at + 2] = z / (stored - 1) - 0.5;
    if (column === side - 1 || row === side - 1) continue;
    triangles.set([at, at + side, at + 1, at + 1, at + side, at + side + 1], corner);
    corner += 6;
  }
  return { vertices, triangles };
}

/** Throws ModelError. */
export function makeModel(form: ModelForm, bytes: Uint8Array): Model {
  if (form === 'height_field') return heightFieldOf(bytes);
  const model = form === 'hull' ? hullOf(readGltf(bytes)) : readGltf(bytes);
  if (model.triangles.length === 0)
    throw new ModelError(form === 'hull' ? 'its vertices enclose nothing' : 'it has no triangles');
  return model;
}
