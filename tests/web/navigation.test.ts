// Obstacles, the ground and paths, in the page.
import assert from 'node:assert/strict';

import type { Page } from 'playwright-core';

import { clickAt, coloured, drawn } from './browser';
import { ADMIN, button, CUBE, pageTest, press, selection } from './page';
import { READ_TOKEN, until } from './server';

const TWO_FLOORS = ['orrery-server', 'run', `${process.env.ORRERY_TESTS}/web/two_floors.toml`];
const TOWN = ['orrery-server', 'run', 'crowd', '--set', 'agents=20', '--paused'];

const shownGround = (page: Page): Promise<string | undefined> =>
  page.evaluate(() => window.orrery.stage.navigation.fingerprint);
const shownPath = (page: Page): Promise<string> =>
  page.evaluate(() => window.orrery.stage.navigation.path.join());
const radiusOf = (page: Page, id: string): Promise<number | undefined> =>
  page.evaluate((text) => window.orrery.stage.locate(BigInt(text))?.radius, id);

pageTest('obstacles and the floor are drawn with no token', TOWN, '', async (page, server) => {
  await server.ask('POST', 'step');
  await drawn(page, 22);
  await press(page, 'Show everything');
  const [grid] = await server.find('with=NavGrid');
  const side = Number((await server.entity(grid)).NavGrid?.columns);
  await until('the floor', async () => (await radiusOf(page, grid)) === side / 2);
  assert.equal(await button(page, 'Navigation ground').count(), 0);

  const tower = await server.create({
    Position: { y: 20 },
    NavObstacle: { size: { x: 20, y: 40, z: 20 }, round: true },
    Appearance: { colour: { r: 255, g: 0, b: 0 } },
  });
  await until('the tower', async () => (await radiusOf(page, tower)) === 20);
  await until('its colour', async () => (await coloured(page)) > 0.005);
  await clickAt(page, [0, 30, 0]);
  await until('a click to select it', async () => (await selection(page)) === tower);

  await server.ask('PATCH', `entities/${grid}`, { NavGrid: { columns: 0 } });
  await until('no floor and no marker', async () => (await radiusOf(page, grid)) === undefined);
});

pageTest(
  'the ground and the selected path follow the world, and the ground has a switch',
  TWO_FLOORS,
  `#admin=${READ_TOKEN}`,
  async (page, server) => {
    const [agent] = await server.find('with=Agent');
    const first = await until('the ground', () => shownGround(page));
    await drawn(page, 7);
    await page.evaluate((id) => window.orrery.select(BigInt(id)), agent);
    const path = await until('the path', () => shownPath(page));
    await until('it to shorten', async () => (await shownPath(page)) !== path);

    await server.ask('POST', 'pause');
    await server.create({ Position: { x: -9, z: 5 }, NavObstacle: {} });
    await until('the new ground', async () => (await shownGround(page)) !== first);
    const { points } = await server.ask<{ points: number[][] }>('GET', `entities/${agent}/path`);
    await until('the paused path', async () => (await shownPath(page)) === points.join());
    const answer = await page.waitForResponse(/api\/ground/);
    assert.equal(((await answer.json()) as { unchanged?: boolean }).unchanged, true);

    await page.keyboard.press('Escape');
    await until('the path to go', async () => (await shownPath(page)) === '');
    const tinted = await coloured(page);
    await press(page, 'Navigation ground');
    await until('the ground to go', async () => (await coloured(page)) < tinted);
    assert.equal(await shownGround(page), undefined);
    await press(page, 'Navigation ground');
    await until('it to return', () => shownGround(page));
  },
);

pageTest('a world with no navigation has no switch for it', CUBE, ADMIN, async (page) => {
  await button(page, 'Debug drawings').waitFor();
  assert.equal(await button(page, 'Navigation ground').count(), 0);
});
