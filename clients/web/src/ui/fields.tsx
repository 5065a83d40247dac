// One value's fields, in rows.
import type { Scalar, Value } from '@orrery/client';
import type { JSX } from 'preact';

import type { FieldInfo } from '../api';
import { type Leaf, leavesOf } from '../values';
import { Control } from './controls';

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
  inForm,
}: {
  name: string;
  fields: FieldInfo[];
  value: Value;
  /** Without it, the fields are only shown. */
  edit?: (path: string, value: Scalar) => Promise<boolean>;
  inForm?: boolean;
}): JSX.Element {
  const control = ([path, scalar]: Leaf): JSX.Element => (
    <Control
      label={`${name}.${path}`}
      field={fields.find((field) => field.name === path) ?? { name: path, kind: 'text' }}
      value={scalar}
      inForm={inForm}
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
