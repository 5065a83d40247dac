// What the page and its worker say to each other. The worker has the connection and the replica,
// so that neither a large snapshot nor a slow frame holds up the other side.
import type { ConnectionState, Fields, ProtocolError, View, Welcome } from '@orrery/client';

import type { Model, ModelForm, Picture } from './instances';

export interface Greeting {
  address: string;
  /** What the server's list of clients calls this page. */
  name: string;
  token: string;
  world: string;
  /** The page's `performance.timeOrigin`. Glides are timed by the page's clock. */
  timeOrigin: number;
}

/** The page sends a `Greeting`, and then these. */
export type Order =
  /** It has taken the last report, and has no more use for `spare`. */
  | { kind: 'next'; spare: Picture }
  | { kind: 'look'; serial: number; views: View[] }
  | { kind: 'select'; id?: bigint }
  /** Starts afresh, with this join token. */
  | { kind: 'connect'; token: string }
  | { kind: 'join'; payload: Fields }
  | { kind: 'resume'; token: string }
  | { kind: 'input'; inputs: Record<string, Fields> }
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
}

export type News =
  /** Only one is on its way at a time, so a page that is held up never has a backlog. */
  | { kind: 'report'; report: Report; welcome?: Welcome; picture: Picture; movingUntil: number }
  /** With no model, the one that the page has is out of date. */
  | { kind: 'model'; form: ModelForm; asset: string; model?: Model }
  | { kind: 'notice'; text: string }
  /** The secret that gets the player back, and whether it still does. */
  | { kind: 'resumeToken'; token: string; valid: boolean };

export const NO_REPORT: Report = {
  state: 'connecting',
  silent: false,
  tick: 0,
  size: 0,
  desyncs: 0,
  bytesReceived: 0,
  bytes: [],
  fetching: false,
  undrawn: { reasons: [], count: 0 },
};
