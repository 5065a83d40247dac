// The server's JSON API, as docs/admin-api.md describes it.
import type { Fields } from '@orrery/client';

export interface Status {
  world: string;
  scene: string;
  tick: number;
  tick_rate: number;
  dropped_ticks: number;
  entities: number;
  clients: number;
  bytes_sent: number;
  paused: boolean;
  /** Since the world's thread last finished a turn. */
  silent_seconds: number;
  replay?: { first_tick: number; last_tick: number; seeking: boolean };
}

export interface FieldInfo {
  name: string;
  kind: string;
  minimum?: number;
  maximum?: number;
  max_bytes?: number;
  values?: string[];
}

export interface ComponentInfo {
  name: string;
  traits: string[];
  fields: FieldInfo[];
  /** For a buffer, those of one element. */
  defaults?: Fields;
}

export interface Schema {
  access: 'read' | 'write';
  components: ComponentInfo[];
}

export interface Found {
  id: string;
  components: string[];
  text?: string;
}

export interface SystemInfo {
  name: string;
  group: string | null;
  is_group: boolean;
  enabled: boolean;
  /** Mean milliseconds. A group has none. */
  per_tick?: { run: number; index: number; playback: number };
}

export interface SystemsReport {
  /** How many the means are taken over. */
  ticks: number;
  systems: SystemInfo[];
  overheads: { name: string; per_tick: number }[];
}

/** Metres. A side with no bound is null. */
export type Rectangle = Record<'min_x' | 'min_z' | 'max_x' | 'max_z', number | null>;

export interface ClientInfo {
  id: string;
  name: string;
  address: string;
  subject?: string | null;
  role: string;
  entity?: string | null;
  seconds: number;
  round_trip_milliseconds: number | null;
  bytes_per_second: number;
  lag_ticks: number | null;
  views: Rectangle[];
}

export interface BandwidthReport {
  bytes_per_second: number;
  other_bytes_per_second: number;
  components: { name: string; bytes_per_second: number }[];
}

type Triple = [x: number, y: number, z: number];

export type DebugShape = { colour: string } & (
  | { kind: 'line'; from: Triple; to: Triple }
  | { kind: 'box'; centre: Triple; size: Triple; rotation: [...Triple, w: number] }
  | { kind: 'sphere'; centre: Triple; radius: number }
);

export interface DebugLabel {
  text: string;
  place: Triple;
  colour: string;
}

export interface DrawingsReport {
  tick: number;
  /** The first tick that was drawn. */
  since: number;
  systems: {
    name: string;
    drawn: number;
    left_out: number;
    shapes: DebugShape[];
    labels: DebugLabel[];
  }[];
}

export interface WorldInfo {
  name: string;
  state: string;
  scene?: string;
  clients?: number;
}

/** Why a world does not run. */
export interface Outage {
  world_state: 'missing' | 'loading' | 'stopping' | 'failed';
  failure?: {
    message: string;
    system: string | null;
    tick: number | null;
    edit_tick: number | null;
  };
}

export interface ArchetypeInfo {
  index: number;
  components: string[];
  shared: Record<string, Fields>;
  entities: number;
  chunks: number;
  capacity: number;
  bytes: number;
  utilisation: number[];
}

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 if there was no answer. */
    readonly status: number,
    readonly outage?: Outage,
  ) {
    super(message);
  }
}

/** Where the browser gives the source of a number, a 64-bit integer keeps all its digits. */
function keepDigits(_: string, value: unknown, context?: { source?: string }): unknown {
  const digits = context?.source ?? '';
  return typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(digits)
    ? BigInt(digits)
    : value;
}

const digitsAsText = (_: string, value: unknown): unknown =>
  typeof value === 'bigint' ? String(value) : value;

export const toJson = (value: unknown): string => JSON.stringify(value, digitsAsText);

/** The server gives up on a request after 5 s, so one that takes twice that has no server. */
const TIMEOUT_MS = 10_000;

export class Api {
  /** Hears of each answer that says that the world does not run. */
  onOutage = (outage: Outage): void => void outage;

  constructor(
    public token: string,
    /** It is empty for the server's first. */
    public world: string,
  ) {}

  async request<T>(method: string, path: string, body?: object, token = this.token): Promise<T> {
    return this.exchange(method, path, body, token, keepDigits);
  }

  async get<T>(path: string): Promise<T> {
    return this.request<T>('GET', path);
  }

  /** For a long answer with no 64-bit integers, which it parses several times as fast. */
  async getPlain<T>(path: string): Promise<T> {
    return this.exchange('GET', path, undefined, this.token);
  }

  private async exchange<T>(
    method: string,
    path: string,
    body: object | undefined,
    token: string,
    reviver?: typeof keepDigits,
  ): Promise<T> {
    const url = new URL(`api/${path}`, location.href);
    if (this.world) url.searchParams.set('world', this.world);
    let response: Response;
    let answer: T & { error: string } & Partial<Outage>;
    try {
      response = await fetch(url, {
        method,
        headers: token ? { Authorization: `Bearer ${token}` } : {},
        body: body && toJson(body),
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const text = await response.text();
      const json = response.headers.get('Content-Type') === 'application/json';
      // What is not JSON comes from a proxy, which may send a whole page.
      const error = `the answer was ${response.status} ${response.statusText}`;
      answer = (json ? JSON.parse(text, reviver) : { error }) as typeof answer;
      if (response.ok && json) return answer;
    } catch {
      throw new ApiError('the server does not answer', 0);
    }
    const { error, world_state, failure } = answer;
    const outage = world_state && { world_state, failure };
    if (outage) this.onOutage(outage);
    throw new ApiError(error, response.status, outage);
  }
}
