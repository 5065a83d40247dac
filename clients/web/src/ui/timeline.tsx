// The scrubber of a recording.
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';

import type { Status } from '../api';
import { clock, count } from './format';
import { usePage } from './hooks';

/** Going back rebuilds the world, so a drag asks for a tick no more often than this. */
const SEEK_INTERVAL_MS = 300;
/** The thumb waits this long for the world to arrive where it was let go. */
const HOLD_MS = 3000;

export function Timeline({
  status,
  range,
}: {
  status: Status;
  range: NonNullable<Status['replay']>;
}): JSX.Element {
  const { writable, change } = usePage();
  const [held, setHeld] = useState<{ tick: number; until: number }>();
  const soughtAt = useRef(0);
  const { first_tick: first, last_tick: last } = range;
  if (held && (held.tick === status.tick || performance.now() > held.until)) setHeld(undefined);
  const tick = held?.tick ?? status.tick;

  const scrub = (wanted: number, released: boolean): void => {
    const now = performance.now();
    setHeld({ tick: wanted, until: released ? now + HOLD_MS : Infinity });
    if (!released && now - soughtAt.current < SEEK_INTERVAL_MS) return;
    soughtAt.current = now;
    void change('POST', 'seek', { tick: wanted });
  };
  return (
    <div
      class="card bar timeline"
      title={writable ? undefined : 'Seeking needs an admin token that may write'}
    >
      <b>{clock(tick / status.tick_rate)}</b>
      <input
        type="range"
        aria-label="Timeline"
        min={first}
        max={last}
        value={tick}
        disabled={!writable}
        style={{ '--played': `${(100 * (tick - first)) / Math.max(1, last - first)}%` }}
        onInput={(event) => scrub(event.currentTarget.valueAsNumber, false)}
        onChange={(event) => scrub(event.currentTarget.valueAsNumber, true)}
      />
      <span class="hint">
        tick {count(tick)} of {count(last)}
      </span>
    </div>
  );
}
