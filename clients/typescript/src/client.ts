// Keeps a session going over a transport: it pings, notices silence, and connects again.
import { ChangeReport, type EntityCallbacks } from './change_report.js';
import { Downloads } from './downloads.js';
import { ProtocolError, type ReasonName } from './error.js';
import { Player, type Timing } from './player.js';
import type { Predictor } from './predictor.js';
import type { Replica } from './replica.js';
import type { Changes } from './roster.js';
import { Moved, Route, type Waiting } from './route.js';
import type { View, Welcome } from './schema.js';
import type { Admitted } from './server_messages.js';
import { Service } from './service.js';
import {
  DEFAULT_MAX_MEMORY,
  type GameEvent,
  Session,
  type SessionListener,
  type SessionOptions,
} from './session.js';
import type { Link, Transport } from './transport.js';
import type { Fields } from './values.js';

export type ConnectionState = 'connecting' | 'connected' | 'reconnecting' | 'closed';

export interface ClientOptions extends SessionOptions {
  /** A field that the server lacks is an error, as in the other clients, and is not skipped. */
  strictFields?: boolean;
  /** `error` says why the last connection ended. */
  onState?(state: ConnectionState, error?: ProtocolError): void;
  /** It comes about once a second, while the client is in a queue. */
  onWaiting?(waiting: Waiting): void;
  /** Each connection starts with this, and with a new, empty replica. */
  onWelcome?(welcome: Welcome): void;
  /** The server has admitted the player, on this connection, and given it a new `resumeToken`. */
  onAdmitted?(player: Player): void;
  /** It has come from one world into this one, where its player has another `entity`. */
  onMoved?(world: string): void;
  /** It is exact where `onSnapshot` is quick, and is called before that. */
  onEntity?: EntityCallbacks;
  onSnapshot?(replica: Replica, changes: Changes): void;
  onEvent?(event: GameEvent): void;
}

export interface Statistics {
  bytesReceived: number;
  /** Streams that were found wrong, and fetched again. */
  desyncs: number;
  /** In milliseconds, once a ping is answered. */
  roundTrip?: number;
}

const ENDS_MEMBER: ReasonName[] = ['Unauthorised', 'Refused', 'Kicked', 'Replaced', 'Expired'];
const ENDS_CLIENT: ReasonName[] = [
  'Unauthorised',
  'NoWorld',
  'Kicked',
  'WrongVersion',
  'Malformed',
  'TooLarge',
  'Finished',
];
const MAX_SERVICE_NAME = 64;
const MAX_RESUME_TOKEN = 256;
const PING_MS = 1000;
const MAX_SILENT_PINGS = 15;
const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 3000;

export class Client {
  state: ConnectionState = 'connecting';
  /** Why its match ended, once it has. The client is then closed, and nothing went wrong. */
  finished?: string;

  /** Of the present connection, or of the last. */
  private session?: Session;
  private member?: Player | Service;
  private link?: Link;
  private readonly downloads: Downloads;
  private readonly report?: ChangeReport;
  private views?: View[];
  private readonly route: Route;
  private readonly pinger: ReturnType<typeof setInterval>;
  private retry?: ReturnType<typeof setTimeout>;
  private wait = FIRST_WAIT_MS;
  private silentPings = 0;
  private snapshotAt = 0;

  constructor(
    transport: Transport,
    private options: ClientOptions = {},
  ) {
    this.route = new Route({ transport, world: options.world ?? '' }, options);
    this.pinger = setInterval(() => this.ping(), PING_MS);
    this.views = options.views;
    this.downloads = new Downloads(options.maxMemory ?? DEFAULT_MAX_MEMORY);
    this.report = options.onEntity && new ChangeReport(options.onEntity);
    this.connect();
  }

  get welcome(): Welcome | undefined {
    return this.session?.welcome;
  }

  get replica(): Replica | undefined {
    return this.session?.replica;
  }

  get player(): Player | undefined {
    return this.member instanceof Player ? this.member : undefined;
  }

  /** How its queue stands, while it is in one. `close` gives up its place. */
  get waiting(): Waiting | undefined {
    return this.route.waiting;
  }

  /** With this, others can join its private match. */
  get code(): string {
    return this.route.code;
  }

  /** The one that it is in or on its way to. It is empty for a server's first. */
  get world(): string {
    return this.route.place.world;
  }

  /** How often it has gone from one world to another. */
  get moves(): number {
    return this.route.moves;
  }

  /** The replica has all of the latest views, at one tick. */
  get inStep(): boolean {
    return this.session?.inStep === true;
  }

  /** As of the last snapshot. The render tick and the input clock then stand still. */
  get paused(): boolean {
    return this.session?.clocks?.arrival.paused === true;
  }

  /** Of the present connection, or of the last. */
  get statistics(): Statistics {
    const { bytesReceived = 0, desyncs = 0, roundTrip } = this.session ?? {};
    return { bytesReceived, desyncs, roundTrip };
  }

  /**
   * The tick to draw now, as far behind as latency, jitter and the fastest view need. Call it once a
   * frame. It runs smoothly, and goes back only with a new connection or the world.
   */
  renderTick(): number {
    return this.session?.clocks?.render.draw(performance.now()) ?? 0;
  }

  /** Replaces a token that is about to expire, for the connections to come. */
  setToken(token: string): void {
    this.options = { ...this.options, token };
  }

  /** For a predictor that was loaded after the client was made. It connects again. */
  predictWith(predictor: Predictor): void {
    this.options = { ...this.options, predictor };
    if (this.link) this.lose(new ProtocolError('the client has been given a predictor', 'Other'));
  }

  setViews(views: View[]): void {
    this.views = views;
    if (this.link) this.session?.setViews(this.route.usable(views));
  }

  /** Fetches one of `welcome.assets`, also across a lost connection, and checks its hash. */
  async fetchAsset(sha256: string): Promise<Uint8Array> {
    if (this.state === 'closed') throw new Error('this client is closed');
    return this.downloads.fetch(sha256);
  }

  /** Asks for a player, with these fields of the world's join payload. */
  join(payload: Fields = {}): Promise<Player> {
    return this.become((settled) => new Player(payload, this.timing(), settled));
  }

  /** Takes over the player that has this `resumeToken`, as after a reload of the page. */
  resume(token: string): Promise<Player> {
    return this.become((settled) => {
      this.requireNoSeat();
      if (token.length === 0 || token.length > MAX_RESUME_TOKEN)
        throw new RangeError(`a resume token has 1 to ${MAX_RESUME_TOKEN} characters`);
      return new Player({}, this.timing(), settled, token);
    });
  }

  /**
   * Asks to be the service of this name, which needs a token. Unless it was given views, it then
   * sees only what has no position. If the server ends the service, the client closes.
   */
  joinAsService(name: string): Promise<Service> {
    return this.become((settled) => {
      this.requireNoSeat();
      const { length } = new TextEncoder().encode(name);
      if (length === 0 || length > MAX_SERVICE_NAME)
        throw new RangeError(`a service's name has 1 to ${MAX_SERVICE_NAME} bytes`);
      if (!this.views) this.setViews([]);
      return new Service(name, settled);
    });
  }

  close(): void {
    this.end(new ProtocolError('the client was closed', 'Other'));
  }

  private async become<T extends Player | Service>(
    create: (settled: (error?: Error) => void) => T,
  ): Promise<T> {
    if (this.member || this.state === 'closed')
      throw new Error('this client is closed, or has joined already');
    return new Promise((resolve, reject) => {
      const member: T = create((error) => (error ? reject(error) : resolve(member)));
      member.strictFields = this.options.strictFields === true;
      this.member = member;
      if (this.state === 'connected') this.askToJoin();
    });
  }

  private requireNoSeat(): void {
    if (this.route.seeksSeat) throw new Error('a queue or a ticket is for a new player');
  }

  private connect(): void {
    const { route } = this;
    const link = route.place.transport({
      opened: () => {
        if (link !== this.link) return;
        const views = this.views && route.usable(this.views);
        this.session = new Session(
          { ...this.options, ...route.greeting, views },
          this.listener(link),
        );
      },
      received: (bytes) => {
        if (link === this.link) this.receive(bytes);
      },
      closed: (why) => {
        if (link === this.link) this.lose(new ProtocolError(why, 'Other'));
      },
    });
    this.link = link;
    this.silentPings = 0;
  }

  private listener(link: Link): SessionListener {
    const send = (frame: Uint8Array): void => link.send(frame);
    return {
      send,
      waiting: (waiting) => {
        this.route.wait(waiting);
        this.wait = FIRST_WAIT_MS;
        this.options.onWaiting?.(waiting);
      },
      welcomed: (welcome) => {
        if (this.route.queueing) throw new ProtocolError('this server has no queues', 'Refused');
        if (!this.member && !this.route.ticket) this.arrive(0n, 0n);
        this.askToJoin();
        this.downloads.connect(welcome, send);
        void this.options.predictor?.start(welcome.prediction ?? new Uint8Array(), (sha256) =>
          this.downloads.fetch(sha256),
        );
        this.report?.restart();
        this.enter('connected');
        this.options.onWelcome?.(welcome);
      },
      applied: (replica, changes, snapshot) => {
        this.wait = FIRST_WAIT_MS;
        this.snapshotAt = performance.now();
        this.member?.note(snapshot);
        this.report?.deliver(replica.schema, changes);
        this.options.onSnapshot?.(replica, changes);
      },
      admitted: (admitted) => this.admit(admitted, send),
      answered: (answer) => this.member?.answer(answer),
      heard: (event) => this.options.onEvent?.(event),
      fetched: (piece) => this.downloads.add(piece),
    };
  }

  private admit(admitted: Admitted, send: (frame: Uint8Array) => void): void {
    const { member } = this;
    if (!member) return;
    // A ticket makes a new player, which must not repeat what the old one did.
    if (this.route.ticket) member.forgetAnswered();
    const old = member.entity;
    member.admit(admitted, send);
    this.arrive(old, admitted.entity);
    if (this.player) this.options.onAdmitted?.(this.player);
  }

  /** After a move, a view that followed its entity goes on doing so, and any other is dropped. */
  private arrive(oldEntity: bigint, entity: bigint): void {
    const { betweenWorlds, moves } = this.route;
    this.route.arrive();
    if (!betweenWorlds) return;
    this.member?.forgetAnswered();
    if (this.views?.some(({ follow }) => follow)) {
      const kept = this.views.filter(({ follow }) => !follow || follow === oldEntity);
      this.setViews(kept.map((view) => (view.follow ? { ...view, follow: entity } : view)));
    }
    if (this.moves !== moves) this.options.onMoved?.(this.world);
  }

  private receive(bytes: Uint8Array): void {
    this.silentPings = 0;
    try {
      this.session?.receive(bytes, performance.now());
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.lose(error);
    }
  }

  private askToJoin(): void {
    try {
      if (this.member && this.welcome)
        this.link?.send(this.member.askToJoin(this.welcome, this.route.ticket !== ''));
    } catch (error) {
      this.endMember(error as Error);
    }
  }

  private timing(): Timing {
    return { nextTick: () => this.nextTick(), session: () => this.session };
  }

  /** It goes by snapshots and not by a clock, so it does not run ahead of a world that is paused. */
  private nextTick(): number {
    const elapsed =
      Math.min(500, performance.now() - this.snapshotAt) +
      Math.min(500, this.session?.roundTrip ?? 0);
    return (this.replica?.tick ?? 0) + (elapsed * (this.welcome?.tickRate ?? 0)) / 1000;
  }

  private ping(): void {
    if (this.link && ++this.silentPings > MAX_SILENT_PINGS) {
      this.lose(new ProtocolError('the server has gone silent', 'TimedOut'));
    } else if (this.state === 'connected') {
      this.session?.ping(performance.now());
    }
  }

  private follow({ destination }: Moved): void {
    try {
      this.route.follow(destination, performance.now());
    } catch (error) {
      return this.end(error as ProtocolError);
    }
    this.changeCourse();
  }

  private changeCourse(): void {
    this.hangUp();
    this.member?.disconnect();
    this.wait = FIRST_WAIT_MS;
    this.connect();
    this.enter(this.state === 'connecting' ? 'connecting' : 'reconnecting');
  }

  private lose(error: ProtocolError): void {
    if (error instanceof Moved) return this.follow(error);
    const final = [...ENDS_MEMBER, ...ENDS_CLIENT].includes(error.reason);
    if (this.route.turnBack(error, final, performance.now())) return this.changeCourse();
    if (error.reason === 'Finished') {
      this.finished = error.message;
      // The store has the result, so no crash can undo what was answered.
      this.member?.forgetAnswered();
    }
    // With no seat, there is no world in which to carry on as a spectator.
    if (error.reason === 'Finished' || (final && this.route.seeksSeat)) return this.end(error);

    const dismissed = this.member && ENDS_MEMBER.includes(error.reason);
    if (this.player && (this.player.leaving || dismissed)) this.endMember(error);
    else if (dismissed || ENDS_CLIENT.includes(error.reason)) return this.end(error);

    this.hangUp();
    this.member?.disconnect();
    // The waits are random, so that the clients of a server that restarts do not all come at once.
    this.retry = setTimeout(() => this.connect(), this.wait * (0.5 + Math.random() / 2));
    this.wait = Math.min(2 * this.wait, LONGEST_WAIT_MS);
    this.enter(this.state === 'connecting' ? 'connecting' : 'reconnecting', error);
  }

  private end(error: ProtocolError): void {
    this.hangUp();
    clearInterval(this.pinger);
    clearTimeout(this.retry);
    this.endMember(error);
    this.downloads.end(error);
    this.enter('closed', error);
  }

  private endMember(error: Error): void {
    this.member?.end(error);
    this.member = undefined;
  }

  private hangUp(): void {
    this.link?.close();
    this.link = undefined;
    this.route.waiting = undefined;
    this.downloads.disconnect();
  }

  private enter(state: ConnectionState, error?: ProtocolError): void {
    this.state = state;
    this.options.onState?.(state, error);
  }
}
