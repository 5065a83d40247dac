// The package in Node, against a server that uses TLS.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import type { Socket } from 'node:net';
import { test } from 'node:test';

import { Client } from '@orrery/client';
import { tls } from '@orrery/client/node';

import { makeCertificate, type Server, withFolder, withServer } from './server';

function withTls(body: (server: Server, ca: string) => Promise<void>): Promise<void> {
  return withFolder((folder) => {
    const [cert, key] = makeCertificate(folder);
    return withServer(['test-game-server', 'run', '--tls-cert', cert, '--tls-key', key], (server) =>
      body(server, readFileSync(cert, 'utf8')),
    );
  });
}

test('it plays through a certificate that it trusts, and refuses one that it does not', () =>
  withTls(async (server, ca) => {
    const client = new Client(tls('127.0.0.1', server.port, ca), {});
    const player = await client.join({});
    const answer = await player.command('Add', {}).finally(() => client.close());
    assert.equal(answer.outcome, 'accepted');

    const why = await new Promise<string>((closed, fail) =>
      tls(
        '127.0.0.1',
        server.port,
      )({ opened: () => fail(new Error('it opened')), received: () => {}, closed }),
    );
    assert.match(why, /self.signed/);
  }));

test('a WebSocket goes on inside the TLS of its request', () =>
  withTls(async (server, ca) => {
    const headers = {
      Connection: 'Upgrade',
      Upgrade: 'websocket',
      'Sec-WebSocket-Version': '13',
      'Sec-WebSocket-Key': 'dGhlIHNhbXBsZSBub25jZQ==',
    };
    const asked = request({
      host: '127.0.0.1',
      port: server.httpPort,
      path: '/ws',
      ca,
      headers,
    }).end();
    const [, socket] = (await once(asked, 'upgrade')) as [unknown, Socket];
    // A ping with the payload "hi" and a mask of zeros, and its pong.
    socket.write(Buffer.from([0x89, 0x82, 0, 0, 0, 0, 0x68, 0x69]));
    const [pong] = (await once(socket, 'data')) as [Buffer];
    socket.destroy();
    assert.deepEqual([...pong], [0x8a, 2, 0x68, 0x69]);
  }));
