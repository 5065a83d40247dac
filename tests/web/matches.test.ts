// Where a WebSocket goes when it is sent on, and the page in a queue. tests/languages/matches_test.py
// has the package's other rules for following.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Client, type Destination, onwardUrl } from '@orrery/client';
import { tcp } from '@orrery/client/node';
import type { Page } from 'playwright-core';

import { pageTest, playing, press, says, visit } from './page';
import { Server, TOKENS, until, withFolder, withServer } from './server';

const NOWHERE: Destination = { world: 'cave', ticket: '', host: '', port: 0, httpPort: 0, url: '' };
const onward = (from: string, to: Partial<Destination>): string =>
  onwardUrl(new URL(from), { ...NOWHERE, ...to }).href;

test('a WebSocket keeps its scheme and path, unless it is given an address', () => {
  assert.equal(
    onward('wss://a.test/game/ws', { host: 'b.test', httpPort: 9 }),
    'wss://b.test:9/game/ws',
  );
  assert.equal(onward('ws://a.test:8/ws', { port: 7, httpPort: 9 }), 'ws://a.test:9/ws');
  assert.equal(onward('ws://a.test/ws', { host: '::1' }), 'ws://[::1]/ws');
  assert.equal(
    onward('ws://a.test/ws', { host: 'b.test', url: 'wss://c.test/x' }),
    'wss://c.test/x',
  );
});

test('it never goes from TLS to none, or to what is no WebSocket', () => {
  assert.throws(() => onward('wss://a.test/ws', { url: 'ws://b.test/ws' }), /will not go/);
  assert.throws(() => onward('ws://a.test/ws', { url: 'javascript:alert(1)' }), /will not go/);
  assert.throws(() => onward('ws://a.test/ws', { url: 'b.test' }), /no address/);
});

/** The game is that of tests/matches. */
const LOBBY = ['bazaar-server', 'run', 'lobby', '--queue', 'duel=arena:2-2'];

const isIn = (page: Page, world: string): Promise<unknown> =>
  until(`the page to play in ${world}`, async () => {
    const there = page.url().endsWith(`#world=${world}`) && (await page.title()).startsWith(world);
    return there && playing(page);
  });

pageTest(
  'the page waits, plays, and says why its match ended',
  LOBBY,
  '?queue=duel',
  async (page, server) => {
    await page.getByText('Waiting, 1 of 2').waitFor();
    const rival = new Client(tcp('127.0.0.1', server.port), { queue: 'duel' });
    try {
      const player = await rival.join();
      await isIn(page, rival.world);
      await player.command('End', { reason: '<b>a draw</b>' });
      await page.getByRole('heading', { name: 'Match ended: <b>a draw</b>' }).waitFor();
      await says(page, 'Ended');
      await press(page, 'Queue again');
      await page.getByText('Waiting, 1 of 2').waitFor();
    } finally {
      rival.close();
    }
  },
);

pageTest('the page says that there is no such queue', LOBBY, '?queue=nothing', (page) =>
  page.getByLabel('Match').getByText('nothing').waitFor(),
);

test("the page gives way to another server's, which has its player", () =>
  withFolder(async (folder) => {
    const store = { ...TOKENS, ORRERY_STORE: `sqlite:${folder}/store` };
    await withServer(new Server(LOBBY, store), (lobby) =>
      withServer(new Server(['bazaar-server', 'run', 'arena'], store), (arena) =>
        visit('about:blank', async (blank) => {
          // The visit's own page is held to one server.
          const page = await blank.context().newPage();
          await page.goto(`${lobby.url}?queue=duel`);
          const rival = new Client(tcp('127.0.0.1', lobby.port), { queue: 'duel' });
          try {
            const player = await rival.join();
            await isIn(page, rival.world);
            void player.command('End', { world: 'arena' });
            await isIn(page, 'arena');
            assert.equal(page.url(), `${arena.url}#world=arena`);
            const id = await playing(page);
            assert.equal((await arena.entity(id)).Diary?.journeys, 1);
          } finally {
            rival.close();
          }
        }),
      ),
    );
  }));
