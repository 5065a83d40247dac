// The camera: what it frames, what it follows, and moving it with the keyboard.
import assert from 'node:assert/strict';

import type { Page } from 'playwright-core';

import { drawn } from './browser';
import { ADMIN, button, CUBE, following, inspect, NO_HEROES, pageTest, play, press } from './page';
import { until } from './server';

/** How many of the entities are drawn where the pointer would reach them, and not under a panel. */
function uncovered(page: Page, ids: string[]): Promise<number> {
  return page.evaluate((all) => {
    const { stage } = window.orrery;
    return all.filter((id) => {
      const point = stage.locate(BigInt(id))?.point.project(stage.rig.camera);
      if (!point) return false;
      const [x, y] = [((1 + point.x) * innerWidth) / 2, ((1 - point.y) * innerHeight) / 2];
      return document.elementFromPoint(x, y) === stage.canvas;
    }).length;
  }, ids);
}

const pose = (page: Page): Promise<Record<string, number>> =>
  page.evaluate(() => {
    const { controls, range } = window.orrery.stage.rig;
    const { x, z } = controls.target;
    return { x, z, range, turn: controls.getAzimuthalAngle(), tilt: controls.getPolarAngle() };
  });

pageTest(
  'Show everything frames the world as it is now, between the panels',
  [
    'orrery-server',
    'run',
    'spawn-and-remove',
    '--paused',
    '--set',
    'count_x=100',
    '--set',
    'count_y=4',
  ],
  ADMIN,
  async (page, server) => {
    await until('the empty world', () => page.evaluate(() => window.orrery.inStep));
    await press(page, 'Top-down');
    await press(page, 'Step');
    const cubes = await until('the cubes', async () => {
      const found = await server.find('with=LifeTime&without=Prefab&limit=500');
      return found.length === 400 ? found : undefined;
    });
    await inspect(page, cubes[0]);
    assert.ok((await uncovered(page, cubes)) < 400);
    await press(page, 'Show everything');
    await until('all to be in sight', async () => (await uncovered(page, cubes)) === 400);

    await page.keyboard.press('Escape');
    await press(page, 'Inspector');
    await page.keyboard.press('Home');
    await press(page, 'Inspector');
    await until('all to be in sight again', async () => (await uncovered(page, cubes)) === 400);
  },
);

pageTest('the keyboard pans, turns, tilts and zooms', [...CUBE, '--paused'], '', async (page) => {
  await drawn(page, 2);
  for (const [key, what, sign] of [
    ['ArrowRight', 'x', 1],
    ['a', 'x', -1],
    ['w', 'z', -1],
    ['e', 'turn', 1],
    ['PageUp', 'tilt', -1],
    ['+', 'range', -1],
    ['-', 'range', 1],
  ] as const) {
    const before = (await pose(page))[what];
    await page.keyboard.press(key);
    assert.ok(sign * ((await pose(page))[what] - before) > 0.01, key);
  }
});

pageTest(
  'the page says what it follows, Esc lets go, and a player gets its camera back',
  NO_HEROES,
  ADMIN,
  async (page, server) => {
    const [target] = await server.find('with=Target&without=Prefab');
    const sign = page.getByRole('button', { name: /^Following #/ });
    await inspect(page, target);
    await page.keyboard.press('f');
    await sign.waitFor();
    await page.keyboard.press('Escape');
    await sign.waitFor({ state: 'detached' });
    assert.equal(await following(page), 'undefined');

    const hero = await play(page);
    await inspect(page, target);
    await page.keyboard.press('f');
    assert.equal(await following(page), target);
    await page.keyboard.press('Escape');
    assert.equal(await following(page), hero);

    await page.mouse.move(300, 300);
    await page.mouse.down({ button: 'right' });
    await page.mouse.move(600, 300);
    await page.mouse.up({ button: 'right' });
    await button(page, 'Follow me').and(page.locator('[aria-pressed=false]')).click();
    assert.equal(await following(page), hero);
  },
);
