// The server's JSON API, as docs/admin-api.md describes it.
import type { Fields } from '@orrery/client';

export interface Status {
  tick: number;
  tick_rate: number;
  dropped_ticks: number;
  entities: number;
  clients: number;
  bytes_sent: number;
  paused: boolean;
  replay?: { first_tick: number; last_tick: number };
}

export interface FieldInfo {
  name: string;
  kind: string;
  minimum?: number;
  maximum?: number;
  values?: string[];
}

export interface ComponentInfo {
  name: string;
  traits: string[];
  fields: FieldInfo[];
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
  runs?: number;
  milliseconds?: number;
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

export class Api {
  constructor(
    public token: string,
    private readonly world: string,
  ) {}

  async request<T>(method: string, path: string, body?: object): Promise<T> {
    const url = new URL(`api/${path}`, location.href);
    if (this.world) url.searchParams.set('world', this.world);
    const response = await fetch(url, {
      method,
      headers: this.token ? { Authorization: `Bearer ${this.token}` } : {},
      body: body && JSON.stringify(body),
    }).catch(() => Promise.reject(new ApiError('the server does not answer', 0)));
    const text = await response.text();
    const json = response.headers.get('Content-Type') === 'application/json';
    const answer = (json ? JSON.parse(text, keepDigits) : { error: text }) as T & { error: string };
    if (!response.ok) throw new ApiError(answer.error, response.status);
    return answer;
  }

  async get<T>(path: string): Promise<T> {
    return this.request<T>('GET', path);
  }
}
