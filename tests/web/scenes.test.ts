// The viewer in a browser shows each shipped scene.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { getPath } from '@orrery/client';
import type { Page } from 'playwright-core';

import { clickAt, coloured, drawn, JAGGED, launch, withPage } from './browser';
import { until, withServer } from './server';

/** How many entities each has with a place, at the least. */
const SCENES = {
  heroes: 5500,
  rotation: 200_001,
  'spawn-and-remove': 9000,
  'hello-cube': 2,
  swarm: 100_000,
  pyramid: 1241,
  pile: 10_001,
  crowd: 501,
  skirmish: 47,
};

const FLAGS: Record<string, string[] | undefined> = { crowd: ['--set', 'agents=500'] };

const SMALL = { width: 480, height: 320 };

test('every shipped scene is listed here', () => {
  const listing = execFileSync(`${process.env.ORRERY_BIN}/orrery-server`, ['scenes'], {
    encoding: 'utf8',
  });
  assert.deepEqual(listing.match(/^[a-z-]+/gm)?.sort(), Object.keys(SCENES).sort());
});

for (const [scene, count] of Object.entries(SCENES)) {
  test(`the page draws all of ${scene}, with no token`, () =>
    withServer(['orrery-server', 'run', scene, ...(FLAGS[scene] ?? [])], async (server) => {
      // Drawing in software is slow, so the world holds still for it.
      await server.ask('POST', 'step');
      const browser = await launch(JAGGED);
      await withPage(
        browser,
        server.url,
        async (page) => {
          await drawn(page, count);
          assert.ok((await coloured(page)) > 0.005);
          assert.equal(await page.title(), `${scene} · Orrery`);
          assert.equal(await page.evaluate(() => window.orrery.report.desyncs), 0);
        },
        SMALL,
      ).finally(() => browser.close());
    }));
}

const tickOf = (page: Page): Promise<number> => page.evaluate(() => window.orrery.report.tick);

test('the page keeps up with the running cubes of rotation, and one can be picked', () =>
  withServer(['orrery-server', 'run', 'rotation'], async (server) => {
    // By then the sweeper has gone round, and every cube turns.
    await until('a lap', async () => (await server.tick()) > 400);
    const watch = async (page: Page): Promise<void> => {
      await drawn(page, SCENES.rotation);
      for (let round = 0; round < 3; round++) {
        const tick = await server.tick();
        await until(`the page to pass tick ${tick}`, async () => (await tickOf(page)) > tick);
        await drawn(page, SCENES.rotation);
      }

      const cube = await until('a click to miss the sweeper', async () => {
        await clickAt(page, [25, 0, 0]);
        const id = await page.evaluate(() => String(window.orrery.selected));
        return 'Rotation' in (await server.ask('GET', `entities/${id}`)) ? id : undefined;
      });
      const field = page.getByLabel('Rotation.y', { exact: true });
      const before = await field.inputValue();
      await until('it to turn in the panel', async () => (await field.inputValue()) !== before);

      // What was built from all those deltas is what the server has.
      await server.ask('POST', 'pause');
      const last = await server.tick();
      await until('the last tick', async () => (await tickOf(page)) === last);
      await drawn(page, SCENES.rotation);
      const { selected, desyncs } = await page.evaluate(() => window.orrery.report);
      const truth = await server.ask('GET', `entities/${cube}`);
      for (const path of ['Position.x', 'Position.z', 'Rotation.y', 'Rotation.w'])
        assert.ok(Math.abs(Number(getPath(selected, path)) - Number(getPath(truth, path))) < 1e-3);
      assert.equal(desyncs, 0);
      const { total } = await server.ask('GET', 'entities?with=Position&without=Prefab&limit=1');
      assert.equal(await page.evaluate(() => window.orrery.stage.crowd.size), total);
    };
    const browser = await launch(JAGGED);
    await withPage(browser, server.url, watch, SMALL).finally(() => browser.close());
  }));
