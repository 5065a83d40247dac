// A player that uses only generated types. visitor.py says what it does.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';

import { Client, type Player, typed } from '@orrery/client';
import { tcp } from '@orrery/client/node';

import * as game from './museum';

const [host, port] = process.argv[2].split(':');
const token = process.argv[3].slice('token='.length);
let heard: game.Kinds[] = [];

const own = (client: Client) => client.replica?.find(client.player?.entity ?? 0n);

async function until(condition: () => unknown): Promise<void> {
  while (!condition()) await setTimeout(5);
}

async function checkSecondEdition(client: Client, player: Player): Promise<void> {
  await until(() => typed.has(own(client), game.Meal));
  const me = own(client);
  assert.deepEqual(typed.get(me, game.Meal), [
    { kilograms: 4.25, food: 'beef', mood: 'wild' },
    { kilograms: 1, food: 'crème', mood: 3 },
  ]);
  assert(typed.enabled(me, game.Guest) && !typed.enabled(me, game.Meal));
  assert(typed.has(me, game.Box) && !typed.has(me, game.BoxComponent));
  const awkward = typed.get(me, game.Awkward);
  assert.deepEqual(awkward, { ...game.Awkward.defaults, from: -1, maxHp: -4, größe: -14 });
  assert.deepEqual([awkward.__proto__, awkward.word, awkward.mask], [12, 'None', 5]);
  assert.equal(awkward.quote, '""" */ \\ ??/\n\'é\u2028🐟{}');
  assert.equal((await typed.send(player, game.GuestCommand, { bows: 2 })).outcome, 'accepted');
  const sent = { ...game.Awkward.defaults, ['__proto__']: -12, unknown: 0, bottom: 0 };
  await typed.send(player, game.Awkward, { ...sent, word: 2, mask: 'all' });
  await until(() => typed.get(own(client), game.Awkward)?.__proto__ === -12);
  assert.deepEqual(typed.get(own(client), game.Awkward), { ...sent, word: 'value', mask: 'all' });
}

async function play(client: Client, player: Player, edition: number, turn: number): Promise<void> {
  await until(
    () =>
      player.connected &&
      own(client) &&
      typed.singleton(client.replica, game.Edition)?.number === edition,
  );
  const guests = [...typed.each(client.replica, game.Guest, game.Steer)];
  assert.deepEqual(
    guests.map(([entity, guest]) => [entity.id, guest.name, guest.hat]),
    [[player.entity, 'Ann', 1]],
  );

  const shared: game.Kinds = {
    ...game.Kinds.defaults,
    tiny: -turn,
    text: 'crème 🐟',
    mood: 'wild',
  };
  const sent = structuredClone({ ...shared, flag: true, single: 1.5, twice: 1e300 });
  sent.count = 2 ** 32 - 1;
  sent.large = 1n - 2n ** 63n;
  sent.huge = 2n ** 64n - 1n;
  sent.who = player.entity;
  sent.points[1].x = 7;
  sent.grid[1][0] = 255;
  sent.ranges[1].mood = 'calm';
  if (edition === 1) {
    // This edition's default has a name that the generated enum lacks.
    heard = [];
    await typed.send(player, game.Kinds);
    await until(() => heard.length);
    assert.equal(heard[0].other_mood, game.Kinds.defaults.other_mood);
  }
  heard = [];
  assert.equal((await typed.send(player, game.Kinds, sent)).outcome, 'accepted');
  await until(() => heard.length && typed.get(own(client), game.Kinds)?.tiny === -turn);
  const expected = edition === 2 ? sent : shared;
  assert.deepEqual([typed.get(own(client), game.Kinds), ...heard], [expected, expected]);

  await until(() => {
    player.paceInput({
      ...typed.input(client, game.Steer, { x: turn, z: 5 }),
      ...typed.input(client, game.Aim, { angle: 1 }),
    });
    return typed.get(own(client), game.Steer)?.x === turn;
  });
  assert.equal(typed.get(own(client), game.Steer)?.z, edition === 2 ? 5 : 0);
  if (edition === 2) await checkSecondEdition(client, player);
  else assert.equal(typed.get(own(client), game.Meal), undefined);
  console.log(`played edition ${edition} after ${client.moves} moves`);
}

const turnstile = new Client(tcp(host, Number(port)), { token });
const service = await turnstile.joinAsService('turnstile');
assert.equal(
  (await typed.sendAsService(service, game.Report, { visitors: 12 })).outcome,
  'accepted',
);
turnstile.close();

const client = new Client(tcp(host, Number(port)), {
  onEvent(event) {
    const kinds = typed.event(event, game.Kinds);
    if (kinds) heard.push(kinds);
  },
});
const player = await typed.join(client, game.Guest, { name: 'Ann' });
await play(client, player, 1, 1);
await play(client, player, 2, 2);
await typed.send(player, game.Go, { world: 'annex' });
await play(client, player, 1, 3);
client.close();
