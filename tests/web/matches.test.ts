// Where a WebSocket goes when it is sent on. tests/languages/matches_test.py has the package's
// other rules for following.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { type Destination, onwardUrl } from '@orrery/client';

const NOWHERE: Destination = { world: 'cave', ticket: '', host: '', port: 0, httpPort: 0, url: '' };
const onward = (from: string, to: Partial<Destination>): string =>
  onwardUrl(new URL(from), { ...NOWHERE, ...to }).href;

test('a WebSocket keeps its scheme and path, unless it is given an address', () => {
  assert.equal(
    onward('wss://a.test/game/ws', { host: 'b.test', httpPort: 9 }),
    'wss://b.test:9/game/ws',
  );
  assert.equal(onward('ws://a.test:8/ws', { port: 7, httpPort: 9 }), 'ws://a.test:9/ws');
  assert.equal(onward('ws://a.test/ws', { host: '::1' }), 'ws://[::1]/ws');
  assert.equal(
    onward('ws://a.test/ws', { host: 'b.test', url: 'wss://c.test/x' }),
    'wss://c.test/x',
  );
});

test('it never goes from TLS to none, or to what is no WebSocket', () => {
  assert.throws(() => onward('wss://a.test/ws', { url: 'ws://b.test/ws' }), /will not go/);
  assert.throws(() => onward('ws://a.test/ws', { url: 'javascript:alert(1)' }), /will not go/);
  assert.throws(() => onward('ws://a.test/ws', { url: 'b.test' }), /no address/);
});
