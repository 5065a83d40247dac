// Makes the files that colliders are drawn from.

export const FLOAT = 5126;
const UNSIGNED_SHORT = 5123;

/** A square on the ground, 2 m across. */
export const SQUARE = {
  points: [-1, 0, -1, 1, 0, -1, 1, 0, 1, -1, 0, 1],
  corners: [0, 2, 1, 0, 3, 2],
};
/** Its triangles are only its base, and its tip is 1 m above that. */
export const PYRAMID = { ...SQUARE, points: [...SQUARE.points, 0, 1, 0] };

type Mesh = typeof SQUARE;

const bufferOf = ({ points, corners }: Mesh): Buffer =>
  Buffer.concat(
    [new Float32Array(points), new Uint16Array(corners)].map(({ buffer }) => Buffer.from(buffer)),
  );

function documentOf({ points, corners }: Mesh, uri: string | undefined, changes: object): object {
  const [first, second] = [4 * points.length, 2 * corners.length];
  return {
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1 }] }],
    accessors: [
      { bufferView: 0, componentType: FLOAT, type: 'VEC3', count: points.length / 3 },
      { bufferView: 1, componentType: UNSIGNED_SHORT, type: 'SCALAR', count: corners.length },
    ],
    bufferViews: [
      { buffer: 0, byteLength: first },
      { buffer: 0, byteOffset: first, byteLength: second },
    ],
    buffers: [{ byteLength: first + second, uri }],
    ...changes,
  };
}

/** `changes` replace parts of its JSON. */
export function gltf(mesh: Mesh, changes: object = {}): Buffer {
  const uri = `data:application/octet-stream;base64,${bufferOf(mesh).toString('base64')}`;
  return Buffer.from(JSON.stringify(documentOf(mesh, uri, changes)));
}

export function glb(mesh: Mesh, changes: object = {}): Buffer {
  const words = (...numbers: number[]): Buffer => Buffer.from(new Uint32Array(numbers).buffer);
  const chunk = (kind: string, bytes: Buffer, padding: string): Buffer => {
    const padded = Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, padding)]);
    return Buffer.concat([words(padded.length), Buffer.from(kind), padded]);
  };
  const json = Buffer.from(JSON.stringify(documentOf(mesh, undefined, changes)));
  const body = Buffer.concat([chunk('JSON', json, ' '), chunk('BIN\0', bufferOf(mesh), '\0')]);
  return Buffer.concat([Buffer.from('glTF'), words(2, 12 + body.length), body]);
}

/** `height` takes a column and a row, and gives 0 to 1. */
export function raw(side: number, height: (column: number, row: number) => number): Buffer {
  const heights = Uint16Array.from(
    { length: side * side },
    (_, at) => 65535 * height(at % side, Math.floor(at / side)),
  );
  return Buffer.from(heights.buffer);
}
