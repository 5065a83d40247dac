// The scene's name, the state of the connection, a few figures, and the controls of time.
import { PanelRight, Pause, Play, StepForward } from 'lucide-preact';
import type { JSX } from 'preact';

import { bytes, count } from './format';
import { usePage } from './hooks';
import { Figure, Tool } from './widgets';

const STATES = {
  connecting: 'Connecting',
  connected: 'Live',
  reconnecting: 'Reconnecting',
  closed: 'Disconnected',
};

function TimeControls(): JSX.Element {
  const { status, writable, change } = usePage();
  const paused = status?.paused === true;
  return (
    <div class="segments" title={writable ? undefined : 'These need an admin token that may write'}>
      <Tool
        icon={paused ? Play : Pause}
        label={paused ? 'Resume' : 'Pause'}
        pressed={paused}
        disabled={!writable}
        onClick={() => change('POST', paused ? 'resume' : 'pause')}
      />
      <Tool
        icon={StepForward}
        label="Step"
        disabled={!writable}
        onClick={() => change('POST', 'step')}
      />
    </div>
  );
}

export function TopBar({
  inspecting,
  setInspecting,
}: {
  inspecting: boolean;
  setInspecting: (on: boolean) => void;
}): JSX.Element {
  const { viewer, status } = usePage();
  const { state, tick } = viewer.report;
  const special = state === 'connected' && (status?.paused ? 'Paused' : status?.replay && 'Replay');
  return (
    <header class="top">
      <img src="icon.svg" alt="" />
      <h1>
        Orrery <span>{viewer.welcome?.scene}</span>
      </h1>
      <span class={`state ${special ? 'held' : state}`} role="status">
        {special || STATES[state]}
      </span>
      <div class="figures">
        <Figure label="tick" value={count(tick)} />
        <Figure label="entities" value={status ? count(status.entities) : '–'} />
        <Figure label="in view" value={count(viewer.stage.crowd.size)} />
        <Figure label="received" value={`${bytes(viewer.traffic.total)}/s`} />
      </div>
      <TimeControls />
      <Tool
        icon={PanelRight}
        label="Inspector"
        worded
        pressed={inspecting}
        onClick={() => setInspecting(!inspecting)}
      />
    </header>
  );
}
