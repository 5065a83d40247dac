// The package in Node, against a real server.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { test } from 'node:test';

import {
  Client,
  type ClientOptions,
  type Fields,
  type GameEvent,
  getPath,
  type Inputs,
  type Link,
  ProtocolError,
  type Transport,
  WHOLE_WORLD,
} from '@orrery/client';
import { tcp } from '@orrery/client/node';

import { assertSame, readLines } from './dumps';
import { Server, until, withServer } from './server';

const GAME = ['test-game-server', 'run', 'game'];

async function withClient(
  transport: Transport,
  options: ClientOptions,
  body: (client: Client) => Promise<void>,
): Promise<void> {
  const client = new Client(transport, options);
  await body(client).finally(() => client.close());
}

const reach = (server: Server): Transport => tcp('127.0.0.1', server.port);

function dumpByViewer(server: Server): unknown[] {
  const folder = mkdtempSync(`${tmpdir()}/orrery-`);
  try {
    execFileSync(
      `${process.env.ORRERY_BIN}/orrery-viewer`,
      [`127.0.0.1:${server.port}`, '--dump', `${folder}/dump`],
      { timeout: 60_000 },
    );
    return readLines(`${folder}/dump`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

for (const [encoding, tier, ...scene] of [
  ['packed', 0, 'heroes', '--set', 'targets=1500'],
  ['plain', 1, 'heroes', '--set', 'targets=1500'],
  ['packed', 2, 'rotation', '--set', 'cubes=2000'],
] as const) {
  test(`after following ${scene[0]} in ${encoding} at tier ${tier} it has what the C++ client has`, () =>
    withServer(['orrery-server', 'run', ...scene], async (server) => {
      const views = [{ x: 0, z: 0, width: Infinity, depth: Infinity, tier }];
      await withClient(reach(server), { encoding, views }, async (client) => {
        await until('a second of play', () => (client.replica?.tick ?? 0) > 60);
        const { tick } = await server.ask('POST', 'pause');
        await until('the last tick', () => client.replica?.tick === tick && client.inStep);
        assertSame(client.replica?.dump(), dumpByViewer(server));
        assert.equal(client.statistics.desyncs, 0);
      });
    }));
}

test('paced input is confirmed when a slow view shows it, and names the tick that was seen', () =>
  withServer(GAME, (server) =>
    withClient(reach(server), { views: [{ ...WHOLE_WORLD, tier: 2 }] }, async (client) => {
      const player = await client.join();
      const own = await until('the player', () => client.replica?.find(player.entity));
      const seenTick = async (): Promise<unknown> =>
        getPath(await server.ask('GET', `entities/${player.entity}`), 'Player.seen_tick');
      assert.throws(() => player.paceInput({}, NaN), RangeError);
      assert.throws(() => player.paceInput({ Pull: {} }), /no input named Pull/);

      const ticks: number[] = [];
      const push = (tick: number): Inputs => {
        ticks.push(tick);
        return { Push: { x: 1 } };
      };
      await until('a confirmation', () => {
        player.paceInput(push, 0);
        return player.confirmedInputTick > 0;
      });
      assert.ok(Number((own.get('Position') as Fields).x) > 0);
      assert.equal(Math.ceil(player.inputTime), ticks.at(-1));
      assert.deepEqual(
        player.unconfirmedInputs.map(({ tick }) => tick),
        ticks.filter((tick) => tick > player.confirmedInputTick),
      );

      const named = new Set<unknown>();
      await until('the seen tick', async () => {
        const seen = (client.replica?.tick ?? 0) - 1;
        // No snapshot has this tick, so it cannot be the default.
        if (seen % 3 === 2) named.add(seen);
        player.input({}, seen);
        return named.has(await seenTick());
      });

      const { tick } = await server.ask('POST', 'pause');
      await until('the last tick to be drawn', () => client.paused && client.renderTick() === tick);
    }),
  ));

test('a parent whose children are in thousands of cells arrives with them', () =>
  withServer(['orrery-server', 'run', `${process.env.ORRERY_TESTS}/web/level.toml`], (server) =>
    withClient(reach(server), {}, async (client) => {
      await until('the whole world', () => client.inStep || client.state === 'closed');
      assert.equal(client.replica?.size, 1 + 40 * 40);
    }),
  ));

test('in a paused world it is not in step until all of a new view has come', () =>
  withServer(['orrery-server', 'run', 'swarm'], async (server) => {
    await server.ask('POST', 'step');
    await withClient(reach(server), { views: [] }, async (client) => {
      await until('the first snapshot', () => client.inStep);
      client.setViews([WHOLE_WORLD]);
      await until('the whole world', () => client.inStep);
      assert.equal(client.replica?.size, 100_000);
    });
  }));

test('a player steers, commands, hears events and leaves', () =>
  withServer(GAME, async (server) => {
    const events: GameEvent[] = [];
    await withClient(reach(server), { onEvent: (event) => events.push(event) }, async (client) => {
      await assert.rejects(
        client.join({ name: 'far too long a name' }),
        /Badge.name: it takes at most/,
      );
      await assert.rejects(client.join({ name: 'villain' }), { reason: 'Refused' });
      const player = await client.join({ name: 'Zoë', team: 2 });
      const own = await until('the player', () => client.replica?.find(player.entity));
      assert.deepEqual(own.get('Badge'), { name: 'Zoë', team: 2 });
      await until('it to move', () => {
        player.input({ Push: { x: -1 } });
        return Number((own.get('Position') as Fields).x) < -3;
      });

      assert.equal((await player.command('Add', { amount: 13 })).reason, 'unlucky');
      await assert.rejects(player.command('Nothing'), /no command named Nothing/);
      await player.command('Shout', { to: 'self', about: String(player.entity) });
      assert.deepEqual(
        await until('the event', () => events.at(-1)?.name === 'Heard' && events.at(-1)?.fields),
        { about: String(player.entity), number: 0 },
      );

      player.leave();
      await until(
        'it to be a spectator',
        () =>
          !client.player &&
          client.state === 'connected' &&
          client.inStep &&
          !client.replica?.find(player.entity),
      );
    });
  }));

test('another client takes a player over with its resume token, which works once', () =>
  withServer(GAME, (server) =>
    withClient(reach(server), {}, async (first) => {
      const player = await first.join({});
      const { resumeToken } = player;
      await player.command('Add');
      const admitted: string[] = [];
      const options: ClientOptions = { onAdmitted: (own) => admitted.push(own.resumeToken) };
      await withClient(reach(server), options, async (second) => {
        await assert.rejects(second.resume(''), RangeError);
        await assert.rejects(second.resume('x'.repeat(257)), RangeError);
        const heir = await second.resume(resumeToken);
        assert.equal(heir.entity, player.entity);
        assert.deepEqual(admitted, [heir.resumeToken]);
        assert.notEqual(heir.resumeToken, resumeToken);
        await heir.command('Add');
        assert.equal((await server.entity(String(heir.entity))).Tally?.count, 2);
        await until('the first to be replaced', () => player.ended);
        await assert.rejects(first.resume(resumeToken), ProtocolError);
      });
    }),
  ));

test('each command counts once, though the connection is cut again and again', () =>
  withServer([...GAME, '--command-rate', '200'], async (server) => {
    const links: Link[] = [];
    const transport: Transport = (listener) => links[links.push(reach(server)(listener)) - 1];
    await withClient(transport, {}, async (client) => {
      const player = await client.join();
      const answers = Array.from({ length: 200 }, async (_, index) => {
        await player.command('Add');
        if (index % 70 === 0) links.at(-1)?.close();
      });
      await Promise.all(answers);
      const { Tally } = await server.ask<{ Tally: Fields }>('GET', `entities/${player.entity}`);
      assert.equal(Tally.count, 200);
      assert.ok(links.length > 1);
    });
  }));

test('it gives up on a world that is not there', () =>
  withServer(GAME, (server) =>
    withClient(reach(server), { world: 'elsewhere' }, async (client) => {
      await assert.rejects(client.join(), { reason: 'NoWorld' });
      assert.equal(client.state, 'closed');
    }),
  ));

test('a token is printed only if the server made it up, and then it works', async () => {
  await withServer(new Server(GAME, {}), async ({ url, log }) => {
    const headers = { Authorization: `Bearer ${/admin=(\w{32})/.exec(log)?.[1]}` };
    assert.equal((await fetch(`${url}api/systems`, { headers })).status, 200);
    assert.equal((await fetch(`${url}api/systems`)).status, 401);
  });
  await withServer(GAME, async (server) => {
    await server.ask('GET', 'systems');
    assert.doesNotMatch(server.log, /admin=|the-token/);
  });
});
