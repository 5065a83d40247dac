// The inspector's plots, as SVG.
import type { JSX } from 'preact';

import { count } from './format';

const PALETTE = [
  '#5ab0f5',
  '#ffbe28',
  '#5fd6a4',
  '#c792f5',
  '#ff7d7d',
  '#6fe0e8',
  '#f59ad0',
  '#9aa7bd',
];

/** In a box of 100 by 100. */
function points(values: number[], top: number): string[] {
  const step = 100 / Math.max(1, values.length - 1);
  return values.map(
    (value, index) => `${(step * index).toFixed(2)},${(100 - (100 * value) / top).toFixed(2)}`,
  );
}

/** The next of 1, 2, 4, 6, 8 and 10 times a power of ten, so that its half is round too. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

export function Sparkline({ values }: { values: number[] }): JSX.Element {
  return (
    <svg class="sparkline" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
      <polyline points={points(values, Math.max(1e-9, ...values)).join(' ')} />
    </svg>
  );
}

interface Layer {
  values: number[];
  colour: string;
}

export const colourOf = (index: number): string => PALETTE[index % PALETTE.length];

interface AreaProps {
  /** Their values are of one length. Each is stacked on those before it. */
  layers: Layer[];
  format: (value: number) => string;
  seconds: number;
}

export function AreaChart({ layers, format, seconds }: AreaProps): JSX.Element {
  const levels = [layers.at(0)?.values.map(() => 0) ?? []];
  for (const layer of layers)
    levels.push(layer.values.map((value, index) => value + levels[levels.length - 1][index]));
  const top = roundUp(Math.max(0.002, ...levels[levels.length - 1]));
  const edges = levels.map((level) => points(level, top));
  const areas = layers.map(({ colour }, index) => (
    <polygon
      key={index}
      fill={colour}
      points={[...edges[index + 1], ...[...edges[index]].reverse()].join(' ')}
    />
  ));
  return (
    <figure class="chart">
      <div class="scale">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{value ? format(value) : 0}</span>
        ))}
      </div>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
        <path d="M0 0H100M0 50H100M0 100H100" />
        {areas}
      </svg>
      <figcaption>
        <span>{Math.round(seconds)} s ago</span>
        <span>now</span>
      </figcaption>
    </figure>
  );
}

/** Its bins divide 0 to 100% evenly. */
export function Histogram({ counts }: { counts: number[] }): JSX.Element {
  const top = Math.max(1, ...counts);
  return (
    <figure class="histogram">
      <div>
        {counts.map((value, bin) => (
          <i key={bin} style={{ height: `${(100 * value) / top}%` }}>
            {value > 0 && <span>{count(value)}</span>}
          </i>
        ))}
      </div>
      <figcaption>
        <span>empty</span>
        <span>half</span>
        <span>full</span>
      </figcaption>
    </figure>
  );
}

export function Legend({
  entries,
}: {
  entries: { name: string; colour: string; value: string }[];
}): JSX.Element {
  return (
    <ul class="legend">
      {entries.map(({ name, colour, value }) => (
        <li key={name}>
          <i class="swatch" style={{ background: colour }} />
          <span>{name}</span>
          <b>{value}</b>
        </li>
      ))}
    </ul>
  );
}
