// The archetypes, largest first, and how full their chunks are.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import type { Api, ArchetypeInfo } from '../api';
import { leavesOf, show } from '../values';
import { Histogram } from './charts';
import { bytes, count, plural } from './format';
import { useHover, usePage, usePoll, useSteadyRows } from './hooks';
import { Chips, Figure, Meter } from './widgets';

const REFRESH_MS = 1000;
const MAX_FETCHED = 5000;
const SHOWN_AT_A_TIME = 100;
const BINS = 10;

async function fetchArchetypes(api: Api): Promise<ArchetypeInfo[]> {
  const all: ArchetypeInfo[] = [];
  for (let from: number | null = 0; from !== null && all.length < MAX_FETCHED;) {
    const page: { archetypes: ArchetypeInfo[]; next: number | null } = await api.get(
      `archetypes?from=${from}&limit=500`,
    );
    all.push(...page.archetypes);
    from = page.next;
  }
  return all.sort((a, b) => b.entities - a.entities);
}

function describeShared({ shared }: ArchetypeInfo): string {
  return Object.entries(shared)
    .map(
      ([name, value]) =>
        `${name}: ${leavesOf(value)
          .map(([, leaf]) => show(leaf))
          .join(', ')}`,
    )
    .join('  ·  ');
}

export function Archetypes({ browse }: { browse: (archetype: number) => void }): JSX.Element {
  const { api, schema, editor } = usePage();
  const ask = (): Promise<ArchetypeInfo[]> => fetchArchetypes(api);
  const all = usePoll('archetypes', editor.revision, REFRESH_MS, ask).value ?? [];
  const [shown, setShown] = useState(SHOWN_AT_A_TIME);
  const [hovered, hover] = useHover();
  const rows = useSteadyRows(all, ({ index }) => String(index), hovered);
  const sum = (of: (archetype: ArchetypeInfo) => number): number =>
    all.reduce((total, archetype) => total + of(archetype), 0);
  const isTag = (name: string): boolean =>
    schema?.components.find((component) => component.name === name)?.fields.length === 0;
  const percent = (part: number, whole: number): string =>
    `${Math.round((100 * part) / (whole || 1))}%`;
  return (
    <div class="scroll" {...hover}>
      <section class="block">
        <div class="figures">
          <Figure
            label="archetypes"
            value={count(all.length) + (all.length >= MAX_FETCHED ? '+' : '')}
          />
          <Figure label="chunks" value={count(sum(({ chunks }) => chunks))} />
          <Figure label="memory" value={bytes(sum((archetype) => archetype.bytes))} />
          <Figure
            label="rows in use"
            value={percent(
              sum(({ entities }) => entities),
              sum(({ capacity }) => capacity),
            )}
          />
        </div>
        <h3>Chunks, by how full they are</h3>
        <Histogram
          counts={Array.from({ length: BINS }, (_, bin) =>
            sum(({ utilisation }) => utilisation[bin]),
          )}
        />
      </section>
      {rows.slice(0, shown).map(({ item: archetype, gone }) => (
        <button
          key={archetype.index}
          class={gone ? 'archetype gone' : 'archetype'}
          title="List its entities"
          onClick={() => browse(archetype.index)}
        >
          <span class="line">
            <b>{plural(gone ? 0 : archetype.entities, 'entity', 'entities')}</b>
            <span class="hint">
              {plural(archetype.chunks, 'chunk')} · {bytes(archetype.bytes)} ·{' '}
              {percent(archetype.entities, archetype.capacity)} full
            </span>
          </span>
          <Meter share={archetype.entities / archetype.capacity} />
          <Chips names={archetype.components} lead={archetype.components.filter(isTag)} />
          <span class="hint shared">{describeShared(archetype)}</span>
        </button>
      ))}
      {rows.length > shown && (
        <button class="plain more" onClick={() => setShown(shown + SHOWN_AT_A_TIME)}>
          Show more of the {count(rows.length - shown)} smaller ones
        </button>
      )}
    </div>
  );
}
