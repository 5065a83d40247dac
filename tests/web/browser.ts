// Headless Chromium with the viewer open. It is found on PATH, or by ORRERY_CHROMIUM.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';

import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';

import { PATIENCE_MS, until } from './server';

/** In software, smooth edges make a frame several times slower. */
export const JAGGED = '--webgl-antialiasing-mode=none';

export async function launch(...flags: string[]): Promise<Browser> {
  const executablePath =
    process.env.ORRERY_CHROMIUM ??
    execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({
    executablePath,
    args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', ...flags],
  });
}

/** Fails if the page throws, breaks its own security policy, or asks any other server for anything. */
export async function withPage(
  browser: Browser,
  url: string,
  body: (page: Page) => Promise<void>,
  viewport = { width: 1100, height: 640 },
  options: BrowserContextOptions = {},
): Promise<void> {
  const context = await browser.newContext({ viewport, ...options });
  const page = await context.newPage();
  const faults: string[] = [];
  context.setDefaultTimeout(PATIENCE_MS);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => {
    // Tests stop servers and send bad edits on purpose.
    const expected = /Failed to load resource|WebSocket connection/.test(message.text());
    if (message.type() === 'error' && !expected) faults.push(message.text());
  });
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url());
  });
  try {
    await page.goto(url);
    await body(page);
    assert.deepEqual(faults, []);
  } finally {
    await context.close();
  }
}

/** Waits until the page has at least so many entities, and has drawn them. */
export async function drawn(page: Page, count: number): Promise<void> {
  await until(`${count} entities in the page`, () =>
    page.evaluate(
      (least) => window.orrery.stage.crowd.size >= least && window.orrery.inStep,
      count,
    ),
  );
  const frames = await page.evaluate(() => window.orrery.stage.pacer.frames);
  await until('a frame', () =>
    page.evaluate(
      (last) => window.orrery.stage.pacer.frames > last || !window.orrery.stage.pacer.wanted,
      frames,
    ),
  );
}

/** Clicks where a point of the world is drawn. */
export async function clickAt(page: Page, place: number[]): Promise<void> {
  const { x, y } = await page.evaluate((at) => {
    const { camera } = window.orrery.stage.rig;
    const point = camera.position.clone().fromArray(at).project(camera);
    return { x: ((1 + point.x) * innerWidth) / 2, y: ((1 - point.y) * innerHeight) / 2 };
  }, place);
  await page.mouse.click(x, y);
}

/** The share of the canvas that is clearly redder, greener or bluer than the backdrop. */
export async function coloured(page: Page): Promise<number> {
  const panels = page.locator('main');
  await panels.evaluate((main: HTMLElement) => (main.hidden = true));
  const shot = [...(await page.screenshot())];
  await panels.evaluate((main: HTMLElement) => (main.hidden = false));
  return page.evaluate(async (bytes) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
    context?.drawImage(image, 0, 0);
    const data = context?.getImageData(0, 0, image.width, image.height).data ?? [];
    let count = 0;
    for (let at = 0; at < data.length; at += 4) {
      const channels = [data[at], data[at + 1], data[at + 2]];
      count += Math.max(...channels) - Math.min(...channels) > 80 ? 1 : 0;
    }
    return count / (image.width * image.height);
  }, shot);
}
