// The package in Node as a service, against a real server.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { test } from 'node:test';

import { Client, type Fields, type Service, WHOLE_WORLD } from '@orrery/client';
import { tcp } from '@orrery/client/node';

import { ADMIN_TOKEN, Server, until, withServer } from './server';

const ENVIRONMENT = {
  ORRERY_ADMIN_TOKEN: ADMIN_TOKEN,
  ORRERY_TOKEN_SECRET: 'a secret that only these tests use',
};

const game = (...flags: string[]): Server =>
  new Server(['test-game-server', 'run', 'game', ...flags], ENVIRONMENT);

const tokenFor = (role: string): string =>
  execFileSync(`${process.env.ORRERY_BIN}/test-game-server`, ['token', '--role', role], {
    env: ENVIRONMENT,
    encoding: 'utf8',
  }).trim();

async function withFeed(
  server: Server,
  body: (feed: Service, client: Client) => Promise<void>,
): Promise<void> {
  const client = new Client(tcp('127.0.0.1', server.port), { token: tokenFor('service') });
  try {
    await body(await client.joinAsService('feed'), client);
  } finally {
    client.close();
  }
}

const countOf = async (server: Server, feed: Service): Promise<unknown> =>
  (await server.ask<{ Tally: Fields }>('GET', `entities/${feed.entity}`)).Tally.count;

test('a feed goes on where the last process stopped', () =>
  withServer(game(), async (server) => {
    await withFeed(server, async (feed) => {
      for (let x = 0; x < 2000; x++) void feed.command('Report', { key: `bus ${x % 50}`, x });
      await feed.flush();
    });
    await withFeed(server, async (feed, client) => {
      assert.equal(feed.lastCommand, 2000);
      await assert.rejects(feed.command('Report', {}, undefined, 2000), /above the last, 2000/);
      await assert.rejects(feed.command('Shout'), /no service command named Shout/);
      const large = [undefined, 3000, undefined, undefined, undefined, undefined].map((sequence) =>
        feed.command('Report', { key: 'map' }, new Uint8Array(1 << 20), sequence),
      );
      assert.deepEqual(
        (await Promise.all(large)).map(({ sequence }) => sequence),
        [2001, 3000, 3001, 3002, 3003, 3004],
      );

      const places = async (): Promise<Fields[]> => {
        await until('its views', () => client.inStep);
        return [...(client.replica ?? [])]
          .filter((entity) => entity.get('Position'))
          .map((entity) => entity.get('Position') as Fields);
      };
      assert.deepEqual(await places(), []);
      client.setViews([WHOLE_WORLD]);
      assert.deepEqual(
        (await places()).map(({ x, z }) => Number(x) + Number(z)).sort((a, b) => a - b),
        [...Array.from({ length: 50 }, (_, at) => 1950 + at), 1 << 20],
      );
    });
  }));

test('a crash of a server with a journal loses and repeats nothing', async () => {
  const folder = mkdtempSync(`${tmpdir()}/orrery-`);
  await withServer(game('--data-dir', folder, '--service-rate', '1000'), (server) =>
    withFeed(server, async (feed) => {
      const answers = Array.from({ length: 1500 }, () => feed.command('Add'));
      await answers[300];
      await server.crash();
      await server.start();
      await feed.flush();
      await server.crash();
      await server.start();
      await until('it to be back', () => feed.connected);
      assert.equal(await countOf(server, feed), 1500);
    }),
  ).finally(() => rmSync(folder, { recursive: true }));
});

test('only so much waits while the server is away, and that arrives as it was given', () =>
  withServer(game(), (server) =>
    withFeed(server, async (feed) => {
      await server.stop();
      await until('it to notice', () => !feed.connected);
      const fields = { amount: 1 };
      for (let count = 0; count < 65_536; count++) void feed.command('Add', fields);
      fields.amount = 13;
      await assert.rejects(feed.command('Add'), /65536 commands are waiting/);
      await server.start();
      await feed.flush();
      await feed.command('Add');
      assert.equal(await countOf(server, feed), 65_537);
    }),
  ));

test('a service that is replaced closes its client', () =>
  withServer(game(), (server) =>
    withFeed(server, (first, client) =>
      withFeed(server, async () => {
        await until('the first to close', () => client.state === 'closed');
        await assert.rejects(first.command('Add'), { reason: 'Replaced' });
      }),
    ),
  ));

test('a service needs a name, and a token for its role', () =>
  withServer(game(), async (server) => {
    for (const token of ['', tokenFor('player')]) {
      const client = new Client(tcp('127.0.0.1', server.port), { token });
      try {
        await assert.rejects(client.joinAsService(''), /1 to 64 bytes/);
        await assert.rejects(client.joinAsService('feed'), { reason: 'Unauthorised' });
        assert.equal(client.state, 'closed');
      } finally {
        client.close();
      }
    }
  }));
