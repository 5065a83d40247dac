// The selected entity. With an admin token it shows all that the server has, and without one, what
// was replicated.
import type { Fields, Welcome } from '@orrery/client';
import { Copy, Crosshair, Trash2, X } from 'lucide-preact';
import type { JSX } from 'preact';

import type { ComponentInfo } from '../api';
import { ComponentCard } from './component';
import { shortId } from './format';
import { usePage, useRoute } from './hooks';
import { Tool } from './widgets';

const REFRESH_MS = 200;

function replicatedSchema(welcome: Welcome | undefined): ComponentInfo[] {
  return (welcome?.components ?? []).map(({ name, fields, enableable }) => ({
    name,
    fields,
    traits: enableable ? ['enableable'] : [],
  }));
}

function AddComponent({
  absent,
  add,
}: {
  absent: ComponentInfo[];
  add: (name: string) => unknown;
}): JSX.Element {
  const names = absent
    .filter(({ traits }) => !traits.includes('maintained'))
    .map(({ name }) => name);
  return (
    <select
      class="adder"
      aria-label="Add a component"
      value=""
      onChange={(event) => add(event.currentTarget.value)}
    >
      <option value="" disabled>
        Add a component…
      </option>
      {names.sort().map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

export function EntityPanel({ id }: { id: bigint }): JSX.Element {
  const { viewer, schema, status, writable, change } = usePage();
  const { selected } = viewer.report;
  const path = `entities/${id}`;
  const polled = useRoute<Fields>(path, REFRESH_MS);
  const entity = schema ? polled.value : selected?.id === String(id) ? selected : undefined;
  const components = schema?.components ?? replicatedSchema(viewer.welcome);
  const has = ({ name }: ComponentInfo): boolean => !!entity && Object.hasOwn(entity, name);
  const disabled = (entity?.disabled ?? []) as string[];
  const lengths = (entity?.lengths ?? {}) as Record<string, number | undefined>;
  const patch =
    entity && writable && !status?.replay
      ? (edit: object) => change('PATCH', path, edit)
      : undefined;
  const following = viewer.stage.following === id;

  const duplicate = async (): Promise<void> => {
    const made = await change<{ id: string }>('POST', `${path}/copy`);
    if (made) viewer.select(BigInt(made.id));
  };
  const destroy = async (): Promise<void> => {
    if (await change('DELETE', path)) viewer.select(undefined);
  };
  return (
    <aside class="card entity" aria-label="Entity">
      <header>
        <h2>
          Entity {shortId(id)} <small>{String(id)}</small>
        </h2>
        <Tool
          icon={Crosshair}
          label="Follow"
          pressed={following}
          onClick={() => viewer.follow(following ? undefined : id)}
        />
        {patch && <Tool icon={Copy} label="Duplicate" onClick={duplicate} />}
        {patch && <Tool icon={Trash2} label="Destroy" onClick={destroy} />}
        <Tool icon={X} label="Close" onClick={() => viewer.select(undefined)} />
      </header>
      <div class="scroll">
        {entity &&
          components
            .filter(has)
            .map((info) => (
              <ComponentCard
                key={info.name}
                info={info}
                value={entity[info.name]}
                length={lengths[info.name]}
                enabled={!disabled.includes(info.name)}
                patch={patch}
              />
            ))}
        {patch && (
          <AddComponent
            absent={components.filter((info) => !has(info))}
            add={(name) => patch({ [name]: {} })}
          />
        )}
        {!entity && (
          <p class="empty">{schema ? polled.error?.message : 'It has gone, or is out of view.'}</p>
        )}
        {entity && !schema && (
          <p class="empty">This is what clients get. The inspector shows the rest.</p>
        )}
      </div>
    </aside>
  );
}
