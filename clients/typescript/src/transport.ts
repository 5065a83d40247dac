// How bytes reach a server.
import { ProtocolError } from './error.js';

export interface Link {
  send(bytes: Uint8Array): void;
  close(): void;
}

export interface LinkListener {
  opened(): void;
  received(bytes: Uint8Array): void;
  closed(why: string): void;
}

/** Where a server sends a client. A host that is empty, or a port that is 0, stays as it is. */
export interface Destination {
  world: string;
  ticket: string;
  host: string;
  port: number;
  httpPort: number;
  /** If there is one, a WebSocket goes here instead. */
  url: string;
}

export interface Transport {
  /** Starts one attempt to connect. It tells the listener nothing before it has returned. */
  (listener: LinkListener): Link;
  /** One like it, for another server. Without this, a client can move only within its server. */
  onward?: (to: Destination) => Transport;
}

/** Where a WebSocket to `from` goes next. Throws ProtocolError if that is no address, or unsafe. */
export function onwardUrl(from: URL, { url, host, httpPort }: Destination): URL {
  const name = host.includes(':') ? `[${host}]` : host || from.hostname;
  const text = url || `${from.protocol}//${name}:${httpPort || from.port}${from.pathname}`;
  let next: URL;
  try {
    next = new URL(text.replace(/^http/, 'ws'));
  } catch {
    throw new ProtocolError('it was sent to something that is no address');
  }
  if (next.protocol !== 'wss:' && (next.protocol !== 'ws:' || from.protocol !== 'ws:'))
    throw new ProtocolError(`it will not go from ${from.protocol} to ${next.protocol}`);
  next.hash = '';
  return next;
}

/** Takes any address on the server's HTTP port, such as a page's own. `https` gives `wss`. */
export function webSocket(address: string | URL): Transport {
  const url = new URL('ws', address);
  url.protocol = url.protocol.replace('http', 'ws');
  return socketTo(url);
}

function socketTo(url: URL): Transport {
  const transport: Transport = (listener) => {
    const socket = new WebSocket(url);
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => listener.opened();
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) =>
      listener.received(new Uint8Array(data));
    // When it is refused, Node's WebSocket has an error and no close. Others have both.
    socket.onclose = socket.onerror = () => {
      socket.onclose = socket.onerror = null;
      listener.closed(`no connection to ${url.host}`);
    };
    return {
      send(bytes) {
        if (socket.readyState === WebSocket.OPEN) socket.send(bytes);
      },
      close: () => socket.close(),
    };
  };
  transport.onward = (to) => socketTo(onwardUrl(url, to));
  return transport;
}
