// The archetypes, largest first, and how full their chunks are.
import type { JSX } from 'preact';

import type { Api, ArchetypeInfo } from '../api';
import { Histogram } from './charts';
import { leavesOf, show } from './fields';
import { bytes, count, plural } from './format';
import { usePage, usePoll } from './hooks';
import { Chips, Figure, Meter } from './widgets';

const REFRESH_MS = 1000;
const MAX_FETCHED = 5000;
const MAX_SHOWN = 100;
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
  const { api, schema, revision } = usePage();
  const all = usePoll('archetypes', revision, REFRESH_MS, () => fetchArchetypes(api)).value ?? [];
  const sum = (of: (archetype: ArchetypeInfo) => number): number =>
    all.reduce((total, archetype) => total + of(archetype), 0);
  const isTag = (name: string): boolean =>
    schema?.components.find((component) => component.name === name)?.fields.length === 0;
  const percent = (part: number, whole: number): string =>
    `${Math.round((100 * part) / (whole || 1))}%`;
  return (
    <div class="scroll">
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
      {all.slice(0, MAX_SHOWN).map((archetype) => (
        <button
          key={archetype.index}
          class="archetype"
          title="List its entities"
          onClick={() => browse(archetype.index)}
        >
          <span class="line">
            <b>{plural(archetype.entities, 'entity', 'entities')}</b>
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
      {all.length > MAX_SHOWN && (
        <p class="empty">and {count(all.length - MAX_SHOWN)} smaller ones</p>
      )}
    </div>
  );
}
