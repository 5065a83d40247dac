// Says which ticks' inputs are due: each tick once and in order, however often it is asked.
//
// It runs ahead of the arrival clock. The server reports how early inputs came, and each report
// says how far ahead would just have done. That covers the link both ways and the wait for the
// program's next frame, with no need to tell them apart.
import type { ArrivalClock } from './arrival_clock.js';
import { RecentPeak } from './recent_peak.js';

/** The most that fall due at once. After a longer break it starts afresh. */
const MAX_BURST = 120;
const MAX_REMEMBERED = 1024;
const SPARE_TICKS = 1;

export class InputClock {
  /** The input for tick n is due once this has passed n - 1. It never goes back. */
  time = 0;
  private next = 1;
  /** The local time of the last `advance`. */
  private advancedAt = -Infinity;
  private wasPaused = false;
  /** How far ahead it ran while the ticks that are due became so, unless it was not running. */
  private ahead?: number;
  /** Those that the server may yet report on. */
  private readonly sent: { tick: number; ahead: number }[] = [];
  private readonly needed = new RecentPeak();

  constructor(private readonly arrival: ArrivalClock) {}

  /** The oldest tick that is due, and is not yet sent. */
  get due(): number | undefined {
    return this.time > this.next - 1 ? this.next : undefined;
  }

  /** `guess` is how many ticks to run ahead until the server has reported on an input. */
  advance(guess: number, now: number): void {
    const { arrival } = this;
    const wanted = (this.needed.value ?? guess) + SPARE_TICKS;
    const ahead = Math.min(Math.max(0, wanted), 2 * arrival.rate + 2);
    const elapsed = arrival.local(now) - this.advancedAt;
    const afresh = elapsed > arrival.rate;
    this.advancedAt = arrival.local(now);

    if (afresh || this.wasPaused || arrival.paused) {
      // A paused world's next tick will have run by the time that the client hears of the resume.
      this.time = Math.max(this.time, arrival.at(now) + ahead + (arrival.paused ? 1 : 0));
      this.ahead = undefined;
    } else {
      this.ahead = this.time + elapsed - arrival.at(now);
      const steered = arrival.steer(this.time, elapsed, arrival.at(now) + ahead);
      this.time = Math.max(this.time, Math.min(steered, arrival.limit + ahead));
    }
    this.wasPaused = arrival.paused;
    const newest = Math.ceil(this.time);
    if (afresh || newest >= this.next + MAX_BURST) {
      this.next = Math.max(this.next, newest);
      this.ahead = undefined;
    }
  }

  markSent(tick: number): void {
    if (tick !== this.next) return;
    this.next++;
    if (this.sent.length === MAX_REMEMBERED) this.sent.shift();
    if (this.ahead !== undefined) this.sent.push({ tick, ahead: this.ahead });
  }

  /** The server had the input for that tick so many ticks early. */
  report(tick: number, lead: number): void {
    const { arrival, sent } = this;
    for (; sent.length > 0 && sent[0].tick <= tick; sent.shift()) {
      if (sent[0].tick === tick && !arrival.paused)
        this.needed.add(arrival.newest, sent[0].ahead - lead, 5 * arrival.rate);
    }
  }
}
