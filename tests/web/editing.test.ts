// A slip in the inspector does no damage, and an edit can be undone.
import assert from 'node:assert/strict';

import type { Fields } from '@orrery/client';
import type { Page } from 'playwright-core';

import {
  ADMIN,
  button,
  centreOf,
  doubleClick,
  enter,
  field,
  inspect,
  openTab,
  pageTest,
  press,
  saved,
  says,
  selection,
  type,
  WORKSHOP,
} from './page';
import { type Server, until } from './server';

const PAUSED = [...WORKSHOP, '--paused'];

/** Chooses it with the keyboard. */
async function chooseComponent(page: Page, name: string): Promise<void> {
  await field(page, 'Add a component').focus();
  await page.keyboard.type(name);
  await button(page, `Add ${name}`).waitFor();
}

async function undo(page: Page, what: string): Promise<void> {
  await page.getByTitle(`Undo ${what}`).waitFor();
  await page.keyboard.press('Control+z');
  await page.getByRole('alert').getByText(`Undid ${what}`).waitFor();
}

/** Its components, with the whole of its Waypoint buffer. */
async function contentsOf(server: Server, id: string): Promise<Fields> {
  type Part = Fields & { Waypoint?: Fields[]; lengths?: { Waypoint: number } };
  const whole = await server.ask<Part>('GET', `entities/${id}?limit=500`);
  while (whole.Waypoint && whole.Waypoint.length < (whole.lengths?.Waypoint ?? 0)) {
    const path = `entities/${id}?limit=500&from=${whole.Waypoint.length}`;
    whole.Waypoint.push(...((await server.ask<Part>('GET', path)).Waypoint ?? []));
  }
  return { ...whole, id: null };
}

/** In pieces, because a request may have only so many keys. */
async function appendAll(server: Server, id: string, route: Fields[]): Promise<void> {
  const elements = [...route.entries()];
  for (let from = 0; from < route.length; from += 600) {
    const Waypoint = Object.fromEntries(elements.slice(from, from + 600));
    await server.ask('PATCH', `entities/${id}`, { Waypoint });
  }
}

// In a paused world each edit runs a tick, so a tick that stands shows that nothing was sent.
pageTest(
  'a component is filled in and confirmed before it is added',
  PAUSED,
  ADMIN,
  async (page, server) => {
    const parent = await server.create({ Position: {} });
    const child = await server.create({ Position: { x: 2 } });
    await inspect(page, child);
    await field(page, 'Add a component').focus();
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('ArrowDown');
    await page.getByRole('button', { name: /^Add / }).waitFor();
    await press(page, 'Cancel');

    await chooseComponent(page, 'Parent');
    await page.getByText('“entity” is empty').waitFor();
    await press(page, 'Add Parent');
    await page
      .getByRole('alert')
      .getByText(/parent/i)
      .waitFor();
    assert.equal(await server.tick(), 2);
    await enter(page, 'New Parent.entity', `#${BigInt(parent) % 2n ** 32n}`);
    await field(page, 'Parent.entity').waitFor();
    assert.equal((await server.entity(child)).Parent?.entity, parent);
    assert.equal(await server.tick(), 3);
  },
);

pageTest(
  'the page names the system that an edit makes throw',
  WORKSHOP,
  ADMIN,
  async (page, server) => {
    await inspect(page, await server.create({ Position: {} }));
    await chooseComponent(page, 'Fuse');
    await enter(page, 'New Fuse.amperes', '99');
    assert.equal(await server.exit(), 1);
    await says(page, 'Failed');
    const problem = page.getByLabel('Problem');
    await problem.getByText(/The system check_fuses threw in tick \d+. The last edit/).waitFor();
    await problem.getByText('the fuse has blown').waitFor();
    await page.locator('[data-figure="received"]', { hasText: /^0 B/ }).waitFor();
    assert.equal(await field(page, 'Admin token').count(), 0);
  },
);

pageTest(
  'only Enter saves a field, and a refused value stays to be put right',
  PAUSED,
  ADMIN,
  async (page, server) => {
    const id = await server.create({ Position: {}, Appearance: { shape: 'circle' } });
    const before = await server.entity(id);
    await inspect(page, id);
    await type(field(page, 'Position.x'), '12');
    await type(field(page, 'Position.y'), '3');
    assert.equal(await field(page, 'Position.x').getAttribute('data-draft'), 'unsaved');
    await field(page, 'Appearance.shape').focus();
    await page.keyboard.press('ArrowDown');
    assert.equal(await field(page, 'Appearance.shape').getAttribute('data-draft'), 'unsaved');
    await type(field(page, 'Position.z'), '4');
    await press(page, 'Close');

    await inspect(page, id);
    await enter(page, 'Appearance.size', '-1');
    await page.locator('[data-draft="refused"]').waitFor();
    assert.equal(await field(page, 'Appearance.size').inputValue(), '-1');
    assert.deepEqual(await server.entity(id), before);
    await field(page, 'Appearance.shape').focus();
    await page.keyboard.press('ArrowDown');
    const shape = await field(page, 'Appearance.shape').inputValue();
    await page.keyboard.press('Enter');
    await until('the shape', async () => (await server.entity(id)).Appearance?.shape === shape);
    assert.notEqual(shape, 'circle');
  },
);

pageTest(
  'a double click removes one thing, and cards stay put',
  PAUSED,
  ADMIN,
  async (page, server) => {
    const route = [1, 2, 3].map((x) => ({ x }));
    const id = await server.create({ Position: {}, Lamp: {}, Waypoint: route, Fuse: {} });
    await inspect(page, id);
    await doubleClick(button(page, 'Remove Waypoint[0]'), () =>
      page.getByText('2 elements').waitFor(),
    );
    await doubleClick(button(page, 'Remove Position'), () =>
      field(page, 'Position, removed').waitFor(),
    );
    await saved(page);
    assert.equal(await server.tick(), 3);

    const last = button(page, 'Remove Fuse');
    await last.hover();
    const place = await centreOf(last);
    await server.ask('PATCH', `entities/${id}`, {
      Lamp: null,
      Scale: {},
      Waypoint: [...route, ...route],
    });
    await field(page, 'Scale.x').waitFor();
    await page.getByText('6 elements').waitFor();
    assert.deepEqual(await centreOf(last), place);

    const below = await server.create({ Fuse: {} });
    await type(field(page, 'Search'), 'Fuse');
    await page.getByText('of 2 entities').waitFor();
    await page.locator('.found').last().hover();
    await server.ask('DELETE', `entities/${id}`);
    await page.getByText('of 1 entity').waitFor();
    await page.mouse.down();
    await page.mouse.up();
    assert.equal(await selection(page), below);
  },
);

pageTest('each kind of edit is undone, back to the first', PAUSED, ADMIN, async (page, server) => {
  // The buffer is too long for one request, by its keys and then by its bytes. A lamp's lifetime is
  // infinite, which no edit may say.
  const route = Array.from({ length: 3000 }, (_, x) =>
    x < 1500 ? { x: x % 10 } : { x: x + 0.125, name: `stop number ${x}` },
  );
  const id = await server.create({ Position: { x: 0.1 }, Lamp: { watts: 7 }, Waypoint: [] });
  await appendAll(server, id, route as Fields[]);
  const before = await contentsOf(server, id);
  await inspect(page, id);
  await enter(page, 'Position.x', '5');
  await page.getByRole('switch', { name: 'Switch Lamp' }).click();
  await press(page, 'Remove Lamp');
  await chooseComponent(page, 'Scale');
  await press(page, 'Add Scale');
  await field(page, 'Scale.x').waitFor();
  await press(page, 'Remove Waypoint[1]');
  await page.getByText('2,999 elements').waitFor();
  await press(page, 'Destroy');
  await page.getByLabel('Entity', { exact: true }).waitFor({ state: 'detached' });
  await press(page, 'Create an entity');

  for (const what of [
    'creating',
    'destroying',
    'removing Waypoint[1]',
    'adding Scale',
    'removing Lamp',
  ])
    await undo(page, what);
  const revived = await selection(page);
  assert.deepEqual((await server.entity(revived)).disabled, ['Lamp']);
  await undo(page, 'switching Lamp');
  await press(page, 'Undo');
  await page.getByRole('alert').getByText('Undid setting Position.x').waitFor();
  assert.deepEqual(await contentsOf(server, revived), before);
  assert.deepEqual(await server.find('with=Position'), [revived]);
  assert.equal(await button(page, 'Undo').isEnabled(), false);

  await server.create({ Parent: { entity: revived } });
  await field(page, 'Child').waitFor();
  await press(page, 'Destroy');
  await page.getByText('This cannot be undone').waitFor();
  await page.keyboard.press('Escape');
  assert.deepEqual(await server.find('with=Lamp'), [revived]);
  assert.equal(await selection(page), revived);
});

pageTest(
  'a removal that undo could not take back is confirmed first',
  PAUSED,
  ADMIN,
  async (page, server) => {
    const id = await server.create({ Position: {}, Tank: {}, Waypoint: [] });
    await appendAll(
      server,
      id,
      Array.from({ length: 10_001 }, () => ({})),
    );
    const dialog = page.getByRole('dialog');
    await inspect(page, id);
    await press(page, 'Remove Tank');
    await dialog.getByText('Tank.litres is 2, which no edit may set').waitFor();
    await press(dialog, 'Cancel');
    await press(page, 'Remove Waypoint');
    await dialog.getByText('Waypoint has over 10,000 elements').waitFor();
    assert.deepEqual(await server.find('with=Tank,Waypoint'), [id]);
    await press(dialog, 'Remove');
    await field(page, 'Waypoint, removed').waitFor();
    await press(page, 'Destroy');
    await press(dialog, 'Destroy');
    await until('it to be gone', async () => (await server.find('with=Tank')).length === 0);
    await saved(page);
    assert.equal(await button(page, 'Undo').isEnabled(), false);
  },
);

pageTest(
  'a long buffer is paged through, edited far in, and appended to',
  PAUSED,
  ADMIN,
  async (page, server) => {
    const id = await server.create({ Waypoint: Array.from({ length: 130 }, (_, x) => ({ x })) });
    await inspect(page, id);
    await button(page, 'Later in Waypoint').click({ clickCount: 6, delay: 20 });
    await page.getByText('120 to 129 of 130 elements').waitFor();
    assert.equal(await field(page, 'Waypoint[125].x').inputValue(), '125');
    await enter(page, 'Waypoint[125].x', '-1');
    await press(page, 'Append to Waypoint');
    await enter(page, 'New Waypoint.name', 'the end');
    await field(page, 'Waypoint[130].name').waitFor();
    const route = (await contentsOf(server, id)).Waypoint as Fields[];
    assert.deepEqual([route.length, route[125].x, route[130].name], [131, -1, 'the end']);
    await undo(page, 'appending');
    await page.getByText('of 130 elements').waitFor();
  },
);

pageTest(
  'a component and a group of systems are switched off and on',
  WORKSHOP,
  ADMIN,
  async (page, server) => {
    const id = await server.create({ Position: {}, Lamp: {} });
    const hours = async (): Promise<number> => Number((await server.entity(id)).Lamp?.ticks_lit);
    const burns = async (): Promise<boolean> => {
      await saved(page);
      const [before, tick] = [await hours(), await server.tick()];
      await until('some ticks', async () => (await server.tick()) > tick + 2);
      return (await hours()) > before;
    };
    const flip = async (name: string, on: boolean): Promise<void> => {
      await page.getByRole('switch', { name, exact: true }).click();
      await page.getByRole('switch', { name, exact: true, checked: on }).waitFor();
    };
    await inspect(page, id);
    await flip('Switch Lamp', false);
    assert.equal(await burns(), false);
    await flip('Switch Lamp', true);
    assert.equal(await burns(), true);

    await openTab(page, 'Systems');
    await page
      .locator(
        'li:has(> [data-system="power"]) li:has(> [data-system="lighting"]) [data-system="burn"]',
      )
      .waitFor();
    await flip('power', false);
    assert.equal(await burns(), false);
    await undo(page, 'switching power');
    assert.equal(await burns(), true);
  },
);
