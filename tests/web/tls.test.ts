// The package in Node, against a server that uses TLS.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { request } from 'node:https';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { test } from 'node:test';

import { Client } from '@orrery/client';
import { tls } from '@orrery/client/node';

import { type Server, withServer } from './server';

async function withTls(body: (server: Server, ca: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(`${tmpdir()}/orrery-`);
  const [cert, key] = [`${folder}/cert`, `${folder}/key`];
  const flags = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test';
  const name = ['-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', [...flags.split(' '), ...name, '-out', cert, '-keyout', key], {
    stdio: 'ignore',
  });
  await withServer(['test-game-server', 'run', '--tls-cert', cert, '--tls-key', key], (server) =>
    body(server, readFileSync(cert, 'utf8')),
  ).finally(() => rmSync(folder, { recursive: true }));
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
