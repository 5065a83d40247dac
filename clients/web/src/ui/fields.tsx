// One value's fields, each with the control that suits it.
import type { Scalar, Value } from '@orrery/client';
import { ArrowUpRight } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import type { FieldInfo } from '../api';
import { usePage } from './hooks';
import { Switch, Tool } from './widgets';

type Leaf = [path: string, value: Scalar];
/** Without one, the fields are only shown. */
type Edit = ((path: string, value: Scalar) => Promise<unknown>) | undefined;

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

function parse(text: string, { kind }: FieldInfo): Scalar {
  if (kind === 'text') return text;
  if (kind === 'entity') return text.trim() || null;
  const number = text.trim() ? Number(text) : NaN;
  // What a number cannot hold goes as text, for the server to read or to refuse.
  return Number.isFinite(number) && (kind.startsWith('float') || Math.abs(number) < 2 ** 53)
    ? number
    : text;
}

interface ControlProps {
  label: string;
  field: FieldInfo;
  value: Scalar;
  set?: (value: Scalar) => Promise<unknown>;
}

/** It follows the world, but holds still while it has the focus. */
function TextControl({ label, field, value, set }: ControlProps): JSX.Element {
  const [draft, setDraft] = useState<{ text: string; typed: boolean }>();
  const range =
    field.minimum === undefined && field.maximum === undefined
      ? ''
      : `, from ${field.minimum ?? '−∞'} to ${field.maximum ?? '∞'}`;
  const finish = async (): Promise<void> => {
    if (draft?.typed) await set?.(parse(draft.text, field));
    setDraft(undefined);
  };
  return (
    <input
      aria-label={label}
      title={`${String(value ?? 'no entity')} (${field.kind}${range})`}
      value={draft?.text ?? show(value)}
      placeholder={field.kind === 'entity' ? 'no entity' : ''}
      readOnly={!set}
      spellcheck={false}
      onFocus={(event) => {
        setDraft({ text: show(value), typed: false });
        event.currentTarget.select();
      }}
      onInput={(event) => setDraft({ text: event.currentTarget.value, typed: true })}
      onBlur={() => void finish()}
      onKeyDown={(event) => {
        if (event.key === 'Escape' && draft) draft.typed = false;
        if (event.key === 'Enter' || event.key === 'Escape') event.currentTarget.blur();
      }}
    />
  );
}

function Control(props: ControlProps): JSX.Element {
  const { viewer } = usePage();
  const { label, field, value, set } = props;
  if (typeof value === 'boolean')
    return <Switch label={label} on={value} disabled={!set} onChange={(on) => set?.(on)} />;
  if (set && field.values?.includes(String(value))) {
    return (
      <select
        aria-label={label}
        value={String(value)}
        onChange={(event) => void set(event.currentTarget.value)}
      >
        {field.values.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    );
  }
  return (
    <>
      <TextControl {...props} />
      {field.kind === 'entity' && typeof value === 'string' && (
        <Tool
          icon={ArrowUpRight}
          label={`Go to ${label}`}
          onClick={() => viewer.select(BigInt(value))}
        />
      )}
    </>
  );
}

/** Short names under one parent, such as x, y and z, share a row, and so do an array's items. */
function rowsOf(leaves: Leaf[]): { title: string; cells: { tag: string; leaf: Leaf }[] }[] {
  const rows: ReturnType<typeof rowsOf> = [];
  for (const leaf of leaves) {
    const match = /^(?:(.*)\.)?(\w)$|^(.*)\[\d+\]$/.exec(leaf[0]);
    const title = match ? (match.at(1) ?? match.at(3) ?? '') : leaf[0];
    const cell = { tag: match?.at(2) ?? '', leaf };
    if (match && rows.at(-1)?.title === title) rows[rows.length - 1].cells.push(cell);
    else rows.push({ title, cells: [cell] });
  }
  return rows;
}

function swatchOf(cells: { tag: string; leaf: Leaf }[]): string | undefined {
  const tags = cells.map(({ tag }) => tag).join('');
  return tags === 'rgb' ? `rgb(${cells.map(({ leaf }) => Number(leaf[1])).join()})` : undefined;
}

export function FieldRows({
  name,
  fields,
  value,
  edit,
}: {
  name: string;
  fields: FieldInfo[];
  value: Value;
  edit: Edit;
}): JSX.Element {
  const control = ([path, scalar]: Leaf): JSX.Element => (
    <Control
      label={`${name}.${path}`}
      field={fields.find((field) => field.name === path) ?? { name: path, kind: 'text' }}
      value={scalar}
      set={edit && ((next) => edit(path, next))}
    />
  );
  return (
    <>
      {rowsOf(leavesOf(value)).map(({ title, cells }) => (
        <div
          key={cells[0].leaf[0]}
          class={cells.length > 4 || title.length > 18 ? 'row stacked' : 'row'}
        >
          {title && (
            <span class="name" title={title}>
              {title}
              {swatchOf(cells) && <i class="swatch" style={{ background: swatchOf(cells) }} />}
            </span>
          )}
          <div class="cells">
            {cells.map(({ tag, leaf }) => (
              <div key={leaf[0]} class="cell" data-tag={tag || undefined}>
                {control(leaf)}
              </div>
            ))}
          </div>
        </div>
      ))}
    </>
  );
}
