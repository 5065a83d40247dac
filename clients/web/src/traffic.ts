// How many bytes a second this page has received, in all and for each component.
import type { Welcome } from '@orrery/client';

import type { Report } from './messages';

export const TRAFFIC_SAMPLES = 60;
export const TRAFFIC_INTERVAL_MS = 500;
/** Headers, and entities that come and go. No component can have this name. */
const OVERHEAD = 'ids and headers';

export class Traffic {
  /** Oldest first. */
  readonly series = new Map<string, number[]>();
  total = 0;
  private last?: { welcome: Welcome; at: number; bytes: number[] };

  sample(welcome: Welcome | undefined, { bytes, bytesReceived }: Report, now: number): void {
    if (!welcome || bytes.length !== welcome.components.length) return;
    const counts = [...bytes, bytes.reduce((rest, count) => rest - count, bytesReceived)];
    const { last } = this;
    this.last = { welcome, at: now, bytes: counts };
    if (last?.welcome !== welcome) return;

    const rates = counts.map(
      (count, index) => (1000 * (count - last.bytes[index])) / (now - last.at),
    );
    this.total = rates.reduce((sum, rate) => sum + rate);
    rates.forEach((rate, index) => {
      const name = welcome.components.at(index)?.name ?? OVERHEAD;
      const series = this.series.get(name) ?? new Array<number>(TRAFFIC_SAMPLES).fill(0);
      this.series.set(name, [...series.slice(1), Math.max(0, rate)]);
    });
  }
}
