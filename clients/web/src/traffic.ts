// Bytes a second by component: a history of such rates, and those that this page has received.
import type { Welcome } from '@orrery/client';

import type { Report } from './messages';

export const TRAFFIC_SAMPLES = 60;
export const TRAFFIC_INTERVAL_MS = 500;
/** Headers, and entities that come and go. No component can have this name. */
export const OVERHEAD = 'ids and headers';

export class RateHistory {
  /** Oldest first. A name comes in with its first rate above 0. */
  readonly series = new Map<string, number[]>();

  constructor(private readonly length: number) {}

  /** Its place in the order in which the names came in. */
  rankOf(name: string): number {
    return [...this.series.keys()].indexOf(name);
  }

  add(rates: Map<string, number>): void {
    for (const [name, rate] of rates) {
      if (rate > 0 && !this.series.has(name))
        this.series.set(name, new Array<number>(this.length).fill(0));
    }
    for (const [name, values] of this.series)
      this.series.set(name, [...values.slice(1), Math.max(0, rates.get(name) ?? 0)]);
  }
}

export class Traffic {
  readonly history = new RateHistory(TRAFFIC_SAMPLES);
  total = 0;
  private last?: { welcome: Welcome; at: number; bytes: number[] };

  sample(welcome: Welcome | undefined, { bytes, bytesReceived }: Report, now: number): void {
    if (!welcome || bytes.length !== welcome.components.length) {
      // It is between connections.
      this.total = 0;
      return this.history.add(new Map());
    }
    const counts = [...bytes, bytes.reduce((rest, count) => rest - count, bytesReceived)];
    const { last } = this;
    this.last = { welcome, at: now, bytes: counts };
    if (last?.welcome !== welcome) return;

    const rates = counts.map(
      (count, index) => (1000 * (count - last.bytes[index])) / (now - last.at),
    );
    this.total = rates.reduce((sum, rate) => sum + rate);
    this.history.add(
      new Map(rates.map((rate, index) => [welcome.components.at(index)?.name ?? OVERHEAD, rate])),
    );
  }
}
