// The viewer in a browser, used as a person would use it.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import type { Fields } from '@orrery/client';
import type { Page } from 'playwright-core';

import { clickAt, drawn } from './browser';
import { CUBE, enter, HEROES, pageTest, press, selection, visit } from './page';
import { ADMIN_TOKEN, READ_TOKEN, type Server, until, withFolder, withServer } from './server';

function viewerTest(
  name: string,
  command: string[],
  fragment: string,
  body: (page: Page, server: Server) => Promise<void>,
): void {
  pageTest(name, command, `#${fragment}`, async (page, server) => {
    await drawn(page, 2);
    await body(page, server);
  });
}

/** The large cube of `hello-cube` is at the origin. */
const clickOrigin = (page: Page): Promise<void> => clickAt(page, [0, 0, 0]);

viewerTest(
  'an entity is picked and edited, and a bad edit is explained',
  CUBE,
  `admin=${ADMIN_TOKEN}`,
  async (page, server) => {
    assert.ok(!page.url().includes(ADMIN_TOKEN));
    const [cube] = await server.find('with=RotationSpeed');
    await clickOrigin(page);
    assert.equal(await selection(page), cube);

    await enter(page, 'Position.z', '-2.5');
    await until(
      'the server to have it',
      async () => (await server.entity(cube)).Position?.z === -2.5,
    );
    await until('the page to have it', () =>
      page.evaluate(() => (window.orrery.report.selected?.Position as Fields).z === -2.5),
    );
    await enter(page, 'Appearance.size', '-1');
    await page.getByRole('alert').getByText('Appearance.size must be at least 0').waitFor();

    await page.getByLabel('Add a component').selectOption('Scale');
    await press(page, 'Add Scale');
    await page.getByLabel('Scale.x', { exact: true }).waitFor();
    await press(page, 'Remove RotationSpeed');
    await until('RotationSpeed to go', async () =>
      (await server.find('with=Scale&without=RotationSpeed')).includes(cube),
    );
  },
);

viewerTest(
  'entities are made, found by text that stays text, and destroyed',
  HEROES,
  `admin=${ADMIN_TOKEN}`,
  async (page, server) => {
    await press(page, 'Create an entity');
    await page.getByLabel('Add a component').selectOption('Name');
    await press(page, 'Add Name');
    const made = await selection(page);
    await enter(page, 'Name.name', '<img src=x onerror=alert(1)>');
    await press(page, 'Close');
    await page.getByLabel('Search').fill('name -Hero onerror');
    await page.locator('.found', { hasText: '<img src=x onerror=alert(1)>' }).click();
    assert.equal(await selection(page), made);
    assert.equal(await page.locator('aside img').count(), 0);
    await press(page, 'Destroy');
    await page.getByText('No entity matches').waitFor();
    assert.deepEqual(await server.find('with=Name'), []);
  },
);

viewerTest(
  'a system is switched off, time is stopped and stepped, and the plots fill',
  HEROES,
  `admin=${ADMIN_TOKEN}`,
  async (page, server) => {
    type Systems = {
      systems: { name: string; is_group: boolean; enabled: boolean; runs: number }[];
    };
    const firstSystem = async (): Promise<Systems['systems'][number]> =>
      (await server.ask<Systems>('GET', 'systems')).systems.filter(({ is_group }) => !is_group)[0];
    await page.getByRole('tab', { name: 'Performance' }).click();
    await page.getByLabel('Bandwidth').getByText('Position').waitFor();
    await press(page, 'To this page');
    await page.getByText('received so far').waitFor();
    await page.getByLabel('Bandwidth').getByText('Position').waitFor();
    await page.getByRole('tab', { name: 'Archetypes' }).click();
    await page.getByRole('button', { name: /^20 entities/ }).click();
    await page.getByText('1 to 20 of 20 entities').waitFor();

    await page.getByRole('tab', { name: 'Systems' }).click();
    await page.getByRole('switch', { name: (await firstSystem()).name, exact: true }).click();
    await until('it to be off', async () => !(await firstSystem()).enabled);
    const { runs } = await firstSystem();

    await press(page, 'Pause');
    await page.getByRole('status').getByText('Paused').waitFor();
    const tick = await server.tick();
    await press(page, 'Step');
    await until('the step to show', () =>
      page.evaluate((next) => window.orrery.report.tick === next, tick + 1),
    );
    assert.equal(await server.tick(), tick + 1);
    await press(page, 'Resume');
    await until('ticks', async () => (await server.tick()) > tick + 5);
    assert.equal((await firstSystem()).runs, runs);
  },
);

viewerTest(
  'with no token it only watches, and with the second it only reads',
  CUBE,
  '',
  async (page) => {
    await clickOrigin(page);
    assert.equal(await page.getByLabel('Position.x').isEditable(), false);
    assert.equal(await page.getByLabel('RotationSpeed', { exact: true }).count(), 0);
    await press(page, 'Inspector');
    await enter(page, 'Admin token', 'not the token');
    await page.getByText('the server does not know this token').waitFor();
    await enter(page, 'Admin token', READ_TOKEN);
    assert.equal(await page.getByLabel('RotationSpeed.radians_per_second').isEditable(), false);
    assert.equal(await page.getByRole('button', { name: 'Pause' }).isEnabled(), false);
  },
);

viewerTest('a player steers its hero and places a target', HEROES, '', async (page, server) => {
  await press(page, 'Top-down');
  await enter(page, 'name', 'Ada');
  await page.getByText('You', { exact: true }).waitFor();
  const [hero] = await server.find('with=Hero&text=Ada');
  const position = async (): Promise<Fields> => (await server.entity(hero)).Position ?? {};
  const start = await position();
  await page.keyboard.down('d');
  await until('it to go right', async () => Number((await position()).x) > Number(start.x) + 1);
  await page.keyboard.up('d');
  assert.ok(Math.abs(Number((await position()).z) - Number(start.z)) < 0.01);

  await page.keyboard.down('Shift');
  await page.mouse.click(200, 200);
  await until('the command', async () => (await server.entity(hero)).Player?.last_command === 1);
  await press(page, 'Leave');
  await until('it to be gone', async () => (await server.find('with=Player')).length === 0);
  await page.getByRole('status').getByText('Live').waitFor();
});

viewerTest(
  'the camera decides what is sent',
  [...HEROES.slice(0, 3), '--set', 'heroes=0', '--set', 'targets=500', '--set', 'side=300'],
  '',
  async (page) => {
    const size = (): Promise<number> => page.evaluate(() => window.orrery.report.size);
    await drawn(page, 500);
    await press(page, 'Top-down');
    await page.mouse.move(550, 320);
    await page.mouse.wheel(0, -3000);
    await until('fewer entities', async () => (await size()) < 250);
    await press(page, 'Show everything');
    await until('all of them', async () => (await size()) === 500);
  },
);

viewerTest(
  'it outlives a restart of the server',
  HEROES,
  `admin=${ADMIN_TOKEN}`,
  async (page, server) => {
    const epoch = (): Promise<string> => page.evaluate(() => String(window.orrery.welcome?.epoch));
    await press(page, 'Play');
    await page.getByText('You', { exact: true }).waitFor();
    const before = await epoch();
    await server.stop();
    await page.getByRole('status').getByText('Reconnecting').waitFor();
    await server.start();
    await page.getByRole('alert').getByText('no longer playing').waitFor();
    await page.getByRole('status').getByText('Live').waitFor();
    assert.notEqual(await epoch(), before);
    await drawn(page, 23);
    await press(page, 'Play');
    await until('a new player', async () => (await server.find('with=Player')).length === 1);
  },
);

viewerTest(
  'a page counts towards --max-clients, and waits for its turn',
  [...CUBE, '--max-clients', '1'],
  '',
  async (page, server) => {
    const second = await page
      .context()
      .browser()
      ?.newPage({ viewport: { width: 320, height: 240 } });
    await second?.goto(server.url);
    await second?.getByText('at its limit of 1 clients').waitFor();
    await page.evaluate(() => window.orrery.worker.terminate());
    await second?.getByRole('status').getByText('Live').waitFor();
  },
);

test('a recording is scrubbed back and forth, and played', async () => {
  let made = 0;
  const scrub = async (page: Page, server: Server): Promise<void> => {
    const shows = (tick: number): Promise<boolean> =>
      page.evaluate((at) => window.orrery.report.tick === at && window.orrery.inStep, tick);
    const size = (): Promise<number> => page.evaluate(() => window.orrery.stage.crowd.size);
    await page.getByRole('tab', { name: 'Entities' }).waitFor();
    for (const [tick, entities] of [
      [made + 5, 3],
      [0, 2],
      [made, 3],
      [made - 1, 2],
    ]) {
      await page.getByLabel('Timeline').fill(String(tick));
      await until(`tick ${tick}`, async () => (await shows(tick)) && (await size()) === entities);
    }
    await press(page, 'Resume');
    const { replay } = await server.ask<{ replay: { last_tick: number } }>('GET', 'status');
    await until('the end', () => shows(replay.last_tick));
  };
  await withFolder(async (folder) => {
    await withServer(
      ['orrery-server', 'run', 'hello-cube', '--data-dir', folder],
      async (server) => {
        await until('tick 6', async () => (await server.tick()) > 6);
        const { tick } = await server.ask<{ tick: number }>('POST', 'entities', {
          Position: { x: 2 },
        });
        await until('some more', async () => (await server.tick()) > tick + 10);
        made = tick;
      },
    );
    await withServer(['orrery-server', 'replay', folder, '--serve'], (server) =>
      visit(`${server.url}#admin=${ADMIN_TOKEN}`, (page) => scrub(page, server)),
    );
  });
});
