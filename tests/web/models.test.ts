// What the viewer makes of an asset's bytes, in Node.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { ModelError } from '../../clients/web/src/worker/gltf';
import { makeModel } from '../../clients/web/src/worker/model';
import { FLOAT, glb, gltf, PYRAMID, raw, SQUARE } from './models';

const rounded = (numbers: Float32Array): number[] =>
  Array.from(numbers, (each) => Math.round(1000 * each) / 1000 + 0);

test('a mesh has the nodes of the default scene, each moved by its ancestors', () => {
  const quarter = [0, Math.SQRT1_2, 0, Math.SQRT1_2];
  const changes = {
    scene: 1,
    scenes: [{ nodes: [2] }, { nodes: [0] }],
    nodes: [
      { children: [1], matrix: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1] },
      { mesh: 0, translation: [0, 5, 0], rotation: quarter, scale: [2, 1, 1] },
      { mesh: 0 },
    ],
  };
  for (const file of [glb, gltf]) {
    const { vertices, triangles } = makeModel('mesh', file(SQUARE, changes));
    assert.deepEqual(rounded(vertices), [9, 5, 2, 9, 5, -2, 11, 5, -2, 11, 5, 2]);
    assert.deepEqual([...triangles], SQUARE.corners);
  }
});

test('strips and fans become triangles', () => {
  const trianglesIn = (mode: number): number[] => {
    const meshes = [{ primitives: [{ attributes: { POSITION: 0 }, mode }] }];
    return [...makeModel('mesh', glb(SQUARE, { meshes })).triangles];
  };
  assert.deepEqual(trianglesIn(5), [0, 1, 2, 1, 2, 3]);
  assert.deepEqual(trianglesIn(6), [0, 1, 2, 0, 2, 3]);
  assert.throws(() => trianglesIn(1), /no triangles/);
});

test('a hull wraps every vertex, and leaves out those inside', () => {
  const { vertices, triangles } = makeModel(
    'hull',
    glb({ ...PYRAMID, points: [...PYRAMID.points, 0, 0.5, 0] }),
  );
  assert.deepEqual([vertices.length / 3, triangles.length / 3], [5, 6]);
});

test('a height field has its rows along x, and a large one keeps its edges', () => {
  const { vertices } = makeModel(
    'height_field',
    raw(2, (column, row) => column * (1 - row)),
  );
  assert.deepEqual(rounded(vertices), [-0.5, 0, -0.5, 0.5, 1, -0.5, -0.5, 0, 0.5, 0.5, 0, 0.5]);
  const large = makeModel(
    'height_field',
    raw(1100, (column) => column / 1099),
  ).vertices;
  assert.equal(large.length, 3 * 1025 ** 2);
  assert.deepEqual(rounded(large.slice(-3)), [0.5, 1, 0.5]);
  assert.throws(() => makeModel('height_field', Buffer.alloc(10)), /not a square/);
});

test('a bad file is refused with the reason', () => {
  const vast = [{ bufferView: 0, componentType: FLOAT, type: 'VEC3', count: 2 ** 40 }];
  const cases: [Uint8Array, RegExp][] = [
    [gltf(SQUARE, { buffers: [{ uri: 'other.bin' }] }), /another file/],
    [glb(SQUARE, { nodes: [{ children: [0, 0] }] }), /a cycle/],
    [glb(SQUARE, { accessors: vast }), /over 4000000/],
    [glb(SQUARE, { nodes: [{ mesh: 3 }] }), /missing mesh/],
    [glb(SQUARE, { extensionsRequired: ['KHR_draco_mesh_compression'] }), /compressed/],
    [glb({ ...SQUARE, corners: [0, 1, 4] }), /missing vertex/],
    [glb({ ...SQUARE, points: [NaN, ...SQUARE.points.slice(1)] }), /not finite/],
    [Buffer.from('null'), /not a valid/],
  ];
  for (const [bytes, reason] of cases) assert.throws(() => makeModel('mesh', bytes), reason);
});

test('a file with any one byte damaged is read or refused, and nothing else', () => {
  const whole = glb(PYRAMID);
  let refused = 0;
  for (let at = 0; at < 2 * whole.length; at++) {
    const damaged = Buffer.from(whole);
    damaged[at >> 1] ^= at % 2 ? 0x01 : 0x48;
    try {
      const { vertices, triangles } = makeModel('hull', damaged);
      assert.ok(triangles.every((corner) => 3 * corner < vertices.length));
    } catch (error) {
      assert.ok(error instanceof ModelError, String(error));
      refused++;
    }
  }
  assert.ok(refused > whole.length);
});
