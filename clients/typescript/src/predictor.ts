// A game's predicted systems as WebAssembly, behind the C interface of orrery/predictor.h. All the
// logic is in there: this only moves bytes in and out.
import type { PredictionMessage, WireValue } from './server_messages.js';
import { fromUtf8 } from './utf8.js';

type Vector = [number, number, number];
type Rotation = [number, number, number, number];

export interface PredictedEntity {
  /** It stays the same for the entity's life, also when a spawn becomes the server's entity. */
  key: bigint;
  /** The server's id, or 0 until the server has made it too. Do not draw the replica's copy. */
  entity: bigint;
  /** False for one that is gone, or not yet there, though the replica may show it. */
  visible: boolean;
  position: Vector;
  rotation: Rotation;
  /** As the server last told of it. */
  confirmedPosition: Vector;
  confirmedRotation: Rotation;
}

export interface PredictionStatus {
  /** The newest tick that is predicted, or 0 while nothing is. */
  tick: number;
  /** That of the server's newest state, and of the last input in that. */
  confirmedTick: number;
  confirmedInput: number;
  /** States that were compared with a prediction, and those of them that differed. */
  checked: number;
  corrected: number;
  /** Ticks that were run again. */
  repeated: number;
}

type Exports = Record<string, (...values: (number | bigint)[]) => number>;

const INTERFACE = 1;
const ENTITY_BYTES = 80;
const STATUS_BYTES = 48;
const NOT_SUPPORTED = 52;

/** Takes what `orrery_add_predictor` has made. Each predictor serves one client. */
export async function loadPredictor(wasm: BufferSource): Promise<Predictor> {
  const module = await WebAssembly.compile(wasm);
  const imports: WebAssembly.Imports = {};
  // It needs no file and no environment. It times its systems, but nothing reads those times.
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    (imports[from] ??= {})[name] = () => (name === 'clock_time_get' ? 0 : NOT_SUPPORTED);
  }
  return new Predictor((await WebAssembly.instantiate(module, imports)).exports);
}

/** Takes any address on the server's HTTP port. If there is none, it rejects with the reason. */
export async function fetchPredictor(address: string | URL, world = ''): Promise<Predictor> {
  const url = new URL('predictor.wasm', address);
  if (world) url.searchParams.set('world', world);
  const response = await fetch(url);
  if (!response.ok) throw new Error((await response.text()).trim());
  return loadPredictor(await response.arrayBuffer());
}

export class Predictor {
  private readonly functions: Exports;
  private readonly memory: WebAssembly.Memory;
  private readonly handle: number;
  /** Where its calls put their results. */
  private readonly result: number;
  private assetProblem?: string;
  /** A trap may leave its memory in any state, so it is not called again. */
  private trap?: string;
  private connections = 0;

  /** @internal */
  constructor(exports: WebAssembly.Exports) {
    this.functions = exports as Exports;
    this.memory = exports.memory as WebAssembly.Memory;
    if (!('orrery_predictor_interface' in exports))
      throw new TypeError('this WebAssembly is not a predictor');
    this.functions._initialize();
    if (this.functions.orrery_predictor_interface() !== INTERFACE)
      throw new TypeError('this predictor is of another release of Orrery than the client');
    this.handle = this.functions.orrery_predictor_new() >>> 0;
    this.result = this.functions.malloc(STATUS_BYTES) >>> 0;
  }

  /** Why it does not predict, such as that the server is of another version. The client plays on. */
  get problem(): string | undefined {
    return this.trap ?? this.assetProblem ?? (this.textAt(this.call('error')) || undefined);
  }

  get status(): PredictionStatus {
    this.call('status', this.result);
    const [tick, confirmedTick, confirmedInput, checked, corrected, repeated] = this.trap
      ? Array<number>(6).fill(0)
      : Array.from(new BigUint64Array(this.memory.buffer, this.result, 6), Number);
    return { tick, confirmedTick, confirmedInput, checked, corrected, repeated };
  }

  /** What to draw, with corrections smoothed. Call it once a frame, after sending input. */
  frame(now = performance.now()): PredictedEntity[] {
    const count = this.call('frame', now / 1000, this.result);
    return Array.from({ length: count }, (_, index) => {
      const at = this.pointer() + index * ENTITY_BYTES;
      const [key, entity] = new BigUint64Array(this.memory.buffer, at, 2);
      const floats = [...new Float32Array(this.memory.buffer, at + 16, 14)];
      return {
        key,
        entity,
        visible: new Uint32Array(this.memory.buffer, at + 72, 1)[0] !== 0,
        position: floats.slice(0, 3) as Vector,
        rotation: floats.slice(3, 7) as Rotation,
        confirmedPosition: floats.slice(7, 10) as Vector,
        confirmedRotation: floats.slice(10) as Rotation,
      };
    });
  }

  /** A number of a predicted component, at the newest tick. The entity's id does as a key too. */
  read(key: bigint, component: string, field: string): number | undefined {
    const names = [component, field].map((name) => new TextEncoder().encode(`${name}\0`));
    const found = this.lend(names, (at) => this.call('read', key, ...at, this.result));
    return found === 1 ? new Float64Array(this.memory.buffer, this.result, 1)[0] : undefined;
  }

  has(key: bigint, component: string): boolean {
    return this.read(key, component, '') !== undefined;
  }

  /** @internal For each connection. It settles once it has the assets, or has failed. */
  async start(offer: Uint8Array, fetch: (sha256: string) => Promise<Uint8Array>): Promise<void> {
    const connection = ++this.connections;
    this.assetProblem = undefined;
    this.lend([offer], ([at]) => this.call('start', at, offer.length));
    try {
      for (let wanted; (wanted = this.textAt(this.call('wanted_asset')));) {
        const bytes = await fetch(wanted);
        if (connection !== this.connections) return;
        this.lend([bytes], ([at]) => this.call('give_asset', at, bytes.length));
      }
    } catch (error) {
      if (connection === this.connections)
        this.assetProblem = `the predictor cannot have an asset: ${(error as Error).message}`;
    }
  }

  /** @internal */
  receive({ tick, inputTick, owned, scenery }: PredictionMessage): void {
    this.lend([owned, scenery], ([ownedAt, sceneryAt]) =>
      this.call('receive', tick, inputTick, ownedAt, owned.length, sceneryAt, scenery.length),
    );
  }

  /** @internal */
  input(tick: number, values: WireValue[]): void {
    this.callWithValues('input', tick, values);
  }

  /** @internal Whether the game has had this event already, as an effect. */
  hasFired(tick: number, value: WireValue): boolean {
    return this.callWithValues('hear', tick, [value]) === 1;
  }

  /** @internal */
  takeEffect(): { tick: number; value: WireValue } | undefined {
    const count = this.call('effect', this.result);
    if (count < 2) return undefined;
    const [tick, type, ...words] = new BigInt64Array(this.memory.buffer, this.pointer(), count);
    return { tick: Number(tick), value: { type: Number(type), words } };
  }

  private callWithValues(name: string, tick: number, values: WireValue[]): number {
    const numbers = BigInt64Array.from(
      values.flatMap(({ type, words }) => [BigInt(type), ...words]),
    );
    return this.lend([new Uint8Array(numbers.buffer)], ([at]) =>
      this.call(name, BigInt(tick), at, numbers.length),
    );
  }

  private call(name: string, ...values: (number | bigint)[]): number {
    return this.guard(() => this.functions[`orrery_predictor_${name}`](this.handle, ...values));
  }

  /** Copies bytes into its memory, for as long as `use` runs. */
  private lend(arrays: Uint8Array[], use: (addresses: number[]) => number): number {
    return this.guard(() => {
      const addresses = arrays.map((bytes) => {
        const at = this.functions.malloc(bytes.length + 1) >>> 0;
        if (at === 0) throw new RangeError('it is out of memory');
        new Uint8Array(this.memory.buffer).set(bytes, at);
        return at;
      });
      const result = use(addresses);
      for (const at of addresses) this.functions.free(at);
      return result;
    });
  }

  private guard(work: () => number): number {
    try {
      return this.trap ? 0 : work();
    } catch (error) {
      this.trap ??= `the predictor has crashed: ${String(error)}`;
      return 0;
    }
  }

  private pointer(): number {
    return new Uint32Array(this.memory.buffer, this.result, 1)[0];
  }

  private textAt(address: number): string {
    if (address === 0) return '';
    const bytes = new Uint8Array(this.memory.buffer, address >>> 0);
    return fromUtf8(bytes.subarray(0, bytes.indexOf(0)));
  }
}
