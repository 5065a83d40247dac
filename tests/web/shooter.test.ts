// A shooter in the page. The server runs from a folder with no predictor, so it plays unpredicted.
import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { relative } from 'node:path';
import { test } from 'node:test';

import type { Page } from 'playwright-core';

import { button, play, press, visit } from './page';
import { type Server, until, withFolder, withServer } from './server';

function shooterTest(
  name: string,
  body: (page: Page, server: Server, own: string) => Promise<void>,
): void {
  test(name, () =>
    withFolder(async (folder) => {
      const bin = process.env.ORRERY_BIN ?? '';
      copyFileSync(`${bin}/orrery-server`, `${folder}/orrery-server`);
      const program = relative(bin, `${folder}/orrery-server`);
      await withServer(
        [program, 'run', 'skirmish', '--set', 'monsters=0', '--set', 'crates=0'],
        (server) =>
          visit(
            server.url,
            async (page) => {
              const own = await play(page);
              await page.getByLabel('Health').getByText('100').waitFor();
              await body(page, server, own);
            },
            { viewport: { width: 560, height: 400 } },
          ),
      );
    }),
  );
}

const controlsOf = async (server: Server, own: string): Promise<Record<string, number>> =>
  (await server.entity(own)).Controls as Record<string, number>;

const unlock = (page: Page): Promise<void> => page.evaluate(() => document.exitPointerLock());

/** A tap is one tick's input. If the machine stalls just then, a newer input takes its place. */
async function tapFor(
  what: string,
  tap: () => Promise<void>,
  happened: () => Promise<boolean>,
): Promise<void> {
  const [mostTaps, waitMs] = [3, 10_000];
  let [taps, tappedAt] = [0, 0];
  await until(what, async () => {
    if (taps < mostTaps && Date.now() - tappedAt > waitMs) {
      await tap();
      [taps, tappedAt] = [taps + 1, Date.now()];
    }
    return happened();
  });
}

shooterTest(
  'with no predictor the page says why, and keys and mouse play',
  async (page, server, own) => {
    await page.getByText('Not predicted').waitFor();
    await page.getByText('skirmish_predictor.wasm has not been built').waitFor();

    // A browser that refuses the lock leaves dragging and the arrows.
    await unlock(page);
    await page.evaluate(() => {
      window.orrery.stage.canvas.requestPointerLock = () => Promise.reject(new Error('refused'));
    });
    await page.mouse.move(200, 230);
    await page.mouse.down();
    await page.mouse.move(300, 230);
    await page.mouse.up();
    await until('a turn to the right', async () => (await controlsOf(server, own)).yaw < -0.3);
    await page.keyboard.down('ArrowUp');
    await until('a look up', async () => (await controlsOf(server, own)).pitch > 0.1);
    await page.keyboard.up('ArrowUp');

    await page.keyboard.down('w');
    await until('a run along the look', async () => {
      const { x, z, yaw } = await controlsOf(server, own);
      return Math.hypot(x - Math.sin(yaw), z - Math.cos(yaw)) < 1e-3;
    });
    await page.keyboard.up('w');

    await tapFor(
      'a shot',
      () => page.mouse.click(300, 230),
      () => page.evaluate(() => window.orrery.effects.shots === 1),
    );
    await tapFor(
      'a grenade',
      () => page.keyboard.press('g'),
      async () => (await server.find('with=Grenade')).length === 1,
    );

    const isDrawn = (): Promise<boolean> =>
      page.evaluate((id) => !!window.orrery.stage.locate(BigInt(id)), own);
    assert.equal(await isDrawn(), false);
    await page.keyboard.press('v');
    await until('the player to be seen', isDrawn);

    await press(page, 'Leave');
    await button(page, 'Orbit').waitFor();
    assert.equal(await page.evaluate(() => window.orrery.stage.rig.controls.enabled), true);
  },
);

shooterTest(
  'over added latency, a tap hits a fast target where it is drawn',
  async (page, server, own) => {
    await page.keyboard.press('l');
    await until('the latency', () =>
      page.evaluate(() => (window.orrery.report.roundTrip ?? 0) >= 150),
    );
    // It moves by its own radius in a third of a tick, so the fraction counts too.
    const target = {
      Collider: { shape: 'sphere', radius: 0.1 },
      Health: { points: 1000 },
      Rewindable: {},
    };
    const fire = (id: string): boolean => {
      const { stage, aiming } = window.orrery;
      const way = aiming && stage.locate(BigInt(id))?.point.sub(aiming.ray.origin);
      if (!way) return false;
      aiming.yaw = Math.atan2(way.x, way.z);
      aiming.pitch = Math.atan2(way.y, Math.hypot(way.x, way.z));
      for (const type of ['keydown', 'keyup'])
        dispatchEvent(new KeyboardEvent(type, { code: 'KeyF' }));
      return true;
    };
    // A machine that stalls for longer than the server rewinds may miss, and then tries again.
    await until('a hit', async () => {
      const { x, z } = (await server.entity(own)).Position as Record<string, number>;
      const RigidBody = { kinematic: true, velocity: { x: 18 } };
      const id = await server.create({ ...target, RigidBody, Position: { x: x - 9, y: 30, z } });
      const born = await server.tick();
      const seen = (): Promise<number> => page.evaluate(() => window.orrery.stage.playhead.tick);
      await until('it to be under way', async () => (await seen()) > born + 9);
      const fired = await page.evaluate(fire, id);
      const tick = await server.tick();
      await until('the answer', async () => (await seen()) > tick + 20);
      const { Health } = await server.entity(id);
      await server.ask('DELETE', `entities/${id}`);
      return fired && Health?.points === 980;
    });
    await page.locator('.crosshair .hit').waitFor({ state: 'attached' });
  },
);
