// Reads and sends the types that `orrery-server schema --language typescript` writes. Each call
// matches names against the schema as it is then, and keeps nothing. So the server may be older or
// newer than the types, and may change with a reconnection or a move to another world.
import type { Client } from './client.js';
import type { Entity } from './entity.js';
import type { Inputs, Player } from './player.js';
import type { Replica } from './replica.js';
import type { Answer } from './server_messages.js';
import type { Service } from './service.js';
import type { GameEvent } from './session.js';
import { type Fields, setOwn, type Value } from './values.js';

export type Use = 'component' | 'join' | 'input' | 'command' | 'serviceCommand' | 'event';

/** One of a game's types. For a buffer, `T` is an array. */
export interface Type<T, U extends Use> {
  /** The name on the wire. */
  readonly name: string;
  /** A buffer's has one element. */
  readonly defaults: T;
  /** The names that each enum field has, by the field's path less its indices. */
  readonly enums?: Readonly<Record<string, readonly string[]>>;
  /** It is never set. It lets the compiler refuse a command where a component belongs. */
  readonly usedAs?: (use: U) => void;
}

/** A tag, or a command that has no fields. */
export type NoFields = Record<string, never>;

/** Any of a type's fields, at any depth. Those that are left out have the server's defaults. */
export type Some<T> = T extends object ? { [Key in keyof T]?: Some<T[Key]> } : T;

type Component<T = unknown> = Type<T, 'component'>;
type ValuesOf<Types> = { [At in keyof Types]: Types[At] extends Component<infer T> ? T : never };

/** True also if the component is switched off. */
export function has(entity: Entity | undefined, type: Component): boolean {
  return entity?.has(type.name) ?? false;
}

/** False also if the entity lacks it. */
export function enabled(entity: Entity | undefined, type: Component): boolean {
  return entity?.enabled(type.name) ?? false;
}

/** Nothing if the entity or the server lacks it. A field that the server lacks has its default. */
export function get<T>(entity: Entity | undefined, type: Component<T>): T | undefined {
  const found = entity?.get(type.name);
  if (!found) return undefined;
  const elements = Array.isArray(found) ? found : [found];
  const defaults = type.defaults as Value;
  return (
    Array.isArray(defaults)
      ? elements.map((element) => conform(defaults[0], element, type.enums))
      : conform(defaults, elements[0], type.enums)
  ) as T;
}

/** Each entity that has all of these, with their values. */
export function* each<Types extends Component[]>(
  replica: Replica | undefined,
  ...types: Types
): Generator<[Entity, ...ValuesOf<Types>]> {
  const components = types.map(({ name }) => replica?.component(name));
  for (const entity of replica ?? []) {
    if (components.every((component) => entity.has(component)))
      yield [entity, ...(types.map((type) => get(entity, type)) as ValuesOf<Types>)];
  }
}

/** The value of a component that only one entity has. It searches the entities for it. */
export function singleton<T>(replica: Replica | undefined, type: Component<T>): T | undefined {
  for (const [entity] of each(replica, type)) return get(entity, type);
  return undefined;
}

/** For `onEvent`. Nothing if the event is another. */
export function event<T>(heard: GameEvent, type: Type<T, 'event'>): T | undefined {
  if (heard.name !== type.name) return undefined;
  return conform(type.defaults as Value, heard.fields, type.enums) as T;
}

/** `Client.join`. */
export function join<T>(client: Client, _type: Type<T, 'join'>, fields?: Some<T>): Promise<Player> {
  return client.join(fields as Fields | undefined);
}

/**
 * For `Player.paceInput` and `input`. Spread several into one object. It is empty if the server
 * lacks the input.
 */
export function input<T>(client: Client, type: Type<T, 'input'>, fields: Some<T>): Inputs {
  const structs = client.welcome?.structs ?? [];
  const taken = structs.some(({ use, name }) => use === 'input' && name === type.name);
  return taken ? { [type.name]: fields as Fields } : {};
}

/** `Player.command`. It fails if the server lacks the command. */
export function send<T>(
  player: Player,
  type: Type<T, 'command'>,
  fields?: Some<T>,
  data?: Uint8Array,
  sequence?: number,
): Promise<Answer> {
  return player.command(type.name, fields as Fields | undefined, data, sequence);
}

/** `Service.command`. It fails if the server lacks the command. */
export function sendAsService<T>(
  service: Service,
  type: Type<T, 'serviceCommand'>,
  fields?: Some<T>,
  data?: Uint8Array,
  sequence?: number,
): Promise<Answer> {
  return service.command(type.name, fields as Fields | undefined, data, sequence);
}

/** A new value in the shape of `model`, with as much of `given` as fits into it. */
function conform(model: Value, given?: Value, enums: Component['enums'] = {}, path = ''): Value {
  if (Array.isArray(model)) {
    const elements = Array.isArray(given) ? given : [];
    return model.map((element, at) => conform(element, elements[at], enums, path));
  }
  if (typeof model !== 'object' || model === null) {
    return Object.hasOwn(enums, path)
      ? conformEnum(model, given, enums[path])
      : conformScalar(model, given);
  }
  const holder = typeof given === 'object' && given !== null ? (given as Fields) : {};
  const fields: Fields = {};
  for (const [name, inner] of Object.entries(model)) {
    const own = Object.hasOwn(holder, name) ? holder[name] : undefined;
    setOwn(fields, name, conform(inner, own, enums, path ? `${path}.${name}` : name));
  }
  return fields;
}

function conformEnum(model: Value, given: Value | undefined, names: readonly string[]): Value {
  if (typeof given === 'string') return names.includes(given) ? given : model;
  return typeof given === 'number' || typeof given === 'bigint' ? given : model;
}

function conformScalar(model: Value, given: Value | undefined): Value {
  // Only an entity has this default, and the client gives its id as text.
  if (model === null)
    return typeof given === 'string' && /^\d+$/.test(given) ? BigInt(given) : null;
  if (typeof model === 'string') return typeof given === 'string' ? given : model;
  if (typeof given === 'string' || typeof given === 'object' || given === undefined) return model;
  if (typeof model === 'boolean') return Boolean(given);
  if (typeof model === 'number') return Number(given);
  if (typeof given !== 'number') return BigInt(given);
  return Number.isFinite(given) ? BigInt(Math.round(given)) : model;
}
