// Finds entities by their components, their id or their text.
import { ChevronLeft, ChevronRight, Plus } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import type { ArchetypeInfo, Schema } from '../api';
import { labelOf, parseId } from '../labels';
import { filtersFor, findPage, findSuccessor, MAX_QUERY_LENGTH, PAGE_SIZE } from '../query';
import { count, plural } from './format';
import { useHover, usePage, usePoll, useRoute, useSteadyRows } from './hooks';
import { Chips, Tool } from './widgets';

const REFRESH_MS = 1500;
const MAX_SUGGESTIONS = 8;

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

/** An index is used again, so it says which entity has it now, without passing that off as the one sought. */
function NotAlive({ id }: { id: bigint }): JSX.Element {
  const { api, viewer, editor } = usePage();
  const { value } = usePoll(id, editor.revision, REFRESH_MS, () => findSuccessor(api, id));
  return (
    <p class="empty">
      {labelOf(id)} is not alive.{' '}
      {value && BigInt(value.id) !== id && (
        <>
          Its index now belongs to{' '}
          <button class="chip" onClick={() => viewer.select(BigInt(value.id))}>
            {labelOf(value.id)}
          </button>
        </>
      )}
    </p>
  );
}

interface Props {
  schema: Schema;
  query: string;
  setQuery: (query: string) => void;
}

export function Search(props: Props): JSX.Element {
  const { schema, query, setQuery } = props;
  const { viewer, api, editor, editable } = usePage();
  const [paging, setPaging] = useState({ query, filter: '', starts: [0] });
  const starts = paging.query === query ? paging.starts : [0];
  const from = starts[starts.length - 1];
  const subject = `${from} ${query}`;
  const { value, error } = usePoll(subject, editor.revision, REFRESH_MS, () =>
    findPage(api, from > 0 ? [paging.filter] : filtersFor(query, schema), from),
  );
  const [hovered, hover] = useHover();
  const rows = useSteadyRows(value?.entities ?? [], ({ id }) => id, hovered, subject);
  const sought = parseId(query.trim());
  const turnTo = (to: number[]): void =>
    setPaging({ query, filter: value?.filter ?? paging.filter, starts: to });
  const tags = new Set(
    schema.components.filter(({ fields }) => fields.length === 0).map(({ name }) => name),
  );
  const first = (starts.length - 1) * PAGE_SIZE;

  const create = (): Promise<boolean> => {
    const { x, y, z } = viewer.stage.rig.controls.target;
    return editor.create({ Position: { x, y, z }, Appearance: {} });
  };
  return (
    <>
      <div class="search">
        <input
          type="search"
          aria-label="Search"
          placeholder='Component, #label or "text"'
          title={`Up to ${MAX_QUERY_LENGTH} bytes`}
          maxLength={MAX_QUERY_LENGTH}
          spellcheck={false}
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
        <Tool icon={Plus} label="Create an entity" disabled={!editable} onClick={create} />
      </div>
      <Suggestions {...props} />
      <div class="scroll list" {...hover}>
        {rows.map(({ item: { id, components, text }, gone }) => (
          <button
            key={id}
            class={gone ? 'found gone' : 'found'}
            aria-current={BigInt(id) === viewer.selected}
            onClick={() => viewer.select(BigInt(id))}
            onDblClick={() => viewer.follow(BigInt(id))}
          >
            <b>{labelOf(id)}</b>
            {text && <q>{text}</q>}
            <Chips names={components} lead={components.filter((name) => tags.has(name))} />
          </button>
        ))}
        {error && <p class="empty">{error.message}</p>}
        {!error &&
          value?.entities.length === 0 &&
          (sought ? <NotAlive id={sought} /> : <p class="empty">No entity matches.</p>)}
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
          repeats
          onClick={() => turnTo(starts.slice(0, -1))}
        />
        <Tool
          icon={ChevronRight}
          label="Next page"
          disabled={!value?.next}
          repeats
          onClick={() => turnTo([...starts, value?.next ?? 0])}
        />
      </div>
    </>
  );
}
