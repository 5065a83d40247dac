// The input clock and the render clock, against a model of a server over a link with made-up delays.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Clocks } from '../../clients/typescript/src/clocks';

const TICK_MS = 1000 / 60;

class Game {
  jitter = 0;
  paused = false;
  tick = 600;
  /** Every tick for which an input was sent, in order. */
  readonly sent: number[] = [];
  drawn = 0;
  clocks = new Clocks(60, 3);

  private now = 0;
  private turns = 0;
  private frames = 0;
  private seed = 1;
  private wasPaused = false;
  private readonly arrived = new Set<number>();
  private tightest = { tightestInput: 0, tightestLead: 0 };
  private readonly up: [number, () => void][] = [];
  private readonly down: [number, () => void][] = [];

  constructor(
    private readonly roundTrip: number,
    private readonly frameMs: number,
  ) {}

  /** Counts the ticks that lacked their input, and the share of frames past the last snapshot. */
  run(milliseconds: number): { missed: number; starved: number } {
    let [missed, starved] = [0, 0];
    const before = this.frames;
    for (const end = this.now + milliseconds; this.now < end; this.now++) {
      this.deliver(this.up);
      if (this.now >= this.turns * TICK_MS && !this.turn()) missed++;
      if (this.now >= this.frames * this.frameMs && !this.frame()) starved++;
    }
    return { missed, starved: starved / (this.frames - before) };
  }

  private post(way: [number, () => void][], arrive: () => void): void {
    this.seed = (this.seed * 48_271) % 0x7fffffff;
    way.push([this.now + this.roundTrip / 2 + (this.seed % (this.jitter + 1)), arrive]);
  }

  private deliver(way: [number, () => void][]): void {
    while (way.length > 0 && way[0][0] <= this.now) way.shift()?.[1]();
  }

  private turn(): boolean {
    const { paused } = this;
    if (!paused) this.tick++;
    if (this.turns++ % 3 === 0 || paused !== this.wasPaused) {
      const snapshot = { tick: this.tick, paused, leastLag: 0, ...this.tightest };
      this.tightest = { tightestInput: 0, tightestLead: 0 };
      this.post(this.down, () => (this.clocks = this.clocks.after(snapshot, this.now)));
    }
    this.wasPaused = paused;
    return paused || this.arrived.has(this.tick);
  }

  private take(tick: number): void {
    const lead = tick - (this.tick + 1);
    this.arrived.add(tick);
    if (this.tightest.tightestInput === 0 || lead < this.tightest.tightestLead)
      this.tightest = { tightestInput: tick, tightestLead: lead };
  }

  private frame(): boolean {
    this.frames++;
    this.deliver(this.down);
    const { arrival, input, render } = this.clocks;
    if (!arrival.started) return true;
    input.advance(this.roundTrip / TICK_MS + 1, this.now);
    for (let tick = input.due; tick !== undefined; tick = input.due) {
      this.sent.push(tick);
      this.post(this.up, this.take.bind(this, tick));
      input.markSent(tick);
    }
    const before = this.drawn;
    this.drawn = render.draw(this.now);
    assert.ok(this.drawn >= before);
    return this.drawn <= arrival.newest;
  }
}

const eachOnce = ({ sent }: Game): boolean => sent.every((tick, at) => tick === sent[0] + at);

for (const [frames, roundTrip, jitter] of [
  [60, 80, 0],
  [60, 150, 20],
  [144, 200, 50],
  [7, 80, 0],
]) {
  test(`at ${frames} frames a second and ${roundTrip} ms, no tick lacks input and no frame a snapshot`, () => {
    const game = new Game(roundTrip, 996 / frames);
    game.jitter = jitter;
    game.run(4000);
    const { missed, starved } = game.run(8000);
    assert.ok(eachOnce(game));
    assert.equal(missed, 0);
    assert.ok(starved <= 0.01, `${starved} of the frames ran dry`);
    const oneWay = (roundTrip / 2 + jitter) / TICK_MS + 60 / frames;
    assert.ok(game.clocks.input.time - game.tick < oneWay + 4);
    assert.ok(game.tick - game.drawn < oneWay + 60 / frames + 5);
  });
}

test('the lead and the delay grow with jitter, and shrink when it ends', () => {
  const game = new Game(80, 16.6);
  const gapsAt = (jitter: number): number[] => {
    game.jitter = jitter;
    game.run(8000);
    return [game.clocks.input.time - game.tick, game.tick - game.drawn];
  };
  const [calm, rough, after] = [0, 100, 0].map(gapsAt);
  for (const which of [0, 1]) {
    assert.ok(rough[which] > calm[which] + 3);
    assert.ok(Math.abs(after[which] - calm[which]) < 1.5);
  }
});

test('a pause stops the clocks and costs no input', () => {
  const game = new Game(80, 16.6);
  game.run(3000);
  game.paused = true;
  game.run(500);
  const { length } = game.sent;
  game.run(2000);
  assert.deepEqual([game.sent.length, game.drawn], [length, game.tick]);
  game.paused = false;
  assert.deepEqual(game.run(2000), { missed: 0, starved: 0 });
  assert.ok(eachOnce(game));
});
