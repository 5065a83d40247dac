// The scrubber of a recording. The thumb is where the user wants to be, until the world is there.
// The words beside it always give the tick that is drawn.
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';

import type { Status } from '../api';
import { clock, count } from './format';
import { usePage } from './hooks';

/** Going back rebuilds the world, so a drag asks for a tick no more often than this. */
const SEEK_INTERVAL_MS = 300;

interface Props {
  status: Status;
  range: NonNullable<Status['replay']>;
  /** The editor's, when the status was asked for. */
  revision?: number;
}

export function Timeline({ status, range, revision = 0 }: Props): JSX.Element {
  const { viewer, writable, editor } = usePage();
  const [wanted, setWanted] = useState<number>();
  const seek = useRef({ busy: false, next: undefined as number | undefined, revision: 0 }).current;
  const { first_tick: first, last_tick: last } = range;
  const arrived = !seek.busy && revision >= seek.revision && !range.seeking;
  if (arrived && wanted !== undefined) setWanted(undefined);
  const thumb = wanted ?? status.tick;
  const { tick } = viewer.report;

  // A browser reports no `change` for a drag that ends where it began, so the last `input` counts.
  const scrub = async (to: number): Promise<void> => {
    setWanted((seek.next = to));
    if (seek.busy) return;
    seek.busy = true;
    while (seek.next !== undefined) {
      const body = { tick: seek.next };
      seek.next = undefined;
      await editor.send('POST', 'seek', body);
      seek.revision = editor.revision;
      await new Promise((resolve) => setTimeout(resolve, SEEK_INTERVAL_MS));
    }
    seek.busy = false;
  };
  return (
    <div
      class="card bar timeline"
      title={writable ? undefined : 'Seeking needs an admin token that may write'}
    >
      <b style={{ minWidth: `${clock(last / status.tick_rate).length}ch` }}>
        {clock(tick / status.tick_rate)}
      </b>
      <input
        type="range"
        aria-label="Timeline"
        min={first}
        max={last}
        value={thumb}
        disabled={!writable}
        style={{ '--played': `${(100 * (thumb - first)) / Math.max(1, last - first)}%` }}
        onInput={(event) => void scrub(event.currentTarget.valueAsNumber)}
        onPointerUp={(event) => event.currentTarget.blur()}
      />
      {/* Its width is fixed, or the track would move under the pointer. */}
      <span class="hint" style={{ width: `${7 + 2 * count(last).length}ch` }}>
        tick {count(tick)} of {count(last)}
      </span>
    </div>
  );
}
