// A slower link than the real one, to see how a game feels over it.
import type { Transport } from './transport.js';

const MAX_ROUND_TRIP_MS = 10_000;

/** Adds half of `roundTrip()` milliseconds each way, up to 10 s in all. It may change at any time. */
export function withLatency(transport: Transport, roundTrip: () => number): Transport {
  const slow: Transport = (listener) => {
    const [up, down] = [new DelayLine(roundTrip), new DelayLine(roundTrip)];
    const link = transport({
      opened: () => down.add(() => listener.opened()),
      received: (bytes) => down.add(() => listener.received(bytes)),
      closed: (why) => down.add(() => listener.closed(why)),
    });
    return {
      send: (bytes) => up.add(() => link.send(bytes)),
      close: () => up.add(() => link.close()),
    };
  };
  const { onward } = transport;
  slow.onward = onward && ((to) => withLatency(onward(to), roundTrip));
  return slow;
}

/** It keeps their order, as TCP does. */
class DelayLine {
  private readonly waiting: { due: number; act: () => void }[] = [];

  constructor(private readonly roundTrip: () => number) {}

  add(act: () => void): void {
    const delay = Math.min(this.roundTrip(), MAX_ROUND_TRIP_MS) / 2;
    if (!(delay > 0) && this.waiting.length === 0) return act();
    if (this.waiting.push({ due: performance.now() + delay, act }) === 1) this.wait();
  }

  private wait(): void {
    setTimeout(() => this.release(), this.waiting[0].due - performance.now());
  }

  private release(): void {
    const now = performance.now();
    const later = this.waiting.findIndex(({ due }) => due > now);
    const ready = this.waiting.splice(0, later < 0 ? Infinity : later);
    if (this.waiting.length > 0) this.wait();
    for (const { act } of ready) act();
  }
}
