// The WebSocket transport, on sockets that fail as Node's and as browsers' do.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { webSocket } from '@orrery/client';

for (const events of [['onerror'], ['onerror', 'onclose'], ['onclose']] as const) {
  test(`a loss is reported once after ${events.join(' and ')}`, () => {
    const sockets: Socket[] = [];
    class Socket {
      onerror: (() => void) | null = null;
      onclose: (() => void) | null = null;

      constructor() {
        sockets.push(this);
      }

      close(): void {
        this.onerror?.();
      }
    }
    Object.assign(globalThis, { WebSocket: Socket });

    const losses: string[] = [];
    const link = webSocket('http://127.0.0.1:7778')({
      opened: () => assert.fail('it opened'),
      received: () => assert.fail('it received'),
      closed(why) {
        losses.push(why);
        link.close();
      },
    });
    for (const event of events) sockets[0]?.[event]?.();
    assert.deepEqual(losses, ['no connection to 127.0.0.1:7778']);
  });
}
