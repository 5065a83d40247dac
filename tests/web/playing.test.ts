// Getting into a game and staying in it: tokens, reloads, restarts, phones and proxies.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import type { Page } from 'playwright-core';

import { drawn } from './browser';
import {
  ADMIN,
  button,
  centreOf,
  doubleClick,
  enter,
  field,
  inspect,
  NO_HEROES,
  openTab,
  pageTest,
  play,
  playing,
  press,
  saved,
  says,
  visit,
} from './page';
import { withProxy } from './proxy';
import {
  makeCertificate,
  READ_TOKEN,
  Server,
  TOKENS,
  until,
  withFolder,
  withServer,
} from './server';

const SECRET = { ORRERY_TOKEN_SECRET: 'a-secret-of-thirty-two-bytes-or-more' };

const mint = (role: string): string =>
  execFileSync(`${process.env.ORRERY_BIN}/orrery-server`, ['token', '--role', role], {
    env: SECRET,
    encoding: 'utf8',
  }).trim();

pageTest(
  'tokens are asked for, explained, changed and forgotten',
  new Server(NO_HEROES, { ...TOKENS, ...SECRET }),
  ADMIN,
  async (page) => {
    await says(page, 'Locked');
    await enter(page, 'Join token', 'not.a.token');
    await page.getByText("not signed with this server's secret").waitFor();
    await enter(page, 'Join token', mint('player'));
    await page.getByText('only to one who plays').waitFor();
    await play(page);
    await drawn(page, 2);
    await press(page, 'Leave');
    await page.getByText('only to one who plays').waitFor();

    await press(page, 'Tokens');
    await enter(page, 'Join token', mint('spectator'));
    await drawn(page, 5);
    await enter(page, 'Admin token', READ_TOKEN);
    await page.getByText('This one only reads').waitFor();
    await press(page, 'Forget the admin token');
    await press(page, 'Forget the join token');
    await page.reload();
    await says(page, 'Locked');
    await press(page, 'Inspector');
    await page.getByText('The inspector needs a token').waitFor();
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  },
);

test('a player outlasts a reload, a restart and its new address, and moves to a new tab', () =>
  withFolder((folder) =>
    withServer(new Server([...NO_HEROES, '--data-dir', folder], {}), async (server) => {
      const address = (): Promise<string> =>
        until('the address', () => /web viewer: (\S+)/.exec(server.log)?.[1]);
      await visit(await address(), async (page) => {
        const hero = await play(page);
        await page.reload();
        assert.equal(await playing(page), hero);

        await server.stop();
        await server.start();
        await page.getByText('the server does not know this token').waitFor();
        await page.goto(await address());
        await inspect(page, hero);
        await page.getByRole('switch', { name: 'Player.connected', checked: true }).waitFor();
        assert.equal(await playing(page), hero);

        const tab = await page.context().newPage();
        await tab.goto(await address());
        await press(tab, 'Continue');
        assert.equal(await playing(tab), hero);
        await button(page, 'Play').waitFor();
        await page.close();

        await press(tab, 'Leave');
        await button(tab, 'Play').waitFor();
        await tab.reload();
        await says(tab, 'Live');
        assert.equal(await button(tab, 'Continue').count(), 0);
        assert.notEqual(await play(tab), hero);
      });
    }),
  ));

pageTest('a double click on Play joins, and no more', NO_HEROES, '', async (page, server) => {
  const { x, y } = await centreOf(button(page, 'Play'));
  await doubleClick(button(page, 'Play'), async () => {
    await playing(page);
    const under = await page.evaluate(
      ([left, top]) => document.elementFromPoint(left, top)?.closest('button')?.ariaLabel,
      [x + 20, y],
    );
    assert.equal(under, 'Leave');
    await page.mouse.move(x + 20, y);
  });
  const hero = await playing(page);
  await press(page, 'PlaceTarget');
  await page.mouse.click(300, 200);
  await until('a command', async () => (await server.entity(hero)).Player?.last_command === 1);
});

/** The controls and figures of the bars that stick out of the screen, or overlap another. */
function misplaced(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const parts = [...document.querySelectorAll('.top > *, .bar > *, .stick, aside')]
      .map((part) => ({ part, box: part.getBoundingClientRect() }))
      .filter(({ box }) => box.width > 0);
    const meet = (a: DOMRect, b: DOMRect): boolean =>
      a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    return parts
      .filter(
        ({ part, box }) =>
          box.left < 0 ||
          box.right > innerWidth ||
          box.bottom > innerHeight ||
          part.scrollWidth > part.clientWidth + 1 ||
          parts.some((other) => other.part !== part && meet(box, other.box)),
      )
      .map(({ part }) => `${part.tagName}.${part.className} ${part.ariaLabel ?? part.textContent}`);
  });
}

pageTest(
  'a phone of 320 pixels steers and commands by touch, and nothing overlaps',
  NO_HEROES,
  ADMIN,
  async (page, server) => {
    await button(page, 'Top-down').tap();
    await button(page, 'Play').waitFor();
    assert.deepEqual(await misplaced(page), []);
    await button(page, 'Play').tap();
    const hero = await playing(page);
    assert.deepEqual(await misplaced(page), []);

    const start = (await server.entity(hero)).Position ?? {};
    const { x, y } = await centreOf(field(page, 'Steer'));
    const screen = await page.context().newCDPSession(page);
    await screen.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [{ x, y }] });
    const touchPoints = [{ x: x + 60, y }];
    await screen.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints });
    await until(
      'it to go right',
      async () => Number((await server.entity(hero)).Position?.x) > Number(start.x) + 0.5,
    );
    await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await until('the stick to be let go', () =>
      page.evaluate(() => window.orrery.steering?.stick.join() === '0,0'),
    );
    await until('it to stop', async () => (await server.entity(hero)).Steer?.x === 0);

    await button(page, 'PlaceTarget').tap();
    await page.touchscreen.tap(240, 150);
    await until('a command', async () => (await server.entity(hero)).Player?.last_command === 1);
    await button(page, 'Inspector').tap();
    await page.locator('.found').first().tap();
    await page.locator('.component').first().waitFor();
    assert.deepEqual(await misplaced(page), []);
    await page.setViewportSize({ width: 568, height: 320 });
    await button(page, 'Inspector').tap();
    await field(page, 'Search').waitFor();
    assert.deepEqual(await misplaced(page), []);
  },
  { viewport: { width: 320, height: 568 }, hasTouch: true, isMobile: true },
);

/** Watches, plays and edits, and gives the addresses of the page's WebSockets. */
async function useAll(url: string): Promise<string[]> {
  const sockets: string[] = [];
  const use = async (page: Page): Promise<void> => {
    page.on('websocket', (socket) => sockets.push(socket.url()));
    await inspect(page, await play(page));
    await drawn(page, 2);
    await enter(page, 'Score.points', '41');
    await saved(page);
    await page.locator('[data-figure="points"]', { hasText: /4\d/ }).waitFor();
    await openTab(page, 'Clients');
    await page.getByText('this page').waitFor();
    await press(page, 'Leave');
    await until('another connection', () => sockets.length > 0);
    assert.equal(page.url(), url);
  };
  await visit(url + ADMIN, use, { ignoreHTTPSErrors: true });
  return [...new Set(sockets)];
}

test("the page works through the server's own TLS", () =>
  withFolder((folder) => {
    const [cert, key] = makeCertificate(folder);
    return withServer([...NO_HEROES, '--tls-cert', cert, '--tls-key', key], async (server) => {
      const place = `127.0.0.1:${server.httpPort}/`;
      assert.deepEqual(await useAll(`https://${place}`), [`wss://${place}ws`]);
    });
  }));

test('the page works under the path prefix of a proxy that has the certificate', () =>
  withServer(NO_HEROES, (server) =>
    withProxy(server, '/games/orrery/', async (url) => {
      assert.deepEqual(await useAll(url), [`${url.replace('https', 'wss')}ws`]);
    }),
  ));
