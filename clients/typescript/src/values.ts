// Turns words into plain objects and back, in the shape that dumps have.
import type { Field, Struct } from './schema.js';
import { fromUtf8 } from './utf8.js';
import { Words } from './words.js';

/** An integer is a bigint only if a number cannot hold it. An entity is text, or null. */
export type Scalar = boolean | number | bigint | string | null;
export type Value = Scalar | Value[] | Fields;
export interface Fields {
  [name: string]: Value;
}

const scratch = new DataView(new ArrayBuffer(8));
const INFINITY_WORD = 2n ** 63n - 1n;

/** The value of a field that is a number, as near as a double comes. */
export function toNumber(field: Field, words: Words, index: number): number {
  const word = words.number(index);
  if (field.step > 0) {
    if (Math.abs(word) < 2 ** 63) return word / (1 / field.step);
    const exact = words.get(index);
    return exact < -INFINITY_WORD ? NaN : word * Infinity;
  }
  if (field.kind === 'float32' || field.kind === 'float64') {
    scratch.setInt32(0, words.halves[2 * index], true);
    scratch.setInt32(4, words.halves[2 * index + 1], true);
    return field.kind === 'float32' ? scratch.getFloat32(0, true) : scratch.getFloat64(0, true);
  }
  return word < 0 && field.kind !== 'signed' ? word + 2 ** 64 : word;
}

function toScalar(field: Field, words: Words, index: number): Scalar {
  if (field.kind === 'float32' || field.kind === 'float64') return toNumber(field, words, index);
  const word = words.get(index);
  if (field.kind === 'bool') return word !== 0n;
  const whole = field.kind === 'signed' ? word : BigInt.asUintN(64, word);
  if (field.kind === 'entity') return whole === 0n ? null : String(whole);
  return (
    field.enumerators.get(word) ?? (Number.isSafeInteger(Number(whole)) ? Number(whole) : whole)
  );
}

function toText(words: Words, first: number, end: number): string {
  const bytes = new Uint8Array(words.halves.buffer, 8 * first, 8 * (end - first));
  const zero = bytes.indexOf(0);
  return fromUtf8(zero < 0 ? bytes : bytes.subarray(0, zero));
}

/** Yields where each value's fields begin and end. Only a string has more than one. */
function* spansOf(fields: Field[]): Generator<[number, number]> {
  for (let first = 0, end = 1; first < fields.length; first = end++) {
    while (fields[first].kind === 'text' && fields.at(end)?.name === fields[first].name) end++;
    yield [first, end];
  }
}

/** "points[1].x" has the parts "points", 1 and "x". */
export function splitPath(path: string): (string | number)[] {
  const parts = path.match(/\[\d{1,3}\]|[^.[]+/g) ?? [path];
  return parts.map((part) => (/^\[\d+\]$/.test(part) ? Number(part.slice(1, -1)) : part));
}

export function getPath(value: Value | undefined, path: string): Value | undefined {
  for (const part of splitPath(path)) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, part))
      return undefined;
    value = (value as Fields)[part];
  }
  return value;
}

/** Names come from the server, so `__proto__` must be a name like any other. */
export function setOwn(holder: object, key: string | number, value: Value): void {
  Object.defineProperty(holder, key, {
    value,
    enumerable: true,
    writable: true,
    configurable: true,
  });
}

export function setPath(fields: Fields, path: string, value: Value): void {
  const parts = splitPath(path);
  let holder = fields;
  parts.slice(0, -1).forEach((part, depth) => {
    const inner = Object.hasOwn(holder, part) ? holder[part] : null;
    if (typeof inner !== 'object' || inner === null) {
      setOwn(holder, part, typeof parts[depth + 1] === 'number' ? [] : {});
    }
    holder = holder[part] as Fields;
  });
  setOwn(holder, parts[parts.length - 1], value);
}

/** Reads one word for each field, from `offset` on. */
export function toFields(fields: Field[], words: Words, offset = 0): Fields {
  const result: Fields = {};
  for (const [first, end] of spansOf(fields)) {
    const field = fields[first];
    const value =
      field.kind === 'text'
        ? toText(words, offset + first, offset + end)
        : toScalar(field, words, offset + first);
    setPath(result, field.name, value);
  }
  return result;
}

function toFloat(value: Scalar): number {
  const number = Number(value);
  if (typeof value === 'string' && (value.trim() === '' || (isNaN(number) && value !== 'NaN')))
    throw new TypeError('it takes a number');
  return number;
}

function toWord(field: Field, value: Value): bigint {
  if (typeof value === 'object' && value !== null) throw new TypeError('it takes a single value');
  if (field.kind === 'float32') {
    scratch.setFloat32(0, toFloat(value), true);
    return BigInt(scratch.getUint32(0, true));
  }
  if (field.kind === 'float64') {
    scratch.setFloat64(0, toFloat(value), true);
    return scratch.getBigInt64(0, true);
  }
  const named = typeof value === 'string' ? field.named?.get(value) : undefined;
  if (named !== undefined) return named;
  const whole = BigInt(value ?? 0);
  const kept =
    field.kind === 'signed'
      ? BigInt.asIntN(64, whole)
      : BigInt.asUintN(field.kind === 'bool' ? 1 : 64, whole);
  if (kept !== whole) throw new RangeError(`it cannot hold ${whole}`);
  return BigInt.asIntN(64, whole);
}

function toTextWords(value: Value, count: number): bigint[] {
  if (typeof value !== 'string') throw new TypeError('it takes text');
  // The first would end the text, and the second would be replaced.
  if (/[\0\p{Surrogate}]/u.test(value))
    throw new TypeError('it cannot hold a zero character or half of a surrogate pair');
  const words = new BigInt64Array(count);
  const { read } = new TextEncoder().encodeInto(value, new Uint8Array(words.buffer));
  if (read < value.length) throw new RangeError(`it takes at most ${8 * count} bytes`);
  return [...words];
}

/**
 * Starts from the struct's defaults. A name may be nested, or flat as in "points[1].x". Names that the
 * struct lacks are skipped.
 */
export function fromFields(struct: Struct, values: Fields): bigint[] {
  const words = [...struct.defaults];
  for (const [first, end] of spansOf(struct.fields)) {
    const field = struct.fields[first];
    const value = Object.hasOwn(values, field.name)
      ? values[field.name]
      : getPath(values, field.name);
    if (value === undefined) continue;
    try {
      const given =
        field.kind === 'text' ? toTextWords(value, end - first) : [toWord(field, value)];
      words.splice(first, given.length, ...given);
    } catch (cause) {
      throw new TypeError(`${struct.name}.${field.name}: ${(cause as Error).message}`, { cause });
    }
  }
  return words;
}

/** Takes proxies and objects with methods too, as a framework's state is. `structuredClone` does not. */
export function plainCopy<T extends Value>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(plainCopy) as T;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, plainCopy(inner)]),
  ) as T;
}

/** Throws if the struct lacks one of the names. */
export function requireKnownNames(struct: Struct, values: Value, path = ''): void {
  if (typeof values === 'object' && values !== null) {
    for (const [key, inner] of Object.entries(values)) {
      const step = Array.isArray(values) ? `[${key}]` : path === '' ? key : `.${key}`;
      requireKnownNames(struct, inner, path + step);
    }
  } else if (!struct.fields.some(({ name }) => name === path)) {
    throw new TypeError(`${struct.name} has no field named ${path}`);
  }
}

export function structToFields(struct: Struct, values: bigint[]): Fields {
  const words = new Words(struct.fields.length);
  values.slice(0, words.length).forEach((word, index) => words.set(index, word));
  return toFields(struct.fields, words);
}
