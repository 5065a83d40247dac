// What the page says while it waits in a queue, and when its match has ended or is lost.
import type { JSX } from 'preact';

import { queueAddress } from '../settings';
import { usePage } from './hooks';

export function MatchNotice(): JSX.Element {
  const { report, seat } = usePage().viewer;
  const { waiting, finished } = report;
  if (waiting) {
    return (
      <p class="notice info" aria-live="polite">
        Waiting, {waiting.waiting} of {waiting.needed}
        {waiting.code && `. The code is ${waiting.code}`}
      </p>
    );
  }
  const over = finished !== undefined;
  return (
    <section class="card problem" aria-label="Match">
      <h2>{over ? `Match ended${finished && `: ${finished}`}` : 'Disconnected'}</h2>
      {!over && <p class="refusal">{report.trouble?.message}</p>}
      {seat.queue && (
        <button class="primary" onClick={() => location.assign(queueAddress(seat.queue))}>
          Queue again
        </button>
      )}
    </section>
  );
}
