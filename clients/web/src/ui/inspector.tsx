// The inspector's tabs, and the form that asks for its token.
import { KeyRound } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import { Archetypes } from './archetypes';
import { Clients } from './clients';
import { usePage } from './hooks';
import { Performance } from './performance';
import { Search } from './search';
import type { Server } from './server';
import { Systems } from './systems';
import { TokenForm } from './tokens';

const TABS = ['Entities', 'Systems', 'Archetypes', 'Clients', 'Performance'] as const;

/** It asks for a token only if that is what is missing. */
function Closed({ refusal, outage, answers }: Server): JSX.Element {
  const { api } = usePage();
  if (api.token && !refusal) {
    const why = outage ? 'The world is not running.' : 'The server does not answer.';
    return <p class="empty">{outage || !answers ? why : 'Loading…'}</p>;
  }
  return (
    <div class="unlock scroll">
      <KeyRound size={26} />
      <h2>The inspector needs a token</h2>
      <p>The server prints one when it starts, unless it was given its own.</p>
      <TokenForm secret="admin" />
      {refusal && <p class="refusal">{refusal}</p>}
    </div>
  );
}

export function Inspector({ server }: { server: Server }): JSX.Element {
  const { schema } = server;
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
        <Closed {...server} />
      )}
      {schema && tab === 'Entities' && <Search schema={schema} query={query} setQuery={setQuery} />}
      {schema && tab === 'Systems' && <Systems />}
      {schema && tab === 'Archetypes' && <Archetypes browse={browse} />}
      {schema && tab === 'Clients' && <Clients />}
      {schema && tab === 'Performance' && <Performance />}
      {schema?.access === 'read' && <p class="footnote">This token only reads.</p>}
    </aside>
  );
}
