// A component's values as text, and text as values.
import type { Scalar, Value } from '@orrery/client';

import type { FieldInfo } from './api';
import { labelOf, parseId } from './labels';

export type Leaf = [path: string, value: Scalar];

/** Paths are like "points[1].x". */
export function leavesOf(value: Value, path = ''): Leaf[] {
  if (typeof value !== 'object' || value === null) return [[path, value]];
  if (Array.isArray(value))
    return value.flatMap((item, index) => leavesOf(item, `${path}[${index}]`));
  return Object.entries(value).flatMap(([name, item]) =>
    leavesOf(item, path ? `${path}.${name}` : name),
  );
}

export function show(value: Scalar): string {
  if (typeof value !== 'number' || Number.isInteger(value))
    return value === null ? '' : String(value);
  return String(Math.abs(value) < 1e-4 ? Number(value.toPrecision(2)) : Number(value.toFixed(4)));
}

/** As it stands in the field's box. */
export const textOf = (value: Scalar, { kind }: FieldInfo): string =>
  kind === 'entity' && typeof value === 'string' ? labelOf(value) : show(value);

/** What the page cannot read goes as text, for the server to read or to refuse. */
export function parse(text: string, { kind }: FieldInfo): Scalar {
  if (kind === 'text') return text;
  if (kind === 'entity') return String(parseId(text.trim()) ?? text.trim()) || null;
  const number = text.trim() ? Number(text) : NaN;
  return Number.isFinite(number) && (kind.startsWith('float') || Math.abs(number) < 2 ** 53)
    ? number
    : text;
}

/** What the field takes. */
export function limitsOf({ kind, minimum, maximum, max_bytes }: FieldInfo): string {
  if (kind === 'entity') return 'a label such as #22·11 or #22.11, or an id';
  if (max_bytes !== undefined) return `${kind}, up to ${max_bytes} bytes`;
  if (minimum === undefined && maximum === undefined) return kind;
  return `${kind}, from ${minimum ?? '−∞'} to ${maximum ?? '∞'}`;
}
