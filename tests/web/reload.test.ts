// The package and the page, while a watching server comes back with another schema.
import assert from 'node:assert/strict';
import { copyFileSync, renameSync } from 'node:fs';
import { relative } from 'node:path';
import { test } from 'node:test';

import { Client } from '@orrery/client';
import { tcp } from '@orrery/client/node';

import { ADMIN, field, inspect, play, playing, visit } from './page';
import { type Server, until, withFolder, withServer } from './server';

/** The game is that of tests/watch. `reload` puts its second version in the first one's place. */
function withTinyGame(
  body: (server: Server, reload: () => Promise<unknown>) => Promise<void>,
): Promise<void> {
  const programs = process.env.ORRERY_BIN ?? '';
  return withFolder((folder) => {
    const install = (version: number): void => {
      copyFileSync(`${programs}/test-tiny-${version}`, `${folder}/new`);
      renameSync(`${folder}/new`, `${folder}/tiny`);
    };
    install(1);
    return withServer([relative(programs, `${folder}/tiny`), 'run', '--watch'], (server) =>
      body(server, () => {
        install(2);
        return until('the reload', () => /reloading[^]*listening/.test(server.log));
      }),
    );
  });
}

const xOf = async (server: Server, id: string): Promise<number> =>
  Number((await server.entity(id)).Position?.x);

test('a player goes on, and each of its commands counts once', () =>
  withTinyGame(async (server, reload) => {
    const client = new Client(tcp('127.0.0.1', server.port));
    try {
      const player = await client.join();
      const id = String(player.entity);
      await until('a score', async () => (await server.entity(id)).Score);
      const answers = [player.command('Earn', { points: 1 })];
      const earning = setInterval(() => answers.push(player.command('Earn', { points: 1 })), 20);
      await reload().finally(() => clearInterval(earning));
      await Promise.all(answers);
      await until('the new schema', () => client.welcome?.structs.some((s) => s.name === 'Arm'));
      assert.equal((await player.command('Arm')).outcome, 'accepted');
      assert.deepEqual((await server.entity(id)).Score, { bonus: 7, points: answers.length });
      await until('a step', async () => {
        player.input({ Walk: { x: 1 } });
        return (await xOf(server, id)) > 1;
      });
    } finally {
      client.close();
    }
  }));

test('the page goes on playing, and shows the new fields', () =>
  withTinyGame((server, reload) =>
    visit(server.url + ADMIN, async (page) => {
      const id = await play(page);
      await reload();
      await page.keyboard.down('d');
      await until('a step', async () => Math.abs(await xOf(server, id)) > 1);
      await page.keyboard.up('d');
      assert.equal(await playing(page), id);
      await inspect(page, id);
      assert.equal(await field(page, 'Score.bonus').inputValue(), '7');
    }),
  ));
