// The harbour from TypeScript, against the built package: sailor HOST:PORT
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import * as orrery from '@orrery/client';
import { tcp } from '@orrery/client/node';

const [host, port] = process.argv[2].split(':');

async function until(condition: () => unknown): Promise<void> {
  while (!condition()) await sleep(5);
}

// Running a predictor takes emscripten, so only its types are held here.
export function draw(client: orrery.Client, predictor: orrery.Predictor): unknown[] {
  const options: orrery.ClientOptions = { predictor };
  client.predictWith(predictor);
  const status: orrery.PredictionStatus = predictor.status;
  const counts: number[] = [
    status.tick,
    status.confirmedTick,
    status.confirmedInput,
    status.checked,
    status.corrected,
    status.repeated,
  ];
  const problem: string | undefined = predictor.problem;
  const [own]: orrery.PredictedEntity[] = predictor.frame(0);
  const ids: bigint[] = [own.key, own.entity];
  const pose: number[] = [
    ...own.position,
    ...own.rotation,
    ...own.confirmedPosition,
    ...own.confirmedRotation,
  ];
  const toots: number | undefined = predictor.read(own.key, 'Horn', 'toots');
  const shown: boolean = own.visible && predictor.has(own.key, 'Horn');
  const fetched: Promise<orrery.Predictor> = orrery.fetchPredictor('http://127.0.0.1/', 'harbour');
  return [options, counts, problem, ids, pose, toots, shown, fetched];
}

async function play(): Promise<void> {
  const transport: orrery.Transport = (listener) => tcp(host, +port)(listener);
  transport.onward = () => assert.fail('a move within one server keeps its transport');
  const seen = new Set<string>();
  const onEntity: orrery.EntityCallbacks = {
    entered: () => seen.add('entered'),
    changed: (_entity, component) => seen.add(component),
    left: (id: bigint) => seen.add(`left ${id}`),
    destroyed: (id: bigint) => seen.add(`destroyed ${id}`),
  };
  const client = new orrery.Client(
    orrery.withLatency(transport, () => 4),
    {
      strictFields: true,
      onEntity,
      onAdmitted: () => seen.add('admitted'),
      onMoved: (world) => seen.add(world),
    },
  );
  const player = await client.join({ name: 'ann' });
  assert.ok(client.welcome && client.welcome.predictor === 'harbour');
  const [map]: orrery.PublicAsset[] = client.welcome.assets;
  assert.deepEqual([map.name, map.subScene], ['map', '']);
  assert.equal((await client.fetchAsset(map.sha256)).length, map.size);

  const inputs: orrery.Inputs = { Stick: { x: 1 } };
  await until(() => player.paceInput(inputs, client.renderTick()) && player.confirmedInputTick);
  await until(() => player.paceInput(() => inputs));
  const sent: orrery.SentInput = player.unconfirmedInputs[player.unconfirmedInputs.length - 1];
  assert.deepEqual(sent, { tick: Math.ceil(player.inputTime), inputs });
  await player.command('Earn', { coins: 1 });
  await until(() => player.durableCommand === 1);
  assert.ok(seen.has('admitted') && seen.has('entered') && seen.has('Position') && !client.paused);

  await player.command('Sail', { world: 'cove' });
  await until(() => seen.has('cove') && player.connected);
  assert.deepEqual([client.world, client.moves], ['cove', 1]);
  const to: orrery.Destination = {
    world: 'cove',
    ticket: 't',
    host: 'b.example',
    port: 1,
    httpPort: 2,
    url: '',
  };
  assert.equal(orrery.onwardUrl(new URL('ws://a.example/ws'), to).href, 'ws://b.example:2/ws');
  client.close();
}

async function winAMatch(): Promise<void> {
  const queue: orrery.MatchOptions = { queue: 'race', party: '', partySize: 0, ticket: '' };
  let waiting: orrery.Waiting | undefined;
  const ann = new orrery.Client(tcp(host, +port), {
    ...queue,
    isPrivate: true,
    onWaiting: (own) => (waiting = own),
  });
  const seated = ann.join();
  await until(() => ann.code && ann.waiting?.waiting);
  assert.deepEqual(waiting, { waiting: 1, needed: 2, code: ann.code });
  const bob = new orrery.Client(tcp(host, +port), { ...queue, code: ann.code });
  const [player] = await Promise.all([seated, bob.join()]);
  await player.command('Win', {});
  await until(() => ann.finished && bob.finished);
  assert.deepEqual([ann.finished, ann.state], ['won', 'closed']);
}

await assert.rejects(orrery.loadPredictor(new Uint8Array(8)));
await play();
await winAMatch();
console.log('passed');
