// A reverse proxy on the loopback address, which speaks TLS and has a server under a path prefix.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type ClientRequest, type IncomingMessage, request } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';

import { makeCertificate, type Server, withFolder } from './server';

/** The prefix begins and ends with a slash. It fails if anything outside that is asked for. */
export function withProxy(
  server: Server,
  prefix: string,
  body: (url: string) => Promise<void>,
): Promise<void> {
  const strays: string[] = [];
  const sockets: Duplex[] = [];
  const forward = ({ url = '', method, headers }: IncomingMessage): ClientRequest => {
    if (!url.startsWith(prefix)) strays.push(url);
    const path = url.slice(prefix.length - 1);
    return request({ host: '127.0.0.1', port: server.httpPort, path, method, headers });
  };
  return withFolder(async (folder) => {
    const [cert, key] = makeCertificate(folder).map((file) => readFileSync(file));
    const proxy = createServer({ cert, key }, (asked, answer) => {
      const onward = forward(asked).on('error', () => answer.destroy());
      onward.on('response', (got) =>
        pipeline(got, answer.writeHead(got.statusCode ?? 502, got.headers), () => {}),
      );
      asked.pipe(onward);
    });
    proxy.on('connection', (socket: Duplex) => sockets.push(socket));
    proxy.on('upgrade', (asked, near: Duplex) => {
      const onward = forward(asked).on('error', () => near.destroy());
      near.on('error', () => onward.destroy());
      onward.end().on('upgrade', ({ headers }, far, head) => {
        const lines = Object.entries(headers).map(
          ([name, value]) => `${name}: ${String(value)}\r\n`,
        );
        near.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`);
        near.write(head);
        pipeline(near, far, near, () => {});
      });
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    try {
      await body(`https://127.0.0.1:${(proxy.address() as AddressInfo).port}${prefix}`);
      assert.deepEqual(strays, []);
    } finally {
      proxy.close();
      for (const socket of sockets) socket.destroy();
    }
  });
}
