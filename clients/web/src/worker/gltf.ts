// Reads the vertices and triangles of a glTF or GLB file's default scene. The file is not trusted:
// nothing that it names is loaded, and what it can expand to is bounded. A general loader would
// fetch its buffers and images, and has no such bounds.
import { Matrix4 } from 'three/src/math/Matrix4.js';
import { Quaternion } from 'three/src/math/Quaternion.js';
import { Vector3 } from 'three/src/math/Vector3.js';

import type { Model } from '../instances';

const GLB_MAGIC = 0x46546c67;
const MAX_NODES = 100_000;
/** Of vertices and of triangles, each counted as often as nodes use them. */
const MAX_ELEMENTS = 4_000_000;
const [TRIANGLES, STRIP, FAN] = [4, 5, 6];

interface Accessor {
  bufferView?: number;
  byteOffset?: number;
  componentType: number;
  count: number;
  type: string;
  normalized?: boolean;
  sparse?: unknown;
}

interface Primitive {
  attributes: { POSITION?: number };
  indices?: number;
  mode?: number;
}

interface Node {
  mesh?: number;
  children?: number[];
  matrix?: number[];
  translation?: number[];
  rotation?: number[];
  scale?: number[];
}

/** What it should be. Where it is not, reading throws. */
interface Document {
  scene?: number;
  scenes?: { nodes?: number[] }[];
  nodes?: Node[];
  meshes?: { primitives: Primitive[] }[];
  accessors?: Accessor[];
  bufferViews?: { buffer: number; byteOffset?: number; byteLength: number; byteStride?: number }[];
  buffers?: { uri?: string }[];
  extensionsRequired?: string[];
}

/** By glTF's number: the bytes of one, what 1 is stored as if it is normalised, and its reader. */
const COMPONENTS = new Map<unknown, [number, number, (view: DataView, at: number) => number]>([
  [5120, [1, 127, (view, at) => view.getInt8(at)]],
  [5121, [1, 255, (view, at) => view.getUint8(at)]],
  [5122, [2, 32767, (view, at) => view.getInt16(at, true)]],
  [5123, [2, 65535, (view, at) => view.getUint16(at, true)]],
  [5125, [4, 1, (view, at) => view.getUint32(at, true)]],
  [5126, [4, 1, (view, at) => view.getFloat32(at, true)]],
]);

/** Its message is for the user. */
export class ModelError extends Error {}

function pick<T>(list: T[] | undefined, index: unknown, what: string): T {
  const item = typeof index === 'number' ? list?.[index] : undefined;
  if (!item) throw new ModelError(`it refers to a missing ${what}`);
  return item;
}

function viewOf(bytes: Uint8Array, start = 0, length = bytes.length - start): DataView {
  if (!(start >= 0 && length >= 0 && start + length <= bytes.length))
    throw new ModelError('it is cut short');
  return new DataView(bytes.buffer, bytes.byteOffset + start, length);
}

function localOf({ matrix, translation, rotation, scale }: Node): Matrix4 {
  if (matrix) return new Matrix4().fromArray(matrix);
  return new Matrix4().compose(
    new Vector3().fromArray(translation ?? [0, 0, 0]),
    new Quaternion().fromArray(rotation ?? [0, 0, 0, 1]).normalize(),
    new Vector3().fromArray(scale ?? [1, 1, 1]),
  );
}

class Reader {
  private readonly document: Document;
  private readonly chunk?: Uint8Array;
  private readonly decoded = new Map<number, Uint8Array>();
  private readonly vertices: number[] = [];
  private readonly triangles: number[] = [];
  /** It also bounds the work on what gives no vertex and no triangle. */
  private allowance = 8 * MAX_ELEMENTS;

  constructor(bytes: Uint8Array) {
    let json: Uint8Array | DataView = bytes;
    if (bytes.length >= 4 && viewOf(bytes).getUint32(0, true) === GLB_MAGIC) {
      const length = viewOf(bytes, 12, 4).getUint32(0, true);
      json = viewOf(bytes, 20, length);
      this.chunk = bytes.subarray(28 + length);
    }
    this.document = JSON.parse(new TextDecoder().decode(json)) as Document;
  }

  read(): Model {
    const { scene = 0, scenes, nodes, extensionsRequired = [] } = this.document;
    if (extensionsRequired.some((name) => /draco|meshopt/.test(name)))
      throw new ModelError('its meshes are compressed');
    const roots = pick(scenes, scene, 'scene').nodes ?? [];
    const waiting = roots.map((index) => ({ index, parent: new Matrix4() }));
    // It grows as it is walked, so the limit also ends a cycle.
    for (const { index, parent } of waiting) {
      const node = pick(nodes, index, 'node');
      const matrix = localOf(node).premultiply(parent);
      const children = node.children ?? [];
      if (waiting.length + children.length > MAX_NODES)
        throw new ModelError(`it has over ${MAX_NODES} nodes, or a cycle of them`);
      for (const child of children) waiting.push({ index: child, parent: matrix });
      if (node.mesh === undefined) continue;
      for (const primitive of pick(this.document.meshes, node.mesh, 'mesh').primitives)
        this.add(primitive, matrix);
    }
    const vertices = new Float32Array(this.vertices);
    if (!vertices.every(Number.isFinite))
      throw new ModelError('it has a vertex that is not finite');
    return { vertices, triangles: new Uint32Array(this.triangles) };
  }

  private add({ attributes, indices, mode = TRIANGLES }: Primitive, matrix: Matrix4): void {
    this.spend(32);
    if (attributes.POSITION === undefined || ![TRIANGLES, STRIP, FAN].includes(mode)) return;
    const first = this.vertices.length / 3;
    const points = this.accessor(attributes.POSITION, 'VEC3', 3);
    const count = points.length / 3;
    const corners = indices === undefined ? undefined : this.accessor(indices, 'SCALAR', 1);
    const length = corners?.length ?? count;
    const step = mode === TRIANGLES ? 3 : 1;
    if (Math.max(first + count, this.triangles.length / 3 + length / step) > MAX_ELEMENTS)
      throw new ModelError(`it has over ${MAX_ELEMENTS} vertices or triangles`);

    const point = new Vector3();
    for (let at = 0; at < points.length; at += 3) {
      point.fromArray(points, at).applyMatrix4(matrix);
      this.vertices.push(point.x, point.y, point.z);
    }
    const corner = (at: number): number => {
      const index = corners?.[at] ?? at;
      if (!(Number.isInteger(index) && index >= 0 && index < count))
        throw new ModelError('it refers to a missing vertex');
      return first + index;
    };
    for (let at = 0; at + 2 < length; at += step)
      this.triangles.push(corner(mode === FAN ? 0 : at), corner(at + 1), corner(at + 2));
  }

  private accessor(index: number, type: string, width: number): Float64Array {
    const accessor = pick(this.document.accessors, index, 'accessor');
    if (accessor.type !== type) throw new ModelError(`it has an accessor that should be ${type}`);
    if (accessor.sparse) throw new ModelError('it has a sparse accessor');
    const { count, normalized } = accessor;
    this.spend(count * width);
    const numbers = new Float64Array(count * width);
    const component = COMPONENTS.get(accessor.componentType);
    if (!component) throw new ModelError('it has an accessor of an unknown type');
    const [size, one, read] = component;
    const range = pick(this.document.bufferViews, accessor.bufferView, 'buffer view');
    const view = viewOf(this.buffer(range.buffer), range.byteOffset ?? 0, range.byteLength);
    const [start, stride] = [accessor.byteOffset ?? 0, range.byteStride ?? size * width];
    for (let at = 0; at < numbers.length; at++) {
      const number = read(view, start + Math.floor(at / width) * stride + (at % width) * size);
      numbers[at] = normalized ? Math.max(-1, number / one) : number;
    }
    return numbers;
  }

  private buffer(index: number): Uint8Array {
    const { uri } = pick(this.document.buffers, index, 'buffer');
    if (uri === undefined && this.chunk) return this.chunk;
    const header = /^data:[^,]{0,100};base64,/.exec(uri ?? '');
    if (!header) throw new ModelError('it keeps its data in another file');
    const bytes =
      this.decoded.get(index) ??
      Uint8Array.from(atob(header.input.slice(header[0].length)), (byte) => byte.charCodeAt(0));
    this.decoded.set(index, bytes);
    return bytes;
  }

  private spend(numbers: number): void {
    if (!(numbers >= 0 && (this.allowance -= numbers) >= 0))
      throw new ModelError(`it has over ${MAX_ELEMENTS} vertices or triangles`);
  }
}

/** Throws ModelError. */
export function readGltf(bytes: Uint8Array): Model {
  try {
    return new Reader(bytes).read();
  } catch (error) {
    throw error instanceof ModelError
      ? error
      : new ModelError('it is not a valid glTF or GLB file');
  }
}
