// What the package does about prediction with no predictor to load. wasm.test.ts has the rest.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Client, fetchPredictor, loadPredictor, withLatency } from '@orrery/client';
import { tcp } from '@orrery/client/node';

import { until, withServer } from './server';

test('a world that predicts nothing says so', () =>
  withServer(['orrery-server', 'run', 'hello-cube'], (server) =>
    assert.rejects(fetchPredictor(server.url), /has no predicted systems/),
  ));

test('other WebAssembly is no predictor', () =>
  assert.rejects(loadPredictor(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)), /not a predictor/));

test('a client with no predictor plays a predicted game, also over added latency', () =>
  withServer(['test-yard-server', 'run'], async (server) => {
    const client = new Client(withLatency(tcp('127.0.0.1', server.port), () => 120));
    try {
      const player = await client.join();
      assert.equal(client.welcome?.predictor, 'yard');
      await until('it to walk', () => {
        player.paceInput({ Stick: { x: 1 } });
        const position = client.replica?.find(player.entity)?.get('Position');
        return ((position as { x: number } | undefined)?.x ?? 0) > 1;
      });
      assert.ok((client.statistics.roundTrip ?? 0) >= 120);
      assert.equal(client.statistics.desyncs, 0);
    } finally {
      client.close();
    }
  }));
