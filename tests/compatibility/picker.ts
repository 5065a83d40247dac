// A player and a service in TypeScript, against the built package: picker HOST:PORT SERVICE_TOKEN
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import * as orrery from '@orrery/client';
import { tcp, tls } from '@orrery/client/node';

const [address, token] = process.argv.slice(2);
const [host, port] = address.split(':');
const transports: orrery.Transport[] = [
  tcp(host, +port),
  tls(host, +port, ''),
  orrery.webSocket(`http://${address}/`),
];
// A transport of a user's own.
const transport: orrery.Transport = (listener: orrery.LinkListener): orrery.Link =>
  transports[0](listener);

async function until(condition: () => unknown): Promise<void> {
  while (!condition()) await sleep(10);
}

function read(replica: orrery.Replica): orrery.Entity {
  const tree: orrery.Component | undefined = replica.component('Tree');
  assert.ok(tree && replica.schema[tree.index] === tree);
  assert.ok(!(tree.buffer || tree.enableable || tree.singleton));
  const height: orrery.Field = tree.fields[1];
  assert.deepEqual(
    [height.name, height.kind, height.step, height.enumerators.size],
    ['height', 'float32', 0.01, 0],
  );
  const pear = [...replica].find(
    (entity) => orrery.getPath(entity.get('Tree'), 'fruit') === 'pear',
  );
  assert.ok(pear && pear.present && !pear.destroyed && pear.has(tree) && pear.enabled('Tree'));
  assert.ok(replica.find(pear.id) === pear && pear.handle >= 0 && Number.isInteger(pear.changes));
  const numbers = new Float64Array(4);
  assert.ok(pear.read(tree, numbers));
  assert.deepEqual([...numbers], [1, 12, 3, 4]);
  assert.equal(pear.toObject().id, String(pear.id));
  assert.deepEqual(
    [replica.dump()[0], replica.dump().length],
    [{ tick: replica.tick }, replica.size + 1],
  );
  return pear;
}

async function play(): Promise<void> {
  const states: orrery.ConnectionState[] = [];
  const events: orrery.GameEvent[] = [];
  const changes: orrery.Changes[] = [];
  let welcome: orrery.Welcome | undefined;
  const view: orrery.View = { x: 0, z: 0, width: 9, depth: 9, follow: 0n, tier: 1, components: [] };
  const options: orrery.ClientOptions = {
    name: 'compatible',
    encoding: 'plain',
    world: 'orchard',
    views: [view],
    maxMemory: 1 << 26,
    onState: (state) => states.push(state),
    onWelcome: (own) => (welcome = own),
    onSnapshot: (_replica, own) => changes.push({ ...own, entered: [...own.entered] }),
    onEvent: (event) => events.push(event),
  };
  const client = new orrery.Client(transport, options);
  const player: orrery.Player = await client.join({ name: 'ann' });
  assert.ok(welcome && client.welcome === welcome && client.player === player);
  assert.deepEqual(
    [welcome.application, welcome.applicationVersion, welcome.scene, welcome.durable],
    ['orchard', '1', 'orchard', true],
  );
  assert.equal(welcome.tickRate / welcome.ticksPerSnapshot, 20);
  assert.ok(
    welcome.structs.some(({ name, use }: orrery.Struct) => name === 'Pick' && use === 'command'),
  );
  const extent: orrery.Extent = welcome.extent;
  assert.ok(extent.minX <= extent.maxX && extent.minZ <= extent.maxZ && welcome.maxView > 0);

  client.setViews([orrery.WHOLE_WORLD]);
  await until(() => client.inStep);
  assert.ok(client.replica);
  const pear = read(client.replica);
  assert.ok(changes.some(({ entered }) => entered.includes(pear)));
  assert.ok(!changes.some(({ left }) => left.includes(pear)));
  const order: orrery.Fields = {};
  orrery.setPath(order, 'tree', pear.id);
  const answer: orrery.Answer = await player.command('Pick', order);
  assert.deepEqual([answer.sequence, answer.outcome, answer.reason], [1, 'accepted', '']);
  await until(() => events.length);
  assert.deepEqual(events, [{ name: 'Picked', tick: answer.tick, fields: { fruit: 'pear' } }]);
  player.input({ Stride: { x: 1 } });
  await until(() => changes.some(({ changed }) => changed.some(({ id }) => id === player.entity)));
  const { bytesReceived, desyncs }: orrery.Statistics = client.statistics;
  assert.ok(player.connected && player.entity && answer.entity && bytesReceived && !desyncs);
  player.leave();
  await until(() => player.ended);
  client.close();
  assert.deepEqual([states[0], client.state], ['connected', 'closed']);
}

async function serve(): Promise<void> {
  const client = new orrery.Client(transport, { token });
  client.setToken(token);
  const feed: orrery.Service = await client.joinAsService('feed');
  await feed.command('Survey', { key: 'plot' }, new Uint8Array(2), 7);
  await feed.flush();
  assert.equal(feed.lastCommand, 7);
  client.close();

  const wasp = new orrery.Client(transport);
  await assert.rejects(
    wasp.join({ name: 'wasp' }),
    (error) => error instanceof orrery.ProtocolError && error.reason === 'Refused',
  );
  wasp.close();
}

await play();
await serve();
console.log('passed');
