// The tick of a snapshot that would arrive now, if it took the quickest recent way. The input clock
// runs ahead of this, and the render clock behind it. It goes by snapshots and not by pings, so it
// stands still with a world that is paused or a server that has gone quiet.
//
// These clocks follow those of the C++ library. `now` is in milliseconds.

const MAX_ARRIVALS = 128;

export class ArrivalClock {
  /** The tick of the last snapshot. */
  newest = 0;
  paused = false;
  /** Those of the last second. */
  private arrivals: { time: number; offset: number }[] = [];
  private offset = 0;

  /** It takes the ticks in a second, and between two snapshots. */
  constructor(
    readonly rate = 1,
    readonly interval = 1,
  ) {}

  /** It has had a snapshot. */
  get started(): boolean {
    return this.paused || this.arrivals.length > 0;
  }

  /** How far it goes with no further snapshot. */
  get limit(): number {
    return this.paused ? this.newest : this.newest + this.interval + Math.min(this.rate / 2, 64);
  }

  add(tick: number, paused: boolean, now: number): void {
    // Past this, a number could not tell one tick from the next.
    this.newest = Math.min(tick, 2 ** 52);
    this.paused = paused;
    const time = this.local(now);
    this.arrivals = [...this.arrivals, { time, offset: this.newest - time }]
      .filter((arrival) => !paused && time - arrival.time <= this.rate)
      .slice(-MAX_ARRIVALS);
    this.offset = Math.max(...this.arrivals.map(({ offset }) => offset));
  }

  /** The client's own time, in ticks. */
  local(now: number): number {
    return (now * this.rate) / 1000;
  }

  at(now: number): number {
    return this.paused ? this.newest : Math.min(this.local(now) + this.offset, this.limit);
  }

  /**
   * Moves a clock on by `elapsed` ticks, and so much faster or slower that it nears `target` within
   * about a quarter of a second. One that is further behind than that jumps.
   */
  steer(clock: number, elapsed: number, target: number): number {
    const settling = this.rate / 4;
    const error = target - (clock + elapsed);
    return error > settling ? target : clock + elapsed + error * Math.min(1, elapsed / settling);
  }
}
