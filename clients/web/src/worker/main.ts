// Starts the worker.
import { webSocket } from '@orrery/client';

import type { Greeting, Order } from '../messages';
import { Watcher } from './watcher';

onmessage = ({ data: greeting }: MessageEvent<Greeting>) => {
  const watcher = new Watcher(webSocket(greeting.address), greeting, (news, transfer) =>
    postMessage(news, { transfer }),
  );
  onmessage = ({ data }: MessageEvent<Order>) => watcher.obey(data);
};
