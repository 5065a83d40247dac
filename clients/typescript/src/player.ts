// A client's part in the game. It outlives connections, and sees that each command counts once.
import * as frames from './client_messages';
import type { Struct, Welcome } from './schema';
import type { Admitted, Answer, Snapshot, WireValue } from './server_messages';
import { type Fields, fromFields } from './values';

interface Command {
  sequence: number;
  value: WireValue;
  /** Of its answer. */
  tick: number;
  resolve(answer: Answer): void;
  reject(error: Error): void;
}

const MAX_UNANSWERED = 64;
const MAX_WAITING = 4096;
const MAX_DATA = 4096;

export class Player {
  /** 0 until it is admitted. */
  entity = 0n;
  /** Why it is no longer in the world. */
  ended?: Error;
  /** @internal It has asked to leave. */
  leaving = false;

  private structs: Struct[] = [];
  private durable = false;
  private resume = '';
  private send?: (frame: Uint8Array) => void;
  private lastCommand = 0;
  private unanswered: Command[] = [];
  private sent = 0;
  /** Accepted, but a crash could still lose them. */
  private undurable: Command[] = [];
  private seen = 0;
  private confirmedInput = 0;
  private lastInput = 0;
  private margin = 2;

  /** @internal `nextTick` guesses the tick at which a frame sent now would reach the server. */
  constructor(
    private readonly payload: Fields,
    private readonly nextTick: () => number,
    private readonly settled: (error?: Error) => void,
  ) {}

  /** The server has admitted it on the present connection. */
  get connected(): boolean {
    return this.send !== undefined;
  }

  /** Settles with the server's answer, also across a lost connection. A rejection is an answer. */
  async command(name: string, fields: Fields = {}, data?: Uint8Array): Promise<Answer> {
    if (this.ended) throw this.ended;
    if ((data?.length ?? 0) > MAX_DATA)
      throw new RangeError(`a command may have ${MAX_DATA} bytes of data`);
    if (this.unanswered.length === MAX_WAITING)
      throw new RangeError(`${MAX_WAITING} commands wait already`);
    const value = { ...this.toValue('command', name, fields), data };
    return new Promise((resolve, reject) => {
      this.unanswered.push({ sequence: ++this.lastCommand, value, tick: 0, resolve, reject });
      this.flush();
    });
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
    this.send?.(frames.leave());
  }

  /** @internal */
  askToJoin(welcome: Welcome): Uint8Array {
    this.structs = welcome.structs;
    this.durable = welcome.durable;
    const struct = this.resume ? undefined : this.structs.find(({ use }) => use === 'join');
    return frames.join(struct && this.toValue('join', struct.name, this.payload), this.resume);
  }

  /** @internal */
  admit({ entity, resume, lastCommand }: Admitted, send: (frame: Uint8Array) => void): void {
    this.entity = entity;
    this.resume = resume;
    this.send = send;
    this.lastCommand = Math.max(this.lastCommand, lastCommand);
    this.unanswered.unshift(...this.undurable.filter(({ sequence }) => sequence > lastCommand));
    this.undurable = this.undurable.filter(({ sequence }) => sequence <= lastCommand);
    send(frames.commands(0, []));
    this.flush();
    if (this.leaving) this.leave();
    this.settled();
  }

  /** @internal */
  answer(answer: Answer): void {
    const command = this.unanswered.at(0);
    if (this.sent === 0 || command?.sequence !== answer.sequence) return;
    this.unanswered.shift();
    this.sent--;
    if (this.durable && answer.outcome !== 'rejected')
      this.undurable.push({ ...command, tick: answer.tick });
    command.resolve(answer);
    this.flush();
  }

  /** @internal */
  note(snapshot: Snapshot): void {
    this.seen = snapshot.tick;
    if (!this.connected) return;
    this.undurable = this.undurable.filter(({ tick }) => tick > snapshot.durableTick);
    if (snapshot.inputTick === this.confirmedInput) return;
    this.confirmedInput = snapshot.inputTick;
    // It backs off quickly when input is late, and creeps forward when it is needlessly early.
    const change = snapshot.inputLead < 0 ? 0.5 : snapshot.inputLead > 2 ? -0.05 : 0;
    this.margin = Math.min(30, Math.max(1, this.margin + change));
  }

  /** @internal */
  disconnect(): void {
    this.send = undefined;
    this.sent = 0;
  }

  /** @internal */
  end(error: Error): void {
    this.disconnect();
    this.ended = error;
    for (const command of this.unanswered.splice(0)) command.reject(error);
    this.settled(error);
  }

  private flush(): void {
    while (this.send && this.sent < Math.min(this.unanswered.length, MAX_UNANSWERED)) {
      const { sequence, value } = this.unanswered[this.sent++];
      this.send(frames.commands(sequence, [value]));
    }
  }

  private toValue(use: Struct['use'], name: string, fields: Fields): WireValue {
    const struct = this.structs.find((entry) => entry.use === use && entry.name === name);
    if (!struct) throw new TypeError(`this world has no ${use ?? 'struct'} named ${name}`);
    return { type: struct.index, words: fromFields(struct, fields) };
  }
}
