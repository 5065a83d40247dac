// The small controls that several panels use.
import type { LucideIcon } from 'lucide-preact';
import type { JSX } from 'preact';

interface ToolProps {
  icon: LucideIcon;
  label: string;
  onClick: () => unknown;
  /** For a button that stays down. */
  pressed?: boolean;
  disabled?: boolean;
  /** Shows the label beside the icon. */
  worded?: boolean;
}

export function Tool({
  icon: Icon,
  label,
  onClick,
  pressed,
  disabled,
  worded,
}: ToolProps): JSX.Element {
  return (
    <button
      type="button"
      class="tool"
      title={label}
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
