// The viewer in a browser draws the shapes of physics.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';

import type { Page } from 'playwright-core';

import { clickAt, coloured, drawn } from './browser';
import { glb, gltf, PYRAMID, raw, SQUARE } from './models';
import { ADMIN, enter, field, inspect, pageTest, press, selection, visit } from './page';
import { type Server, until, withFolder, withServer } from './server';

type Body = (page: Page, server: Server, folder: string) => Promise<void>;

const FILES = {
  'square.glb': glb(SQUARE),
  'pyramid.gltf': gltf(PYRAMID),
  'slope.raw': raw(3, (column) => column / 2),
  // Under the name .gltf, the server would put its buffer inside it.
  'linked.json': gltf(SQUARE, { buffers: [{ byteLength: 60, uri: 'beside.bin' }] }),
};
const ASSETS = `modules = ["physics"]
[assets]
square = { file = "square.glb", public = true }
pyramid = { file = "pyramid.gltf", public = true }
slope = { file = "slope.raw", public = true }
linked = { file = "linked.json", public = true }
hidden = "square.glb"
[entities]
`;
const RED = 'Appearance.colour = { r = 255, g = 0, b = 0 }';

function sceneTest(name: string, entities: string, body: Body, ...flags: string[]): void {
  test(name, () =>
    withFolder((folder) => {
      for (const [file, bytes] of Object.entries({ ...FILES, 'a.toml': ASSETS + entities }))
        writeFileSync(`${folder}/${file}`, bytes);
      return withServer(['orrery-server', 'run', `${folder}/a.toml`, ...flags], (server) =>
        visit(server.url + ADMIN, (page) => body(page, server, folder)),
      );
    }),
  );
}

async function settled(page: Page, count: number): Promise<void> {
  await drawn(page, count);
  await until('the assets', () => page.evaluate(() => !window.orrery.report.fetching));
}

/** The index of the entity that a ray straight down at this place picks, counted from the first. */
function under(page: Page, x: number, z: number): Promise<number | undefined> {
  return page.evaluate(
    (at) => {
      const { rig, crowd } = window.orrery.stage;
      const ray = rig.ray(0, 0);
      ray.origin.set(at.x, 50, at.z);
      ray.direction.set(0, -1, 0);
      const id = crowd.pick(ray, 1e-6, Infinity);
      return id === undefined ? undefined : Number(id & 0xffffffffn);
    },
    { x, z },
  );
}

sceneTest(
  'each shape takes up the room that it has in the simulation',
  `box = { Position = [0, 0, 0], Scale = [2, 1, 1], Collider = { size = [1, 1, 3], centre = [1, 0, 0] } }
ball = { Position = [10, 0, 0], Scale = [1, 3, 1], Collider = { shape = "sphere" } }
capsule = { Position = [20, 0, 0], Rotation = [0, 0, 0.7071, 0.7071], Collider = { shape = "capsule", height = 4 } }
hull = { Position = [30, 0, 0], Collider = { shape = "hull", asset = "pyramid", size = [2, 1, 1] } }
mesh = { Position = [40, 0, 0], Rotation = [1, 0, 0, 0], Collider = { shape = "mesh", asset = "square" } }
field = { Position = [50, 0, 0], Collider = { shape = "height_field", asset = "slope", size = [4, 1, 2] } }
compound = { Position = [60, 0, 0], Collider.shape = "compound", ColliderPart = [{ centre = [-2, 0, 0] }, { centre = [2, 0, 0], size = [3, 1, 1], rotation = [0, 0.7071, 0, 0.7071] }] }`,
  async (page) => {
    await settled(page, 7);
    assert.equal(await page.evaluate(() => window.orrery.stage.crowd.size), 7);
    // For each: a place just inside it, and one just outside.
    const edges = [
      [2.9, 1.4, 0.9, 0],
      [11.4, 0, 11.1, 1.1],
      [21.9, 0, 21.9, 0.4],
      [31.9, 0.9, 31.9, 1.1],
      [40.9, 0.9, 41.1, 0],
      [51.9, 0.9, 51.9, 1.1],
      [62, 1.4, 60, 0],
    ];
    const picked = new Set();
    for (const [x, z, outX, outZ] of edges) {
      picked.add((await under(page, x, z)) ?? assert.fail(`nothing at ${x}, ${z}`));
      assert.equal(await under(page, outX, outZ), undefined, `${outX}, ${outZ}`);
    }
    assert.equal(picked.size, edges.length);
    assert.equal(await under(page, 58, 0), await under(page, 62, 0));
  },
);

for (const shape of ['box', 'sphere', 'capsule', 'hull', 'mesh', 'height_field']) {
  const asset = { hull: 'pyramid', mesh: 'square', height_field: 'slope' }[shape] ?? '';
  sceneTest(
    `a ${shape} is drawn in the colour of its Appearance, and as a trigger it is see-through`,
    `it = { Position = {}, ${RED}, Collider = { shape = "${shape}", asset = "${asset}", size = [2.5, 1, 2.5], radius = 1.5, height = 4 } }`,
    async (page, server) => {
      await settled(page, 1);
      const solid = await coloured(page);
      assert.ok(solid > 0.01, `${solid}`);
      const [id] = await server.find('with=Collider');
      await server.ask('PATCH', `entities/${id}`, { Collider: { trigger: true } });
      await until('it to fade', async () => (await coloured(page)) < 0.7 * solid);
    },
  );
}

sceneTest(
  'a turn moves what is off centre and the children, and a collider that is switched off fades',
  `arm = { Position = {}, Rotation = {}, ${RED}, Collider = { size = [2, 2, 2], centre = [2, 0, 0] } }
hand = { Position = [-2, 0, 0], Parent.entity = "arm", Collider = {} }`,
  async (page, server) => {
    await settled(page, 2);
    const [id] = await server.find('with=Appearance');
    const [arm, hand] = [await under(page, 2, 0), await under(page, -2, 0)];
    assert.equal(new Set([arm, hand, undefined]).size, 3);
    await server.ask('PATCH', `entities/${id}`, { Rotation: { y: 1, w: 0 } });
    await until('the turn', async () => (await under(page, -2, 0)) === arm);
    assert.equal(await under(page, 2, 0), hand);
    await until('red', async () => (await coloured(page)) > 0.01);
    await server.ask('PATCH', `entities/${id}`, { enabled: { Collider: false } });
    await until('it to fade', async () => (await coloured(page)) < 0.005);
    assert.equal(await under(page, -2, 0), arm);
  },
);

sceneTest(
  'a click prefers a body to the trigger around it, and that to the floor, and Home frames the body',
  `floor = { Position = [0, -0.5, 0], Collider.size = [300, 1, 300] }
zone = { Position = [0, 2, 0], Collider = { size = [4, 4, 4], trigger = true } }
body = { Position = [0, 0.5, 0], Collider = {} }
buried = { Position = [4, -2, 0], Collider = {} }`,
  async (page, server) => {
    await settled(page, 4);
    const [floor, zone, body] = await server.find('with=Collider');
    assert.ok((await page.evaluate(() => window.orrery.stage.rig.range)) < 50);
    for (const [place, id] of [
      [[0, 0.5, 0], body],
      [[0, 4, 0], zone],
      [[4, -2, 0], floor],
    ] as const) {
      await clickAt(page, [...place]);
      assert.equal(await selection(page), id);
    }
  },
);

sceneTest(
  'a body is drawn where it has fallen to, and an edit in the panel changes its shape',
  `floor = { Position = [0, -0.5, 0], Collider.size = [10, 1, 10] }
body = { Position = [0, 3, 0], Collider = {}, RigidBody = {} }`,
  async (page, server) => {
    const [id] = await server.find('with=RigidBody');
    const place = (): Promise<number[]> =>
      page.evaluate((own) => {
        const found = window.orrery.stage.locate(BigInt(own));
        return [found?.point.y ?? NaN, found?.radius ?? NaN].map(
          (each) => Math.round(10 * each) / 10,
        );
      }, id);
    await until('it to land', async () => (await place()).join() === '0.5,0.5');
    await inspect(page, id);
    await until('it to sleep', () => field(page, 'RigidBody.asleep').isChecked());
    await field(page, 'Collider.shape').selectOption('sphere');
    await enter(page, 'Collider.radius', '0.8');
    await until('a larger ball', async () => (await place()).join() === '0.8,0.8');
  },
);

sceneTest(
  'an asset that is private or unreadable leaves an outline, and the page says why',
  `a = { Position = [0, 0, 0], Collider = { shape = "mesh", asset = "hidden" } }
b = { Position = [3, 0, 0], Collider = { shape = "mesh", asset = "square" } }`,
  async (page, server) => {
    const asked: string[] = [];
    page.on('request', (request) => asked.push(request.url()));
    await page.getByText('Cannot draw “hidden”: the scene has no public asset').waitFor();
    const [, second] = await server.find('with=Collider');
    await server.ask('PATCH', `entities/${second}`, { Collider: { asset: 'linked' } });
    await page.getByText('Cannot draw “linked”: it keeps its data in another file').waitFor();
    assert.ok((await under(page, 0, 0)) !== undefined && (await under(page, 3, 0)) !== undefined);
    assert.deepEqual(
      asked.filter((url) => url.includes('beside')),
      [],
    );
    await press(page, 'Dismiss');
    await page.getByText('Cannot draw').waitFor({ state: 'detached' });
  },
);

sceneTest(
  'a level needs no Position, and is drawn anew when its file is saved',
  'level = { Collider = { shape = "mesh", asset = "square" } }',
  async (page, _, folder) => {
    await settled(page, 1);
    assert.equal(await under(page, 2.5, 0), undefined);
    writeFileSync(`${folder}/square.glb`, glb(SQUARE, { nodes: [{ mesh: 0, scale: [3, 1, 3] }] }));
    await until('the wider level', async () => (await under(page, 2.5, 0)) !== undefined);
  },
  '--watch',
);

pageTest(
  "a game's own Collider is left alone",
  ['test-workshop-server', 'run', 'arcade'],
  '',
  async (page, server) => {
    const id = await server.create({
      Position: {},
      Appearance: { size: 3 },
      Collider: { radius: 9 },
    });
    await drawn(page, 1);
    assert.equal(
      await page.evaluate((own) => window.orrery.stage.locate(BigInt(own))?.radius, id),
      1.5,
    );
  },
);
