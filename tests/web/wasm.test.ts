// The yard's predictor as WebAssembly. It needs emscripten to be built, so only .ci/full runs this.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { Client, fetchPredictor, loadPredictor, type Predictor, withLatency } from '@orrery/client';
import { tcp } from '@orrery/client/node';

import { Server, until, withFolder, withServer } from './server';

interface RecordedValue {
  type: number;
  words: string[];
}

type Call = { tick: number; outcome: object } & (
  { value: RecordedValue } | { inputTick: number; owned: number[]; scenery: number[] }
);

/** What tests/prediction/record.cpp prints. */
interface Recording {
  offer: number[];
  asset: number[];
  calls: Call[];
  inputs: RecordedValue[];
  microseconds: number;
}

const WASM = readFileSync(`${process.env.ORRERY_BIN}/../lib/yard_predictor.wasm`);
const recording = JSON.parse(
  execFileSync(`${process.env.ORRERY_BIN}/test-yard-record`, {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  }),
) as Recording;

const valueOf = ({ type, words }: RecordedValue) => ({ type, words: words.map(BigInt) });

async function started(): Promise<Predictor> {
  const predictor = await loadPredictor(WASM);
  await predictor.start(Uint8Array.from(recording.offer), () =>
    Promise.resolve(Uint8Array.from(recording.asset)),
  );
  return predictor;
}

function make(call: Call, predictor: Predictor): void {
  if ('value' in call) return predictor.input(call.tick, [valueOf(call.value)]);
  predictor.receive({
    tick: BigInt(call.tick),
    inputTick: BigInt(call.inputTick),
    owned: Uint8Array.from(call.owned),
    scenery: Uint8Array.from(call.scenery),
  });
}

function outcomeOf(predictor: Predictor, now: number): object {
  const { tick, checked, corrected, repeated } = predictor.status;
  const entities = predictor.frame(now).map(({ key, entity, position }) => {
    const exact = ['x', 'y', 'z'].map((axis) => predictor.read(key, 'Position', axis) ?? 0);
    const bits = new Uint32Array(Float32Array.of(...exact, ...position).buffer);
    return [String(key), String(entity), [...bits]];
  });
  const effects = [];
  for (let effect; (effect = predictor.takeEffect());)
    effects.push({ type: effect.value.type, words: effect.value.words.map(String) });
  return { counts: [tick, checked, corrected, repeated], entities, effects };
}

test('it gives the same bits as the native predictor', async () => {
  const predictor = await started();
  recording.calls.forEach((call, index) => {
    make(call, predictor);
    assert.deepEqual(outcomeOf(predictor, 10 * (index + 1)), call.outcome, `call ${index}`);
  });
  // Each state that was not corrected had every predicted component as the native server has it.
  const { checked, corrected } = predictor.status;
  assert.ok(corrected > 0 && checked > 10 * corrected, `${corrected} of ${checked}`);
  assert.equal(predictor.problem, undefined);
});

test('it rolls a character back by 12 ticks', async (context) => {
  const predictor = await started();
  for (const call of recording.calls) if (!('value' in call)) make(call, predictor);
  const inputs = recording.inputs.map((input) => [valueOf(input)]);
  const first = predictor.status.confirmedTick + 1;
  for (let tick = first; tick < first + 12; tick++) predictor.input(tick, inputs[1]);
  const rounds = 2000;
  const [before, startedAt] = [predictor.status.repeated, performance.now()];
  for (let round = 0; round < rounds; round++) predictor.input(first, inputs[round % 2]);
  const microseconds = (1000 * (performance.now() - startedAt)) / rounds;
  assert.equal(predictor.status.repeated - before, 12 * rounds);
  context.diagnostic(
    `12 ticks take ${recording.microseconds.toFixed(0)} µs natively, and ` +
      `${microseconds.toFixed(0)} µs as WebAssembly: ${(microseconds / 16_667).toFixed(3)} of a frame`,
  );
});

test('a client fetches it, plays with it, and goes on after the server crashes', () =>
  withFolder((folder) =>
    withServer(new Server(['test-yard-server', 'run', '--data-dir', folder]), async (server) => {
      const shots: unknown[] = [];
      const link = withLatency(tcp('127.0.0.1', server.port), () => 150);
      const client = new Client(link, {
        onEvent: ({ name, fields }) => name === 'Fired' && shots.push(fields.shot),
      });
      let stick = { x: 0, fire: false };
      let frames: NodeJS.Timeout | undefined;
      try {
        const predictor = await fetchPredictor(server.url);
        client.predictWith(predictor);
        const player = await client.join();
        const { entity } = player;
        frames = setInterval(() => player.paceInput({ Stick: stick }), 16);
        const own = () => predictor.frame().find((each) => each.entity === entity);
        await until('a prediction to be checked', () => predictor.status.checked > 20);

        stick = { x: 0, fire: true };
        await until('a rocket', () =>
          predictor.frame().some(({ key }) => predictor.has(key, 'Rocket')),
        );
        stick = { x: 1, fire: false };
        await until(
          'it to be ahead',
          () => (own()?.position[0] ?? 0) > (own()?.confirmedPosition[0] ?? 0) + 0.5,
        );
        assert.equal(shots[0], 1);

        await server.crash();
        await server.start();
        stick = { x: -1, fire: false };
        await until('it to run back', () => (own()?.confirmedPosition[0] ?? 0) < -2);
        stick = { x: 0, fire: false };
        await until(
          'the two to agree',
          () => String(own()?.position) === String(own()?.confirmedPosition),
        );
        assert.equal(predictor.problem, undefined);
      } finally {
        clearInterval(frames);
        client.close();
      }
    }),
  ));

test('with another game it says why it does not predict, and the client plays on', () =>
  withServer(['orrery-server', 'run', 'heroes', '--set', 'targets=10'], async (server) => {
    const predictor = await loadPredictor(WASM);
    const client = new Client(tcp('127.0.0.1', server.port), { predictor });
    await client.join().finally(() => client.close());
    assert.match(predictor.problem ?? '', /has no predicted systems/);
  }));
