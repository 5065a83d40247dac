// The server's worlds, to switch between.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import type { WorldInfo } from '../api';
import { addressOf } from '../settings';
import { plural } from './format';
import { usePage, usePoll, useSteadyRows } from './hooks';
import { Dialog } from './widgets';

const REFRESH_MS = 2000;

export function WorldDialog({
  current,
  close,
}: {
  current?: string;
  close: () => void;
}): JSX.Element {
  const { api } = usePage();
  const [typed, setTyped] = useState('');
  const ask = (): Promise<{ worlds: WorldInfo[] }> => api.get('worlds');
  const { value, error } = usePoll('worlds', 0, REFRESH_MS, api.token ? ask : undefined);
  const rows = useSteadyRows(value?.worlds ?? [], ({ name }) => name, true);
  const submit = (event: Event): void => {
    event.preventDefault();
    close();
    location.hash = addressOf(typed);
  };
  return (
    <Dialog title="Worlds" close={close}>
      <div class="scroll worlds">
        {rows.map(({ item: { name, state, scene, clients }, gone }) => (
          <a key={name} href={addressOf(name)} aria-current={name === current} onClick={close}>
            <b>{name}</b>
            <span class="hint">
              {gone ? 'removed' : scene ? `${scene} · ${plural(clients ?? 0, 'client')}` : state}
            </span>
          </a>
        ))}
      </div>
      {!api.token && <p>With an admin token, the server's worlds are listed here.</p>}
      {error && <p class="refusal">{error.message}</p>}
      <form class="token" onSubmit={submit}>
        <input
          aria-label="World"
          placeholder="A world's name"
          title="Up to 64 characters"
          required
          pattern=".{1,64}"
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <button class="primary">Open</button>
      </form>
    </Dialog>
  );
}
