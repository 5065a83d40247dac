// The page may connect only to the server that it came from. So where a client would go on to
// another server, the page gives way to that server's own.
import { type Destination, onwardUrl, type Transport } from '@orrery/client';

/** `leave` gets the other server's page. */
export function keptToOwnServer(
  transport: Transport,
  address: string,
  leave: (page: string, to: Destination) => void,
): Transport {
  const own = new URL('ws', address.replace(/^http/, 'ws'));
  const kept: Transport = (listener) => transport(listener);
  kept.onward = (to) => {
    const next = onwardUrl(own, to);
    if (next.origin === own.origin && next.pathname === own.pathname) return kept;
    // If the browser stays here, the client hears nothing on this link, and turns back.
    return () => {
      leave(new URL('.', next).href.replace(/^ws/, 'http'), to);
      return { send: () => {}, close: () => {} };
    };
  };
  return kept;
}
