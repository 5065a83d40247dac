// The page shows nothing false: of time, of costs, of which world or entity it is, of the server.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';

import type { Page } from 'playwright-core';

import { drawn } from './browser';
import {
  ADMIN,
  button,
  centreOf,
  CUBE,
  enter,
  field,
  HEROES,
  inspect,
  NO_HEROES,
  openTab,
  pageTest,
  play,
  playing,
  press,
  recordStates,
  saved,
  says,
  selection,
  type,
  visit,
  WORKSHOP,
} from './page';
import { Server, TOKENS, until, withFolder, withServer } from './server';

test('the timeline ends where it is let go, says Seeking, and leaves the shortcuts working', () =>
  withFolder(async (folder) => {
    await withServer([...CUBE, '--data-dir', folder], async (server) => {
      await until('a recording', async () => (await server.tick()) > 30);
    });
    const replay = ['orrery-server', 'replay', folder, '--serve', '--to-tick', '0'];
    await withServer(replay, (server) =>
      visit(server.url + ADMIN, async (page) => {
        await openTab(page, 'Entities');
        await says(page, 'Paused');
        const states = await recordStates(page);
        const timeline = field(page, 'Timeline');
        const { x = 0, width = 0 } = (await timeline.boundingBox()) ?? {};
        const { y } = await centreOf(timeline);
        // A busy page may be too late to show a short seek, so the drag is repeated until it has.
        await until('a seek to show', async () => {
          await page.mouse.move(x + 6, y);
          await page.mouse.down();
          await page.mouse.move(x + width / 2, y);
          await until('the world to go along', async () => (await server.tick()) > 0);
          await page.mouse.move(x + width, y);
          await page.mouse.move(x - 20, y);
          await page.mouse.up();
          await until('the world to come back', async () => (await server.tick()) === 0);
          await page.getByText(/^tick 0 of/).waitFor();
          await says(page, 'Paused');
          return (await states()).length > 1;
        });
        assert.deepEqual(await states(), ['Paused', 'Seeking']);

        await page.keyboard.press('t');
        await page.getByRole('button', { name: 'Top-down', pressed: true }).waitFor();
        await press(page, 'Step');
        await page.getByText(/^tick 1 of/).waitFor();
        await until('the thumb to go on', async () => (await timeline.inputValue()) === '1');
      }),
    );
  }));

/** Steps a paused world, and checks the total that Systems gives against the server's own figures. */
async function showCosts(page: Page, server: Server, ticks: number): Promise<void> {
  type Report = {
    systems: { per_tick?: Record<string, number> }[];
    overheads: { per_tick: number }[];
  };
  for (let tick = 1; tick <= ticks; tick++) {
    await server.ask('POST', 'step');
    await until('the step', async () => (await server.tick()) === tick);
  }
  await openTab(page, 'Systems');
  const total = (await page.getByText(`over the last ${ticks} ticks`).textContent()) ?? '';
  const { systems, overheads } = await server.ask<Report>('GET', 'systems');
  const truth = [
    ...systems.flatMap(({ per_tick }) => Object.values(per_tick ?? {})),
    ...overheads.map(({ per_tick }) => per_tick),
  ].reduce((a, b) => a + b);
  const shown = parseFloat(total) / (total.includes('µs') ? 1000 : 1);
  assert.ok(Math.abs(shown - truth) <= 0.001 + truth / 100, `${total} is not ${truth} ms`);
}

pageTest(
  'a system that ran once costs nothing a tick',
  ['orrery-server', 'run', 'rotation', '--set', 'cubes=1000', '--paused'],
  ADMIN,
  async (page, server) => {
    await showCosts(page, server, 3);
    assert.equal(await page.locator('[data-system="spawn_ring"] > b').textContent(), '0 µs');
  },
);

// So many heroes in so little room take targets at once, which gives the index work to do.
pageTest(
  'the cost of a system has its index and its commands in it',
  [...HEROES.slice(0, 3), '--set', 'targets=500', '--set', 'side=0.1', '--paused'],
  ADMIN,
  async (page, server) => {
    await showCosts(page, server, 6);
    await page.locator('[data-system="seek"]', { hasText: /index \d.*commands \d/ }).waitFor();
  },
);

pageTest('worlds are named, listed and switched', NO_HEROES, ADMIN, async (page, server) => {
  const shows = async (name: string, entities: number): Promise<void> => {
    await page.getByRole('heading', { level: 1 }).locator('b', { hasText: name }).waitFor();
    await drawn(page, entities);
    assert.equal(await page.evaluate(() => window.orrery.stage.crowd.size), entities);
    assert.equal(await page.title(), `${name} · Orrery`);
  };
  await server.ask('POST', 'worlds', { name: 'match-7', set: { targets: 9 } });
  await shows('heroes', 5);
  await page.getByTitle('Switch worlds').click();
  await page.getByRole('link', { name: 'match-7' }).click();
  await shows('match-7', 9);

  await page.goto(`${server.url}?world=match-7`);
  await shows('match-7', 9);
  assert.equal(page.url(), `${server.url}#world=match-7`);
  await press(page, 'Create an entity');
  await drawn(page, 10);
  assert.equal((await server.find('with=Position&without=Prefab')).length, 5);

  await server.ask('DELETE', 'worlds/match-7');
  await says(page, 'No such world');
  await page.getByText('There is no world named “match-7”').waitFor();
  await page.getByLabel('Inspector').getByText('The world is not running').waitFor();
  assert.equal(await field(page, 'Admin token').count(), 0);
  await page.getByRole('link', { name: 'first world' }).click();
  await shows('heroes', 5);
});

pageTest(
  'a search finds the entity that is meant, by its label, its id or its name',
  [...NO_HEROES, '--paused'],
  ADMIN,
  async (page, server) => {
    const finds = async (query: string, ...texts: string[]): Promise<void> => {
      await type(field(page, 'Search'), query);
      await until(`${query} to find ${texts.join()}`, async () => {
        const found = await page
          .locator('.found')
          .evaluateAll((rows) => rows.map((row) => row.querySelector('q')?.textContent));
        return found.join() === texts.join() && found.length === texts.length;
      });
    };
    const dead = await server.create({ Name: { name: 'dead' } });
    await server.ask('DELETE', `entities/${dead}`);
    const heir = await server.create({ Name: { name: 'heir' } });
    const index = BigInt(dead) % 2n ** 32n;
    assert.equal(BigInt(heir), 2n * 2n ** 32n + index);
    for (const name of ['Player 1', '007', 'Éva', 'Target', 'Smith, J'])
      await server.create({ Name: { name } });

    await finds('Player 1', 'Player 1');
    await finds(`#${index}·2`, 'heir');
    await finds('007', '007');
    await finds(`#${index}.2`, 'heir');
    await finds('éva', 'Éva');
    await finds(heir, 'heir');
    await finds('"Target"', 'Target');
    await finds('Smith, J', 'Smith, J');
    await finds('Name -Hero 00', '007');
    await finds(dead);
    await page.getByText(`#${index} is not alive`).waitFor();
    await press(page, `#${index}·2`);
    assert.equal(await selection(page), heir);

    const child = await server.create({ Parent: { entity: (await server.find('text=007'))[0] } });
    await inspect(page, child);
    await enter(page, 'Parent.entity', `#${index}.2`);
    await saved(page);
    assert.equal((await server.entity(child)).Parent?.entity, heir);
    await until(
      'its label',
      async () => (await field(page, 'Parent.entity').inputValue()) === `#${index}·2`,
    );
  },
);

const draftOf = (page: Page, label: string): Promise<string | null> =>
  field(page, label).getAttribute('data-draft');

pageTest(
  'a hung server is not Live, and an edit waits in sight',
  CUBE,
  ADMIN,
  async (page, server) => {
    const [cube] = await server.find('with=RotationSpeed');
    await inspect(page, cube);
    await says(page, 'Live');
    await server.hang(async () => {
      await enter(page, 'Position.x', '3');
      await page.getByText('Waiting for the server').waitFor();
      assert.equal(await draftOf(page, 'Position.x'), 'saving');
      await says(page, 'No answer');
    });
    await says(page, 'Live');
    await saved(page);
    // On a slow machine the page may have given up by now, and then it must say so.
    const made = (await server.entity(cube)).Position?.x === 3;
    assert.equal(await draftOf(page, 'Position.x'), made ? null : 'refused');
  },
);

test('a world that is stuck in a tick is not Live', () =>
  withFolder((folder) =>
    withServer(new Server(WORKSHOP, { ...TOKENS, WORKSHOP_RELEASE: `${folder}/go` }), (server) =>
      visit(server.url, async (page) => {
        await says(page, 'Live');
        const jamming = server.create({ Jam: {} });
        await says(page, 'Stalled').finally(() => writeFileSync(`${folder}/go`, ''));
        await jamming;
        await says(page, 'Live');
      }),
    ),
  ));

pageTest(
  'a paused world says what waits for it, and leaving is no lost connection',
  [...NO_HEROES, '--paused'],
  ADMIN,
  async (page, server) => {
    await says(page, 'Paused');
    const states = await recordStates(page);
    await press(page, 'Play');
    await page.getByText('Joining once the world resumes').waitFor();
    await press(page, 'Resume');
    await inspect(page, await playing(page));
    await press(page, 'Pause');
    await page.getByText('each edit runs one tick').waitFor();
    await press(page, 'Leave');
    await page.getByText('Leaving once the world resumes').waitFor();
    await button(page, 'Resume').click();
    await until('it to be gone', async () => (await server.find('with=Player')).length === 0);
    await play(page);
    assert.deepEqual(await states(), ['Live', 'Paused']);
  },
);
