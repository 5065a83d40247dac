// The selected entity. With an admin token it shows all that the server has, and without one, what
// was replicated. Systems add and remove components all the time, so a card that goes leaves a
// faded one in its place for as long as the panel is open.
import type { Fields, Welcome } from '@orrery/client';
import { Copy, Crosshair, Trash2, X } from 'lucide-preact';
import type { JSX } from 'preact';

import type { ComponentInfo } from '../api';
import { labelOf } from '../labels';
import { AddComponent } from './adder';
import { ComponentCard } from './component';
import { useHover, usePage, useRoute, useSteadyRows } from './hooks';
import { Tool } from './widgets';

const REFRESH_MS = 200;

function replicatedSchema(welcome: Welcome | undefined): ComponentInfo[] {
  return (welcome?.components ?? []).map(({ name, fields, enableable }) => ({
    name,
    fields,
    traits: enableable ? ['enableable'] : [],
  }));
}

export function EntityPanel({ id }: { id: bigint }): JSX.Element {
  const { viewer, editor, schema, status, editable } = usePage();
  const { selected, state } = viewer.report;
  const polled = useRoute<Fields>(`entities/${id}`, REFRESH_MS);
  const entity = schema ? polled.value : selected?.id === String(id) ? selected : undefined;
  const components = schema?.components ?? replicatedSchema(viewer.welcome);
  const held = components.filter(({ name }) => entity && Object.hasOwn(entity, name));
  const cards = useSteadyRows(
    entity ? held.map((info) => ({ info, entity })) : [],
    ({ info }) => info.name,
    !!entity,
    !schema,
  );
  const [hovered, hover] = useHover();
  const following = viewer.director.following === id;

  const whyEmpty = (): string | undefined => {
    if (schema)
      return polled.error?.status === 404 ? `${labelOf(id)} is not alive.` : polled.error?.message;
    return state === 'connected' ? 'It has gone, or is out of view.' : 'The page is not connected.';
  };
  const advice = status?.paused
    ? 'The world is paused, but each edit runs one tick.'
    : 'Enter saves a field, and Esc takes it back.';
  return (
    <aside class="card entity" aria-label="Entity">
      <header>
        <h2>
          Entity {labelOf(id)} <small>{String(id)}</small>
        </h2>
        <Tool
          icon={Crosshair}
          label="Follow"
          pressed={following}
          onClick={() => viewer.toggleFollow()}
        />
        {editable && (
          <>
            <Tool
              icon={Copy}
              label="Duplicate"
              disabled={!entity}
              onClick={() => editor.duplicate(id)}
            />
            <Tool
              icon={Trash2}
              label="Destroy"
              disabled={!entity}
              onClick={() => editor.destroy(id, components)}
            />
          </>
        )}
        <Tool icon={X} label="Close" onClick={() => viewer.deselect()} />
      </header>
      <div class="scroll" {...hover}>
        {editable && entity && (
          <AddComponent id={id} absent={components.filter((info) => !held.includes(info))} />
        )}
        {cards.map(({ key, item, gone }) => (
          <ComponentCard
            key={key}
            id={id}
            {...item}
            gone={gone}
            hold={hovered ? (polled.revision ?? 0) : undefined}
          />
        ))}
        {!entity && <p class="empty">{whyEmpty()}</p>}
        {entity && !schema && (
          <p class="empty">This is what clients get. The inspector shows the rest.</p>
        )}
      </div>
      {editable && entity && (
        <p class="footnote">{editor.pending > 0 ? 'Waiting for the server…' : advice}</p>
      )}
    </aside>
  );
}
