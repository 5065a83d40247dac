// What the tests of the page share: a browser, a server for each test, and a user's usual moves.
import { after, test } from 'node:test';

import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';

import { JAGGED, launch, withPage } from './browser';
import { ADMIN_TOKEN, type Server, until, withServer } from './server';

export const CUBE = ['orrery-server', 'run', 'hello-cube', '--set', 'degrees_per_second=0'];
export const HEROES = [
  'orrery-server',
  'run',
  'heroes',
  '--set',
  'heroes=3',
  '--set',
  'targets=20',
];
/** Nothing moves in it but the players, so the page seldom has to draw. */
export const NO_HEROES = [
  'orrery-server',
  'run',
  'heroes',
  '--set',
  'heroes=0',
  '--set',
  'targets=5',
];
export const WORKSHOP = ['test-workshop-server', 'run', 'workshop'];
export const ADMIN = `#admin=${ADMIN_TOKEN}`;

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

/** Each visit has storage of its own, in the browser that the file's tests share. */
export async function visit(
  url: string,
  body: (page: Page) => Promise<void>,
  options: BrowserContextOptions = {},
): Promise<void> {
  await withPage(await (browser ??= launch(JAGGED)), url, body, undefined, options);
}

/** The address is what follows the server's own. */
export function pageTest(
  name: string,
  command: Server | string[],
  address: string,
  body: (page: Page, server: Server) => Promise<void>,
  options?: BrowserContextOptions,
): void {
  test(name, () =>
    withServer(command, (server) =>
      visit(server.url + address, (page) => body(page, server), options),
    ),
  );
}

export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole('button', { name, exact: true });
export const press = (within: Page | Locator, name: string): Promise<void> =>
  button(within, name).click();
export const field = (page: Page, label: string): Locator =>
  page.getByLabel(label, { exact: true });
export const openTab = (page: Page, name: string): Promise<void> =>
  page.getByRole('tab', { name }).click();
export const says = (page: Page, word: string): Promise<void> =>
  page.getByRole('status').getByText(word, { exact: true }).waitFor();
export const selection = (page: Page): Promise<string> =>
  page.evaluate(() => String(window.orrery.selected));
export const following = (page: Page): Promise<string> =>
  page.evaluate(() => String(window.orrery.director.following));

/** Clicks in a box, and puts the text in place of what it has. */
export async function type(box: Locator, text: string): Promise<void> {
  await box.click();
  await box.page().keyboard.press('Control+a');
  await box.page().keyboard.insertText(text);
}

export async function enter(page: Page, label: string, text: string): Promise<void> {
  await type(field(page, label).last(), text);
  await page.keyboard.press('Enter');
}

/** Selects an entity by way of the search. */
export async function inspect(page: Page, id: string): Promise<void> {
  await type(field(page, 'Search'), id);
  await page.getByText('1 to 1', { exact: true }).waitFor();
  await page.locator('.found:not(.gone)').click();
  await until(`${id} to be selected`, async () => (await selection(page)) === id);
  await page.locator('.component').first().waitFor();
}

/** Waits until the server has answered every change that the page has sent. */
export const saved = (page: Page): Promise<void> =>
  page.getByText('Waiting for the server').waitFor({ state: 'detached' });

export async function play(page: Page): Promise<string> {
  await press(page, 'Play');
  return playing(page);
}

/** Waits until the page has a player, and gives its entity. */
export async function playing(page: Page): Promise<string> {
  await button(page, 'Leave').waitFor();
  return page.evaluate(() => String(window.orrery.own));
}

export async function centreOf(element: Locator): Promise<{ x: number; y: number }> {
  await element.waitFor();
  const { x = 0, y = 0, width = 0, height = 0 } = (await element.boundingBox()) ?? {};
  return { x: x + width / 2, y: y + height / 2 };
}

/** The two clicks of a slow double click, with time for the page to change between them. */
export async function doubleClick(
  element: Locator,
  between: () => Promise<unknown>,
): Promise<void> {
  const { mouse } = element.page();
  await element.click();
  await between();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

/** From now on, it keeps each word that the top bar shows. */
export async function recordStates(page: Page): Promise<() => Promise<string[]>> {
  const words = await page.getByRole('status').evaluateHandle((state) => {
    const seen = new Set([state.textContent]);
    const watch = { characterData: true, childList: true, subtree: true };
    new MutationObserver(() => seen.add(state.textContent)).observe(state, watch);
    return seen;
  });
  return () => words.evaluate((seen) => [...seen].sort());
}
