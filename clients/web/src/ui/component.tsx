// One component of the selected entity.
import type { Value } from '@orrery/client';
import { Plus, X } from 'lucide-preact';
import type { JSX } from 'preact';

import type { ComponentInfo } from '../api';
import { FieldRows } from './fields';
import { plural } from './format';
import { Switch, Tool } from './widgets';

interface Props {
  info: ComponentInfo;
  value: Value;
  /** Of a buffer that has more elements than were sent. */
  length?: number;
  enabled: boolean;
  /** Sends an edit of the entity. Without it, the component is only shown. */
  patch?: (edit: object) => Promise<unknown>;
}

const MAX_ELEMENTS_SHOWN = 50;

function Elements({
  info: { name, fields },
  value,
  length,
  patch,
}: Omit<Props, 'value'> & { value: Value[] }): JSX.Element {
  const total = length ?? value.length;
  const edit = (index: number, element: object | null): Promise<unknown> =>
    Promise.resolve(patch?.({ [name]: { [index]: element } }));
  return (
    <>
      {value.slice(0, MAX_ELEMENTS_SHOWN).map((element, index) => (
        <div key={index} class="element">
          <span class="hint">{index}</span>
          <div>
            <FieldRows
              name={`${name}[${index}]`}
              fields={fields}
              value={element}
              edit={patch && ((path, next) => edit(index, { [path]: next }))}
            />
          </div>
          {patch && (
            <Tool icon={X} label={`Remove ${name}[${index}]`} onClick={() => edit(index, null)} />
          )}
        </div>
      ))}
      <div class="row">
        <span class="hint">
          {total > MAX_ELEMENTS_SHOWN && `the first ${MAX_ELEMENTS_SHOWN} of `}
          {plural(total, 'element')}
        </span>
        {patch && <Tool icon={Plus} label={`Append to ${name}`} onClick={() => edit(total, {})} />}
      </div>
    </>
  );
}

export function ComponentCard(props: Props): JSX.Element {
  const { info, value, enabled } = props;
  const { name, fields, traits } = info;
  const patch = traits.includes('maintained') ? undefined : props.patch;
  return (
    <section class={enabled ? 'component' : 'component off'} aria-label={name}>
      <header>
        <h3>{name}</h3>
        <span class="traits">
          {[fields.length === 0 ? 'tag' : [], traits.filter((trait) => trait !== 'enableable')]
            .flat()
            .join(' · ')}
        </span>
        {traits.includes('enableable') && (
          <Switch
            label={`Switch ${name}`}
            on={enabled}
            disabled={!patch}
            onChange={(on) => patch?.({ enabled: { [name]: on } })}
          />
        )}
        {patch && (
          <Tool icon={X} label={`Remove ${name}`} onClick={() => patch({ [name]: null })} />
        )}
      </header>
      {Array.isArray(value) ? (
        <Elements {...props} value={value} patch={patch} />
      ) : (
        <FieldRows
          name={name}
          fields={fields}
          value={value}
          edit={patch && ((path, next) => patch({ [name]: { [path]: next } }))}
        />
      )}
    </section>
  );
}
