// Keeps a session going over a transport: it pings, notices silence, and connects again.
import { ProtocolError, type ReasonName } from './error';
import { Player } from './player';
import type { Replica } from './replica';
import type { Changes } from './roster';
import type { View, Welcome } from './schema';
import { type GameEvent, Session, type SessionListener, type SessionOptions } from './session';
import type { Link, Transport } from './transport';
import type { Fields } from './values';

export type ConnectionState = 'connecting' | 'connected' | 'reconnecting' | 'closed';

export interface ClientOptions extends SessionOptions {
  /** `error` says why the last connection ended. */
  onState?(state: ConnectionState, error?: ProtocolError): void;
  /** Each connection starts with this, and with a new, empty replica. */
  onWelcome?(welcome: Welcome): void;
  onSnapshot?(replica: Replica, changes: Changes): void;
  onEvent?(event: GameEvent): void;
}

const ENDS_PLAYER: ReasonName[] = ['Unauthorised', 'Refused', 'Kicked', 'Replaced', 'Expired'];
const ENDS_CLIENT: ReasonName[] = [
  'Unauthorised',
  'NoWorld',
  'WrongVersion',
  'Malformed',
  'TooLarge',
];
const PING_MS = 1000;
const MAX_SILENT_PINGS = 10;
const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 3000;

export class Client {
  state: ConnectionState = 'connecting';
  /** Of the present connection, or of the last. */
  session?: Session;
  player?: Player;

  private link?: Link;
  private views?: View[];
  private readonly pinger = setInterval(() => this.ping(), PING_MS);
  private retry?: ReturnType<typeof setTimeout>;
  private wait = FIRST_WAIT_MS;
  private silentPings = 0;
  private snapshotAt = 0;

  constructor(
    private readonly transport: Transport,
    private readonly options: ClientOptions = {},
  ) {
    this.views = options.views;
    this.connect();
  }

  get welcome(): Welcome | undefined {
    return this.session?.welcome;
  }

  get replica(): Replica | undefined {
    return this.session?.replica;
  }

  setViews(views: View[]): void {
    this.views = views;
    if (this.link) this.session?.setViews(views);
  }

  /** Asks for a player, with these fields of the world's join payload. */
  async join(payload: Fields = {}): Promise<Player> {
    if (this.player || this.state === 'closed')
      throw new Error('this client is closed, or has a player');
    return new Promise((resolve, reject) => {
      const settled = (error?: Error): void => (error ? reject(error) : resolve(player));
      const player = new Player(payload, () => this.nextTick(), settled);
      this.player = player;
      if (this.state === 'connected') this.askToJoin();
    });
  }

  close(): void {
    this.end(new ProtocolError('the client was closed', 'Other'));
  }

  private connect(): void {
    const link = this.transport({
      opened: () => {
        if (link === this.link)
          this.session = new Session({ ...this.options, views: this.views }, this.listener(link));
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
      welcomed: (welcome) => {
        this.askToJoin();
        this.enter('connected');
        this.options.onWelcome?.(welcome);
      },
      applied: (replica, changes, snapshot) => {
        this.wait = FIRST_WAIT_MS;
        this.snapshotAt = performance.now();
        this.player?.note(snapshot);
        this.options.onSnapshot?.(replica, changes);
      },
      admitted: (admitted) => this.player?.admit(admitted, send),
      answered: (answer) => this.player?.answer(answer),
      heard: (event) => this.options.onEvent?.(event),
    };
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
      if (this.player && this.welcome) this.link?.send(this.player.askToJoin(this.welcome));
    } catch (error) {
      this.endPlayer(error as Error);
    }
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

  private lose(error: ProtocolError): void {
    if (this.player && (this.player.leaving || ENDS_PLAYER.includes(error.reason)))
      this.endPlayer(error);
    else if (ENDS_CLIENT.includes(error.reason)) return this.end(error);

    this.hangUp();
    this.player?.disconnect();
    // The waits are random, so that the clients of a server that restarts do not all come at once.
    this.retry = setTimeout(() => this.connect(), this.wait * (0.5 + Math.random() / 2));
    this.wait = Math.min(2 * this.wait, LONGEST_WAIT_MS);
    this.enter(this.state === 'connecting' ? 'connecting' : 'reconnecting', error);
  }

  private end(error: ProtocolError): void {
    this.hangUp();
    clearInterval(this.pinger);
    clearTimeout(this.retry);
    this.endPlayer(error);
    this.enter('closed', error);
  }

  private endPlayer(error: Error): void {
    this.player?.end(error);
    this.player = undefined;
  }

  private hangUp(): void {
    this.link?.close();
    this.link = undefined;
  }

  private enter(state: ConnectionState, error?: ProtocolError): void {
    this.state = state;
    this.options.onState?.(state, error);
  }
}
