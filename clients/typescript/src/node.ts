// What only Node can do: connect to the server's client port.
import { connect } from 'node:net';

import type { Transport } from './transport';

export function tcp(host: string, port: number): Transport {
  return (listener) => {
    let why = `${host}:${port} closed the connection`;
    const socket = connect({ host, port, noDelay: true }, () => listener.opened());
    socket.on('data', (bytes) => listener.received(bytes));
    socket.on('error', (error) => (why = error.message));
    socket.on('close', () => listener.closed(why));
    return { send: (bytes) => socket.write(bytes), close: () => socket.destroy() };
  };
}
