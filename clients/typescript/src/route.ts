// Where the next connection goes, and what its Hello asks for, as servers send the client on. It
// follows the C++ library's.
import { ProtocolError } from './error.js';
import type { View } from './schema.js';
import type { Destination, Transport } from './transport.js';

const MAX_KEY_BYTES = 64;
const MAX_HOPS = 8;
/** How long a destination may be out of reach before the client turns back. */
const PATIENCE_MS = 5000;

export interface MatchOptions {
  /** Asks for a match: call `join` at once, and it settles there. With `world`, for that match. */
  queue?: string;
  /** Those who give one key are placed together, once `partySize` of them are waiting. */
  party?: string;
  partySize?: number;
  /** Starts a match that others can join only with its `client.code`. */
  isPrivate?: boolean;
  /** That of someone else's private match. */
  code?: string;
  /** For a seat that a backend has reserved in `world`. */
  ticket?: string;
}

/** How many are waiting for the same match, how many it takes, and a private one's code. */
export interface Waiting {
  waiting: number;
  needed: number;
  code: string;
}

/** The goodbye that sends a client on. */
export class Moved extends ProtocolError {
  constructor(readonly destination: Destination) {
    super('the client was sent to another world', 'Moved');
  }
}

interface Place {
  transport: Transport;
  world: string;
}

function check(options: MatchOptions, world: string): void {
  const { queue, party, partySize = 0, isPrivate, code, ticket } = options;
  const refuseIf = (condition: unknown, why: string): void => {
    if (condition) throw new RangeError(why);
  };
  refuseIf(
    !queue && [party, partySize, isPrivate, code].some(Boolean),
    'a party, a private match and a code need a queue',
  );
  refuseIf(
    isPrivate && code,
    'isPrivate starts a private match, and a code joins one: give only one',
  );
  refuseIf(ticket && (!!queue || !world), 'a ticket needs a world, and no queue');
  refuseIf((partySize & 0xffff) !== partySize, "a party's size is a whole number up to 65535");
  refuseIf(
    [queue, party, code, ticket].some(
      (key) => new TextEncoder().encode(key).length > MAX_KEY_BYTES,
    ),
    `a queue's name, a party's key, a code and a ticket have at most ${MAX_KEY_BYTES} bytes each`,
  );
}

export class Route {
  place: Place;
  ticket: string;
  queueing: boolean;
  waiting?: Waiting;
  moves = 0;
  /** It has been sent on, and has not arrived anywhere since. */
  betweenWorlds = false;

  private readonly request: MatchOptions;
  private hasArrived = false;
  private hops = 0;
  /** Set while a destination is being tried. */
  private wayBack?: Place;
  private leftAt = 0;

  constructor(
    private readonly first: Place,
    options: MatchOptions,
  ) {
    check(options, first.world);
    const { queue, party, partySize, isPrivate, code, ticket = '' } = options;
    this.request = { queue, party, partySize, isPrivate, code };
    this.place = first;
    this.ticket = ticket;
    this.queueing = !!queue;
  }

  get code(): string {
    return this.request.code ?? '';
  }

  /** It has asked for a seat, or been given one, and has not taken it yet. */
  get seeksSeat(): boolean {
    return this.queueing || this.ticket !== '';
  }

  /** These replace the client's own options in the next Hello. */
  get greeting(): MatchOptions & { world: string } {
    const { world } = this.place;
    return { ...this.request, ...(!this.queueing && { queue: '' }), world, ticket: this.ticket };
  }

  /** An id means nothing in another world, so on the way there no view follows one. */
  usable(views: View[]): View[] {
    return views.filter(({ follow }) => !(follow && this.betweenWorlds));
  }

  wait(waiting: Waiting): void {
    if (!this.queueing) throw new ProtocolError('a Waiting came out of turn');
    this.waiting = waiting;
    // Its friends have this code, so it queues again with that, even if the server has forgotten it.
    if (waiting.code) Object.assign(this.request, { isPrivate: true, code: waiting.code });
  }

  /** Throws ProtocolError if it cannot. */
  follow(to: Destination, now: number): void {
    if (++this.hops > MAX_HOPS)
      throw new ProtocolError(`it was sent on ${MAX_HOPS} times in a row, and never let in`);
    let { transport } = this.place;
    if (to.host || to.port || to.httpPort || to.url) {
      if (!transport.onward)
        throw new ProtocolError('it was sent to another server, but its transport has no onward');
      transport = transport.onward(to);
    }
    [this.wayBack, this.leftAt] = [this.place, now];
    this.place = { transport, world: to.world };
    this.ticket = to.ticket;
    [this.queueing, this.betweenWorlds] = [false, true];
  }

  /** Gives the destination up, if this failure calls for that. */
  turnBack({ reason }: ProtocolError, final: boolean, now: number): boolean {
    const fromQueue = !!this.request.queue && !this.hasArrived;
    const gone = reason === 'NoWorld' || (fromQueue && reason === 'Expired');
    if (!this.wayBack || (!gone && (final || now - this.leftAt < PATIENCE_MS))) return false;
    this.place = fromQueue ? this.first : this.wayBack;
    [this.queueing, this.ticket, this.wayBack] = [fromQueue, '', undefined];
    return true;
  }

  /** It is admitted, or welcomed if it only watches. */
  arrive(): void {
    if (this.betweenWorlds && this.hasArrived) this.moves++;
    [this.hasArrived, this.betweenWorlds] = [true, false];
    [this.ticket, this.hops, this.wayBack] = ['', 0, undefined];
  }
}
