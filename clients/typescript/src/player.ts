// A client's part in the game: its input, and the secret that gets it back after a lost connection.
import * as frames from './client_messages.js';
import { type Limits, Member } from './member.js';
import type { Admitted, Snapshot, WireValue } from './server_messages.js';
import type { Session } from './session.js';
import { type Fields, plainCopy } from './values.js';

const LIMITS: Limits = { use: 'command', data: 4 << 10, frame: 64 << 10, unanswered: 64 };
const MAX_UNCONFIRMED = 1024;

/** The input structs by name. */
export type Inputs = Record<string, Fields>;

export interface SentInput {
  tick: number;
  inputs: Inputs;
}

/** @internal */
export interface Timing {
  /** Guesses the tick at which a frame sent now would reach the server. */
  nextTick(): number;
  session(): Session | undefined;
}

export class Player extends Member {
  /** @internal It has asked to leave. */
  leaving = false;

  private leaveSent = false;
  private seen = 0;
  private confirmedInput = 0;
  private unconfirmed: SentInput[] = [];
  private lastInput = 0;
  private margin = 2;

  /** @internal */
  constructor(
    private readonly payload: Fields,
    private readonly timing: Timing,
    settled: (error?: Error) => void,
    private resume = '',
  ) {
    super(LIMITS, settled);
  }

  /** The secret that `Client.resume` takes. Each admission makes a new one, and ends the last. */
  get resumeToken(): string {
    return this.resume;
  }

  /**
   * Where the input clock stood at the last `paceInput`. The newest input is for this tick, rounded
   * up, so the fraction says how far to draw a predicted player into its last step.
   */
  get inputTime(): number {
    return this.timing.session()?.clocks?.input.time ?? 0;
  }

  /** The tick of the last input that the replica's copy of the player includes. */
  get confirmedInputTick(): number {
    return this.confirmedInput;
  }

  /** What the replica does not include yet, oldest first: apply it again to predict. */
  get unconfirmedInputs(): readonly SentInput[] {
    return this.unconfirmed;
  }

  /**
   * Call it once a frame. It sends an input for each tick that has become due, so that the server has
   * one for every tick, just in time, at any frame rate. Returns for how many. A function is asked
   * for each tick's input in turn. `seen` is the tick that is on the screen, by default the last
   * `renderTick()`.
   */
  paceInput(inputs: Inputs | ((tick: number) => Inputs), seen?: number): number {
    checkSeen(seen);
    // A mistake must show in each frame, and not only in those in which a tick is due.
    if (typeof inputs !== 'function') this.toValues(inputs);
    const { clocks, roundTrip = 0 } = this.timing.session() ?? {};
    if (!this.connected || !clocks) return 0;
    const now = performance.now();
    clocks.input.advance((roundTrip * clocks.arrival.rate) / 1000 + this.margin, now);
    seen ??= clocks.render.seen(now);
    let count = 0;
    for (let tick = clocks.input.due; tick !== undefined; tick = clocks.input.due, count++) {
      const own = typeof inputs === 'function' ? inputs(tick) : inputs;
      this.sendInput(tick, own, seen, this.toValues(own), true);
      clocks.input.markSent(tick);
    }
    this.timing.session()?.fireEffects();
    return count;
  }

  /**
   * For a program that keeps its own time: call it once a tick. While the link is down it does
   * nothing. `seen` is by default the tick of the last snapshot.
   */
  input(inputs: Inputs, seen?: number): void {
    checkSeen(seen);
    seen ??= this.seen;
    const values = this.toValues(inputs);
    const tick = Math.ceil(this.timing.nextTick() + this.margin);
    // Timers are not exact, so a few ticks may have gone by since the last call.
    const first = tick - this.lastInput > 8 ? tick : Math.min(tick, this.lastInput + 1);
    for (let at = first; at <= tick; at++) this.sendInput(at, inputs, seen, values, false);
    this.lastInput = tick;
    this.timing.session()?.fireEffects();
  }

  /** Ends the player at once, after its commands. The client carries on as a spectator. */
  leave(): void {
    this.leaving = true;
    this.sendCommands();
  }

  /** @internal */
  override admit(admitted: Admitted, send: (frame: Uint8Array) => void): void {
    this.resume = admitted.resume;
    this.leaveSent = false;
    super.admit(admitted, send);
  }

  /** @internal */
  override note(snapshot: Snapshot): void {
    super.note(snapshot);
    this.seen = snapshot.tick;
    if (!this.connected || snapshot.inputTick === this.confirmedInput) return;
    this.confirmedInput = snapshot.inputTick;
    this.unconfirmed = this.unconfirmed.filter(({ tick }) => tick > snapshot.inputTick);
    // It backs off quickly when input is late, and creeps forward when it is needlessly early.
    const change = snapshot.inputLead < 0 ? 0.5 : snapshot.inputLead > 2 ? -0.05 : 0;
    this.margin = Math.min(30, Math.max(1, this.margin + change));
  }

  /** @internal */
  override disconnect(): void {
    super.disconnect();
    this.unconfirmed = [];
  }

  /** @internal */
  protected joinFrame(asNewPlayer: boolean): Uint8Array {
    if (this.resume && !asNewPlayer) return frames.join({ resume: this.resume });
    const struct = this.structs.find(({ use }) => use === 'join');
    return frames.join({ payload: struct && this.toValue('join', struct.name, this.payload) });
  }

  /** @internal */
  protected override allSent(): void {
    if (!this.leaving || this.leaveSent) return;
    this.leaveSent = true;
    this.send?.(frames.leave());
  }

  private toValues(inputs: Inputs): WireValue[] {
    return Object.entries(inputs).map(([name, fields]) => this.toValue('input', name, fields));
  }

  private sendInput(
    tick: number,
    inputs: Inputs,
    seen: number,
    values: WireValue[],
    pinned: boolean,
  ): void {
    if (!this.send) return;
    this.send(frames.input(tick, seen, values, pinned));
    this.timing.session()?.predict(tick, values);
    const { unconfirmed } = this;
    let place = unconfirmed.length;
    while (place > 0 && unconfirmed[place - 1].tick >= tick) place--;
    const replaced = unconfirmed.at(place)?.tick === tick ? 1 : 0;
    unconfirmed.splice(place, replaced, { tick, inputs: plainCopy(inputs) });
    if (unconfirmed.length > MAX_UNCONFIRMED) unconfirmed.shift();
  }
}

function checkSeen(seen = 0): void {
  if (!(seen >= 0 && seen <= 2 ** 53)) throw new RangeError('the seen tick must be from 0 to 2^53');
}
