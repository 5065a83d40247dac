// What systems draw with DebugDraw, in the page.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import type { Page } from 'playwright-core';

import { coloured, drawn } from './browser';
import { ADMIN, button, pageTest, press, says, visit } from './page';
import { READ_TOKEN, type Server, until, withFolder, withServer } from './server';

const YARD = ['test-workshop-server', 'run', 'yard'];
/** A cart has a box, a sphere and a line, and each edge has two ends. */
const CART_ENDS = 2 * (12 + 3 * 32 + 1);
const BOX_ENDS = 2 * 12;

const addCart = (server: Server, Cart: object): Promise<string> =>
  server.create({ Position: {}, Cart });
const labels = (page: Page): Promise<string[]> => page.locator('.captions span').allTextContents();
const hasLabel = (page: Page, text: string): Promise<unknown> =>
  until(`the label ${text}`, async () => (await labels(page)).includes(text));

async function hasEnds(page: Page, count: number): Promise<void> {
  const ends = (): number => {
    const { visible, geometry } = window.orrery.stage.wireframes.object;
    return visible ? geometry.drawRange.count : 0;
  };
  await until(`${count} ends`, async () => (await page.evaluate(ends)) === count);
}

pageTest(
  'shapes and labels are drawn while they are switched on, by system',
  YARD,
  `#admin=${READ_TOKEN}`,
  async (page, server) => {
    const name = '<img src=x onerror=alert(1)> éva';
    await addCart(server, { name });
    await server.create({ Shelves: { side: 1 } });
    await drawn(page, 1);
    assert.equal(await coloured(page), 0);
    await press(page, 'Debug drawings');
    await hasEnds(page, CART_ENDS + BOX_ENDS);
    await hasLabel(page, name);
    assert.equal(await page.locator('.captions img').count(), 0);
    await page.locator('.captions').evaluate((captions: HTMLElement) => (captions.hidden = true));
    await until('the lines to show', async () => (await coloured(page)) > 0.001);

    await page.getByRole('switch', { name: 'Drawings of show_carts' }).click();
    await hasEnds(page, BOX_ENDS);
    await page.getByRole('switch', { name: 'Drawings of show_carts' }).click();
    await server.ask('PATCH', 'systems/show_shelves', { enabled: false });
    await hasEnds(page, CART_ENDS);
    await press(page, 'Debug drawings');
    await hasEnds(page, 0);
    await until('the labels to go', async () => (await labels(page)).length === 0);
  },
);

pageTest('a moving entity is drawn inside its shapes', YARD, ADMIN, async (page, server) => {
  const cart = await addCart(server, { metres_per_tick: 0.125 });
  await drawn(page, 1);
  await page.evaluate((id) => window.orrery.follow(BigInt(id)), cart);
  await press(page, 'Debug drawings');
  // One that glides is always behind. On a busy machine, one that does not is so now and then.
  const places = new Set<number>();
  await until('them to meet in ten places', async () => {
    const [entity, shape] = await page.evaluate((id) => {
      const { stage, drawings } = window.orrery;
      const box = drawings.report?.systems[0].shapes.find((each) => each.kind === 'box');
      return [stage.locate(BigInt(id))?.point.x ?? NaN, box?.centre[0] ?? NaN];
    }, cart);
    if (Math.abs(entity - shape) < 0.01) places.add(shape);
    return places.size >= 10;
  });
});

pageTest(
  'a paused world says that it must step, and then shows each tick',
  [...YARD, '--paused'],
  ADMIN,
  async (page, server) => {
    await addCart(server, {});
    await drawn(page, 1);
    await press(page, 'Debug drawings');
    await page.getByText('Step or resume').waitFor();
    for (const tick of [2, 3]) {
      await press(page, 'Step');
      await hasLabel(page, `tick ${tick}`);
    }
    assert.equal(await page.getByText('Step or resume').count(), 0);
  },
);

pageTest(
  'past the limit, the shapes near the camera are kept and the rest counted',
  [...YARD, '--paused'],
  ADMIN,
  async (page, server) => {
    await server.create({ Shelves: { side: 200 } });
    await says(page, 'Paused');
    await page.evaluate(() => {
      const { director, stage } = window.orrery;
      director.yield();
      stage.rig.lookAt(stage.rig.controls.target.clone().set(70, 0, 70), 10);
    });
    await press(page, 'Debug drawings');
    await page.getByText('Step or resume').waitFor();
    while ((await server.ask<{ tick: number }>('POST', 'step')).tick < 4);
    await page.getByText('69,500 left out').waitFor();
    await hasEnds(page, 10_000 * BOX_ENDS);
    await hasLabel(page, 'row 170');
  },
);

pageTest(
  'only an admin can see them, and only in their own world',
  YARD,
  '',
  async (page, server) => {
    await addCart(server, {});
    await drawn(page, 1);
    assert.equal(await button(page, 'Debug drawings').count(), 0);
    for (const Authorization of ['', 'Bearer not-the-admin-token']) {
      const response = await fetch(`${server.url}api/drawings`, { headers: { Authorization } });
      assert.equal(response.status, 401);
    }

    await server.ask('POST', 'worlds', { name: 'other' });
    await server.ask('POST', 'entities?world=other', { Shelves: { side: 2 } });
    await visit(`${server.url}${ADMIN}&world=other`, async (other) => {
      await press(other, 'Debug drawings');
      await hasEnds(other, 4 * BOX_ENDS);
    });
  },
);

test('a recording has the shapes of whichever tick it is scrubbed to', () =>
  withFolder(async (folder) => {
    let made = 0;
    await withServer([...YARD, '--data-dir', folder], async (server) => {
      await addCart(server, {});
      made = await server.tick();
      await until('some more ticks', async () => (await server.tick()) > made + 20);
    });
    await withServer(['test-workshop-server', 'replay', folder, '--serve'], (server) =>
      visit(server.url + ADMIN, async (page) => {
        await press(page, 'Debug drawings');
        await page.getByRole('switch', { name: 'Drawings of show_carts' }).waitFor();
        for (const tick of [made + 10, made + 2, made + 15]) {
          await page.getByLabel('Timeline').fill(String(tick));
          await hasLabel(page, `tick ${tick}`);
        }
      }),
    );
  }));
