// The package in Node fetches public assets from a real server.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';

import { Client, type ClientOptions, type Transport } from '@orrery/client';
import { tcp } from '@orrery/client/node';

import { type Server, withFolder, withServer } from './server';

/** The first takes three requests, and there are more than may be asked for at once. */
const FILES = [2_500_000, ...Array(20).keys()].map((size) => randomBytes(size));
const hashOf = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

function withClient(
  transport: (server: Server) => Transport,
  options: ClientOptions,
  body: (client: Client) => Promise<void>,
): Promise<void> {
  return withFolder(async (folder) => {
    FILES.forEach((bytes, at) => writeFileSync(`${folder}/${at}`, bytes));
    const lines = FILES.map((_, at) => `assets.a${at} = { file = "${at}", public = true }`);
    writeFileSync(`${folder}/a.toml`, ['modules = []', ...lines].join('\n'));
    await withServer(['orrery-server', 'run', `${folder}/a.toml`], async (server) => {
      const client = new Client(transport(server), options);
      await body(client).finally(() => client.close());
    });
  });
}

const direct = (server: Server): Transport => tcp('127.0.0.1', server.port);

/** Lets `meddle` see what arrives, with the count of bytes so far. If it says so, the link is cut. */
function meddling(meddle: (bytes: Uint8Array, total: number) => boolean) {
  let total = 0;
  return (server: Server): Transport =>
    (listener) =>
      direct(server)({
        opened: () => listener.opened(),
        closed: (why) => listener.closed(why),
        received: (bytes) =>
          meddle(bytes, (total += bytes.length))
            ? listener.closed('cut')
            : listener.received(bytes),
      });
}

test('it lists them, and fetches many at once, also if it asks before it has connected', () =>
  withClient(direct, {}, async (client) => {
    const got = await Promise.all(
      [...FILES, FILES[0]].map((file) => client.fetchAsset(hashOf(file))),
    );
    assert.deepEqual(got.map(hashOf), [...FILES, FILES[0]].map(hashOf));
    assert.deepEqual(
      client.welcome?.assets,
      FILES.map((file, at) => ({
        name: `a${at}`,
        sha256: hashOf(file),
        size: file.length,
        subScene: '',
      })),
    );
    await assert.rejects(client.fetchAsset('abc'), /no public asset has the hash 'abc'/);
    const unfinished = client.fetchAsset(hashOf(FILES[0]));
    client.close();
    await assert.rejects(unfinished, /closed/);
  }));

test('a fetch goes on from where a lost connection left it', () => {
  let [cuts, received] = [0, 0];
  const cutOnce = meddling((_, total) => (received = total) > 1_500_000 && cuts++ === 0);
  return withClient(cutOnce, {}, async (client) => {
    assert.equal(hashOf(await client.fetchAsset(hashOf(FILES[0]))), hashOf(FILES[0]));
    assert.ok(cuts > 1 && received < 3_000_000);
  });
});

test('bytes that were changed on the way are refused', () => {
  const spoil = meddling((bytes) => {
    const at = Buffer.from(bytes).indexOf(FILES[20]);
    if (at >= 0) bytes[at] ^= 1;
    return false;
  });
  return withClient(spoil, {}, (client) =>
    assert.rejects(client.fetchAsset(hashOf(FILES[20])), /do not have its hash/),
  );
});

test('one that would pass the limit of memory is refused', () =>
  withClient(direct, { maxMemory: 1 << 20 }, (client) =>
    assert.rejects(client.fetchAsset(hashOf(FILES[0])), /maxMemory leaves 1048576/),
  ));
