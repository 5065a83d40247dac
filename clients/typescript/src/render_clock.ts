// Says which tick to draw: the latest at which the next snapshot has nearly always come in time.
// It runs smoothly and never back, and at most a tenth of a second past what has arrived.
import type { ArrivalClock } from './arrival_clock.js';
import { RecentPeak } from './recent_peak.js';

const SPARE_TICKS = 0.5;

export class RenderClock {
  private tick = 0;
  private freshest = 0;
  private readonly delay = new RecentPeak();
  // Local times.
  private advancedAt?: number;
  private drawnAt = -Infinity;
  /** When `freshest` last moved on, if the world has run ever since. */
  private refreshedAt?: number;

  constructor(private readonly arrival: ArrivalClock) {}

  /** A snapshot has come, which the arrival clock knows of. The freshest stream is so far behind it. */
  add(leastLag: number, now: number): void {
    const { arrival } = this;
    const local = arrival.local(now);
    const freshest = Math.max(this.freshest, arrival.newest - leastLag);
    if (arrival.paused) {
      this.refreshedAt = undefined;
    } else if (freshest > this.freshest) {
      // The snapshots that a stall has held up come together, and count as one delay.
      if (local - (this.refreshedAt ?? local) > arrival.interval / 2)
        this.delay.add(arrival.newest, arrival.at(now) - this.freshest, 5 * arrival.rate);
      this.refreshedAt = local;
    }
    this.freshest = freshest;
  }

  /** For a frame that is about to be drawn. */
  draw(now: number): number {
    this.drawnAt = this.arrival.local(now);
    return this.advance(now);
  }

  /** What the last frame showed. If there has been none for a second, what one would show now. */
  seen(now: number): number {
    const { arrival } = this;
    return arrival.local(now) - this.drawnAt <= arrival.rate ? this.tick : this.advance(now);
  }

  private advance(now: number): number {
    const { arrival, freshest, advancedAt } = this;
    // The slowest tier comes at every 8th snapshot.
    const longest = 8 * arrival.interval + arrival.rate / 2;
    const delay = Math.min(this.delay.value ?? 2 * arrival.interval, longest);
    const target = arrival.paused ? freshest : arrival.at(now) - delay - SPARE_TICKS;
    const local = arrival.local(now);
    const steered =
      advancedAt === undefined ? target : arrival.steer(this.tick, local - advancedAt, target);
    this.advancedAt = local;
    const ceiling = Math.min(Math.max(target, freshest), freshest + arrival.rate / 10);
    return (this.tick = Math.max(this.tick, Math.min(steered, ceiling)));
  }
}
