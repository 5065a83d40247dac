// The inspector's lists of clients and of archetypes.
import assert from 'node:assert/strict';

import { Client } from '@orrery/client';
import { tcp } from '@orrery/client/node';

import { ADMIN, button, HEROES, openTab, pageTest, press, says, WORKSHOP } from './page';
import { until } from './server';

pageTest(
  'clients are listed, their views drawn, and one is kicked',
  HEROES,
  ADMIN,
  async (page, server) => {
    const name = '<img src=x> Ada';
    const views = [
      { x: 200, z: -100, width: 20, depth: 20 },
      { x: 0, z: 0, width: 20, depth: 20 },
    ];
    const client = new Client(tcp('127.0.0.1', server.port), { name, views });
    const lines = (): Promise<number[]> =>
      page.evaluate(() => {
        const { visible, geometry } = window.orrery.stage.outlines.object;
        return visible ? [...(geometry.attributes.position?.array ?? [])] : [];
      });
    try {
      const player = await client.join({});
      await openTab(page, 'Clients');
      const row = page.getByRole('listitem', { name });
      await row.locator('[data-figure="round trip"]', { hasText: /\d/ }).waitFor();
      await row.locator('[data-figure="bandwidth"]', { hasText: /^[1-9]/ }).waitFor();
      await row.locator('[data-figure="lag"]', { hasText: /\d+ tick/ }).waitFor();
      assert.equal(await page.locator('aside img').count(), 0);
      const colours = await page
        .locator('.client .swatch')
        .evaluateAll((swatches) => swatches.map(({ style }) => style.background));
      assert.equal(new Set(colours).size, 2);
      const xs = (await lines()).filter((_, at) => at % 3 === 0);
      assert.ok(Math.max(...xs) >= 210 && Math.min(...xs) <= -10 && Math.max(...xs) < 300);
      await press(row, 'Show its views');
      const { x } = await page.evaluate(() => window.orrery.stage.rig.controls.target);
      assert.ok(Math.abs(x - 100) < 40);

      await press(row, 'Kick');
      await press(page.getByRole('dialog'), 'Kick');
      assert.match(String(await until('the kick', () => player.ended)), /ProtocolError/);
      await until('it to be gone', async () => (await server.find('with=Player')).length === 0);
    } finally {
      client.close();
    }

    await page.getByText('1 client', { exact: true }).waitFor();
    await press(page.getByRole('listitem').filter({ hasText: 'this page' }), 'Kick');
    await press(page.getByRole('dialog'), 'Kick');
    await page.getByText('This page was kicked').waitFor();
    await page.getByText('0 clients', { exact: true }).waitFor();
    await press(page, 'Connect again');
    await says(page, 'Live');
    await openTab(page, 'Entities');
    await until('the views to go', async () => (await lines()).length === 0);
  },
);

pageTest(
  'each of more than 100 archetypes can be reached',
  [...WORKSHOP, '--paused'],
  ADMIN,
  async (page, server) => {
    for (let number = 0; number < 130; number++) await server.create({ Size: { number } });
    await openTab(page, 'Archetypes');
    await page.locator('[data-figure="archetypes"]', { hasText: '130' }).waitFor();
    await button(page, 'Show more of the 30 smaller ones').click();
    await page.locator('.archetype', { hasText: /Size: 129$/ }).click();
    await page.getByText('1 to 1 of 1 entity').waitFor();
    await page.locator('.found').click();
    assert.equal(await page.getByLabel('Size.number').inputValue(), '129');
  },
);
