// The control for one field. What is typed, or chosen with the arrow keys, is sent only by Enter.
import type { Scalar } from '@orrery/client';
import { ArrowUpRight } from 'lucide-preact';
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';

import type { FieldInfo } from '../api';
import { limitsOf, parse, textOf } from '../values';
import { usePage } from './hooks';
import { Switch, Tool } from './widgets';

export interface ControlProps {
  label: string;
  field: FieldInfo;
  value: Scalar;
  /** Gives false if the value was refused. Without it, the value is only shown. */
  set?: (value: Scalar) => Promise<boolean>;
  /** It is in a form that has yet to be sent, so `set` hears of each key. */
  inForm?: boolean;
}

/** Text that stands in place of the world's value. It is `held` so as not to move under the caret. */
interface Draft {
  text: string;
  state: 'held' | 'unsaved' | 'saving' | 'refused';
}

const TITLES = {
  held: '',
  unsaved: 'Not saved: Enter saves it, and Esc takes it back. ',
  saving: 'Waiting for the server. ',
  refused: 'Not saved: Enter tries again, and Esc takes it back. ',
};

function useDraft({ field, set }: ControlProps) {
  const [draft, setDraft] = useState<Draft>();
  const save = async (text: string): Promise<void> => {
    const sent: Draft = { text, state: 'saving' };
    setDraft(sent);
    const saved = await set?.(field.values?.includes(text) ? text : parse(text, field));
    setDraft((now) => (now !== sent ? now : saved ? undefined : { text, state: 'refused' }));
  };
  const onKeyDown = (event: JSX.TargetedKeyboardEvent<HTMLElement>): void => {
    const changed = draft?.state === 'unsaved' || draft?.state === 'refused';
    if (event.isComposing || !['Enter', 'Escape'].includes(event.key)) return;
    if (event.key === 'Escape') setDraft(undefined);
    else if (changed) void save(draft.text);
    else if (event.currentTarget instanceof HTMLSelectElement) return;
    event.preventDefault();
    event.currentTarget.blur();
  };
  return { draft, setDraft, save, onKeyDown };
}

function TextControl(props: ControlProps): JSX.Element {
  const { label, field, value, set, inForm } = props;
  const { draft, setDraft, onKeyDown } = useDraft(props);
  const type = (text: string): void => {
    setDraft({ text, state: inForm ? 'held' : 'unsaved' });
    if (inForm) void set?.(parse(text, field));
  };
  const shown = inForm ? String(value ?? '') : textOf(value, field);
  return (
    <input
      aria-label={label}
      data-draft={draft?.state}
      title={`${TITLES[draft?.state ?? 'held']}${String(value ?? 'no entity')} (${limitsOf(field)})`}
      value={draft?.text ?? shown}
      placeholder={field.kind === 'entity' ? 'no entity' : ''}
      readOnly={!set}
      spellcheck={false}
      enterkeyhint="done"
      onFocus={(event) => {
        setDraft((now) => now ?? { text: shown, state: 'held' });
        event.currentTarget.select();
      }}
      onInput={(event) => type(event.currentTarget.value)}
      onBlur={() => inForm || setDraft((now) => (now?.state === 'held' ? undefined : now))}
      onKeyDown={inForm ? undefined : onKeyDown}
    />
  );
}

function ChoiceControl(props: ControlProps): JSX.Element {
  const { label, field, value, set, inForm } = props;
  const { draft, setDraft, save, onKeyDown } = useDraft(props);
  // A closed list changes within the press of a key. An open one keeps its keys to itself.
  const inKeyPress = useRef(false);
  const press = (event: JSX.TargetedKeyboardEvent<HTMLSelectElement>): void => {
    inKeyPress.current = true;
    setTimeout(() => (inKeyPress.current = false));
    onKeyDown(event);
  };
  const choose = ({ currentTarget }: JSX.TargetedEvent<HTMLSelectElement>): void => {
    const text = currentTarget.value;
    if (inForm) return void set?.(text);
    if (inKeyPress.current) return setDraft({ text, state: 'unsaved' });
    void save(text);
    currentTarget.blur();
  };
  return (
    <select
      aria-label={label}
      data-draft={draft?.state}
      title={TITLES[draft?.state ?? 'held']}
      value={draft?.text ?? String(value)}
      onKeyDown={inForm ? undefined : press}
      onKeyPress={inForm ? undefined : press}
      onChange={choose}
    >
      {field.values?.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

export function Control(props: ControlProps): JSX.Element {
  const { viewer } = usePage();
  const { label, field, value, set, inForm } = props;
  if (typeof value === 'boolean')
    return <Switch label={label} on={value} disabled={!set} onChange={(on) => set?.(on)} />;
  if (set && field.values?.includes(String(value))) return <ChoiceControl {...props} />;
  return (
    <>
      <TextControl {...props} />
      {field.kind === 'entity' && !inForm && (
        <Tool
          icon={ArrowUpRight}
          label={`Go to ${label}`}
          disabled={typeof value !== 'string'}
          onClick={() => viewer.select(BigInt(value ?? 0))}
        />
      )}
    </>
  );
}
