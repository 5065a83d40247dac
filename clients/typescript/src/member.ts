// What a player and a service share: a place in the world that outlives connections, and commands
// that count once. A command goes from unsent to unanswered, and then, if a crash could still lose
// it, to undurable.
import * as frames from './client_messages.js';
import type { Struct, Welcome } from './schema.js';
import type { Admitted, Answer, Snapshot, WireValue } from './server_messages.js';
import { type Fields, fromFields, plainCopy, requireKnownNames } from './values.js';

/** @internal What the protocol allows. Sizes are in bytes. */
export interface Limits {
  use: 'command' | 'serviceCommand';
  data: number;
  frame: number;
  unanswered: number;
}

interface Waiter<T> {
  resolve(result: T): void;
  reject(error: Error): void;
}

interface Command extends Waiter<Answer> {
  sequence: number;
  /** These are kept because the next connection may have another schema. */
  name: string;
  fields: Fields;
  value: WireValue;
  /** Of its answer. */
  tick: number;
}

const MAX_KEPT = 65_536;
const MAX_KEPT_BYTES = 64 << 20;
/** More than a frame, or a value in it, takes beside its contents. */
const OVERHEAD = 64;

const sizeOf = ({ words, data }: WireValue): number =>
  OVERHEAD + 8 * words.length + (data?.length ?? 0);

export abstract class Member {
  /** 0 until it is admitted. */
  entity = 0n;
  /** Why it can send no more. */
  ended?: Error;
  /** @internal */
  strictFields = false;

  /** @internal */
  protected structs: Struct[] = [];
  /** @internal */
  protected send?: (frame: Uint8Array) => void;
  /** @internal */
  protected sequence = 0;

  private durable = false;
  private unsent: Command[] = [];
  private readonly unanswered = new Map<number, Command>();
  private undurable: Command[] = [];
  private keptBytes = 0;
  private sendingSoon = false;
  private flushes: (Waiter<void> & { sequence: number })[] = [];

  /** @internal `settled` hears of each admission, and of the end. */
  constructor(
    private readonly limits: Limits,
    private readonly settled: (error?: Error) => void,
  ) {}

  /** The server has admitted it on the present connection. */
  get connected(): boolean {
    return this.send !== undefined;
  }

  /** The highest sequence number in use. A service that restarts goes on from here. */
  get lastCommand(): number {
    return this.sequence;
  }

  /**
   * Every command up to this one has its answer, and will outlast a crash of the server. It stays 0
   * with a server that keeps no journal.
   */
  get durableCommand(): number {
    return this.durable ? Math.min(this.sequence, this.oldestKept() - 1) : 0;
  }

  /**
   * Settles with the server's answer, also across a lost connection. A rejection is an answer.
   * `sequence` may be a rising number of your own, such as an offset in a feed's source.
   */
  command(
    name: string,
    fields: Fields = {},
    data?: Uint8Array,
    sequence?: number,
  ): Promise<Answer> {
    return this.queue(name, fields, data, sequence);
  }

  /** Waits until each command so far is answered, and on disk if the server keeps a journal. */
  async flush(): Promise<void> {
    if (this.ended) throw this.ended;
    return new Promise((resolve, reject) => {
      this.flushes.push({ sequence: this.sequence, resolve, reject });
      this.finishFlushes();
    });
  }

  /** @internal */
  askToJoin(welcome: Welcome, asNewPlayer = false): Uint8Array {
    this.structs = welcome.structs;
    this.durable = welcome.durable;
    return this.joinFrame(asNewPlayer);
  }

  /** @internal */
  admit({ entity, lastCommand }: Admitted, send: (frame: Uint8Array) => void): void {
    this.entity = entity;
    this.send = send;
    this.sequence = Math.max(this.sequence, lastCommand);
    const lost = this.undurable.filter(({ sequence }) => sequence > lastCommand);
    this.undurable = this.undurable.filter(({ sequence }) => sequence <= lastCommand);
    this.unsent = [...lost, ...this.unsent].filter((command) => this.encodeAgain(command));
    send(frames.commands(0, []));
    this.sendCommands();
    this.settled();
  }

  /** @internal */
  answer(answer: Answer): void {
    const command = this.unanswered.get(answer.sequence);
    if (!command) return;
    this.unanswered.delete(answer.sequence);
    command.tick = answer.tick;
    if (this.durable && answer.outcome !== 'rejected') this.undurable.push(command);
    else this.keptBytes -= sizeOf(command.value);
    command.resolve(answer);
    this.sendSoon();
  }

  /** @internal */
  note({ durableTick }: Snapshot): void {
    if (!this.connected) return;
    const unsafe = this.undurable.findIndex(({ tick }) => tick > durableTick);
    for (const { value } of this.undurable.splice(0, unsafe < 0 ? Infinity : unsafe))
      this.keptBytes -= sizeOf(value);
    this.finishFlushes();
  }

  /** @internal They were answered in a world that it has left, whose ticks mean nothing here. */
  forgetAnswered(): void {
    for (const { value } of this.undurable.splice(0)) this.keptBytes -= sizeOf(value);
    this.finishFlushes();
  }

  /** @internal */
  disconnect(): void {
    this.send = undefined;
    this.unsent = [...this.unanswered.values(), ...this.unsent];
    this.unanswered.clear();
  }

  /** @internal */
  end(error: Error): void {
    // The last answers may have come together with the goodbye.
    this.finishFlushes();
    this.disconnect();
    this.ended = error;
    for (const waiter of [...this.unsent.splice(0), ...this.flushes.splice(0)])
      waiter.reject(error);
    this.settled(error);
  }

  /** @internal */
  protected abstract joinFrame(asNewPlayer: boolean): Uint8Array;

  /** @internal No command waits to be sent on this connection. */
  protected allSent(): void {}

  private async queue(
    name: string,
    fields: Fields,
    data?: Uint8Array,
    sequence = this.sequence + 1,
  ): Promise<Answer> {
    if (this.ended) throw this.ended;
    if (!Number.isSafeInteger(sequence) || sequence <= this.sequence)
      throw new RangeError(`a sequence number must be whole, and above the last, ${this.sequence}`);
    if ((data?.length ?? 0) > this.limits.data)
      throw new RangeError(`a command may have ${this.limits.data} bytes of data`);
    const value = {
      ...this.toValue(this.limits.use, name, fields),
      data: data && new Uint8Array(data),
    };
    const kept = this.unsent.length + this.unanswered.size + this.undurable.length;
    if (kept >= MAX_KEPT || this.keptBytes + sizeOf(value) > MAX_KEPT_BYTES)
      throw new RangeError(`${kept} commands are waiting for the server: await flush()`);
    const command = { sequence, name, fields: plainCopy(fields), value, tick: 0 };
    this.sequence = sequence;
    this.keptBytes += sizeOf(value);
    this.sendSoon();
    return new Promise((resolve, reject) => this.unsent.push({ ...command, resolve, reject }));
  }

  /** @internal Sends as many as may be unanswered, in as few frames as they fit. */
  protected sendCommands(): void {
    const { send, unsent, unanswered, limits } = this;
    if (!send) return;
    const due = unsent.splice(0, limits.unanswered - unanswered.size);
    for (let at = 0; at < due.length;) {
      const first = due[at].sequence;
      const values = [];
      let room = limits.frame - OVERHEAD;
      do {
        unanswered.set(due[at].sequence, due[at]);
        values.push(due[at].value);
        room -= sizeOf(due[at++].value);
      } while (due.at(at)?.sequence === first + values.length && sizeOf(due[at].value) <= room);
      send(frames.commands(first, values));
    }
    if (unsent.length === 0) this.allSent();
  }

  /** @internal */
  protected toValue(use: Struct['use'], name: string, fields: Fields): WireValue {
    const struct = this.structs.find((entry) => entry.use === use && entry.name === name);
    const what = use === 'serviceCommand' ? 'service command' : (use ?? 'struct');
    if (!struct) throw new TypeError(`this world has no ${what} named ${name}`);
    if (this.strictFields) requireKnownNames(struct, fields);
    return { type: struct.index, words: fromFields(struct, fields) };
  }

  /** It waits for the caller's turn to end, so that commands given together share a frame. */
  private sendSoon(): void {
    if (this.sendingSoon) return;
    this.sendingSoon = true;
    queueMicrotask(() => {
      this.sendingSoon = false;
      this.sendCommands();
      this.finishFlushes();
    });
  }

  /** Returns false if the present schema cannot take it. Whoever waits for it is told. */
  private encodeAgain(command: Command): boolean {
    const { sequence, name, fields, value } = command;
    this.keptBytes -= sizeOf(value);
    try {
      command.value = { ...this.toValue(this.limits.use, name, fields), data: value.data };
    } catch (error) {
      for (const waiter of [command, ...this.flushes])
        if (waiter.sequence >= sequence) waiter.reject(error as Error);
      return false;
    }
    this.keptBytes += sizeOf(command.value);
    return true;
  }

  private oldestKept(): number {
    const [oldestSent] = this.unanswered.values();
    return (this.undurable.at(0) ?? oldestSent ?? this.unsent.at(0))?.sequence ?? Infinity;
  }

  private finishFlushes(): void {
    const oldest = this.oldestKept();
    while (this.flushes.length > 0 && this.flushes[0].sequence < oldest)
      this.flushes.shift()?.resolve();
  }
}
