// One connection's three clocks, which snapshots set.
import { ArrivalClock } from './arrival_clock.js';
import { InputClock } from './input_clock.js';
import { RenderClock } from './render_clock.js';
import type { Snapshot } from './server_messages.js';

type Timing = Pick<Snapshot, 'tick' | 'paused' | 'leastLag' | 'tightestInput' | 'tightestLead'>;

export class Clocks {
  readonly arrival: ArrivalClock;
  readonly input: InputClock;
  readonly render: RenderClock;

  constructor(tickRate: number, ticksPerSnapshot: number) {
    this.arrival = new ArrivalClock(tickRate, ticksPerSnapshot);
    this.input = new InputClock(this.arrival);
    this.render = new RenderClock(this.arrival);
  }

  /** Returns the clocks to go on with, which are new ones if a recording has gone back. */
  after(snapshot: Timing, now: number): Clocks {
    const { arrival } = this;
    if (snapshot.tick < arrival.newest)
      return new Clocks(arrival.rate, arrival.interval).after(snapshot, now);
    // A server with no capability Timing shows a pause only by repeating its tick.
    const repeats = arrival.started && snapshot.tick === arrival.newest;
    arrival.add(snapshot.tick, snapshot.paused || repeats, now);
    this.input.report(snapshot.tightestInput, snapshot.tightestLead);
    this.render.add(snapshot.leastLag, now);
    return this;
  }
}
