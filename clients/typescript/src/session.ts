// One connection, with no socket and no timer: bytes and the time go in, and frames come out.
import type { Block } from './block.js';
import { Budget } from './budget.js';
import * as frames from './client_messages.js';
import { Clocks } from './clocks.js';
import { ProtocolError } from './error.js';
import { FrameReader } from './frames.js';
import type { Predictor } from './predictor.js';
import { Replica } from './replica.js';
import type { Changes } from './roster.js';
import { Moved, type Waiting } from './route.js';
import { type View, type Welcome, WHOLE_WORLD } from './schema.js';
import {
  type Admitted,
  type Answer,
  type AssetPiece,
  decode,
  type ServerMessage,
  type Snapshot,
  type WireValue,
} from './server_messages.js';
import { type Fields, structToFields } from './values.js';

export interface SessionOptions extends frames.Greeting {
  /** By default there is one, of everything. */
  views?: View[];
  /** A server cannot make the client hold much more than this many bytes. It is 2 GiB by default. */
  maxMemory?: number;
  /** It runs each input as that is sent. A predicted system's events then come at once. */
  predictor?: Predictor;
}

export interface GameEvent {
  name: string;
  tick: number;
  fields: Fields;
}

export interface SessionListener {
  send(frame: Uint8Array): void;
  waiting?(waiting: Waiting): void;
  welcomed?(welcome: Welcome): void;
  applied?(replica: Replica, changes: Changes, snapshot: Snapshot): void;
  admitted?(admitted: Admitted): void;
  answered?(answer: Answer): void;
  heard?(event: GameEvent): void;
  fetched?(piece: AssetPiece): void;
}

export const DEFAULT_MAX_MEMORY = 2 ** 31;
const MAX_FAILED_KEYFRAMES = 8;

export class Session {
  welcome?: Welcome;
  replica?: Replica;
  /** From the first snapshot on. */
  clocks?: Clocks;
  bytesReceived = 0;
  /** Streams that were found wrong, and fetched again. */
  desyncs = 0;
  /** In milliseconds, once a ping is answered. */
  roundTrip?: number;

  private readonly reader: FrameReader;
  private readonly budget: Budget;
  private readonly predictor?: Predictor;
  private pending?: { snapshot: Snapshot; blocks: Block[]; bytes: number };
  private failedKeyframes = 0;
  private viewsAsked = 0;
  private viewsInForce = -1;

  constructor(
    options: SessionOptions,
    private readonly listener: SessionListener,
  ) {
    this.budget = new Budget(options.maxMemory ?? DEFAULT_MAX_MEMORY);
    this.reader = new FrameReader(this.budget);
    this.predictor = options.predictor;
    listener.send(frames.hello(options, options.views ?? [WHOLE_WORLD], !!options.predictor));
  }

  /** It has all of its latest views, at one tick. */
  get inStep(): boolean {
    return this.viewsInForce === this.viewsAsked && this.replica?.complete === true;
  }

  /** Throws ProtocolError, for a goodbye too. The session is then over. `now` is in milliseconds. */
  receive(bytes: Uint8Array, now: number): void {
    this.bytesReceived += bytes.length;
    for (const payload of this.reader.read(bytes)) {
      this.handle(
        guarded(() => decode(payload)),
        payload.length,
        now,
      );
    }
  }

  /** Tells the listener of the events that have been predicted. */
  fireEffects(): void {
    for (let effect; (effect = this.predictor?.takeEffect());) this.hear(effect.tick, effect.value);
  }

  predict(tick: number, values: WireValue[]): void {
    this.predictor?.input(tick, values);
  }

  setViews(views: View[]): void {
    this.listener.send(frames.setViews(++this.viewsAsked, views));
  }

  /** The token is the time in microseconds, so there is nothing to remember. */
  ping(now: number): void {
    this.listener.send(frames.ping(Math.floor(now * 1000), this.bytesReceived));
  }

  private handle(message: ServerMessage, bytes: number, now: number): void {
    switch (message.kind) {
      case 'welcome':
        return this.greet(message.welcome, now);
      case 'goodbye':
        throw new ProtocolError(message.detail, message.reason);
      case 'moved':
        throw new Moved(message.destination);
      case 'waiting':
        return this.listener.waiting?.(message.waiting);
      case 'pong':
        this.roundTrip = Math.max(0, now - message.token / 1000);
        return;
      case 'snapshot':
        if (!this.replica || this.pending) throw new ProtocolError('a Snapshot came out of turn');
        this.pending = { snapshot: message.snapshot, blocks: [], bytes: 0 };
        return this.applyIfWhole(now);
      case 'block':
        if (!this.pending) throw new ProtocolError('a Block came outside a snapshot');
        this.budget.require((this.pending.bytes += bytes + 512));
        this.pending.blocks.push(message.block);
        return this.applyIfWhole(now);
      case 'admitted':
        return this.listener.admitted?.(message.admitted);
      case 'answers':
        return message.answers.forEach((answer) => this.listener.answered?.(answer));
      case 'event':
        if (this.predictor?.hasFired(message.tick, message.value)) return;
        return this.hear(message.tick, message.value);
      case 'prediction':
        this.predictor?.receive(message.prediction);
        return this.fireEffects();
      case 'piece':
        return this.listener.fetched?.(message.piece);
      case 'unknown':
    }
  }

  private greet(welcome: Welcome, now: number): void {
    if (this.welcome) throw new ProtocolError('a second Welcome came');
    if (welcome.version !== frames.VERSION) {
      throw new ProtocolError(
        `the server chose protocol version ${welcome.version}`,
        'WrongVersion',
      );
    }
    this.welcome = welcome;
    this.replica = new Replica(welcome.components, this.budget);
    this.listener.send(frames.ack(0));
    this.ping(now);
    this.listener.welcomed?.(welcome);
  }

  private hear(tick: number, { type, words }: WireValue): void {
    const struct = this.welcome?.structs.at(type);
    if (struct)
      this.listener.heard?.({ name: struct.name, tick, fields: structToFields(struct, words) });
  }

  private applyIfWhole(now: number): void {
    const { pending, replica, welcome } = this;
    if (!pending || !replica || !welcome || pending.blocks.length < pending.snapshot.blocks) return;
    this.pending = undefined;
    const { snapshot, blocks } = pending;
    const { changes, failed } = guarded(() => replica.apply(snapshot, blocks));
    if (failed.length > 0) this.resync(failed);
    else if (replica.complete) this.failedKeyframes = 0;
    this.viewsInForce = snapshot.viewsSerial;
    this.clocks ??= new Clocks(welcome.tickRate, welcome.ticksPerSnapshot);
    this.clocks = this.clocks.after(snapshot, now);
    if (snapshot.echo) this.listener.send(frames.ack(snapshot.tick));
    this.listener.applied?.(replica, changes, snapshot);
  }

  private resync(failed: Block[]): void {
    this.desyncs += failed.length;
    const keyframe = failed.some((block) => block.baseline === undefined);
    if (keyframe && ++this.failedKeyframes === MAX_FAILED_KEYFRAMES) {
      throw new ProtocolError("the server's keyframes keep failing their checksums");
    }
    this.listener.send(frames.resync(failed.map((block) => block.stream)));
  }
}

/** A frame that points outside itself makes the generated code throw errors of its own. */
function guarded<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof ProtocolError
      ? error
      : new ProtocolError(`a frame is damaged: ${String(error)}`);
  }
}
