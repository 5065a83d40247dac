// Finds entities by their components, their id or their text.
import { ChevronLeft, ChevronRight, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import type { Api, ArchetypeInfo, Found, Schema } from '../api';
import { count, plural, shortId } from './format';
import { usePage, usePoll, useRoute } from './hooks';
import { Chips, Tool } from './widgets';

const PAGE_SIZE = 50;
const REFRESH_MS = 1500;
const MAX_SUGGESTIONS = 8;

interface Results {
  entities: Found[];
  next: number | null;
  total?: number;
}

/** "Hero -HasTarget" names components, "#12" or an id one entity, and "@3" an archetype. The rest is text. */
function toParameters(query: string, schema: Schema): URLSearchParams {
  const parameters = new URLSearchParams();
  const append = (key: string, value: string, joint: string): void =>
    parameters.set(key, [parameters.get(key) ?? [], value].flat().join(joint));
  for (const word of query.split(/[\s,]+/).filter(Boolean)) {
    const bare = word.replace(/^[-!]/, '').toLowerCase();
    const component = schema.components.find(({ name }) => name.toLowerCase() === bare);
    if (component) append(bare.length < word.length ? 'without' : 'with', component.name, ',');
    else if (/^@\d+$/.test(word)) parameters.set('archetype', word.slice(1));
    else if (/^#?\d+$/.test(word))
      parameters.set('index', String(BigInt.asUintN(32, BigInt(word.replace('#', '')))));
    else append('text', word, ' ');
  }
  return parameters;
}

/** One request looks at only so many entities, so a page may take several. */
async function findPage(api: Api, filter: string, from: number): Promise<Results> {
  const results: Results = { entities: [], next: from };
  while (results.next !== null && results.entities.length < PAGE_SIZE) {
    const part: Results = await api.get(
      `entities?${filter}&from=${results.next}&limit=${PAGE_SIZE - results.entities.length}`,
    );
    Object.assign(results, part, { entities: [...results.entities, ...part.entities] });
  }
  return results;
}

/** Components that complete the last word. With nothing typed, the tags and then the others in use. */
function Suggestions({ schema, query, setQuery }: Props): JSX.Element {
  const archetypes = useRoute<{ archetypes: ArchetypeInfo[] }>('archetypes', 10 * REFRESH_MS).value
    ?.archetypes;
  const inUse = new Set(archetypes?.flatMap(({ components }) => components));
  const typed = /\w*$/.exec(query)?.[0].toLowerCase() ?? '';
  const fits = (name: string): boolean =>
    query === ''
      ? inUse.has(name)
      : typed !== '' && name.toLowerCase().includes(typed) && name.length > typed.length;
  const offered = schema.components.filter(({ name }) => fits(name)).reverse();
  offered.sort((a, b) => Math.sign(a.fields.length) - Math.sign(b.fields.length));
  return (
    <div class="chips suggestions">
      {offered.slice(0, MAX_SUGGESTIONS).map(({ name }) => (
        <button
          key={name}
          class="chip"
          onClick={() => setQuery(`${query.slice(0, query.length - typed.length)}${name} `)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

interface Props {
  schema: Schema;
  query: string;
  setQuery: (query: string) => void;
}

export function Search(props: Props): JSX.Element {
  const { schema, query, setQuery } = props;
  const { viewer, api, status, revision, writable, change } = usePage();
  const filter = toParameters(query, schema).toString();
  const [paging, setPaging] = useState({ filter, starts: [0] });
  const starts = paging.filter === filter ? paging.starts : [0];
  const from = starts[starts.length - 1];
  const { value, error } = usePoll(`${filter} ${from}`, revision, REFRESH_MS, () =>
    findPage(api, filter, from),
  );
  const tags = new Set(
    schema.components.filter(({ fields }) => fields.length === 0).map(({ name }) => name),
  );
  const first = (starts.length - 1) * PAGE_SIZE;

  const create = async (): Promise<void> => {
    const { x, y, z } = viewer.stage.rig.controls.target;
    const made = await change<{ id: string }>('POST', 'entities', {
      Position: { x, y, z },
      Appearance: {},
    });
    if (made) viewer.select(BigInt(made.id));
  };
  return (
    <>
      <div class="search">
        <input
          type="search"
          aria-label="Search"
          placeholder="Search by component, #index or text"
          spellcheck={false}
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
        <Tool
          icon={Plus}
          label="Create an entity"
          disabled={!writable || !!status?.replay}
          onClick={create}
        />
      </div>
      <Suggestions {...props} />
      <div class="scroll list">
        {value?.entities.map(({ id, components, text }) => (
          <button
            key={id}
            class="found"
            aria-current={BigInt(id) === viewer.selected}
            onClick={() => viewer.select(BigInt(id))}
            onDblClick={() => viewer.follow(BigInt(id))}
          >
            <b>{shortId(id)}</b>
            {text && <q>{text}</q>}
            <Chips names={components} lead={components.filter((name) => tags.has(name))} />
          </button>
        ))}
        {(error ?? value?.entities.length === 0) && (
          <p class="empty">{error?.message ?? 'No entity matches.'}</p>
        )}
      </div>
      <div class="footnote">
        <span>
          {!!value?.entities.length &&
            `${count(first + 1)} to ${count(first + value.entities.length)}`}
          {!!value?.total && ` of ${plural(value.total, 'entity', 'entities')}`}
        </span>
        <Tool
          icon={ChevronLeft}
          label="Previous page"
          disabled={starts.length === 1}
          onClick={() => setPaging({ filter, starts: starts.slice(0, -1) })}
        />
        <Tool
          icon={ChevronRight}
          label="Next page"
          disabled={!value?.next}
          onClick={() => setPaging({ filter, starts: [...starts, value?.next ?? 0] })}
        />
      </div>
    </>
  );
}
