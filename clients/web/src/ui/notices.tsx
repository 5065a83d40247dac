// What the page says over the 3D view: why there is nothing to see, and what to do about it.
import { X } from 'lucide-preact';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';

import type { Outage } from '../api';
import type { Viewer } from '../viewer';
import { count } from './format';
import { usePage } from './hooks';
import { MatchNotice } from './match';
import type { Server } from './server';
import { TokenForm } from './tokens';
import { Tool } from './widgets';

function Problem({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="card problem" aria-label="Problem">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

function Failure({ failure }: { failure: Outage['failure'] }): JSX.Element {
  if (!failure) return <p>The server's log says why, and with an admin token this page does.</p>;
  const { message, system, tick, edit_tick } = failure;
  return (
    <>
      {system !== null && (
        <p>
          The system <b>{system}</b> threw{tick !== null && ` in tick ${count(tick)}`}.
          {edit_tick !== null && ` The last edit took effect in tick ${count(edit_tick)}.`}
        </p>
      )}
      <p class="refusal">{message}</p>
    </>
  );
}

/** A join token is a JSON Web Token. Only the server checks it, and this reads it just for a hint. */
function roleIn(token: string): unknown {
  try {
    const claims = token.split('.')[1].replaceAll('-', '+').replaceAll('_', '/');
    return (JSON.parse(atob(claims)) as { role?: unknown }).role;
  } catch {
    return undefined;
  }
}

function hintFor({ token, report, welcome, inStep, stage }: Viewer, { status }: Server): string {
  const empty = report.state === 'connected' && inStep && stage.crowd.size === 0;
  if (!empty || !status || report.player || !token || (roleIn(token) ?? 'player') !== 'player')
    return '';
  return welcome?.structs.some(({ use }) => use === 'join') && !status.replay
    ? "A player's token shows the world only to one who plays. Press Play."
    : "A player's token shows nothing here, where nobody can play. Use a spectator's.";
}

interface Props {
  server: Server;
  world?: string;
}

function Trouble({ server, world = '' }: Props): JSX.Element | null {
  const { viewer } = usePage();
  const { state, trouble, silent } = viewer.report;
  const { outage, status } = server;
  const shut = viewer.seat.queue && state === 'closed' && trouble?.reason !== 'Unauthorised';
  if (shut || viewer.report.waiting || viewer.report.finished !== undefined) return <MatchNotice />;
  if (outage?.world_state === 'missing') {
    return (
      <Problem title={`There is no world named “${world}”`}>
        <a href="#">Open the server's first world</a>
      </Problem>
    );
  }
  if (outage?.world_state === 'failed') {
    return (
      <Problem title="The world has failed">
        <Failure failure={outage.failure} />
      </Problem>
    );
  }
  if (state === 'closed' && trouble?.reason === 'Unauthorised') {
    return (
      <Problem title="This world needs a join token">
        {viewer.token && <p class="refusal">{trouble.message}</p>}
        <TokenForm secret="token" />
      </Problem>
    );
  }
  if (state === 'closed' && !outage) {
    return (
      <Problem title={trouble?.reason === 'Kicked' ? 'This page was kicked' : 'Disconnected'}>
        <p>{trouble?.message}</p>
        <button class="primary" onClick={() => viewer.connect()}>
          Connect again
        </button>
      </Problem>
    );
  }
  const seeking = status?.replay && server.answers && state === 'reconnecting';
  const text = silent
    ? 'The server does not answer. What you see is out of date.'
    : state === 'connected'
      ? server.stalled && 'The world is stuck in a tick. What you see is out of date.'
      : !seeking && trouble?.message;
  return text ? <p class="notice">{text}</p> : null;
}

/** A game may keep its level private on purpose, so this can be put away. */
function Undrawn(): JSX.Element | null {
  const { reasons, count: all } = usePage().viewer.report.undrawn;
  const [dismissed, dismiss] = useState('');
  const more = all > reasons.length ? [`There are ${count(all - reasons.length)} more.`] : [];
  const text = [...reasons, ...more].join('\n');
  if (!text || text === dismissed) return null;
  return (
    <div class="notice info undrawn">
      <p>{text}</p>
      <Tool icon={X} label="Dismiss" onClick={() => dismiss(text)} />
    </div>
  );
}

export function Notices(props: Props): JSX.Element {
  const { viewer } = usePage();
  const { notice } = viewer;
  const hint = hintFor(viewer, props.server);
  return (
    <div class="notices">
      <Trouble {...props} />
      <Undrawn />
      {hint && <p class="notice info">{hint}</p>}
      {notice && (
        <p class={`notice ${notice.kind}`} role="alert">
          {notice.text}
        </p>
      )}
    </div>
  );
}
