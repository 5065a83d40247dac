// How bytes reach a server.

export interface Link {
  send(bytes: Uint8Array): void;
  close(): void;
}

export interface LinkListener {
  opened(): void;
  received(bytes: Uint8Array): void;
  closed(why: string): void;
}

/** Starts one attempt to connect. It tells the listener nothing before it has returned. */
export type Transport = (listener: LinkListener) => Link;

/** Takes any address on the server's HTTP port, such as a page's own. `https` gives `wss`. */
export function webSocket(address: string | URL): Transport {
  const url = new URL('ws', address);
  url.protocol = url.protocol.replace('http', 'ws');
  return (listener) => {
    const socket = new WebSocket(url);
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => listener.opened();
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) =>
      listener.received(new Uint8Array(data));
    socket.onclose = () => listener.closed(`no connection to ${url.host}`);
    return {
      send(bytes) {
        if (socket.readyState === WebSocket.OPEN) socket.send(bytes);
      },
      close: () => socket.close(),
    };
  };
}
