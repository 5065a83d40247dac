// The viewer in a browser shows each shipped scene.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { coloured, drawn, launch, withPage } from './browser';
import { withServer } from './server';

/** How many entities each has with a place, at the least. */
const SCENES = {
  heroes: 5500,
  rotation: 200_001,
  'spawn-and-remove': 9000,
  'hello-cube': 2,
  swarm: 100_000,
};

test('every shipped scene is listed here', () => {
  const listing = execFileSync(`${process.env.ORRERY_BIN}/orrery-server`, ['scenes'], {
    encoding: 'utf8',
  });
  assert.deepEqual(listing.match(/^[a-z-]+/gm)?.sort(), Object.keys(SCENES).sort());
});

for (const [scene, count] of Object.entries(SCENES)) {
  test(`the page draws all of ${scene}, with no token`, () =>
    withServer(['orrery-server', 'run', scene], async (server) => {
      // Drawing in software is slow, so the world holds still for it.
      await server.ask('POST', 'step');
      const browser = await launch();
      await withPage(
        browser,
        server.url,
        async (page) => {
          await drawn(page, count);
          assert.ok((await coloured(page)) > 0.005);
          assert.equal(await page.title(), `${scene} · Orrery`);
          assert.equal(await page.evaluate(() => window.orrery.client.session?.desyncs), 0);
        },
        { width: 480, height: 320 },
      ).finally(() => browser.close());
    }));
}
