// One component of the selected entity.
import type { Fields } from '@orrery/client';
import { X } from 'lucide-preact';
import type { JSX } from 'preact';

import type { ComponentInfo } from '../api';
import { isEnabled, lengthOf } from '../editor';
import { Buffer } from './buffer';
import { FieldRows } from './fields';
import { usePage } from './hooks';
import { Switch, Tool } from './widgets';

interface Props {
  id: bigint;
  info: ComponentInfo;
  /** As it was when it last had the component. */
  entity: Fields;
  /** The entity no longer has it. */
  gone: boolean;
  /** For a buffer. */
  hold?: number;
}

export function ComponentCard({ id, info, entity, gone, hold }: Props): JSX.Element {
  const page = usePage();
  const { editor } = page;
  const { name, fields, traits } = info;
  const value = entity[name];
  const enabled = isEnabled(entity, name);
  const editable = page.editable && !traits.includes('maintained');
  const words = [fields.length === 0 ? 'tag' : [], traits.filter((each) => each !== 'enableable')];
  return (
    <section
      class={`component${enabled ? '' : ' off'}${gone ? ' gone' : ''}`}
      aria-label={gone ? `${name}, removed` : name}
      inert={gone}
    >
      <header>
        <h3>{name}</h3>
        <span class="traits">{gone ? 'removed' : words.flat().join(' · ')}</span>
        {traits.includes('enableable') && (
          <Switch
            label={`Switch ${name}`}
            on={enabled}
            disabled={!editable}
            onChange={(on) => editor.switchComponent(id, name, on)}
          />
        )}
        {editable && (
          <Tool icon={X} label={`Remove ${name}`} onClick={() => editor.remove(id, info)} />
        )}
      </header>
      {Array.isArray(value) ? (
        <Buffer
          id={id}
          info={info}
          elements={value}
          length={lengthOf(entity, name)}
          editable={editable}
          hold={hold}
        />
      ) : (
        <FieldRows
          name={name}
          fields={fields}
          value={value}
          edit={editable ? (path, to) => editor.setField(id, name, path, to) : undefined}
        />
      )}
    </section>
  );
}
