// What only Node can do: connect to the server's client port.
import { type Socket, connect } from 'node:net';
import { connect as connectTls } from 'node:tls';

import type { Transport } from './transport.js';

function over(name: string, open: (onOpen: () => void) => Socket): Transport {
  return (listener) => {
    let why = `${name} closed the connection`;
    const socket = open(() => listener.opened()).setNoDelay();
    socket.on('data', (bytes) => listener.received(bytes));
    socket.on('error', (error) => (why = error.message));
    socket.on('close', () => listener.closed(why));
    return { send: (bytes) => socket.write(bytes), close: () => socket.destroy() };
  };
}

export function tcp(host: string, port: number): Transport {
  const transport = over(`${host}:${port}`, (onOpen) => connect({ host, port }, onOpen));
  transport.onward = (to) => tcp(to.host || host, to.port || port);
  return transport;
}

/** It checks the certificate and the host's name. `ca` is the PEM text of the only authorities. */
export function tls(host: string, port: number, ca?: string): Transport {
  const transport = over(`${host}:${port}`, (onOpen) => connectTls({ host, port, ca }, onOpen));
  transport.onward = (to) => tls(to.host || host, to.port || port, ca);
  return transport;
}
