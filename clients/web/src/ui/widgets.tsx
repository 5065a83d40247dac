// The small controls that several panels use.
import { type LucideIcon, X } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface ToolProps {
  icon: LucideIcon;
  label: string;
  onClick: () => unknown;
  /** For a button that stays down. */
  pressed?: boolean;
  disabled?: boolean;
  /** Shows the label beside the icon. */
  worded?: boolean;
  /** Each click counts, also the second of a double click. */
  repeats?: boolean;
  /** It says more than the label. */
  title?: string;
}

export function Tool({
  icon: Icon,
  label,
  onClick,
  pressed,
  disabled,
  worded,
  repeats,
  title = label,
}: ToolProps): JSX.Element {
  return (
    <button
      type="button"
      class="tool"
      title={title}
      data-repeats={repeats}
      aria-label={label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon size={15} />
      {worded && <span>{label}</span>}
    </button>
  );
}

interface SwitchProps {
  label: string;
  on: boolean;
  disabled?: boolean;
  onChange: (on: boolean) => unknown;
}

export function Switch({ label, on, disabled, onChange }: SwitchProps): JSX.Element {
  return (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-label={label}
      aria-checked={on}
      disabled={disabled}
      onClick={() => onChange(!on)}
    />
  );
}

export function Figure({ label, value }: { label: string; value: string }): JSX.Element {
  return (
    <div class="figure" data-figure={label}>
      <b>{value}</b>
      <span>{label}</span>
    </div>
  );
}

/** A share, from 0 to 1. */
export function Meter({ share }: { share: number }): JSX.Element {
  return (
    <span class="meter">
      <i style={{ width: `${100 * Math.min(1, share || 0)}%` }} />
    </span>
  );
}

export function Chips({ names, lead = [] }: { names: string[]; lead?: string[] }): JSX.Element {
  return (
    <span class="chips">
      {[...lead, ...names.filter((name) => !lead.includes(name))].map((name) => (
        <span key={name} class={lead.includes(name) ? 'chip lead' : 'chip'}>
          {name}
        </span>
      ))}
    </span>
  );
}

interface DialogProps {
  title: string;
  close: () => void;
  children: ComponentChildren;
}

/** It lies over everything, and has the keyboard, for as long as it is rendered. */
export function Dialog({ title, close, children }: DialogProps): JSX.Element {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => ref.current?.showModal(), []);
  return (
    <dialog ref={ref} class="card" aria-label={title} onClose={close}>
      <h2>{title}</h2>
      {children}
      <Tool icon={X} label="Close" onClick={() => ref.current?.close()} />
    </dialog>
  );
}

/** Asks before something that cannot be undone. */
export function Confirmation({
  action,
  act,
  ...dialog
}: DialogProps & { action: string; act: () => unknown }): JSX.Element {
  const confirm = (): void => {
    dialog.close();
    act();
  };
  return (
    <Dialog {...dialog}>
      <p>{dialog.children}</p>
      <div class="buttons">
        <button class="plain" onClick={dialog.close}>
          Cancel
        </button>
        <button class="primary danger" onClick={confirm}>
          {action}
        </button>
      </div>
    </Dialog>
  );
}
