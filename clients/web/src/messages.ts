// What the page and its worker say to each other. The worker has the connection and the replica,
// so that neither a large snapshot nor a slow frame holds up the other side.
import type {
  ConnectionState,
  Fields,
  GameEvent,
  Inputs,
  ProtocolError,
  View,
  Waiting,
  Welcome,
} from '@orrery/client';

import type { Model, ModelForm, Picture } from './instances';
import type { Seat } from './settings';
import type { Match } from './skirmish/match';

export interface Greeting {
  address: string;
  /** What the server's list of clients calls this page. */
  name: string;
  token: string;
  world: string;
  seat: Seat;
  /** The page's `performance.timeOrigin`. Glides are timed by the page's clock. */
  timeOrigin: number;
}

export type Point = [number, number, number];
/** Where the player's Position starts and ends, in the world. */
export type Step = [from: Point, to: Point];

/** What the player holds. */
export interface Held {
  inputs: Inputs;
  /** The tick that is on the screen, if the page draws by ticks. */
  seen?: number;
  /** A button has just gone down, so this must be the input of at least one tick. */
  pressed?: boolean;
}

/** The round trips that a player can add, in milliseconds. */
export const LATENCIES = [0, 150, 300];

export interface Display {
  latency: number;
  /** Each predicted entity is also drawn where the server has confirmed it. */
  ghosts: boolean;
  /** The camera is inside the player, who is therefore not drawn. */
  inside: boolean;
}

export const PLAIN_DISPLAY: Display = { latency: 0, ghosts: false, inside: false };

/** The ticks of two snapshots, between which a player's picture holds. */
export interface Interval {
  from: number;
  to: number;
  /** Its glides are timed in ticks since this one, which keeps them exact as floats. */
  origin: number;
  /** The render tick at a time of the page's clock, in milliseconds, and the ticks in a second. */
  renderTick: number;
  at: number;
  rate: number;
  player?: Step;
}

/** The page sends a `Greeting`, and then these. */
export type Order =
  /** It has taken the last report, and has no more use for `spare`. */
  | { kind: 'next'; spare: Picture }
  /** Likewise for the last prediction. */
  | { kind: 'nextPrediction'; spare: Picture }
  | { kind: 'display'; display: Display }
  | { kind: 'look'; serial: number; views: View[] }
  | { kind: 'select'; id?: bigint }
  /** Starts afresh, with this join token. */
  | { kind: 'connect'; token: string }
  | { kind: 'join'; payload: Fields }
  | { kind: 'resume'; token: string }
  | { kind: 'input'; held: Held }
  | { kind: 'command'; name: string; fields: Fields }
  | { kind: 'leave' };

/** How things stand. It replaces the one before. */
export interface Report {
  state: ConnectionState;
  /** Why the last connection ended. */
  trouble?: { reason: ProtocolError['reason']; message: string };
  /** It is connected, but the server has not answered its last pings. */
  silent: boolean;
  tick: number;
  /** How many entities the replica has. */
  size: number;
  /** The serial of the last `look`, if the replica has all of that at one tick. */
  inStepWith?: number;
  desyncs: number;
  roundTrip?: number;
  bytesReceived: number;
  /** By component. */
  bytes: number[];
  /** Some of the assets that colliders are drawn from have yet to come. */
  fetching: boolean;
  /** Why the first few of those that cannot be drawn cannot, and how many there are. */
  undrawn: { reasons: string[]; count: number };
  /** The selected entity's line of a dump. */
  selected?: Fields;
  /** Its id is 0 until it is admitted. */
  player?: { id: bigint; leaving: boolean; entity?: Fields };
  /** While there is a player. `problem` says why the world's predictor does not run. */
  prediction?: { running: boolean; problem?: string; checked: number; corrected: number };
  match?: Match;
  /** While it is in a queue. */
  waiting?: Waiting;
  /** Why its match ended. */
  finished?: string;
  /** How often it has gone from one world to another. */
  moves: number;
}

export type News =
  /** Only one is on its way at a time, so a page that is held up never has a backlog. */
  | {
      kind: 'report';
      report: Report;
      welcome?: Welcome;
      picture: Picture;
      movingUntil: number;
      interval?: Interval;
      events: GameEvent[];
    }
  /** The predicted entities, whose glides begin `now` by the page's clock. Only one is on its way. */
  | { kind: 'prediction'; picture: Picture; now: number; seconds: number; player?: Step }
  /** With no model, the one that the page has is out of date. */
  | { kind: 'model'; form: ModelForm; asset: string; model?: Model }
  /** It has come to another of this server's worlds. */
  | { kind: 'moved'; world: string }
  /** Its seat is with another server, whose page this is. */
  | { kind: 'elsewhere'; page: string; world: string; ticket: string; resume: string }
  | { kind: 'notice'; text: string }
  /** The secret that gets the player back, and whether it still does. */
  | { kind: 'resumeToken'; token: string; valid: boolean };

export const NO_REPORT: Report = {
  state: 'connecting',
  silent: false,
  tick: 0,
  size: 0,
  moves: 0,
  desyncs: 0,
  bytesReceived: 0,
  bytes: [],
  fetching: false,
  undrawn: { reasons: [], count: 0 },
};
