// The inspector's tabs, and the form that asks for its token.
import { KeyRound } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import { Archetypes } from './archetypes';
import { usePage } from './hooks';
import { Performance } from './performance';
import { Search } from './search';
import { Systems } from './systems';

const TABS = ['Entities', 'Systems', 'Archetypes', 'Performance'] as const;

interface Props {
  /** Why the last token was refused. */
  refusal?: string;
  unlock: (token: string) => void;
}

function Unlock({ refusal, unlock }: Props): JSX.Element {
  const [token, setToken] = useState('');
  const submit = (event: Event): void => {
    event.preventDefault();
    unlock(token.trim());
  };
  return (
    <form class="unlock" onSubmit={submit}>
      <KeyRound size={26} />
      <h2>The inspector needs a token</h2>
      <p>The server prints one when it starts, unless it was given its own.</p>
      <input
        type="password"
        autocomplete="off"
        aria-label="Admin token"
        placeholder="Admin token"
        required
        pattern="[ -~]+"
        value={token}
        onInput={(event) => setToken(event.currentTarget.value)}
      />
      <button class="primary">Unlock</button>
      {refusal && <p class="refusal">{refusal}</p>}
    </form>
  );
}

export function Inspector(props: Props): JSX.Element {
  const { schema } = usePage();
  const [tab, setTab] = useState<(typeof TABS)[number]>('Entities');
  const [query, setQuery] = useState('');
  const browse = (archetype: number): void => {
    setQuery(`@${archetype}`);
    setTab('Entities');
  };
  return (
    <aside class="card inspector" aria-label="Inspector">
      {schema ? (
        <nav role="tablist">
          {TABS.map((name) => (
            <button key={name} role="tab" aria-selected={name === tab} onClick={() => setTab(name)}>
              {name}
            </button>
          ))}
        </nav>
      ) : (
        <Unlock {...props} />
      )}
      {schema && tab === 'Entities' && <Search schema={schema} query={query} setQuery={setQuery} />}
      {schema && tab === 'Systems' && <Systems />}
      {schema && tab === 'Archetypes' && <Archetypes browse={browse} />}
      {schema && tab === 'Performance' && <Performance />}
      {schema?.access === 'read' && <p class="footnote">This token only reads.</p>}
    </aside>
  );
}
