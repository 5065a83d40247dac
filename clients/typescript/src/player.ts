// A client's part in the game: its input, and the secret that gets it back after a lost connection.
import * as frames from './client_messages';
import { type Limits, Member } from './member';
import type { Admitted, Answer, Snapshot } from './server_messages';
import type { Fields } from './values';

const LIMITS: Limits = { use: 'command', data: 4 << 10, frame: 64 << 10, unanswered: 64 };

export class Player extends Member {
  /** @internal It has asked to leave. */
  leaving = false;

  private seen = 0;
  private confirmedInput = 0;
  private lastInput = 0;
  private margin = 2;

  /** @internal `nextTick` guesses the tick at which a frame sent now would reach the server. */
  constructor(
    private readonly payload: Fields,
    private readonly nextTick: () => number,
    settled: (error?: Error) => void,
    private resume = '',
  ) {
    super(LIMITS, settled);
  }

  /** The secret that `Client.resume` takes. Each admission makes a new one, and ends the last. */
  get resumeToken(): string {
    return this.resume;
  }

  /** Settles with the server's answer, also across a lost connection. A rejection is an answer. */
  command(name: string, fields: Fields = {}, data?: Uint8Array): Promise<Answer> {
    return this.queue(name, fields, data);
  }

  /** Takes the input structs by name. Call it once a tick; while the link is down it does nothing. */
  input(inputs: Record<string, Fields>): void {
    const values = Object.entries(inputs).map(([name, fields]) =>
      this.toValue('input', name, fields),
    );
    const tick = Math.ceil(this.nextTick() + this.margin);
    // Timers are not exact, so a few ticks may have gone by since the last call.
    const first = tick - this.lastInput > 8 ? tick : Math.min(tick, this.lastInput + 1);
    for (let at = first; at <= tick; at++) this.send?.(frames.input(at, this.seen, values));
    this.lastInput = tick;
  }

  /** Ends the player at once. The client carries on as a spectator. */
  leave(): void {
    this.leaving = true;
    this.sendCommands();
    this.send?.(frames.leave());
  }

  /** @internal */
  override admit(admitted: Admitted, send: (frame: Uint8Array) => void): void {
    this.resume = admitted.resume;
    super.admit(admitted, send);
    if (this.leaving) this.leave();
  }

  /** @internal */
  override note(snapshot: Snapshot): void {
    super.note(snapshot);
    this.seen = snapshot.tick;
    if (!this.connected || snapshot.inputTick === this.confirmedInput) return;
    this.confirmedInput = snapshot.inputTick;
    // It backs off quickly when input is late, and creeps forward when it is needlessly early.
    const change = snapshot.inputLead < 0 ? 0.5 : snapshot.inputLead > 2 ? -0.05 : 0;
    this.margin = Math.min(30, Math.max(1, this.margin + change));
  }

  /** @internal */
  protected joinFrame(): Uint8Array {
    if (this.resume) return frames.join({ resume: this.resume });
    const struct = this.structs.find(({ use }) => use === 'join');
    return frames.join({ payload: struct && this.toValue('join', struct.name, this.payload) });
  }
}
