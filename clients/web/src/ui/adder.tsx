// Adding a component, or an element to a buffer. Nothing is sent until the user has seen the values
// and confirmed them, because a default may be wrong for a system, as an empty `Parent` is.
import { type Fields, getPath, type Scalar, setPath } from '@orrery/client';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

import type { ComponentInfo } from '../api';
import { FieldRows } from './fields';
import { usePage } from './hooks';

/** For the components of Orrery's own that do more than their fields suggest. */
const WARNINGS = new Map([
  ['Audience', 'Only these teams will see the entity. This page is in none, so it vanishes here.'],
  ['Disabled', 'Systems will pass over the entity, and it vanishes here.'],
  ['Prefab', 'Systems will pass over the entity, and it vanishes here.'],
  ['Kick', 'A player with this is sent away, and undo does not bring it back.'],
]);

interface FormProps {
  info: ComponentInfo;
  action: string;
  /** It is given no fields to fill in. */
  empty?: boolean;
  submit: (value: Fields) => Promise<boolean>;
  close: () => void;
}

export function ValueForm({ info, action, empty, submit, close }: FormProps): JSX.Element {
  const { name, fields, defaults = {} } = info;
  // By path. Only these are sent, because a default may be infinite, which no edit may be.
  const [changes, setChanges] = useState<Fields>({});
  const value = structuredClone(defaults);
  for (const [path, given] of Object.entries(changes)) setPath(value, path, given);
  const unset = fields.find((field) => field.kind === 'entity' && !getPath(value, field.name));
  const [sending, setSending] = useState(false);
  const edit = (path: string, next: Scalar): Promise<boolean> => {
    setChanges((last) => ({ ...last, [path]: next }));
    return Promise.resolve(true);
  };
  const send = async (event: Event): Promise<void> => {
    event.preventDefault();
    setSending(true);
    if (await submit(changes)) close();
    else setSending(false);
  };
  return (
    <form
      class="new"
      aria-label={action}
      onSubmit={(event) => void send(event)}
      onKeyDown={(event) => {
        if (event.key !== 'Escape') return;
        event.stopPropagation();
        close();
      }}
    >
      {!empty && (
        <FieldRows name={`New ${name}`} fields={fields} value={value} edit={edit} inForm />
      )}
      {WARNINGS.has(name) && <p class="hint">{WARNINGS.get(name)}</p>}
      {unset && !empty && (
        <p class="hint">
          “{unset.name}” is empty. If a system needs an entity there and throws, the world stops.
        </p>
      )}
      <div class="buttons">
        <button type="button" class="plain" onClick={close}>
          Cancel
        </button>
        <button class="primary" disabled={sending}>
          {action}
        </button>
      </div>
    </form>
  );
}

export function AddComponent({ id, absent }: { id: bigint; absent: ComponentInfo[] }): JSX.Element {
  const { editor } = usePage();
  const [chosen, setChosen] = useState<ComponentInfo>();
  const offered = absent.filter(({ traits }) => !traits.includes('maintained'));
  const names = new Set([...offered, ...(chosen ? [chosen] : [])].map(({ name }) => name));
  const buffer = chosen?.traits.includes('buffer');
  return (
    <div class="adder">
      <select
        aria-label="Add a component"
        value={chosen?.name ?? ''}
        onChange={({ currentTarget: { value } }) =>
          setChosen(offered.find(({ name }) => name === value))
        }
        onKeyDown={({ key }) => key === 'Escape' && setChosen(undefined)}
      >
        <option value="">Add a component…</option>
        {[...names].sort().map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      {chosen && (
        <ValueForm
          key={chosen.name}
          info={chosen}
          action={`Add ${chosen.name}`}
          empty={buffer}
          submit={(value) => editor.addComponent(id, chosen.name, buffer ? [] : value)}
          close={() => setChosen(undefined)}
        />
      )}
    </div>
  );
}
