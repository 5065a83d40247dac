// The admin API's ground and paths, as the page decodes them.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';

import {
  costsOf,
  type Ground,
  type PathReport,
  pointsOf,
  WALL,
} from '../../clients/web/src/ground';
import { READ_TOKEN, type Server, until, withFolder, withServer } from './server';

const TWO_FLOORS = ['orrery-server', 'run', `${process.env.ORRERY_TESTS}/web/two_floors.toml`];
const TOWN = ['orrery-server', 'run', 'crowd', '--set', 'agents=20'];

const groundOf = (server: Server, query = ''): Promise<Ground> =>
  server.ask('GET', `ground${query}`);

async function pathOf(server: Server): Promise<PathReport['points']> {
  const [agent] = await server.find('with=Agent');
  return until('a path', async () => {
    const { points } = await server.ask<PathReport>('GET', `entities/${agent}/path`);
    return points.length > 0 ? points : undefined;
  });
}

/** Runs a paused world whose ground is a map, with a wall wherever `wall` says. */
function withMap(
  [width, height]: number[],
  wall: (column: number, row: number) => boolean,
  body: (server: Server) => Promise<void>,
): Promise<void> {
  const rows = Array.from({ length: height }, (_, row) =>
    Array.from({ length: width }, (_, column) => (wall(column, row) ? '@' : '.')).join(''),
  );
  const scene = `modules = ["navigation"]
    assets.map = "a.map"
    entities.grid = { Position = [-3, 1, 2], NavGrid = { asset = "map", cell = 0.5 } }`;
  return withFolder((folder) => {
    const header = `type octile\nheight ${height}\nwidth ${width}\nmap\n`;
    writeFileSync(`${folder}/a.map`, `${header}${rows.join('\n')}\n`);
    writeFileSync(`${folder}/a.toml`, scene);
    return withServer(['orrery-server', 'run', `${folder}/a.toml`, '--paused'], body);
  });
}

test('a grid comes cell for cell, and again only when it has changed', () => {
  const wall = (column: number, row: number): boolean => row > 1 && (column * row) % 7 === 3;
  return withMap([300, 9], wall, async (server) => {
    const { fingerprint, grid, meshes } = await groundOf(server);
    assert.ok(grid);
    assert.deepEqual([grid.origin, grid.cell, grid.step, meshes], [[-3, 1, 2], 0.5, 1, []]);
    const model = (at: number): number => (wall(at % 300, Math.floor(at / 300)) ? WALL : 1);
    const expected = Uint8Array.from({ length: 2700 }, (_, at) => model(at));
    assert.deepEqual(costsOf(grid).costs, expected);

    const known = `?known=${fingerprint}`;
    await server.ask('POST', 'step');
    assert.deepEqual(await groundOf(server, known), { fingerprint, unchanged: true });
    await server.create({
      Position: { x: -2.25, y: 1, z: 2.25 },
      NavObstacle: { size: { x: 0.4, y: 1, z: 0.4 } },
    });
    const next = await until('a new grid', async () => (await groundOf(server, known)).grid);
    assert.deepEqual(costsOf(next).costs, expected.fill(WALL, 1, 2));
  });
});

test('a grid with too many runs is thinned', () =>
  withMap(
    [1501, 1001],
    (column, row) => column % 2 === 1 || (column === 1500 && row === 1000),
    async (server) => {
      const { grid } = await groundOf(server);
      assert.ok(grid);
      const { width, height, costs } = costsOf(grid);
      assert.deepEqual([grid.step, width, height], [2, 751, 501]);
      assert.deepEqual([costs.indexOf(WALL), costs.indexOf(0)], [costs.length - 1, -1]);
    },
  ));

test('a mesh has both floors and its link, and the path takes the link', () =>
  withServer(TWO_FLOORS, async (server) => {
    const { grid, meshes } = await groundOf(server);
    assert.deepEqual([grid, meshes.length, meshes[0].left_out], [null, 1, 0]);
    const heights = (points: string): number[] =>
      [...pointsOf(points)].filter((_, at) => at % 3 === 1).map((y) => Math.abs(Math.round(y)));
    for (const points of [meshes[0].triangles, meshes[0].walls])
      assert.ok(heights(points).includes(0) && heights(points).includes(3));
    assert.deepEqual(heights(meshes[0].links), [3, 3, 3, 3]);

    const path = await pathOf(server);
    const passes = (...place: number[]): number =>
      path.findIndex((point) => point.every((value, at) => Math.abs(value - place[at]) < 0.3));
    assert.equal(passes(7.6, 3, -4), passes(4.4, 3, -4) + 1);
    assert.equal(passes(11, 3, -6), path.length - 1);
    const [wall] = await server.find('with=Collider');
    assert.deepEqual((await server.ask('GET', `entities/${wall}/path`)).points, []);
  }));

test('each world has its own ground, or none, and only for a token', () =>
  withServer(['orrery-server', 'run', 'hello-cube', '--max-worlds', '2'], async (server) => {
    assert.deepEqual(await groundOf(server), { fingerprint: null, grid: null, meshes: [] });
    const [cube] = await server.find('with=Position');
    assert.deepEqual((await server.ask('GET', `entities/${cube}/path`)).points, []);

    const status = async (path: string, token = READ_TOKEN, method = 'GET'): Promise<number> => {
      const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
      return (await fetch(`${server.url}api/${path}`, { method, headers })).status;
    };
    for (const path of ['ground', `entities/${cube}/path`]) {
      assert.equal(await status(path), 200);
      assert.equal(await status(path, ''), 401);
      assert.equal(await status(`${path}?since=1`), 400);
    }
    assert.equal(await status('entities/4294999999/path'), 404);

    await server.ask('POST', 'worlds', { name: 'town', scene: 'crowd', set: { agents: 20 } });
    await until('the world', async () => (await status('ground?world=town')) === 200);
    await until('the town', async () => (await groundOf(server, '?world=town')).grid);
    assert.equal((await groundOf(server)).grid, null);
  }));

test('a recording has the ground and the paths of the tick that it is at', () =>
  withFolder(async (folder) => {
    let live: unknown;
    let tick = 0;
    await withServer([...TOWN, '--data-dir', folder], async (server) => {
      await until('the town', async () => (await groundOf(server)).grid);
      await pathOf(server);
      await until('a walk', async () => (await server.tick()) > 30);
      await server.ask('POST', 'pause');
      tick = await server.tick();
      live = [await groundOf(server), await pathOf(server)];
    });
    await withServer(['orrery-server', 'replay', folder, '--serve'], async (server) => {
      await server.ask('POST', 'seek', { tick: 0 });
      await until('no town', async () => (await groundOf(server)).grid === null);
      await server.ask('POST', 'seek', { tick });
      await until('the end', async () => (await server.tick()) === tick);
      await until('the town', async () => (await groundOf(server)).grid);
      assert.deepEqual([await groundOf(server), await pathOf(server)], live);
    });
  }));
